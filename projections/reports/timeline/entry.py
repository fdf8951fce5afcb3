"""One entry of a timeline, and the kinds of entry."""

from msgspec import Struct

from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.events import EventData
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashDebited
from ceelo_es.domain.players import events as e

ACCESS = "access"
CASH = "cash"
SANCTION = "sanction"
PROFILE = "profile"
DISPUTE = "dispute"
REFUSAL = "refusal"
TYPES_BY_KIND: dict[str, tuple[type[EventData], ...]] = {
    ACCESS: (
        *(e.PlayerRegistered, e.SessionStarted, e.SessionEnded, e.TokenReplaced, e.TokenEnded),
        *(e.IdentityLinked, e.IdentityUnlinked),
    ),
    CASH: (CashDebited, CashCredited),
    SANCTION: (e.SuspensionChanged, e.RankingChanged),
    PROFILE: (e.PlayerRenamed, e.BlockChanged, e.PlayerDeleted, e.PlayerErased),
    DISPUTE: tuple(dispute.EVOLVERS),
    REFUSAL: (),
}
KIND_BY_TYPE = {type_: kind for kind, types in TYPES_BY_KIND.items() for type_ in types}
MOVE_REFUSED = "MoveRefused"

# A key is a time in microseconds, and then an event's position. A refused move has no position, so
# it counts from FIRST_REFUSAL, which puts it after any event of the same time.
Key = tuple[int, int]
FIRST_REFUSAL = 2**50


class Entry(Struct, frozen=True, kw_only=True):
    """`api/schemas/timeline_replies.py` describes the fields."""

    key: Key
    position: int | None = None
    time: str
    player: str
    name: str
    kind: str
    type: str
    says: str
    actor: str
    actor_name: str
    session: str | None = None
    club: str | None = None
    club_name: str | None = None
    by: str | None = None
    amount: int | None = None
    balance: int | None = None
    reason: str | None = None
    movement: str | None = None
    net: int | None = None
    match: str | None = None
    round: int | None = None
    tournament: str | None = None
    dispute: str | None = None
    memo: str | None = None
