"""The event that records the reversal of a transfer. Its stream id is also its movement id."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData
from ceelo_es.domain.ids import derived_id


class TransferReversed(EventData, frozen=True):
    """An operator reverses a `transfer`, so its `payee` returns the amount to its `payer`.

    This event has a stream of its own. The two wallets' events follow it, and have that stream's id
    as their `movement`.
    """

    text_field = "memo"

    transfer: str
    payer: str
    payee: str
    amount: int
    memo: str


def reversal_id(transfer: str) -> str:
    """Derives the id from the transfer's id, so that a transfer can be reversed only once."""
    return derived_id(f"{transfer}|reversal")


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Aggregate]] = {
    TransferReversed: lambda _, event: Aggregate(event.stream, event.version),
}
