"""The entries aggregate: one player's unfinished tournaments, so that a command can count them."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ids import derived_id


class EntryListed(EventData, frozen=True):
    player: str
    tournament: str
    beside: tuple[str, ...]  # the other unfinished tournaments that they are in


class Entries(Aggregate, frozen=True):
    loads_from_last_event = True

    tournaments: tuple[str, ...]  # any may have ended, or been left, since


def entries_id(player: str) -> str:
    return derived_id(f"{player}|entries")


def _listed(_: Entries | None, event: Event[EntryListed]) -> Entries:
    return Entries(event.stream, event.version, (*event.data.beside, event.data.tournament))


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Entries]] = {EntryListed: _listed}
