"""Keeps a record of each move that the rules refuse, as evidence for a dispute."""

from collections.abc import Iterator
from contextlib import contextmanager

from ceelo_es.application import commands as c
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.acting import Acting
from ceelo_es.domain.games.table import ROLL
from ceelo_es.domain.match.commands import Join, Move, PlaceSideBet
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Refusal, Stale
from ceelo_es.store.refused_moves import RefusedMove

JOIN = "join"
SIDE_BET = "side_bet"


@contextmanager
def recording_refusal(work: UnitOfWork, command: c.Play | c.RollToResult) -> Iterator[None]:
    try:
        yield
    except (Refusal, Stale) as error:
        _record(work, command, error)
        raise


def _record(work: UnitOfWork, command: c.Play | c.RollToResult, error: Refusal | Stale) -> None:
    """Ignores a stranger to the match, who could not dispute it."""
    player, match = work.caller.id, work.transaction.find(command.match)
    assert isinstance(match, Match)
    sent = command.command if isinstance(command, c.Play) else Move(player, ROLL, 0, command.round)
    match sent:
        case Move():
            action, amount, round = sent.action, sent.amount, sent.round
        case PlaceSideBet():
            action, amount, round = SIDE_BET, sent.amount, sent.round
        case Join():
            action, amount, round = JOIN, 0, None
        case _:
            return
    if player in match.everyone():
        acting = work.acting_for(player) or Acting()
        move = RefusedMove(
            player,
            match.id,
            match.version,
            action,
            to_micros(work.metadata.time),
            round or match.round,
            amount,
            error.code,
            error.detail,
            acting.session,
            acting.club,
        )
        work.transaction.add_refused_move(move)
