"""The bracket: the draw, the pairings of each stage, and the steps to take when matches end."""

import hmac
from collections.abc import Iterable, Mapping, Sequence

from ceelo_es.domain.games.options import Options
from ceelo_es.domain.ids import child_id
from ceelo_es.domain.match import pairing
from ceelo_es.domain.match.pairing import Outcome
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import Pairing, Tournament


def draw(id: str, server_seed: bytes, seeds: Sequence[str], entrants: Sequence[str]) -> list[str]:
    """Returns the entrants in a random order that anyone can recompute from the seeds."""

    def lot(player: str) -> bytes:
        return hmac.digest(server_seed, f"{id}|{','.join(seeds)}|{player}".encode(), "sha256")

    return sorted(entrants, key=lot)


def stage_of(number: int, players: Sequence[str]) -> e.StageBegan:
    """Pairs the players of a stage. `players` must be in the order of the draw.

    The first players get byes, so that the number who advance is a power of two.
    """
    byes = (1 << (len(players) - 1).bit_length()) - len(players)
    pairs = zip(players[byes::2], players[byes + 1 :: 2], strict=True)
    return e.StageBegan(number, (*((player,) for player in players[:byes]), *pairs))


def next_steps(
    tournament: Tournament, outcomes: Mapping[str, Outcome]
) -> list[e.TournamentEventData]:
    """Returns the events that are due in the current stage.

    `outcomes` holds the outcome of each match that has ended, by match id.
    """
    stage, pairings = len(tournament.stages), tournament.stages[-1]
    winners = [pair.winner for pair in pairings if pair.winner]
    if len(winners) == len(pairings):
        return [stage_of(stage + 1, winners)] if len(winners) > 1 else _final_events(tournament)
    due: list[e.TournamentEventData] = []
    for number, pair in enumerate(pairings):
        if pair.winner or (pair.matches and pair.matches[-1] not in outcomes):
            continue
        outcome = outcomes[pair.matches[-1]] if pair.matches else None
        outcome = _walkover(tournament, pair) or outcome
        if outcome and outcome.winner:
            (loser,) = set(pair.players) - {outcome.winner}
            due.append(e.PairingDecided(stage, number, outcome.winner, loser, outcome.reason))
        else:
            match = child_id(tournament.id, f"{stage}|{number}|{len(pair.matches)}")
            due.append(e.PairingOpened(stage, number, pair.players, match))
    return due


def match_options(tournament: Tournament, opened: e.PairingOpened) -> Options:
    return pairing.options_of(tournament.game, tournament.id, opened.players, tournament.options)


def refunds(tournament: Tournament, players: Iterable[str]) -> list[e.TournamentEventData]:
    fee = tournament.options.entry_fee
    return [e.EntryRefunded(player, fee) for player in players if fee]


def cancellation(tournament: Tournament, reason: str) -> list[e.TournamentEventData]:
    """Returns the events that refund every fee in the pool, and cancel the tournament."""
    paid_in = filter(tournament.has_paid_in, tournament.entrants)
    return [*refunds(tournament, paid_in), e.TournamentCancelled(reason)]


def _walkover(tournament: Tournament, pair: Pairing) -> Outcome | None:
    """Returns who advances because of a suspension, or None if neither player is suspended.

    If both are, the earlier one only fills the place in the bracket, and can win nothing.
    """
    eligible = [player for player in pair.players if player not in tournament.suspended]
    if not eligible:
        return Outcome(pair.players[0], pairing.BOTH_OUT)
    return Outcome(eligible[0], pairing.SUSPENDED) if len(eligible) == 1 else None


def _final_events(tournament: Tournament) -> list[e.TournamentEventData]:
    """Returns the events that pay out the pool and end the tournament."""
    (final,) = tournament.stages[-1]
    champion, runner_up = sorted(final.players, key=lambda player: player != final.winner)
    if champion in tournament.suspended:
        return cancellation(tournament, e.NO_CHAMPION)
    percent = 0 if runner_up in tournament.suspended else tournament.options.runner_up_percent
    share = tournament.pool * percent // 100
    prizes = (e.PrizePaid(champion, tournament.pool - share), e.PrizePaid(runner_up, share))
    return [*(prize for prize in prizes if prize.amount), e.TournamentFinished(champion, runner_up)]
