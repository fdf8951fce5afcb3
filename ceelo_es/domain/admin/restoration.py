"""The event that records a restore from a backup, after which the log has a new signing key."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData


class StoreRestored(EventData, frozen=True):
    """The store is restored from a backup after a loss. This event has a stream of its own.

    `size` and `root` describe the log in the backup. The log's `old_key` is retired, and `new_key`
    signs from here on.
    """

    old_key: str
    size: int
    root: str
    new_key: str


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Aggregate]] = {
    StoreRestored: lambda _, event: Aggregate(event.stream, event.version),
}
