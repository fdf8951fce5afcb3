"""The record of what the house gives, as the last server to change it was told."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData
from ceelo_es.domain.ids import derived_id

STREAM = derived_id("configuration")


class ServerConfigured(EventData, frozen=True):
    starting_cash: int
    top_up: int


# What a log with no ServerConfigured stands for, so these never change.
DEFAULTS = ServerConfigured(starting_cash=10_000, top_up=1_000)


class Configuration(Aggregate, frozen=True):
    loads_from_last_event = True

    values: ServerConfigured


def current_values(found: Aggregate | None) -> ServerConfigured:
    return found.values if isinstance(found, Configuration) else DEFAULTS


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Configuration]] = {
    ServerConfigured: lambda _, event: Configuration(event.stream, event.version, event.data),
}
