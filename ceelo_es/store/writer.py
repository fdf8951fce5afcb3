"""A process's one writer: the write lock, and the cache that commands use under it."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from ceelo_es import limits, system
from ceelo_es.domain.events import Aggregate, AnyEvent
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.players.nicknames import Nickname
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.times import SECOND, from_micros, to_micros
from ceelo_es.errors import Unavailable
from ceelo_es.store.continuity import StoredMark, WentBack
from ceelo_es.store.database import busy
from ceelo_es.store.keyring import Keyring
from ceelo_es.store.keys import Keys
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.refused_moves import RefusedMove
from ceelo_es.store.store import Store

_MAX_CACHED = 2 * limits.CONNECTIONS  # This holds a player and a match for each connection.
_MAX_MISSED = 10_000  # If others wrote more events than this, the whole cache is dropped.
_MAX_RELOADED_PEOPLE = 128
_PROBE_SECONDS = 2


class _WriteCache:
    """Aggregates and names that are current as of the notification id `head`."""

    def __init__(self) -> None:
        self.head = -1
        self.aggregates: dict[str, Aggregate] = {}
        self.names: dict[str, str] = {}
        self.evicted_people: list[str] = []  # Another process changed these before this commit.


class Transaction:
    """Collects the commands of one commit. Each sees the state that the previous one left."""

    def __init__(
        self, store: Store, keys: Keys, cache: _WriteCache, defer_long_reads: bool
    ) -> None:
        self.store = store
        self.keys = keys  # The write lock keeps these in force.
        # If this is set, `find` raises LongRead rather than read a long stream.
        self.defer_long_reads = defer_long_reads
        self._cache = cache
        self._micros = 0
        self._events: list[AnyEvent] = []
        self._changed: dict[str, Aggregate] = {}
        self._receipts: dict[bytes, Receipt] = {}
        self._stored_receipts: dict[bytes, Receipt | None] = {}
        self._refused_moves: list[RefusedMove] = []
        self._new_head: Callable[[], int] | None = None  # This is set once events are saved.

    @property
    def size(self) -> int:
        """The number of events added so far."""
        return len(self._events)

    def now(self) -> str:
        """Returns the time for a new event, which is never before that of an earlier event."""
        self._micros = max(self._micros, self.store.time.now_micros())
        return from_micros(self._micros)

    def time_of_event_after(self, notification_id: int) -> str | None:
        """Returns the time of the next event, which may be in this transaction, if there is one."""
        stored = map(self.store.mapper.to_domain_event, self.store.after(notification_id, 1))
        return next((event.time for event in chain(stored, self._events)), None)

    def find(self, id: str) -> Aggregate | None:
        found = self._cache.aggregates.get(id)
        if found is None and (found := self.store.find(id, defer_long_reads=self.defer_long_reads)):
            self._cache.aggregates[id] = found
        return found

    def has(self, id: str) -> bool:
        return id in self._cache.aggregates or self.store.has(id)

    def names_of(self, players: Collection[str]) -> dict[str, str]:
        names = self._cache.names
        if missing := [player for player in players if player not in names]:
            names.update(self.store.names_of(missing))
        return {player: names[player] for player in players if player in names}

    def give_name(self, player: str, version: int, name: Nickname, salt: str, forget: bool) -> None:
        self.store.names.give(player, version, name, salt, forget)
        self._cache.names.pop(player, None)

    def erase_player(self, player: str, version: int) -> None:
        self.store.names.erase(player, version)
        self.store.texts.erase_author(player)
        self._cache.names.pop(player, None)

    def receipt(self, key: bytes) -> Receipt | None:
        """Returns the receipt that an earlier transaction stored under this key."""
        if key not in self._stored_receipts:
            self.prefetch([], [key])
        return self._stored_receipts[key]

    def prefetch(self, streams: Collection[str], keys: Sequence[bytes]) -> None:
        """Reads the keys' receipts and the streams' aggregates, and then the people in those.

        Each of these two steps is at most one round trip.
        """
        aggregates, evicted = self._cache.aggregates, self._cache.evicted_people
        receipts = self.store.receipts.submit_find(keys)
        # People who were just evicted are probably still playing. Reading them now usually saves
        # the second step.
        self._load_missing(streams, evicted[:_MAX_RELOADED_PEOPLE])
        evicted.clear()
        self._stored_receipts |= dict.fromkeys(keys) | receipts()
        loaded = (aggregates[id] for id in streams if id in aggregates)
        self._load_missing((), {id for it in loaded for id in it.people() if not is_bot(id)})

    def _load_missing(self, streams: Collection[str], people: Collection[str]) -> None:
        cache = self._cache
        names = self.store.names.submit_of([id for id in people if id not in cache.names])
        if missing := [id for id in {*streams, *people} if id not in cache.aggregates]:
            cache.aggregates |= self.store.repository.get_many(missing)
        cache.names |= names()

    def add(self, events: list[AnyEvent], aggregates: dict[str, Aggregate]) -> None:
        self._events += events
        self._changed.update(aggregates)
        self._cache.aggregates.update(aggregates)

    def add_receipt(self, key: bytes, receipt: Receipt) -> None:
        self._receipts[key] = receipt

    def add_refused_move(self, move: RefusedMove) -> None:
        self._refused_moves.append(move)

    def save(self) -> None:
        """Writes all that was added, and any snapshots that are due, without committing."""
        self.store.continuity.raise_if_lost()  # Loading an aggregate may have revealed a loss.
        with self.store.db.pipelining():
            self.store.refused_moves.add(self._refused_moves)
            if self._events:
                self._save_events()

    def _save_events(self) -> None:
        # `Application.save` would test each event against a Protocol, at 5% of a command's time.
        self.store.events.put(self._events)
        self._new_head = self.store.submit_head()
        self.store.receipts.add(self._receipts, self._micros)
        for id, player in self._changed.items():
            if type(player) is Player:
                updated = self.store.repository.snapshot_if_due(player)
                self._changed[id] = self._cache.aggregates[id] = updated

    def publish(self) -> None:
        """Shares the new states with readers. Call it only after the commit has succeeded."""
        if self._new_head is None:
            return
        self._cache.head = self._new_head()
        commands = {event.stream: event.command for event in self._events}
        for id, aggregate in self._changed.items():
            self.store.repository.cache_committed(aggregate, commands[id])
        last = self._events[-1]
        self.store.continuity.observe(self._cache.head, StoredMark.of(last), to_micros(last.time))


class Writer:
    """Runs one transaction at a time, and carries the cache from each to the next."""

    def __init__(self, store: Store, keyring: Keyring) -> None:
        self.failed_at: int | None = None  # When a transaction last failed, by the steady clock.
        self.conflicts = 0  # How often another process wrote between two of our commits.
        self._store, self._keyring = store, keyring
        self._lock = threading.Lock()
        self._next_in_line = threading.Lock()
        self._cache = _WriteCache()
        self._probed_at: int | None = None

    def probe(self) -> None:
        """Raises Unavailable unless a durable write works. It tries at most once a second."""
        db = self._store.db
        self._keyring.follow(self._store.continuity.check())
        if _within_last_second(self.failed_at):
            raise Unavailable(
                "store_unavailable", "A write to the store failed within the last second."
            )
        if not _within_last_second(self._probed_at):
            with db.write(_PROBE_SECONDS):
                db.set_meta("probed", str(system.now_micros()))
            self._probed_at = system.monotonic_micros()

    @contextmanager
    def transaction(self, timeout_seconds: float, defer_long_reads: bool) -> Iterator[Transaction]:
        deadline = time.monotonic() + timeout_seconds
        self._take_lock(deadline)
        try:
            # The transaction puts uncommitted states in the cache, so a failure must drop it.
            cache, self._cache = self._cache, _WriteCache()
            with self._store.db.write(deadline - time.monotonic(), lazily=True):
                limit = _MAX_MISSED if cache.aggregates or cache.names else 0
                changed = self._store.submit_streams_after(cache.head, limit)
                state = self._store.continuity.check()
                keys = self._keyring.follow(state)
                cache = self._refresh_cache(cache, state.head, changed)
                transaction = Transaction(self._store, keys, cache, defer_long_reads)
                yield transaction
                transaction.save()
            self._cache = cache
            transaction.publish()
        except Unavailable as failure:
            self.failed_at = system.monotonic_micros()
            if isinstance(failure, WentBack):
                # Outside a transaction, this records the loss for the other servers.
                self._store.continuity.check()
            raise
        finally:
            self._lock.release()

    def _take_lock(self, deadline: float) -> None:
        """Takes the lock fairly: a thread that keeps committing queues behind a waiting one."""
        if not self._next_in_line.acquire(timeout=max(deadline - time.monotonic(), 0)):
            raise busy()
        try:
            if not self._lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
                raise busy()
        finally:
            self._next_in_line.release()

    def _refresh_cache(
        self, cache: _WriteCache, head: int, changed: Callable[[], list[str]]
    ) -> _WriteCache:
        """Evicts whatever another process has changed since our last commit."""
        if len(cache.aggregates) >= _MAX_CACHED or not 0 <= head - cache.head <= _MAX_MISSED:
            cache = _WriteCache()
        if 0 <= cache.head < head:
            self.conflicts += 1
            streams = changed()
            cache.evicted_people = [stream for stream in streams if stream in cache.names]
            for stream in streams:
                cache.aggregates.pop(stream, None)
                cache.names.pop(stream, None)
        cache.head = head
        return cache


def _within_last_second(moment: int | None) -> bool:
    return moment is not None and 0 <= system.monotonic_micros() - moment < SECOND
