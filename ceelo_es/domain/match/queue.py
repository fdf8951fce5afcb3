"""The queue aggregate, which lists the tables that quick match opened for one set of options."""

from collections.abc import Callable
from typing import Any

import msgspec

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.ids import derived_id


class TableQueued(EventData, frozen=True):
    """Quick match opens a `match`. Each set of options has one stream of these events.

    `behind` lists the older matches with the same options that are still open, oldest first.
    """

    match: str
    behind: tuple[str, ...]


class Queue(Aggregate, frozen=True):
    """A queue stays short: a player opens a table only if they can join none of the open ones."""

    loads_from_last_event = True

    # The match ids, oldest first. Any of these matches may have started or been cancelled since.
    tables: tuple[str, ...]


def queue_id(rules: str, options: Options) -> str:
    """Returns the queue's stream id. It does not depend on the revision of the game."""
    return derived_id(f"queue|{rules}|{msgspec.json.encode(options).decode()}")


def _apply_queued(_: Queue | None, event: Event[TableQueued]) -> Queue:
    return Queue(event.stream, event.version, (*event.data.behind, event.data.match))


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Queue]] = {TableQueued: _apply_queued}
