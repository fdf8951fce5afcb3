"""What a stream's first event says for good: a player's club, a claimant, a title, staff's name."""

from functools import lru_cache
from typing import Any

from ceelo_es.domain.ids import is_bot
from ceelo_es.store.store import Store

_MOST_KEPT = 16_384


class Origins:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.club_of = lru_cache(_MOST_KEPT)(self._read_club)

    def with_clubs(self, players: list[str]) -> set[str]:
        """Those who are people, and their clubs."""
        people = {player for player in players if not is_bot(player)}
        return people.union(filter(None, map(self.club_of, people)))

    def claimant_of(self, dispute: str) -> str:
        return str(self._first_fact(dispute).claimant)

    def title_of(self, tournament: str) -> str:
        return str(self._first_fact(tournament).title)

    def name_of_staff(self, staff: str) -> str:
        return str(self._first_fact(staff).name)

    def _read_club(self, player: str) -> str | None:
        return getattr(self._first_fact(player), "club", None)

    def _first_fact(self, stream: str) -> Any:
        return next((event.data for event in self._store.stream(stream, limit=1)), None)
