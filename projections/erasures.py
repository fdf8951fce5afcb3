"""Finds the players whom an open dispute concerns, since their erasure must wait for it."""

from collections.abc import Iterable

from ceelo_es.domain.tournament.state import Tournament
from projections import accounts, disputes, ledger, lobby
from projections.engine.runner import ProjectionRunner


def disputed_among(runner: ProjectionRunner, players: Iterable[str]) -> set[str]:
    """Returns those who are accused, or took part in a disputed transfer, match or tournament.

    A player's own disputes do not count, so a complaint never keeps its author from being erased.
    """
    with runner.view(disputes.DISPUTES) as view:
        claims = disputes.open_claims(view)
    parties: dict[str, list[str]] = {}  # The players of each disputed thing, by its id.
    if transfers := list({it.transfer for it in claims if it.transfer}):
        with runner.view(ledger.LEDGER) as view:
            parties |= ledger.parties_of(view, transfers)
    if matches := list({it.match for it in claims if it.match}):
        with runner.view(lobby.LOBBY) as view:
            parties |= {id: it.people() for id, it in lobby.states_of(view, matches).items()}
    for id in {it.tournament for it in claims if it.tournament}:
        parties[id] = runner.store.load(Tournament, id).people()
    concerned = {
        player
        for it in claims
        for player in (
            it.about,
            it.partner,
            *parties.get(it.transfer or it.match or it.tournament or "", ()),
        )
        if player != it.claimant
    }
    return {player for player in players if player in concerned}


class ProjectedErasures:
    """Implements the eraser's `Erasures` protocol."""

    def __init__(self, runner: ProjectionRunner) -> None:
        self._runner = runner

    def due(self, now_micros: int) -> list[str]:
        with self._runner.view(accounts.ACCOUNTS) as view:
            deadlines = accounts.pending_erasures(view)
        in_time = [player for player, deadline in deadlines.items() if now_micros < deadline]
        waiting = disputed_among(self._runner, in_time) if in_time else set()
        return sorted(deadlines.keys() - waiting)
