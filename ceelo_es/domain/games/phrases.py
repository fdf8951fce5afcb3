"""The small words from which a match's sentences are made."""

from collections.abc import Sequence
from typing import NamedTuple

from ceelo_es.domain.games import rolls

ROLLS = {
    rolls.FOUR_FIVE_SIX: "4-5-6",
    rolls.TRIPS: "trips",
    rolls.PAIR_SIX: "a pair and a six",
    rolls.POINT: "a point",
    rolls.PAIR_ONE: "a pair and a one",
    rolls.ONE_TWO_THREE: "1-2-3",
}


class Names(NamedTuple):
    """What to call each seat in the sentence of one event."""

    seats: Sequence[str]
    by_the_clock: bool

    def mover(self, seat: int) -> str:
        name = self.seats[seat]
        return f"The clock, playing for {name}," if self.by_the_clock else name


def faces(dice: rolls.Dice) -> str:
    return "-".join(map(str, sorted(dice)))


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def n_events(number: int) -> str:
    return counted(number, "event")


def all_of(number: int, one: str, many: str | None = None) -> str:
    return f"{'the' if number == 1 else 'all'} {counted(number, one, many)}"


def listed(words: Sequence[str], last_joined_by: str = "and") -> str:
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last_joined_by} {words[-1]}"
