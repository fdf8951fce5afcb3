"""The one writer of a process: the write lock, and what is known of the log while it is held."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from ceelo_es import world
from ceelo_es.cash.nicknames import Nickname
from ceelo_es.cash.player import Player
from ceelo_es.errors import Unavailable
from ceelo_es.events import Aggregate, AnyEvent
from ceelo_es.store.database import busy
from ceelo_es.store.mapper import Snapshot
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.store import Store
from ceelo_es.times import SECOND, from_micros, to_micros

_SNAPSHOT_EVERY = 50
_MOST_KNOWN = 4096
_MOST_MISSED = 1000
_PROBE_SECONDS = 2


class _Known:
    """What this process knows of the log. It is true up to the event `head`."""

    def __init__(self, head: int = -1, micros: int = 0) -> None:
        self.head = head
        self.micros = micros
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

    def __init__(self, store: Store, known: _Known) -> None:
        self.store = store
        self.scrub = False  # a name was forgotten
        self._known = known
        self._events: list[AnyEvent] = []
        self._changed: dict[str, Aggregate] = {}
        self._receipts: dict[bytes, Receipt] = {}
        self._stored_receipts: dict[bytes, Receipt | None] = {}

    def now(self) -> str:
        """Never before the log's last time, whatever this machine's clock says."""
        self._known.micros = max(self._known.micros, world.now_micros())
        return from_micros(self._known.micros)

    def find(self, id: str) -> Aggregate | None:
        found = self._known.aggregates.get(id)
        if found is None and (found := self.store.find(id)):
            self._known.aggregates[id] = found
        return found

    def stream(self, id: str, after: int = 0, until: int | None = None) -> list[AnyEvent]:
        waiting = (event for event in self._events if event.stream == id)
        return self.store.stream(id, after, until) + [
            event for event in waiting if after < event.version <= (until or event.version)
        ]

    def names_of(self, players: Iterable[str]) -> dict[str, str]:
        known, wanted = self._known.names, set(players)
        if missing := wanted - known.keys():
            known.update(self.store.names_of(missing))
        return {player: known[player] for player in wanted if player in known}

    def give_name(self, player: str, version: int, name: Nickname, salt: str, forget: bool) -> None:
        self.store.names.give(player, version, name, salt, forget)
        self._known.names.pop(player, None)
        self.scrub |= forget

    def receipt(self, key: bytes) -> Receipt | None:
        self.read_receipts([key])
        return self._receipts.get(key) or self._stored_receipts[key]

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
        if not self._events:
            return
        self._known.head = self.store.save(cast(Any, _Pending(self._events)))[-1].notification.id
        self.store.receipts.keep(self._receipts, self._known.micros)
        for player in self._changed.values():
            if type(player) is Player and (
                player.version >= player.snapshot_version + _SNAPSHOT_EVERY
            ):
                assert self.store.snapshots
                kept = replace(player, snapshot_version=player.version)
                self.store.snapshots.put([Snapshot(kept.id, kept.version, kept)])
                self._changed[kept.id] = self._known.aggregates[kept.id] = kept

    def publish(self) -> None:
        """After the commit: only now may readers see these states."""
        for aggregate in self._changed.values():
            self.store.remember(aggregate)


class Writer:
    def __init__(self, store: Store) -> None:
        self.failed_micros = 0  # when a transaction last failed
        self.conflicts = 0  # how often another process had written since our last commit
        self._store = store
        self._lock = threading.Lock()
        self._known = _Known()
        self._probed_micros = 0

    def probe(self) -> None:
        """Raises Unavailable unless a durable write works. It tries at most once a second."""
        now, db = world.now_micros(), self._store.db
        if 0 <= now - self.failed_micros < SECOND:
            raise Unavailable("store_unavailable", "The store has just refused a command.")
        if not 0 <= now - self._probed_micros < SECOND:
            with db.write(_PROBE_SECONDS):
                upsert = "ON CONFLICT (key) DO UPDATE SET value = excluded.value"
                db.insert("meta", [("probed", str(now))], upsert)
            self._probed_micros = now

    @contextmanager
    def transaction(self, patience_seconds: float) -> Iterator[Transaction]:
        deadline = time.monotonic() + patience_seconds
        if not self._lock.acquire(timeout=max(patience_seconds, 0)):
            raise busy()
        try:
            # Until the commit succeeds, what the transaction has learnt is not to be trusted.
            known, self._known = self._known, _Known()
            with self._store.db.write(deadline - time.monotonic()):
                known = self._checked(known)
                transaction = Transaction(self._store, known)
                yield transaction
                transaction.save()
            self._known = known
            transaction.publish()
        except Unavailable:
            self.failed_micros = world.now_micros()
            raise
        finally:
            self._lock.release()
        if transaction.scrub:
            self._store.db.scrub()

    def _checked(self, known: _Known) -> _Known:
        """Forgets what another process has changed since our last commit."""
        head = self._store.head()
        if len(known.aggregates) >= _MOST_KNOWN or not 0 <= head - known.head <= _MOST_MISSED:
            known = _Known()
        if head == known.head:
            return known
        self.conflicts += known.head >= 0
        missed = self._store.after(known.head if known.head >= 0 else head - 1, _MOST_MISSED)
        for row in missed:
            known.aggregates.pop(str(row.originator_id), None)
            known.names.pop(str(row.originator_id), None)
        if missed:
            known.micros = to_micros(self._store.mapper.to_domain_event(missed[-1]).time)
        known.head = head
        return known
