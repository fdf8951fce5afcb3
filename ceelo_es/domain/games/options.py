"""The options of a match: those that all games share, and how a game declares its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from ceelo_es import limits
from ceelo_es.domain.games.phrases import listed
from ceelo_es.errors import Invalid

YES_OR_NO = (False, True)


class Options(Struct, frozen=True, gc=False, kw_only=True, omit_defaults=True):
    """A game with more options adds fields to these. An event leaves out one at its default."""

    seats: int
    bots: int
    turn_seconds: int
    private: bool
    rounds: int
    buy_in: int
    guests: tuple[str, ...] = ()
    auto_start: bool = False
    sealed: bool = False
    # No host chooses these two: only a tournament's match has them.
    tournament: str | None = None
    check_in_seconds: int | None = None


class Option(NamedTuple):
    """Something that a host may choose. With no default, they must."""

    name: str
    allowed: Sequence[Any]
    default: Any = None
    description: str = ""
    changes_odds: bool = False

    def describe_allowed(self) -> str:
        if isinstance(self.allowed, range):
            return f"a whole number from {self.allowed[0]} to {self.allowed[-1]}"
        return listed([str(value).lower() for value in self.allowed], "or")

    def allows(self, value: Any) -> bool:
        return value is not None and value in self.allowed

    def check(self, value: object, game: str) -> None:
        if not self.allows(value):
            where = "" if isinstance(self.allowed, range) else f" in {game}"
            raise Invalid(self.name, f"Must be {self.describe_allowed()}{where}.")


class PlayersOption(Option):
    """A list of players. `allowed` is of how many."""

    def describe_allowed(self) -> str:
        return f"the ids of at most {self.allowed[-1]} different players"

    def allows(self, value: Any) -> bool:
        return len(value) in self.allowed and len(set(value)) == len(value)


def whole_numbers(least: int, most: int) -> range:
    return range(least, most + 1)


SHARED = (
    Option("seats", whole_numbers(2, limits.SEATS), 2),
    Option("bots", whole_numbers(0, limits.SEATS - 1), 0, "Seats kept for bots."),
    Option("turn_seconds", whole_numbers(1, limits.TURN_SECONDS), 60),
    Option("private", YES_OR_NO, False, "Seen only by its players, staff and the invited."),
    PlayersOption(
        "guests",
        whole_numbers(0, limits.SEATS),
        (),
        "A seat is kept for each, who needs no invite.",
    ),
    Option("auto_start", (False,), False),  # a game allows it with AUTO_START among its own
    Option("sealed", (False,), False),  # and this with SEALED, if it says what a forfeit does
)
AUTO_START = Option(
    "auto_start", YES_OR_NO, False, "The match starts as its last seat for a person is taken."
)
SEALED = Option(
    "sealed",
    YES_OR_NO,
    False,
    "The players sign their bets, and nobody can know the dice until the bets are down.",
)
