"""The events that record a movement of cash on a player's stream."""

from ceelo_es.domain.events import EventData


class CashMoved(EventData, frozen=True):
    """The base class of a debit or a credit, which is one wallet's side of a movement."""

    movement: str
    kind: str
    counterparty: str
    amount: int
    match: str | None
    memo: str | None


class CashDebited(CashMoved, frozen=True):
    pass


class CashCredited(CashMoved, frozen=True):
    pass
