"""What can be asked of a match."""

from msgspec import Struct


class Command(Struct, frozen=True, gc=False):
    pass


class Join(Command, frozen=True):
    player: str
    seed: str = ""


class Start(Command, frozen=True):
    player: str
    seed: str = ""


class Move(Command, frozen=True):
    """A roll, a post to the bank or a fade."""

    player: str
    action: str
    amount: int = 0
    round: int | None = None


class PlaceSideBet(Command, frozen=True):
    player: str
    bet: str
    seat: int
    on: str
    amount: int
    odds: str | None = None
    round: int | None = None


class Leave(Command, frozen=True):
    player: str


class Timeout(Command, frozen=True):
    """The clock acts on a deadline that has passed."""


class Abandon(Command, frozen=True):
    """The store was restored from a backup, so the match's seeds may be known."""
