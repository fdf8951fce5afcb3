"""The small words from which a match's sentences are made."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ceelo_es.games import rolls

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


def for_sentences(names: Mapping[str, str]) -> dict[str, str]:
    """Isolates each right-to-left name, or it would reorder the words and figures beside it."""
    return {id: f"\u2068{it}\u2069" if _is_right_to_left(it) else it for id, it in names.items()}


def _is_right_to_left(name: str) -> bool:
    directions = () if name.isascii() else map(unicodedata.bidirectional, name)
    return any(direction in ("R", "AL", "AN") for direction in directions)


def faces(dice: rolls.Dice) -> str:
    return "-".join(map(str, sorted(dice)))


def listed(words: Sequence[str], last_joined_by: str = "and") -> str:
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last_joined_by} {words[-1]}"
