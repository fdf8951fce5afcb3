"""The typed responses that a player's program uses. Unknown fields are ignored."""

from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ceelo_es.errors import Unusable

T = TypeVar("T")


class Wallet(Struct, frozen=True):
    id: str
    name: str
    balance: int


class Session(Struct, frozen=True):
    id: str
    started: datetime
    method: str
    device: str | None
    issuer: str | None
    current: bool


class Deletion(Struct, frozen=True):
    deleted: datetime
    erased: bool
    erase_by: datetime


class Seat(Struct, frozen=True):
    seat: int
    player: str
    name: str
    bot: bool
    left: bool
    buy_in: int
    stack: int
    bet: int
    score: int
    dice: list[int] | None
    cashed_out: bool
    key: str | None = None
    chain: str | None = None


class Turn(Struct, frozen=True):
    seat: int
    action: str
    min: int | None
    max: int | None
    deadline: datetime
    prompt: str = ""


class Match(Struct, frozen=True):
    id: str
    rules: str
    status: str
    version: int
    options: dict[str, Any]
    created: datetime
    ended: datetime | None
    commitment: str
    rematch_of: str | None
    round: int
    first: int | None
    banker: int | None
    point: int | None
    bank: int
    pot: int
    last_roll: dict[str, Any] | None
    side_bets: list[dict[str, Any]]
    turn: Turn | None
    seats: list[Seat]
    winners: list[int]
    out: list[int]
    free_seats: int
    awaited: list[str]
    digest: str | None = None
    forfeited: list[int] = []
    revision: int | None = None  # A server of version 1.1 does not send it.

    @property
    def sealed(self) -> bool:
        return bool(self.options.get("sealed"))

    @property
    def tournament(self) -> str | None:
        return self.options.get("tournament")

    @property
    def mover(self) -> Seat | None:
        """The seat whose turn it is."""
        return self.seats[self.turn.seat] if self.turn else None

    def seat_of(self, player: str) -> Seat | None:
        return next((seat for seat in self.seats if seat.player == player), None)


class Entrant(Struct, frozen=True):
    player: str
    name: str


class Pairing(Struct, frozen=True):
    players: list[str]
    matches: list[str]
    winner: str | None
    reason: str | None


class Prize(Struct, frozen=True):
    player: str
    amount: int


class Tournament(Struct, frozen=True):
    id: str
    title: str
    status: str
    version: int
    host: str
    options: dict[str, Any]
    created: datetime
    ended: datetime | None
    commitment: str
    pool: int
    entrants: list[Entrant]
    free_places: int
    awaited: list[str]
    stages: list[list[Pairing]]
    champion: str | None
    prizes: list[Prize]
    cancelled_as: str | None
    suspended: list[str] = []
    revision: int | None = None  # A server of version 1.1 does not send it.


class Event(Struct, frozen=True):
    stream: str
    version: int
    type: str
    time: datetime
    command: str
    actor: str
    data: dict[str, Any]


class FeedItem(Struct, frozen=True):
    position: int
    event: Event
    says: str


class FeedPage(Struct, frozen=True):
    items: list[FeedItem]
    matches: dict[str, Match]
    after: int
    log: str | None = None  # A server of version 1.1 does not send it.


def parse_response(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise Unusable(f"The server's reply is not a {kind.__name__}: {error}.") from None
