"""The part of a match's state that a game can read, and the events that all games share."""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from ceelo_es.domain.events import Aggregate, EventData
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.rolls import Dice

ROLL = "roll"
READY = "ready"
REVEAL = "reveal"
# Only a sealed match has these actions. They involve no choice, so clients take them by themselves.
SEALED_ACTIONS = (READY, REVEAL)

Die = Annotated[int, Meta(ge=1, le=6)]
T = TypeVar("T")
OptionsT = TypeVar("OptionsT", bound=Options)
RoundT = TypeVar("RoundT")


class MatchEventData(EventData, frozen=True):
    """The base class for the data of every event on a match's stream."""


class Settling(MatchEventData, frozen=True):
    """An event that settles stakes between seats. `Game.settlements` gives the details."""


class Tiebreak(MatchEventData, frozen=True):
    """An event after which the `seats` that tied play on, and the other seats are out."""

    seats: tuple[int, ...]


class BetPlaced(MatchEventData, frozen=True):
    """A seat bets on the round: a stake in `ny`, a fade in `street`, or an ante in `pot`.

    The amount may be 0.
    """

    seat: int
    amount: int


class DiceRolled(MatchEventData, frozen=True, omit_defaults=True):
    """A seat throws three `dice`. `result` is what they count as, such as `point` or `trips`.

    `bust` is there, as true, only if this is the last throw that `max_throws` allows and its result
    is `no_point`.
    """

    seat: int
    dice: tuple[Die, Die, Die]
    result: str
    bust: bool = False


class SeatForfeited(MatchEventData, frozen=True):
    """A seat in a sealed match did not reveal its link, and forfeits the round."""

    seat: int


class SeatExcused(MatchEventData, frozen=True):
    """A seat in a sealed match did not reveal its link, and no other seat had revealed yet.

    The seat knew nothing about the dice, so it forfeits nothing. Its `BetReturned` follows.
    """

    seat: int


class BetReturned(MatchEventData, frozen=True):
    """A seat in a sealed match gets its bet back, and takes no further part in the round."""

    seat: int
    amount: int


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
    dropped: bool = False  # Whether a missed reveal has put the seat out of the match.

    @property
    def is_absent(self) -> bool:
        return self.left or self.dropped


Seats = tuple[Seat, ...]


class Turn(Struct, frozen=True, gc=False):
    """The action that a seat must take next. The amounts are None unless the action is a bet."""

    seat: int
    action: str
    min_amount: int | None = None
    max_amount: int | None = None


class Table(Aggregate, Generic[OptionsT, RoundT], frozen=True, gc=False, kw_only=True):
    """The seats and the current round of a match."""

    options: OptionsT
    play: RoundT  # The state of the current round. Each game defines its own type.
    seats: Seats = ()
    round: int = 0
    first: int | None = None  # The round's banker or, with no bank, the first seat to throw.
    dice: tuple[Dice | None, ...] = ()  # Each seat's latest throw in this round.
    forfeited: tuple[int, ...] = ()  # The seats that have forfeited this round.

    def clockwise_from(self, seat: int) -> tuple[int, ...]:
        """Returns every seat number in clockwise order, starting with `seat`."""
        seat %= len(self.seats)
        return (*range(seat, len(self.seats)), *range(seat))

    def seated_from(self, seat: int) -> tuple[int, ...]:
        """Returns the seats that are not cashed out, clockwise from `seat`."""
        return tuple(it for it in self.clockwise_from(seat) if not self.seats[it].cashed_out)

    def absent_seats(self) -> list[int]:
        """Returns the seats that have left or missed a reveal, and are not cashed out yet."""
        return [seat for seat in self.seated_from(0) if self.seats[seat].is_absent]


def replace_at(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    changed = list(items)
    changed[index] = item
    return tuple(changed)


def add_to_stack(seats: Seats, number: int, amount: int) -> Seats:
    """Returns the seats with `amount`, which may be negative, added to one seat's stack."""
    return replace_at(seats, number, replace(seats[number], stack=seats[number].stack + amount))


def place_bet(seats: Seats, bet: BetPlaced) -> Seats:
    """Returns the seats with the bet's amount moved from the seat's stack to its bet."""
    seat = seats[bet.seat]
    return replace_at(seats, bet.seat, replace(seat, stack=seat.stack - bet.amount, bet=bet.amount))


def return_bet(seats: Seats, bet: BetReturned) -> Seats:
    """Returns the seats with the bet's amount moved back to the seat's stack."""
    seat = seats[bet.seat]
    return replace_at(seats, bet.seat, replace(seat, stack=seat.stack + bet.amount, bet=0))
