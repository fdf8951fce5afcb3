"""Lookups of values that a stream's first event sets, and that never change.

Because these values are permanent, a projection can read them from the store at any position.
"""

from collections.abc import Iterable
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
        self._clubs: dict[str, str | None] = {}

    def club_of(self, player: str) -> str | None:
        try:
            return self._clubs[player]
        except KeyError:
            first = self._store.stream(player, limit=1)
        return self.learn(first[0]) if first else None

    def unknown_among(self, players: Iterable[str]) -> list[str]:
        """Returns the players for whom `club_of` would make a query."""
        return [player for player in players if player not in self._clubs and not is_bot(player)]

    def learn(self, first_event: AnyEvent) -> str | None:
        """Caches and returns the club that a player's first event names."""
        if len(self._clubs) >= _MAX_CACHED_CLUBS:
            self._clubs.clear()
        club: str | None = getattr(first_event.data, "club", None)
        self._clubs[first_event.stream] = club
        return club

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

    def _first_event_data(self, stream: str) -> Any:
        return next((event.data for event in self._store.stream(stream, limit=1)), None)
