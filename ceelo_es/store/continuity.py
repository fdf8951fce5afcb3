"""Notices a store that went back, as after a failover to a replica that lagged.

What it lost may have been acknowledged, revealed a seed or been signed, so nothing more is written
to it. The refusal is kept in the store, for the other servers, and ends if what was lost is back.
"""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Self

import msgspec

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Damaged, Unavailable
from ceelo_es.store.database import EVENTS

if TYPE_CHECKING:
    from ceelo_es.store.store import Store


class Stored(msgspec.Struct, frozen=True, tag="event"):
    """An event that was seen in the store."""

    stream: str
    version: int
    command: str

    @classmethod
    def of(cls, event: AnyEvent) -> Self:
        return cls(event.stream, event.version, event.command)

    def __str__(self) -> str:
        return f"version {self.version} of the stream {self.stream!r}"


class Signed(msgspec.Struct, frozen=True, tag="checkpoint"):
    size: int
    note: str

    def __str__(self) -> str:
        return f"the {counted(self.size, 'event that was', 'events that were')} signed"


class _Envelope(msgspec.Struct):
    stream: str
    version: int
    command: str
    time: str


_read_loss = msgspec.json.Decoder(Stored | Signed).decode
_read_envelope = msgspec.json.Decoder(_Envelope).decode


class WentBack(Unavailable):
    def __init__(self, lost: Stored | Signed) -> None:
        super().__init__(
            "store_went_back",
            "The store has lost events that it had, so it takes no commands. The operator must "
            "return to the database that has them, or else run `ceelo backup` on this one and "
            "`ceelo restore` into a new one.",
            cause=f"it no longer has {lost}",
        )


class Continuity:
    def __init__(self, store: "Store") -> None:
        self._store = store
        self._latest: tuple[int, Stored] | None = None  # with its notification id
        self._lost: Stored | Signed | None = None
        self._lock = threading.Lock()
        id = store.db.notification_id
        self._tail_sql = (
            f"SELECT (SELECT MAX({id}) FROM {EVENTS}), "
            f"(SELECT state FROM {EVENTS} ORDER BY {id} DESC LIMIT 1), "
            "(SELECT value FROM meta WHERE key = 'lost')"
        )

    def begin(self, origin: str) -> None:
        """A new process remembers nothing, but its folder has the last checkpoint signed there."""
        filed = self._store.checkpoints.on_file()
        if filed and filed.origin == origin:
            signed = Signed(filed.size, filed.text)
            # A replica may have every event, and lack only the row of their checkpoint.
            if not self._holds(signed) and not self._store.extends(filed):
                self.missed(signed)
        with suppress(WentBack, Damaged):  # each is told to whoever tries to write
            self.check()

    def saw(self, notification: int, event: Stored, micros: int) -> None:
        """A committed event."""
        with self._lock:
            if self._latest is None or self._latest[0] < notification:
                self._latest = notification, event
        self._store.time.saw(micros)

    def missed(self, lost: Stored | Signed) -> None:
        self._lost = self._lost or lost

    def refuse_if_lost(self) -> None:
        """It costs no query."""
        if lost := self._lost:
            raise WentBack(lost)

    def check(self) -> int:
        """Gives the log's head. It is one query while no other process writes."""
        latest = self._latest
        ((head, leaf, recorded),) = self._store.db.rows(self._tail_sql)
        last, micros = _last_event(leaf) if head else (None, 0)
        seen = latest[1] if latest and latest[1] != last else None
        noted = self._lost
        for earlier in (recorded and _read_loss(recorded), noted, seen):
            if earlier and not self._holds(earlier):
                self._lost = earlier
                if not recorded:
                    self._record(earlier)
                raise WentBack(earlier)
        if noted:
            self._lost = None
        if last and (seen or not latest):
            self.saw(head, last, micros)
        return int(head or 0)

    def _holds(self, earlier: Stored | Signed) -> bool:
        db = self._store.db
        if isinstance(earlier, Signed):
            note = db.value("SELECT note FROM checkpoints WHERE size = ?", (earlier.size,))
            return bool(note == earlier.note)
        sql = f"SELECT state FROM {EVENTS} WHERE originator_id = ? AND originator_version = ?"
        leaf = db.value(sql, (earlier.stream, earlier.version))
        return isinstance(leaf, bytes) and earlier.command.encode() in leaf

    def _record(self, lost: Stored | Signed) -> None:
        db = self._store.db
        if db.in_transaction:  # which is about to be rolled back
            return
        with suppress(Unavailable), db.write():  # a replica may be read-only
            row = ("lost", msgspec.json.encode(lost).decode())
            db.insert("meta", [row], "ON CONFLICT DO NOTHING")


def _last_event(leaf: bytes) -> tuple[Stored, int]:
    try:
        event = _read_envelope(leaf)
        return Stored(event.stream, event.version, event.command), to_micros(event.time)
    except (TypeError, ValueError, RecursionError):
        raise Damaged("The log's last event cannot be read. Run `ceelo audit`.") from None
