"""Helpers for building English sentences: names, plurals and lists."""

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
_FACES = ("one", "two", "three", "four", "five", "six")
_RANKS_WITHOUT_A_PAIR = {
    rolls.FOUR_FIVE_SIX: "the best result",
    rolls.TRIPS: "trips",
    rolls.NO_POINT: "a bust",
    rolls.ONE_TWO_THREE: "the worst result",
}


class Names(NamedTuple):
    """The name of each seat, for the sentence that describes one event."""

    seats: Sequence[str]
    by_the_clock: bool

    def mover(self, seat: int) -> str:
        """Returns the subject of the sentence, which mentions the clock if it played the seat."""
        name = self.seats[seat]
        return f"The clock, playing for {name}," if self.by_the_clock else name


def faces(dice: rolls.Dice) -> str:
    """Formats a throw in ascending order, such as "2-2-5"."""
    return "-".join(map(str, sorted(dice)))


def rank(dice: rolls.Dice) -> str:
    """Names the last throw of a turn where throws are compared by rank."""
    name = _RANKS_WITHOUT_A_PAIR.get(rolls.RESULT_OF[dice])
    return name or f"a pair and a {_FACES[rolls.odd_die(dice) - 1]}"


def rank_after_name(dice: rolls.Dice | None) -> str:
    """Names what decides the rank of a turn's last throw, to follow "Ada's"."""
    assert dice
    is_bust_or_pair = rolls.Rank.NO_POINT <= rolls.RANK_OF[dice] <= rolls.Rank.PAIR_SIX
    return rank(dice).removeprefix("a ") if is_bust_or_pair else faces(dice)


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """Formats a number with its noun, such as "1 round" or "3,000 rounds"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def n_events(size: int) -> str:
    """Formats the size of a log. Its digits are not grouped, since users paste it into `size=`."""
    return f"{size} {'event' if size == 1 else 'events'}"


def all_of(number: int, singular: str, plural: str | None = None) -> str:
    """Formats a whole set, such as "the 1 round" or "all 3 rounds"."""
    return f"{'the' if number == 1 else 'all'} {counted(number, singular, plural)}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """Joins words into a list, such as "Ada, Ben and Cy"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"
