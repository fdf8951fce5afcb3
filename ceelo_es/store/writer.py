"""The one writer of a process: the write lock, and what is known of the log while it is held."""

import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from ceelo_es import system
from ceelo_es.domain.events import Aggregate, AnyEvent
from ceelo_es.domain.players.nicknames import Nickname
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.times import SECOND, from_micros, to_micros
from ceelo_es.errors import Unavailable
from ceelo_es.store.continuity import Stored, WentBack
from ceelo_es.store.database import busy
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.store import Store

_MOST_KNOWN = 4096
_MOST_MISSED = 1000
_PROBE_SECONDS = 2


class _Known:
    """What this process knows of the log. It is true up to the event `head`."""

    def __init__(self) -> None:
        self.head = -1
        self.aggregates: dict[str, Aggregate] = {}
        self.names: dict[str, str] = {}


class _Pending(NamedTuple):
    """A transaction's events, as `Application.save` collects them from an aggregate.

    Given them one by one, it tests each against a Protocol, which took a twentieth of a command.
    """

    events: list[AnyEvent]
    id: str = ""

    def collect_events(self) -> list[AnyEvent]:
        return self.events


class Transaction:
    """Commands decided under the write lock, each on the state that the last one left."""

    def __init__(self, store: Store, known: _Known, defer_long_reads: bool) -> None:
        self.store = store
        self.defer_long_reads = (
            defer_long_reads  # it raises LongRead rather than read a long stream
        )
        self._known = known
        self._micros = 0
        self._events: list[AnyEvent] = []
        self._changed: dict[str, Aggregate] = {}
        self._receipts: dict[bytes, Receipt] = {}
        self._stored_receipts: dict[bytes, Receipt | None] = {}

    @property
    def size(self) -> int:
        """The events so far."""
        return len(self._events)

    def now(self) -> str:
        self._micros = max(self._micros, self.store.time.now_micros())
        return from_micros(self._micros)

    def find(self, id: str) -> Aggregate | None:
        found = self._known.aggregates.get(id)
        if found is None and (found := self.store.find(id, defer_long_reads=self.defer_long_reads)):
            self._known.aggregates[id] = found
        return found

    def has(self, id: str) -> bool:
        return id in self._known.aggregates or self.store.has(id)

    def names_of(self, players: Collection[str]) -> dict[str, str]:
        known = self._known.names
        if missing := [player for player in players if player not in known]:
            known.update(self.store.names_of(missing))
        return {player: known[player] for player in players if player in known}

    def give_name(self, player: str, version: int, name: Nickname, salt: str, forget: bool) -> None:
        self.store.names.give(player, version, name, salt, forget)
        self._known.names.pop(player, None)

    def receipt(self, key: bytes) -> Receipt | None:
        """One that an earlier transaction kept."""
        self.read_receipts([key])
        return self._stored_receipts[key]

    def read_receipts(self, keys: Iterable[bytes]) -> None:
        """Many at once cost one query."""
        if unread := [key for key in keys if key not in self._stored_receipts]:
            self._stored_receipts |= dict.fromkeys(unread) | self.store.receipts.find(unread)

    def add(self, events: list[AnyEvent], aggregates: dict[str, Aggregate]) -> None:
        self._events += events
        self._changed.update(aggregates)
        self._known.aggregates.update(aggregates)

    def add_receipt(self, key: bytes, receipt: Receipt) -> None:
        self._receipts[key] = receipt

    def save(self) -> None:
        self.store.continuity.refuse_if_lost()  # as loading an aggregate may have shown
        if not self._events:
            return
        self.store.save(cast(Any, _Pending(self._events)))
        self._known.head = self.store.head()
        self.store.receipts.keep(self._receipts, self._micros)
        for id, player in self._changed.items():
            if type(player) is Player:
                kept = self.store.aggregates.snapshot_if_due(player)
                self._changed[id] = self._known.aggregates[id] = kept

    def publish(self) -> None:
        """After the commit: only now may readers see these states."""
        if not self._events:
            return
        commands = {event.stream: event.command for event in self._events}
        for id, aggregate in self._changed.items():
            self.store.aggregates.remember(aggregate, commands[id])
        last = self._events[-1]
        self.store.continuity.saw(self._known.head, Stored.of(last), to_micros(last.time))


class Writer:
    def __init__(self, store: Store) -> None:
        self.failed_at: int | None = None  # when a transaction last failed, by the steady clock
        self.conflicts = 0  # how often another process had written since our last commit
        self._store = store
        self._lock = threading.Lock()
        self._next_in_line = threading.Lock()
        self._known = _Known()
        self._probed_at: int | None = None

    def probe(self) -> None:
        """Raises Unavailable unless a durable write works. It tries at most once a second."""
        db = self._store.db
        self._store.continuity.check()
        if _was_just_now(self.failed_at):
            raise Unavailable("store_unavailable", "The store has just refused a command.")
        if not _was_just_now(self._probed_at):
            with db.write(_PROBE_SECONDS):
                upsert = "ON CONFLICT (key) DO UPDATE SET value = excluded.value"
                db.insert("meta", [("probed", str(system.now_micros()))], upsert)
            self._probed_at = system.monotonic_micros()

    @contextmanager
    def transaction(self, timeout_seconds: float, defer_long_reads: bool) -> Iterator[Transaction]:
        deadline = time.monotonic() + timeout_seconds
        self._take_lock(deadline)
        try:
            # Until the commit succeeds, what the transaction has learnt is not to be trusted.
            known, self._known = self._known, _Known()
            with self._store.db.write(deadline - time.monotonic()):
                known = self._checked(known)
                transaction = Transaction(self._store, known, defer_long_reads)
                yield transaction
                transaction.save()
            self._known = known
            transaction.publish()
        except Unavailable as failure:
            self.failed_at = system.monotonic_micros()
            if isinstance(failure, WentBack):
                self._store.continuity.check()  # outside the transaction, it tells the others
            raise
        finally:
            self._lock.release()

    def _take_lock(self, deadline: float) -> None:
        """A thread that commits again and again queues behind one that was already waiting."""
        if not self._next_in_line.acquire(timeout=max(deadline - time.monotonic(), 0)):
            raise busy()
        try:
            if not self._lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
                raise busy()
        finally:
            self._next_in_line.release()

    def _checked(self, known: _Known) -> _Known:
        """Forgets what another process has changed since our last commit."""
        head = self._store.continuity.check()
        if len(known.aggregates) >= _MOST_KNOWN or not 0 <= head - known.head <= _MOST_MISSED:
            known = _Known()
        if 0 <= known.head < head:
            self.conflicts += 1
            for row in self._store.after(known.head, _MOST_MISSED):
                known.aggregates.pop(row.originator_id, None)
                known.names.pop(row.originator_id, None)
        known.head = head
        return known


def _was_just_now(moment: int | None) -> bool:
    return moment is not None and 0 <= system.monotonic_micros() - moment < SECOND
