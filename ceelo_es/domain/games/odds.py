"""Exact probabilities and side bet prices, computed by applying the rules to all 216 throws."""

from collections import Counter
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.rolls import BANKER, CHALLENGER, PUSH, RESULT_OF, THROWS

WINS = "wins"
LOSES = "loses"
SIDE_BETS = (*rolls.DECISIVE, WINS, LOSES)
# The number of throws that give each result.
WAYS = Counter(RESULT_OF.values())


class Chances(NamedTuple):
    """The probability of each outcome of one contest."""

    banker: Fraction
    challenger: Fraction
    push: Fraction

    @property
    def edge(self) -> Fraction:
        """The banker's expected gain for each unit staked."""
        return self.banker - self.challenger


@cache
def chances_against(point: int) -> Chances:
    """Returns the probabilities of a contest after the banker has set `point`."""
    ways = Counter(rolls.challengers_roll(dice, point) for dice in THROWS)
    decisive = len(THROWS) - ways[None]
    return Chances(*(Fraction(ways[outcome], decisive) for outcome in (BANKER, CHALLENGER, PUSH)))


@cache
def chances_before_the_roll(ace_rerolled: bool, triple_aces_push: bool) -> Chances:
    """Returns the probabilities of a contest before the banker has thrown."""
    per_throw: list[Chances] = []
    for dice in THROWS:
        outcome = rolls.bankers_roll(dice, ace_rerolled, triple_aces_push)
        if outcome == rolls.POINT:
            per_throw.append(chances_against(rolls.odd_die(dice)))
        elif outcome is not None:
            certain = (Fraction(outcome == each) for each in (BANKER, CHALLENGER, PUSH))
            per_throw.append(Chances(*certain))
    averages = (Fraction(sum(column), len(per_throw)) for column in zip(*per_throw, strict=True))
    return Chances(*averages)


def odds_on_result(result: str) -> Fraction:
    """Returns the fair odds against `result`. Throws with no result do not count."""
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


def as_text(fraction: Fraction) -> str:
    return f"{fraction.numerator}/{fraction.denominator}"
