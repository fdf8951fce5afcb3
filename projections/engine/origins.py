"""Lookups of values that a stream's first event sets, and that never change.

Because these values are permanent, a projection can read them from the store at any position.
"""

from functools import lru_cache
from typing import Any, Protocol

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.texts import LoggedText

_MAX_CACHED_CLUBS = 16_384


class EventSource(Protocol):
    """A store, or anything else that has the first events of streams."""

    def stream(self, id: str, *, limit: int) -> list[AnyEvent]: ...


class Origins:
    def __init__(self, store: EventSource) -> None:
        self._store = store
        self.club_of = lru_cache(_MAX_CACHED_CLUBS)(self._read_club)

    def with_clubs(self, players: list[str]) -> set[str]:
        """Returns the players who are not bots, together with their clubs."""
        people = {player for player in players if not is_bot(player)}
        return people.union(filter(None, map(self.club_of, people)))

    def claimant_of(self, dispute: str) -> str:
        return str(self._first_event_data(dispute).claimant)

    def title_of(self, tournament: str) -> LoggedText:
        (created,) = self._store.stream(tournament, limit=1)
        return LoggedText(created.actor, created.time, created.data.title)

    def name_of_staff(self, staff: str) -> str:
        return str(self._first_event_data(staff).name)

    def _read_club(self, player: str) -> str | None:
        return getattr(self._first_event_data(player), "club", None)

    def _first_event_data(self, stream: str) -> Any:
        return next((event.data for event in self._store.stream(stream, limit=1)), None)
