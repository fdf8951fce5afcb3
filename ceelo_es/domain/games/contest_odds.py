"""The exact odds of a contest, computed by applying its rules to every throw."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ceelo_es.domain.games import contest, odds
from ceelo_es.domain.games.banked import BankedOptions, BankedTable, ContestSettled, terms_of
from ceelo_es.domain.games.contest import Terms
from ceelo_es.domain.games.odds import Chances, Oddsmaker, Trial
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.games.rolls import BANKER, CHALLENGER, PUSH
from ceelo_es.domain.games.table import MatchEventData

_MAX_CACHED = 2048


@lru_cache(_MAX_CACHED)
def before_the_banker(terms: Terms, left: int | None) -> Chances:
    """Returns the chances of a contest while the banker has `left` throws."""
    cases = []
    for chance, rank, verdict in odds.final_throws(
        lambda rank, is_last: contest.after_banker(rank, terms, is_last), left
    ):
        if verdict == contest.TO_BEAT:
            cases.append((chance, against(rank, terms, terms.max_throws)))
        else:
            cases.append((chance, _certain(terms, verdict, rank, None)))
    return _average(cases)


@lru_cache(_MAX_CACHED)
def against(to_beat: int, terms: Terms, left: int | None) -> Chances:
    """Returns the chances of a contest while the challenger has `left` throws."""
    final_throws = odds.final_throws(
        lambda rank, is_last: contest.after_challenger(rank, to_beat, terms, is_last), left
    )
    return _average(
        (chance, _certain(terms, outcome, to_beat, rank)) for chance, rank, outcome in final_throws
    )


def _certain(terms: Terms, outcome: str, banker: int, challenger: int | None) -> Chances:
    multiple = contest.multiple(terms.payouts, outcome, banker, challenger)
    wins, loses, pushes = (Fraction(outcome == each) for each in (BANKER, CHALLENGER, PUSH))
    return Chances(wins, loses, pushes, edge=(wins - loses) * multiple)


def _average(cases: Iterable[tuple[Fraction, Chances]]) -> Chances:
    """Combines cases, each of which is given with its probability."""
    weighted = ([chance * value if value else 0 for value in case] for chance, case in cases)
    return Chances._make(Fraction(sum(column)) for column in zip(*weighted, strict=True))


class ContestOdds(Oddsmaker[BankedOptions, Any]):
    def takes_bets_on(self, table: BankedTable, seat: int) -> bool:
        play = table.play
        return seat in play.contests or (seat == play.banker and play.to_beat is None)

    def contest_chances(self, table: BankedTable, seat: int) -> Chances | None:
        play, terms = table.play, terms_of(table)
        if seat not in play.contests:
            return None
        is_throwing = play.to_beat is None or seat == play.contests[0]
        used = play.throws_used if is_throwing else 0
        left = None if terms.max_throws is None else terms.max_throws - used
        if play.to_beat is None:
            return before_the_banker(terms, left)
        return against(play.to_beat, terms, left)

    def round_odds(self, options: BankedOptions, players: int) -> dict[str, Any]:
        return {"contest": before_the_banker(options.terms(players), options.max_throws)}

    def trials(self, table: BankedTable, data: MatchEventData) -> Iterable[Trial]:
        if isinstance(data, ContestSettled):
            terms = terms_of(table)
            banker, challenger, push, _ = before_the_banker(terms, terms.max_throws)
            chances = {BANKER: banker, CHALLENGER: challenger, PUSH: push}
            yield Trial(f"a contest where {', and '.join(_clauses(terms))}", data.outcome, chances)


def _clauses(terms: Terms) -> Iterator[str]:
    if terms.ranked:
        yield "the higher rank wins"
    else:
        yield f"the banker's pair and a one {'is rolled again' if terms.ace_rerolled else 'loses'}"
    if terms.triple_aces_push:
        yield "1-1-1 pushes"
    if terms.ties == BANKER:
        yield "the banker wins ties"
    if terms.max_throws:
        yield f"a seat has {counted(terms.max_throws, 'throw')}"
