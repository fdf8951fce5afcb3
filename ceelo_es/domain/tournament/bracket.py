"""The draw, who meets whom, and what follows when matches end."""

import hmac
from collections.abc import Mapping, Sequence

from ceelo_es.domain.games.options import Options
from ceelo_es.domain.ids import child_id
from ceelo_es.domain.match import pairing
from ceelo_es.domain.match.pairing import Outcome
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import Tournament


def draw(id: str, server_seed: bytes, seeds: Sequence[str], entrants: Sequence[str]) -> list[str]:
    def lot(player: str) -> bytes:
        return hmac.digest(server_seed, f"{id}|{','.join(seeds)}|{player}".encode(), "sha256")

    return sorted(entrants, key=lot)


def stage_of(number: int, players: Sequence[str]) -> e.StageBegan:
    """`players` are in the order of the draw. Byes make those who go on a power of two."""
    byes = (1 << (len(players) - 1).bit_length()) - len(players)
    pairs = zip(players[byes::2], players[byes + 1 :: 2], strict=True)
    return e.StageBegan(number, (*((player,) for player in players[:byes]), *pairs))


def next_steps(
    tournament: Tournament, outcomes: Mapping[str, Outcome]
) -> list[e.TournamentEventData]:
    """What is due in the stage in play. `outcomes` are of the matches that have ended, by id."""
    stage, pairings = len(tournament.stages), tournament.stages[-1]
    winners = [it.winner for it in pairings if it.winner]
    if len(winners) == len(pairings):
        return [stage_of(stage + 1, winners)] if len(winners) > 1 else _ending(tournament)
    due: list[e.TournamentEventData] = []
    for number, it in enumerate(pairings):
        if it.winner or (it.matches and it.matches[-1] not in outcomes):
            continue
        outcome = outcomes[it.matches[-1]] if it.matches else None
        if outcome and outcome.winner:
            (loser,) = set(it.players) - {outcome.winner}
            due.append(e.PairingDecided(stage, number, outcome.winner, loser, outcome.reason))
        else:
            match = child_id(tournament.id, f"{stage}|{number}|{len(it.matches)}")
            due.append(e.PairingOpened(stage, number, it.players, match))
    return due


def match_options(tournament: Tournament, opened: e.PairingOpened) -> Options:
    terms = tournament.options
    return pairing.options_of(
        tournament.id, opened.players, terms.rounds, terms.turn_seconds, terms.check_in_seconds
    )


def _ending(tournament: Tournament) -> list[e.TournamentEventData]:
    (final,) = tournament.stages[-1]
    champion, runner_up = sorted(final.players, key=lambda player: player != final.winner)
    share = tournament.pool * tournament.options.runner_up_percent // 100
    prizes = (e.PrizePaid(champion, tournament.pool - share), e.PrizePaid(runner_up, share))
    return [*(it for it in prizes if it.amount), e.TournamentFinished(champion, runner_up)]
