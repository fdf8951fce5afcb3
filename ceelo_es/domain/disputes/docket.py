"""The docket aggregate, which lists a player's open disputes so that they can be limited."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ids import derived_id


class ComplaintDocketed(EventData, frozen=True):
    """A `dispute` is opened or reopened.

    Each player has one stream of these events. `beside` lists the player's other open disputes, so
    that their limit can be checked.
    """

    player: str
    dispute: str
    beside: tuple[str, ...]


class Docket(Aggregate, frozen=True):
    loads_from_last_event = True

    disputes: tuple[str, ...]  # Any of these disputes may have been ruled on since.


def docket_id(claimant: str) -> str:
    return derived_id(f"{claimant}|docket")


def _apply_docketed(_: Docket | None, event: Event[ComplaintDocketed]) -> Docket:
    return Docket(event.stream, event.version, (*event.data.beside, event.data.dispute))


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Docket]] = {
    ComplaintDocketed: _apply_docketed
}
