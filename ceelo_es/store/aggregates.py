"""Loading an aggregate from the nearest state that is kept, which is first held to the log.

The library's repository would trust its cache, fail on a bad snapshot, and read a stream of any
length in one go. Here whatever is kept is only a short cut, and one that is wrong is dropped.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from eventsourcing.application import LRUCache
from msgspec.structs import replace

from ceelo_es.domain.catalog import APPLY_ERRORS, fold
from ceelo_es.domain.events import Aggregate, AnyEvent
from ceelo_es.domain.players.player import Player
from ceelo_es.store.continuity import Stored
from ceelo_es.store.database import SNAPSHOTS
from ceelo_es.store.mapper import Snapshot

if TYPE_CHECKING:
    from ceelo_es.store.store import Store

_MOST_LATEST = 4096
_MOST_MILESTONES = 1024
_MILESTONE_EVERY = 256
_SNAPSHOT_EVERY = 50


class LongRead(Exception):
    """The aggregate has more events to read than its caller may wait for."""

    def __init__(self, id: str) -> None:
        self.id = id


class _Kept(NamedTuple):
    aggregate: Aggregate
    command: str | None  # of its last event. A snapshot does not say

    def ends_with(self, event: AnyEvent) -> bool:
        return event.version == self.aggregate.version and self.command in (None, event.command)


class Aggregates:
    def __init__(self, store: "Store") -> None:
        self._store = store
        self._latest = LRUCache[str, _Kept](_MOST_LATEST)
        # Earlier states of long streams, by id and version.
        self._milestones = LRUCache[tuple[str, int], _Kept](_MOST_MILESTONES)

    def find(self, id: str, version: int | None, defer_long_reads: bool) -> Aggregate | None:
        """With `briefly` it raises LongRead rather than read over about 500 events."""
        kept, pages = self._nearest(id, version), 0
        while True:
            known = kept.aggregate.version if kept else 0
            room = _MILESTONE_EVERY - known % _MILESTONE_EVERY
            # From the last event that is known, to see that the log still has it.
            events = self._store.stream(id, max(0, known - 1), version, room + bool(kept))
            if kept and not (events and kept.ends_with(events[0])):
                self._disown(kept)
                kept = None
                continue
            new = events[1:] if kept else events
            if events:
                kept = _Kept(fold(kept and kept.aggregate, new), events[-1].command)
            if not kept or len(new) < room:
                break
            if kept.aggregate.loads_from_last_event:
                last: Any = next(self._store.events.get(id, lte=version, desc=True, limit=1))
                kept = _Kept(fold(None, [last]), last.command)
                break
            self._milestones.put((id, kept.aggregate.version), kept)
            if defer_long_reads and (pages := pages + 1) == 2:
                raise LongRead(id)
        if kept and version is None:
            self._latest.put(id, kept)
        return kept.aggregate if kept else None

    def recall(self, id: str) -> Aggregate | None:
        """As this process last saw it, if it still has it. It costs no query."""
        kept = _get(self._latest, id)
        return kept.aggregate if kept else None

    def remember(self, aggregate: Aggregate, command: str) -> None:
        """A state that `command` left, and that is committed."""
        self._latest.put(aggregate.id, _Kept(aggregate, command))

    def snapshot_if_due(self, player: Player) -> Player:
        """The caller holds the write lock."""
        if player.version < player.snapshot_version + _SNAPSHOT_EVERY:
            return player
        player = replace(player, snapshot_version=player.version)
        sql = f"DELETE FROM {SNAPSHOTS} WHERE originator_id = ? AND originator_version >= ?"
        self._store.db.run(sql, (player.id, player.version))  # a bad one could stand in its way
        assert self._store.snapshots
        self._store.snapshots.put([Snapshot(player.id, player.version, player)])
        return player

    def _nearest(self, id: str, version: int | None) -> _Kept | None:
        latest = _get(self._latest, id)
        if version is None:
            return latest or self._snapshot(id, None)
        if latest and 0 <= version - latest.aggregate.version < _MILESTONE_EVERY:
            return latest
        if snapshot := self._snapshot(id, version):
            return snapshot
        for earlier in range(version - version % _MILESTONE_EVERY, 0, -_MILESTONE_EVERY):
            if milestone := _get(self._milestones, (id, earlier)):
                return milestone
        return None

    def _snapshot(self, id: str, version: int | None) -> _Kept | None:
        assert self._store.snapshots
        with suppress(*APPLY_ERRORS):
            found: Any
            for found in self._store.snapshots.get(id, desc=True, limit=1, lte=version):
                return _Kept(found.player, None)
        return None

    def _disown(self, kept: _Kept) -> None:
        if kept.command is not None:
            lost = Stored(kept.aggregate.id, kept.aggregate.version, kept.command)
            self._store.continuity.missed(lost)
            self._latest = LRUCache(_MOST_LATEST)
            self._milestones = LRUCache(_MOST_MILESTONES)


def _get(cache: LRUCache[Any, _Kept], key: object) -> _Kept | None:
    try:
        return cache.get(key)
    except KeyError:
        return None
