"""Loads an aggregate from the nearest cached state or snapshot, and the events after it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any, NamedTuple, cast

from eventsourcing.application import AggregateNotFoundError, LRUCache, Repository
from eventsourcing.persistence import EventStore, StoredEvent
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.catalog import APPLY_ERRORS, fold
from ceelo_es.domain.events import Aggregate, AnyEvent
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Damaged, TooNew
from ceelo_es.store.continuity import Continuity, StoredMark
from ceelo_es.store.database import EVENT_COLUMNS, EVENTS, SNAPSHOTS, Database
from ceelo_es.store.mapper import LeafMapper, LogRow, Snapshot, by_stream

_MAX_LATEST = 2 * limits.CONNECTIONS  # This holds a player and a match for each connection.
_MAX_MILESTONES = 1024
_MILESTONE_EVERY = 256  # Events are also read in pages of this size.
_PAGES_IN_A_LONG_READ = 2
_SNAPSHOT_EVERY = 50
_MAX_VERSION = 2**63 - 1
_LAST_SNAPSHOT_SQL = (
    f"SELECT {EVENT_COLUMNS} FROM {SNAPSHOTS} WHERE originator_id = ? "
    "ORDER BY originator_version DESC LIMIT 1"
)
_PAGE_SQL = (
    f"SELECT 0, {EVENT_COLUMNS} FROM {EVENTS} WHERE originator_id = ? "
    "AND originator_version BETWEEN ? AND ? ORDER BY originator_version LIMIT ?"
)
# The page starts at the given version, or else at the last snapshot's, or else at the first.
_NEXT_PAGE_SQL = f"""
    SELECT 0, {EVENT_COLUMNS} FROM {EVENTS} WHERE originator_id = ? AND originator_version >=
    COALESCE(?, (SELECT MAX(originator_version) FROM {SNAPSHOTS} WHERE originator_id = ?), 1)
    ORDER BY originator_version LIMIT {_MILESTONE_EVERY}"""

Projector = Callable[[Any, Iterable[Any]], Any]


class LongRead(Exception):
    """The aggregate has more events to read than the caller can wait for."""

    def __init__(self, id: str) -> None:
        self.id = id


class _State(NamedTuple):
    """An aggregate, and the id of the command that wrote its last event."""

    aggregate: Aggregate
    command: str | None  # A snapshot does not record the command.

    def ends_with(self, event: AnyEvent) -> bool:
        return event.version == self.aggregate.version and self.command in (None, event.command)


class VerifyingRepository(Repository[str]):
    """A repository that checks every cached state and snapshot against the log before using it.

    The base class trusts its cache, fails on a bad snapshot, and reads a stream of any length in
    one query. Here a cached state or a snapshot is only a shortcut, and a wrong one is dropped.
    """

    snapshot_store: EventStore[str]

    def __init__(
        self,
        event_store: EventStore[str],
        snapshot_store: EventStore[str],
        db: Database,
        continuity: Continuity,
    ) -> None:
        super().__init__(event_store, snapshot_store=snapshot_store)
        self._mapper = cast(LeafMapper, event_store.mapper)
        self._db = db
        self._continuity = continuity
        self._reset_caches()

    def get(
        self,
        aggregate_id: str,
        *,
        version: int | None = None,
        projector_func: Projector = fold,
        defer_long_reads: bool = False,
        **_: Any,
    ) -> Any:
        """Returns the aggregate at `version`, or raises AggregateNotFoundError.

        With `defer_long_reads`, it raises LongRead rather than read more than about 500 events.
        The base class's options for copying and locking are ignored, as aggregates are frozen.
        """
        start = self._nearest_state(aggregate_id, version)
        state = self._fast_forward(aggregate_id, start, version, projector_func, defer_long_reads)
        if state is None:
            raise AggregateNotFoundError(aggregate_id)
        if version is None:
            self._latest.put(aggregate_id, state)
        return state.aggregate

    def get_many(self, ids: Sequence[str]) -> dict[str, Aggregate]:
        """Loads the latest aggregates in one round trip. The caller holds the write lock.

        It leaves out any that is missing, damaged or far behind. `get` deals with those.
        """
        cached = {id: state for id in ids if (state := _lookup(self._latest, id))}
        snapshot_reply = self._db.submit_for_each(
            _LAST_SNAPSHOT_SQL, [(id,) for id in ids if id not in cached]
        )
        starts = [(id, cached[id].aggregate.version if id in cached else None, id) for id in ids]
        pages = by_stream(self._db.submit_for_each(_NEXT_PAGE_SQL, starts)())
        snapshots = {row[0]: StoredEvent(*row) for row in snapshot_reply()}
        found = {}
        for id, page in pages.items():
            with suppress(Damaged, TooNew, *APPLY_ERRORS):
                start = self._state_in(snapshots[id]) if id in snapshots else cached.get(id)
                if state := self._after_last_page(start, page):
                    self._latest.put(id, state)
                    found[id] = state.aggregate
        return found

    def _state_in(self, snapshot: StoredEvent) -> _State:
        decoded = self.snapshot_store.mapper.to_domain_event(snapshot)
        return _State(cast(Snapshot, decoded).player, None)

    def _after_last_page(self, start: _State | None, page: list[LogRow]) -> _State | None:
        """Returns None unless the page leads from `start` to the end of its stream."""
        if len(page) == _MILESTONE_EVERY:
            return None
        events = list(map(self._mapper.to_domain_event, page))
        if start is None:
            return _State(fold(None, events), events[-1].command)
        if not start.ends_with(events[0]):
            return None
        return _State(fold(start.aggregate, events[1:]), events[-1].command)

    def __contains__(self, item: str) -> bool:
        """Returns whether the stream exists, without loading its aggregate."""
        sql = f"SELECT 1 FROM {EVENTS} WHERE originator_id = ? LIMIT 1"
        return bool(self._db.rows(sql, (item,)))

    def get_cached(self, id: str) -> Aggregate | None:
        """Returns the aggregate from the cache, which may be stale. It makes no query."""
        state = _lookup(self._latest, id)
        return state.aggregate if state else None

    def cache_committed(self, aggregate: Aggregate, command: str) -> None:
        """Caches the state that `command` left. The command must already be committed."""
        self._latest.put(aggregate.id, _State(aggregate, command))

    def snapshot_if_due(self, player: Player) -> Player:
        """Returns the player, with any new snapshot noted. The caller holds the write lock."""
        if player.version < player.snapshot_version + _SNAPSHOT_EVERY:
            return player
        player = replace(player, snapshot_version=player.version)
        # A bad snapshot that was ignored could have the primary key that the new one needs.
        sql = f"DELETE FROM {SNAPSHOTS} WHERE originator_id = ? AND originator_version >= ?"
        self._db.run(sql, (player.id, player.version))
        self.snapshot_store.put([Snapshot(player.id, player.version, player)])
        return player

    def _fast_forward(
        self,
        id: str,
        state: _State | None,
        version: int | None,
        project: Projector,
        defer_long_reads: bool,
    ) -> _State | None:
        """Applies the events after `state`, a page at a time, and caches each page's result."""
        pages = 0
        while True:
            reached = state.aggregate.version if state else 0
            page_size = _MILESTONE_EVERY - reached % _MILESTONE_EVERY
            # Read the state's own last event again, to check that the log still has it.
            limit = page_size + 1 if state else page_size
            events = self._read_page(id, reached, version, limit)
            if state and not (events and state.ends_with(events[0])):
                self._reject(state)
                state = None
                continue
            new = events[1:] if state else events
            if events:
                state = _State(project(state and state.aggregate, new), events[-1].command)
            if not state or len(new) < page_size:
                return state
            if state.aggregate.loads_from_last_event:
                newest = self.event_store.get(id, lte=version, desc=True, limit=1)
                last = cast(AnyEvent, next(newest))
                return _State(project(None, [last]), last.command)
            self._milestones.put((id, state.aggregate.version), state)
            pages += 1
            if defer_long_reads and pages == _PAGES_IN_A_LONG_READ:
                raise LongRead(id)

    def _read_page(self, id: str, first: int, last: int | None, limit: int) -> list[AnyEvent]:
        """Returns up to `limit` events, from the version `first` up to and including `last`.

        Reading them through the library would add a third to the time that a match takes to load.
        """
        rows = self._db.rows(_PAGE_SQL, (id, first, _MAX_VERSION if last is None else last, limit))
        return list(map(self._mapper.to_domain_event, starmap(LogRow, rows)))

    def _nearest_state(self, id: str, version: int | None) -> _State | None:
        latest = _lookup(self._latest, id)
        if version is None:
            return latest or self._read_snapshot(id, None)
        if latest and 0 <= version - latest.aggregate.version < _MILESTONE_EVERY:
            return latest
        if snapshot := self._read_snapshot(id, version):
            return snapshot
        for earlier in range(version - version % _MILESTONE_EVERY, 0, -_MILESTONE_EVERY):
            if milestone := _lookup(self._milestones, (id, earlier)):
                return milestone
        return None

    def _read_snapshot(self, id: str, version: int | None) -> _State | None:
        """Returns the latest snapshot up to `version`. A damaged snapshot counts as missing."""
        with suppress(*APPLY_ERRORS):
            for snapshot in self.snapshot_store.get(id, desc=True, limit=1, lte=version):
                return _State(cast(Snapshot, snapshot).player, None)
        return None

    def _reject(self, state: _State) -> None:
        """Handles a state whose last event is not in the log.

        A snapshot may simply be wrong. A cached state proves that the log has lost events.
        """
        if state.command is not None:
            lost = StoredMark(state.aggregate.id, state.aggregate.version, state.command)
            self._continuity.report_lost(lost)
            self._reset_caches()

    def _reset_caches(self) -> None:
        self._latest = LRUCache[str, _State](_MAX_LATEST)
        # A milestone is an earlier state of a long stream. Its key is the id and the version.
        self._milestones = LRUCache[tuple[str, int], _State](_MAX_MILESTONES)


def _lookup(cache: LRUCache[Any, _State], key: object) -> _State | None:
    try:
        return cache.get(key)
    except KeyError:
        return None
