"""Exact probabilities and side bet prices, and the interface through which a game gives its own."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, Generic, NamedTuple, TypeVar

from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.rolls import RANK_OF, RESULT_OF, THROWS
from ceelo_es.domain.games.table import MatchEventData, OptionsT, RoundT, Table

WINS = "wins"
LOSES = "loses"
SIDE_BETS = (*rolls.DECISIVE, WINS, LOSES)
# The number of throws that give each result, and each rank.
WAYS = Counter(RESULT_OF.values())
_WAYS_BY_RANK = Counter(RANK_OF.values())
_LONG_ODDS = 1000

VerdictT = TypeVar("VerdictT")


class Chances(NamedTuple):
    """The probability of each outcome of one contest."""

    banker: Fraction
    challenger: Fraction
    push: Fraction
    edge: Fraction  # The banker's expected gain for each unit staked.


class Trial(NamedTuple):
    """An observed outcome, with the exact probabilities that `ceelo simulate` compares it to."""

    question: str
    outcome: str
    chances: Mapping[str, Fraction]


class Oddsmaker(Generic[OptionsT, RoundT]):
    """Knows a game's odds. This base class knows none, so it offers no side bets."""

    def takes_bets_on(self, table: Table[OptionsT, RoundT], seat: int) -> bool:
        """Returns whether a side bet may be placed on the seat's next result."""
        return False

    def contest_chances(self, table: Table[OptionsT, RoundT], seat: int) -> Chances | None:
        """Returns the probabilities of the seat's open contest, or None if it has none.

        The side bets `wins` and `loses` are priced from these.
        """
        return None

    def round_odds(self, options: OptionsT, players: int) -> dict[str, Any]:
        """Returns the game's own part of the response to `GET /v1/odds`."""
        return {}

    def trials(self, table: Table[OptionsT, RoundT], data: MatchEventData) -> Iterable[Trial]:
        """Returns the outcomes in an event that `ceelo simulate` compares with the exact odds."""
        return ()


def final_throws(
    rule: Callable[[int, bool], VerdictT | None], left: int | None
) -> Iterator[tuple[Fraction, int, VerdictT]]:
    """Yields the probability, rank and verdict of each throw that can end a seat's turn.

    `rule` takes a rank and whether the throw is the last that is allowed, and returns None if the
    seat throws again. `left` is the number of throws that the seat has, or None for no limit.
    """
    chances = {rank: Fraction(ways, len(THROWS)) for rank, ways in _WAYS_BY_RANK.items()}
    again = sum((chances[rank] for rank in chances if rule(rank, False) is None), Fraction(0))
    reaches_last = Fraction(0) if left is None else again ** (left - 1)
    # This is the expected number of throws before the last one: 1 + again + again² + …
    earlier_throws = (1 - reaches_last) / (1 - again)
    for is_last, weight in ((False, earlier_throws), (True, reaches_last)):
        for rank, chance in chances.items():
            if weight and (verdict := rule(rank, is_last)) is not None:
                yield weight * chance, rank, verdict


def odds_on_result(result: str) -> Fraction:
    """Returns the fair odds against `result`.

    Throws with no result do not count. A bust refunds the bet, so `max_throws` changes nothing.
    """
    return Fraction(len(THROWS) - WAYS[rolls.NO_POINT] - WAYS[result], WAYS[result])


def odds_on_contest(on: str, chances: Chances) -> Fraction:
    """Returns the fair odds against the challenger winning or losing, as `on` selects.

    A push refunds the bet, so only the other two outcomes count.
    """
    against_winning = chances.banker / chances.challenger
    return against_winning if on == WINS else 1 / against_winning


def winnings(amount: int, odds: Fraction) -> int:
    """Returns the profit on a winning bet, rounded down."""
    return amount * odds.numerator // odds.denominator


def in_words(quoted: str) -> str:
    """Formats odds such as "31/5" for a sentence, as "31 to 5". Long ones are rounded."""
    to_win, staked = map(int, quoted.split("/"))
    if max(to_win, staked) < _LONG_ODDS:
        return f"{to_win} to {staked}"
    if to_win >= staked:
        return f"about {to_win / staked:.2f} to 1"
    return f"about 1 to {staked / to_win:.2f}"


def as_text(fraction: Fraction) -> str:
    return f"{fraction.numerator}/{fraction.denominator}"
