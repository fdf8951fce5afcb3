"""Exact chances and side-bet prices, counted from the rules over all 216 throws."""

from collections import Counter
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.rolls import BANKER, CHALLENGER, PUSH, RESULT_OF, THROWS

WINS = "wins"
LOSES = "loses"
SIDE_BETS = (*rolls.DECISIVE, WINS, LOSES)
WAYS = Counter(RESULT_OF.values())


class Chances(NamedTuple):
    """How one contest ends."""

    banker: Fraction
    challenger: Fraction
    push: Fraction

    @property
    def edge(self) -> Fraction:
        return self.banker - self.challenger


@cache
def chances_against(point: int) -> Chances:
    ways = Counter(rolls.challengers_roll(dice, point) for dice in THROWS)
    decisive = len(THROWS) - ways[None]
    return Chances(*(Fraction(ways[outcome], decisive) for outcome in (BANKER, CHALLENGER, PUSH)))


@cache
def chances_before_the_roll(ace_rerolled: bool, triple_aces_push: bool) -> Chances:
    endings: list[Chances] = []
    for dice in THROWS:
        call = rolls.bankers_roll(dice, ace_rerolled, triple_aces_push)
        if call == rolls.POINT:
            endings.append(chances_against(rolls.odd_die(dice)))
        elif call is not None:
            endings.append(Chances(*(Fraction(call == end) for end in (BANKER, CHALLENGER, PUSH))))
    return Chances(*(Fraction(sum(column), len(endings)) for column in zip(*endings, strict=True)))


def odds_on_result(result: str) -> Fraction:
    return Fraction(len(THROWS) - WAYS[rolls.NO_POINT] - WAYS[result], WAYS[result])


def odds_on_contest(on: str, chances: Chances) -> Fraction:
    """A push refunds the bet, so only the other two endings count."""
    against_winning = chances.banker / chances.challenger
    return against_winning if on == WINS else 1 / against_winning


def winnings(amount: int, odds: Fraction) -> int:
    return amount * odds.numerator // odds.denominator


def as_text(fraction: Fraction) -> str:
    return f"{fraction.numerator}/{fraction.denominator}"
