"""The event that records a restore from a backup, after which the log has a new signing key."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData


class StoreRestored(EventData, frozen=True):
    old_key: str
    size: int
    root: str
    new_key: str


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Aggregate]] = {
    StoreRestored: lambda _, event: Aggregate(event.stream, event.version),
}
