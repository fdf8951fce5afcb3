"""The queue aggregate: the tables that quick match has opened with one set of options."""

from collections.abc import Callable
from typing import Any

import msgspec

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.ids import derived_id


class TableQueued(EventData, frozen=True):
    match: str
    behind: tuple[str, ...]  # the older tables that are still open, oldest first


class Queue(Aggregate, frozen=True):
    """It is short: only somebody who sits at all its open tables opens another."""

    loads_from_last_event = True

    tables: tuple[str, ...]  # oldest first. Any may have started or been cancelled since


def queue_id(rules: str, options: Options) -> str:
    return derived_id(f"queue|{rules}|{msgspec.json.encode(options).decode()}")


def _queued(_: Queue | None, event: Event[TableQueued]) -> Queue:
    return Queue(event.stream, event.version, (*event.data.behind, event.data.match))


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Queue]] = {TableQueued: _queued}
