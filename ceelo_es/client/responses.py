"""The typed responses that the client's methods return. Unknown fields are ignored."""

from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ceelo_es.errors import Unusable

T = TypeVar("T")


class Page(Struct, frozen=True):
    """A page of any list. `next` is the cursor of the following page, if there is one."""

    items: list[dict[str, Any]]
    next: str | None = None


class Wallet(Struct, frozen=True):
    id: str
    name: str
    balance: int


class TopUp(Struct, frozen=True):
    id: str
    amount: int
    balance: int
    time: datetime


class Session(Struct, frozen=True):
    id: str
    started: datetime
    method: str
    device: str | None
    issuer: str | None
    current: bool


class Identity(Struct, frozen=True):
    id: str
    issuer: str
    linked: datetime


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


class IdleSeat(Struct, frozen=True):
    seat: int
    reason: str


class Turn(Struct, frozen=True):
    seat: int
    action: str
    min: int | None
    max: int | None
    deadline: datetime
    prompt: str = ""
    idle: tuple[IdleSeat, ...] = ()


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


class Offer(Struct, frozen=True):
    seat: int
    on: str
    odds: str
    payout: int | None = None


class SideBet(Struct, frozen=True):
    bet: str
    match: str
    round: int
    seat: int
    on: str
    odds: str
    amount: int
    status: str
    payout: int | None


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


class LoggedEvent(Event, frozen=True):
    position: int
    about: str | None
    match: str | None
    actor_name: str
    about_name: str | None


class LogPage(Struct, frozen=True):
    items: list[LoggedEvent]
    after: int
    log: str


class StaffMember(Struct, frozen=True):
    id: str
    name: str
    role: str
    appointed: datetime
    revoked: datetime | None


class Reversal(Struct, frozen=True):
    id: str
    reverses: str
    amount: int
    memo: str | None
    time: datetime


class Note(Struct, frozen=True):
    kind: str
    by: str
    time: datetime
    note: str
    internal: bool
    decision: str | None = None
    compensation: int | None = None


class Dispute(Struct, frozen=True, kw_only=True, rename={"with_": "with"}):
    id: str
    status: str
    subject: str
    match: str | None
    round: int | None
    tournament: str | None
    transfer: str | None
    about: str | None
    about_name: str | None
    with_: str | None
    with_name: str | None
    since: datetime | None
    until: datetime | None
    claimant: str
    claimant_name: str
    reason: str
    opened: datetime
    opened_by: str
    decision: str | None
    note: str | None
    compensation: int | None
    ruled: datetime | None
    ruled_by: str | None
    paid: int
    notes: list[Note]
    # Only staff get these two.
    assignee: str | None = None
    assignee_name: str | None = None


class Evidence(Struct, frozen=True):
    """The fields with a default depend on the dispute's subject, and on who reads it."""

    text: str
    summary: list[str]
    timeline: list[dict[str, Any]]
    timeline_truncated: bool
    staff_summary: list[str] = []
    replay: str | None = None
    verified: bool | None = None
    unchecked_throws: int | None = None
    findings: list[dict[str, Any]] = []
    steps: list[dict[str, Any]] = []
    settlements: list[dict[str, Any]] = []
    token_changes: list[dict[str, Any]] = []
    seals: list[dict[str, Any]] = []
    seat_keys: list[dict[str, Any]] = []
    history: list[dict[str, Any]] = []
    transfer: dict[str, Any] | None = None
    reversal: dict[str, Any] | None = None
    wallet: dict[str, Any] | None = None
    dice: dict[str, Any] | None = None
    about_dice: dict[str, Any] | None = None
    with_dice: dict[str, Any] | None = None
    suspensions: list[dict[str, Any]] = []
    rankings: list[dict[str, Any]] = []
    flows: list[dict[str, Any]] = []
    pairs: list[dict[str, Any]] = []
    matches: list[dict[str, Any]] = []


class Case(Dispute, frozen=True, kw_only=True):
    evidence: Evidence


def parse_response(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise Unusable(f"The server's reply is not a {kind.__name__}: {error}.") from None
