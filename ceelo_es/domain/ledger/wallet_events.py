"""The events that record a movement of cash on a player's stream."""

from ceelo_es.domain.acting import Acting
from ceelo_es.domain.events import EventData


class CashMoved(EventData, frozen=True):
    """The base class of a debit or a credit, which is one wallet's side of a movement."""

    text_field = "memo"

    movement: str
    kind: str
    counterparty: str
    amount: int
    match: str | None
    memo: str | None


class CashDebited(CashMoved, frozen=True, omit_defaults=True):
    """Cash leaves the player's wallet for the ledger account `counterparty`.

    `kind` is the cause, such as `buy_in`. `movement` is an id that both sides of a transfer share.
    `match` is set if the cash goes to a match.

    If the player's own command takes the cash, `acting` has the `session` that sent it, or the
    `club` that acted for them. Feeds leave it out. Versions 1.0 and 1.1 did not record it.
    """

    acting: Acting | None = None


class CashCredited(CashMoved, frozen=True):
    """Cash enters the player's wallet from the ledger account `counterparty`.

    `kind`, `movement` and `match` are as in `CashDebited`.
    """
