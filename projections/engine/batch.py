"""Reading the log in batches of whole commands, which the projections share."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from ceelo_es.domain.catalog import APPLY_ERRORS, apply_error, fold
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Damaged
from ceelo_es.store.mapper import LogRow
from ceelo_es.store.store import Store
from projections.engine.origins import Origins

_BATCH_EVENTS = 4000
_MAX_CACHED_MATCHES = 8192  # Any one server may apply the matches of all of them.
_MAX_PREFETCHED_EVENTS = 50_000


class RecordedEvent(Struct, gc=False):
    """An event with its position in the log."""

    position: int  # The event's index in the log, counted from 0 with no gaps.
    micros: int  # The event's time.
    notification: int  # The store's id for the event. These ids can have gaps.
    leaf: bytes  # The stored bytes, which are a leaf of the Merkle tree.
    event: AnyEvent
    match: Match | None  # For a match's event, the state of the match just before it.


class EventsByType:
    """Events in the order of the log, which can also be selected by type."""

    def __init__(self) -> None:
        self.events: list[RecordedEvent] = []
        self.by_type: dict[type, list[RecordedEvent]] = defaultdict(list)

    def add(self, recorded: RecordedEvent) -> None:
        self.events.append(recorded)
        self.by_type[type(recorded.event.data)].append(recorded)

    def of(self, *types: type) -> list[RecordedEvent]:
        """Returns the events whose data has one of these types or a subclass, in order."""
        groups = [events for kind, events in self.by_type.items() if issubclass(kind, types)]
        return sorted(chain.from_iterable(groups), key=attrgetter("position"))


class Batch(EventsByType):
    """The events of consecutive whole commands."""

    def __init__(self, store: Store, origins: Origins) -> None:
        super().__init__()
        self.store = store
        self.origins = origins
        # The state after the batch of each match that has events in it.
        self.matches: dict[str, Match] = {}
        # Matches whose events cannot be applied are here instead of in `matches`.
        self.apply_errors: dict[str, Damaged] = {}
        # The state of each match before the batch, or None if the batch creates it.
        self.matches_before: dict[str, Match | None] = {}


class BatchReader:
    """Reads batches, and computes the state of each match that has events in them.

    Because a batch carries those states, no projection depends on another's tables for them.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._origins = Origins(store)
        # A cache of the unfinished matches' latest states, least recently used first.
        self._match_cache: dict[str, Match] = {}

    def read(self, after: int, position: int, stop: int) -> Batch:
        """Reads the next batch.

        `after` (exclusive) and `stop` (inclusive) are notification ids. `position` is the position
        of the batch's first event.
        """
        batch, time, micros = Batch(self._store, self._origins), "", 0
        rows, events = self._whole_commands(after, stop)
        self._fast_forward_matches(events)
        for row, event in zip(rows, events, strict=False):
            if event.time != time:
                time, micros = event.time, _micros_of(event)
            before = self._apply(batch, event) if isinstance(event.data, MatchEventData) else None
            batch.add(RecordedEvent(position, micros, row.id, row.state, event, before))
            position += 1
        self._update_cache(batch.matches)
        self._prefetch_clubs(batch)
        return batch

    def _whole_commands(self, after: int, stop: int) -> tuple[list[LogRow], list[AnyEvent]]:
        limit = _BATCH_EVENTS
        while rows := self._store.after(after, limit, stop):
            events = list(map(self._store.mapper.to_domain_event, rows))
            if len(rows) == limit:
                # The limit may have cut the last command in two, so it waits for the next batch.
                last_command = events[-1].command
                while events and events[-1].command == last_command:
                    events.pop()
            if events:
                return rows, events
            limit *= 2  # A single command is larger than the limit.
        raise Damaged("The log was truncated while it was being read.")

    def _fast_forward_matches(self, events: Sequence[AnyEvent]) -> None:
        """Brings the cached matches up to the batch with one query.

        They are behind if another process has read the batches in between. A match that is far
        behind, or damaged, is left to `_match_at_version`.
        """
        of_matches = (it for it in reversed(events) if isinstance(it.data, MatchEventData))
        gaps, room = [], _MAX_PREFETCHED_EVENTS
        for id, version in {it.stream: it.version - 1 for it in of_matches}.items():
            reached = self._match_cache[id].version if id in self._match_cache else 0
            if 0 < version - reached <= room:
                gaps.append((id, reached, version))
                room -= version - reached
        for id, rows in self._store.slices(gaps).items():
            with suppress(Damaged):
                missed = map(self._store.mapper.to_domain_event, rows)
                self._match_cache[id] = fold(self._match_cache.get(id), missed)

    def _prefetch_clubs(self, batch: Batch) -> None:
        players = {player for match in batch.matches.values() for player in match.people()}
        first_events = [(player, 0, 1) for player in self._origins.unknown_among(players)]
        for (row,) in self._store.slices(first_events).values():
            with suppress(Damaged):
                self._origins.learn(self._store.mapper.to_domain_event(row))

    def _apply(self, batch: Batch, event: AnyEvent) -> Match | None:
        """Applies the event to its match, and returns the state before the event."""
        id = event.stream
        if id in batch.apply_errors:
            return None
        try:
            if (before := batch.matches.get(id)) is None:
                before = batch.matches_before[id] = self._match_at_version(id, event.version - 1)
            batch.matches[id] = evolve(before, event)
        except (Damaged, *APPLY_ERRORS) as error:
            batch.apply_errors[id] = error if isinstance(error, Damaged) else apply_error(event)
            batch.matches.pop(id, None)
            return None
        return before

    def _match_at_version(self, id: str, version: int) -> Match | None:
        match = self._match_cache.get(id)
        if match and match.version > version:
            match = None
        cached_version = match.version if match else 0
        if cached_version < version:
            match = fold(match, self._store.stream(id, cached_version, version))
        return match

    def _update_cache(self, matches: dict[str, Match]) -> None:
        for id, match in matches.items():
            self._match_cache.pop(id, None)
            if not match.is_over:
                self._match_cache[id] = match
        while len(self._match_cache) > _MAX_CACHED_MATCHES:
            del self._match_cache[next(iter(self._match_cache))]


def _micros_of(event: AnyEvent) -> int:
    try:
        return to_micros(event.time)
    except APPLY_ERRORS:
        raise apply_error(event) from None
