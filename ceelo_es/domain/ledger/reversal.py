"""The record that a transfer was moved back. Its stream's id is also the movement's."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData
from ceelo_es.domain.ids import derived_id


class TransferReversed(EventData, frozen=True):
    transfer: str
    payer: str  # of the transfer, who now gets it back
    payee: str
    amount: int
    memo: str


def reversal_id(transfer: str) -> str:
    """The same for the same transfer, so that there can only be one."""
    return derived_id(f"{transfer}|reversal")


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Aggregate]] = {
    TransferReversed: lambda _, event: Aggregate(event.stream, event.version),
}
