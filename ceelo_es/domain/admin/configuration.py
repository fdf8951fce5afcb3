"""The configuration aggregate, which records the starting cash and the top-up level.

A server records new values when it starts with settings that differ from the last record.
"""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData
from ceelo_es.domain.ids import derived_id

STREAM = derived_id("configuration")


class ServerConfigured(EventData, frozen=True):
    """A server starts with a changed `starting_cash` or `top_up`.

    The values are compared with the previous event of this type, or else with the defaults.
    """

    starting_cash: int
    top_up: int


# A log with no ServerConfigured event implies these values, so they must never change.
DEFAULTS = ServerConfigured(starting_cash=10_000, top_up=1_000)


class Configuration(Aggregate, frozen=True):
    loads_from_last_event = True

    values: ServerConfigured


def current_values(aggregate: Aggregate | None) -> ServerConfigured:
    """Returns the recorded configuration, or the defaults if none has been recorded."""
    return aggregate.values if isinstance(aggregate, Configuration) else DEFAULTS


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Configuration]] = {
    ServerConfigured: lambda _, event: Configuration(event.stream, event.version, event.data),
}
