"""The match options that all games share, and the types that a game uses to declare its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from ceelo_es import limits
from ceelo_es.domain.games.phrases import listed
from ceelo_es.errors import Invalid

YES_OR_NO = (False, True)


class Options(Struct, frozen=True, gc=False, kw_only=True, omit_defaults=True):
    """The options chosen for a match. A game with more options subclasses this and adds fields.

    A field that has its default value is omitted from the stored event.
    """

    seats: int
    bots: int
    turn_seconds: int
    private: bool
    rounds: int
    buy_in: int
    guests: tuple[str, ...] = ()
    auto_start: bool = False
    sealed: bool = False
    # A host cannot choose these two options. Only a tournament's match has them.
    tournament: str | None = None
    check_in_seconds: int | None = None


class Option(NamedTuple):
    """The declaration of an option that a host may choose. One with no default is required."""

    name: str
    allowed: Sequence[Any]
    default: Any = None
    description: str = ""
    changes_odds: bool = False

    def describe_allowed(self) -> str:
        if isinstance(self.allowed, range):
            return f"a whole number from {self.allowed[0]:,} to {self.allowed[-1]:,}"
        values = [f"{it:,}" if type(it) is int else str(it).lower() for it in self.allowed]
        return listed(values, "or")

    def allows(self, value: Any) -> bool:
        return value is not None and value in self.allowed

    def check(self, value: object, game: str) -> None:
        if not self.allows(value):
            where = "" if isinstance(self.allowed, range) else f" in {game}"
            raise Invalid(self.name, f"Must be {self.describe_allowed()}{where}.")


class PlayersOption(Option):
    """An option whose value is a list of player ids. `allowed` holds the allowed lengths."""

    def describe_allowed(self) -> str:
        return f"the ids of at most {self.allowed[-1]} different players"

    def allows(self, value: Any) -> bool:
        return len(value) in self.allowed and len(set(value)) == len(value)


def whole_numbers(minimum: int, maximum: int) -> range:
    """Returns the integers from `minimum` to `maximum`, including both."""
    return range(minimum, maximum + 1)


SHARED = (
    Option("seats", whole_numbers(2, limits.SEATS), 2, "The number of seats, including bots."),
    Option("bots", whole_numbers(0, limits.SEATS - 1), 0, "The seats reserved for bots."),
    Option(
        "turn_seconds",
        whole_numbers(1, limits.TURN_SECONDS),
        60,
        "The time for each turn. After it, the clock plays the turn.",
    ),
    Option(
        "private",
        YES_OR_NO,
        False,
        "Only its players, guests, side bettors, staff and holders of its invite can see it.",
    ),
    PlayersOption(
        "guests",
        whole_numbers(0, limits.SEATS),
        (),
        "A seat is reserved for each guest. A guest needs no invite.",
    ),
    # A game enables auto_start by listing AUTO_START among its own options.
    Option("auto_start", (False,), False),
    # A game enables sealed by listing SEALED and defining what a forfeit does.
    Option("sealed", (False,), False),
)
AUTO_START = Option(
    "auto_start", YES_OR_NO, False, "The match starts by itself when the last player sits down."
)
SEALED = Option(
    "sealed",
    YES_OR_NO,
    False,
    "The players sign their bets, and nobody can know the dice before the bets are placed.",
)
