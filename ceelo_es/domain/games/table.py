"""What a game sees of a match, and the words that every game shares."""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from ceelo_es.domain.events import Aggregate, EventData
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.rolls import Dice

ROLL = "roll"
REVEAL = "reveal"  # only in a sealed match

Die = Annotated[int, Meta(ge=1, le=6)]
T = TypeVar("T")
OptionsT = TypeVar("OptionsT", bound=Options)
RoundT = TypeVar("RoundT")


class MatchEventData(EventData, frozen=True):
    """The data of an event on a match's stream."""


class Settling(MatchEventData, frozen=True):
    """An event that settles stakes between seats. Its game's `settlements` says how."""


class BetPlaced(MatchEventData, frozen=True):
    seat: int
    amount: int


class DiceRolled(MatchEventData, frozen=True):
    seat: int
    dice: tuple[Die, Die, Die]
    result: str


class SeatForfeited(MatchEventData, frozen=True):
    seat: int


class Seat(Struct, frozen=True, gc=False):
    player: str
    bot: bool
    seed: str
    buy_in: int
    stack: int
    bet: int = 0
    score: int = 0
    left: bool = False
    cashed_out: bool = False
    forfeits: int = 0


Seats = tuple[Seat, ...]


class Turn(Struct, frozen=True, gc=False):
    seat: int
    action: str
    min_amount: int | None = None
    max_amount: int | None = None


class Table(Aggregate, Generic[OptionsT, RoundT], frozen=True, gc=False, kw_only=True):
    options: OptionsT
    play: RoundT  # the round in play, which is the game's own
    seats: Seats = ()
    round: int = 0
    first: int | None = None  # the round's banker, or its first to throw
    dice: tuple[Dice | None, ...] = ()  # each seat's latest throw of the round
    forfeited: tuple[int, ...] = ()  # in this round

    def clockwise_from(self, seat: int) -> tuple[int, ...]:
        """Every seat, beginning with this one."""
        seat %= len(self.seats)
        return (*range(seat, len(self.seats)), *range(seat))


def put(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    changed = list(items)
    changed[index] = item
    return tuple(changed)


def add_to_stack(seats: Seats, number: int, amount: int) -> Seats:
    """The seats, with this much added to one stack."""
    return put(seats, number, replace(seats[number], stack=seats[number].stack + amount))


def staked(seats: Seats, bet: BetPlaced) -> Seats:
    """The seats, with a bet moved out of its stack."""
    seat = seats[bet.seat]
    return put(seats, bet.seat, replace(seat, stack=seat.stack - bet.amount, bet=bet.amount))
