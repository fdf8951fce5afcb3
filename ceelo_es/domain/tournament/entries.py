"""The entries aggregate, which lists a player's unfinished tournaments so they can be limited."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ids import derived_id


class EntryListed(EventData, frozen=True):
    """A player enters a `tournament`. Each player has one stream of these events.

    `beside` lists the player's other unfinished tournaments, so that their limits can be checked.
    """

    player: str
    tournament: str
    beside: tuple[str, ...]


class Entries(Aggregate, frozen=True):
    loads_from_last_event = True

    # Any of these may have ended since, or the player may have left it.
    tournaments: tuple[str, ...]


def entries_id(player: str) -> str:
    return derived_id(f"{player}|entries")


def _apply_listed(_: Entries | None, event: Event[EntryListed]) -> Entries:
    return Entries(event.stream, event.version, (*event.data.beside, event.data.tournament))


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Entries]] = {EntryListed: _apply_listed}
