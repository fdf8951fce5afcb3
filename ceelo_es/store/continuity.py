"""Detects a store that has lost its latest events, as after a failover to a lagging replica.

The lost events may have been acknowledged, revealed a seed or been signed, so nothing more may be
written. The loss is recorded in the store, so that the other servers refuse too. Writing resumes
if the lost events come back.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

import msgspec

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Damaged, Unavailable
from ceelo_es.store.checkpoints import Checkpoints
from ceelo_es.store.database import EVENTS, Database
from ceelo_es.store.keys import META_KEY_OF, KeyIds
from ceelo_es.store.log_time import LogTime
from ceelo_es.store.migrations import format_number
from ceelo_es.tlog.notes import Checkpoint

_LEAF_SQL = f"SELECT state FROM {EVENTS} WHERE originator_id = ? AND originator_version = ?"


class StoredMark(msgspec.Struct, frozen=True, tag="event"):
    """Identifies an event that was once in the store."""

    stream: str
    version: int
    command: str

    @classmethod
    def of(cls, event: AnyEvent) -> Self:
        return cls(event.stream, event.version, event.command)

    def matches(self, leaf: object) -> bool:
        """Returns whether `leaf`, which is stored at the mark's version, is the same event."""
        return isinstance(leaf, bytes) and self.command.encode() in leaf

    def __str__(self) -> str:
        return f"version {self.version} of the stream {self.stream!r}"


class SignedMark(msgspec.Struct, frozen=True, tag="checkpoint"):
    """Identifies a checkpoint that was once signed."""

    size: int
    note: str

    def __str__(self) -> str:
        return f"the {n_events(self.size)} of a signed checkpoint"


# A mark is a point that the log is known to have reached, so the store must still contain it.
Mark = StoredMark | SignedMark


class _Envelope(msgspec.Struct):
    stream: str
    version: int
    command: str
    time: str


_decode_mark = msgspec.json.Decoder(Mark).decode
_decode_envelope = msgspec.json.Decoder(_Envelope).decode


class WentBack(Unavailable):
    """The store has lost events that it once had."""

    def __init__(self, lost: Mark) -> None:
        super().__init__(
            "store_went_back",
            "The store has lost events, so it refuses all commands. The operator must switch back "
            "to the database that has them, or run `ceelo backup` on this store and `ceelo "
            "restore`, without --resume, into a new one.",
            cause=f"the store no longer has {lost}",
        )


class StoreState(NamedTuple):
    """What a writer must know before it decides anything. It is all read in one query."""

    head: int
    key_ids: KeyIds


class _Tail(NamedTuple):
    head: int
    last_leaf: bytes
    marked_leaf: bytes | None  # This is what the store has at the mark that was asked about.
    meta: dict[str, str]


class Continuity:
    """Remembers the latest event that this process has seen, and checks that it is still stored."""

    def __init__(
        self,
        db: Database,
        checkpoints: Checkpoints,
        time: LogTime,
        log_extends: Callable[[Checkpoint], bool],
    ) -> None:
        self._db = db
        self._checkpoints = checkpoints
        self._time = time
        self._log_extends = log_extends
        self._latest: tuple[int, StoredMark] | None = None  # The int is its notification id.
        self._lost: Mark | None = None
        self._lock = threading.Lock()
        id, meta_keys = db.notification_id, ("format", "lost", *META_KEY_OF.values())
        self._tail_sql = (
            f"SELECT (SELECT MAX({id}) FROM {EVENTS}), "
            f"(SELECT state FROM {EVENTS} ORDER BY {id} DESC LIMIT 1), ({_LEAF_SQL}), "
            f"key, value FROM meta WHERE key IN ({', '.join(map(repr, meta_keys))})"
        )

    def begin(self, origin: str) -> None:
        """Checks the store against the checkpoints on file, since a new process saw no event."""
        for on_file in self._checkpoints.all_on_file(origin):
            signed = SignedMark(on_file.size, on_file.text)
            # A replica may have every event, and lack only the row of their checkpoint.
            if not self._is_stored(signed) and not self._log_extends(on_file):
                self.report_lost(signed)
        with suppress(WentBack, Damaged):  # These are raised again to whoever tries to write.
            self.check()

    def observe(self, notification_id: int, event: StoredMark, micros: int) -> None:
        """Notes a committed event and its time."""
        with self._lock:
            if self._latest is None or self._latest[0] < notification_id:
                self._latest = notification_id, event
        self._time.observe(micros)

    def report_lost(self, lost: Mark) -> None:
        self._lost = self._lost or lost

    def raise_if_lost(self) -> None:
        """Raises WentBack if a loss is already known. It makes no query."""
        if lost := self._lost:
            raise WentBack(lost)

    def state(self) -> StoreState:
        """Reads the state with no check, for a caller who will not write."""
        tail = self._read_tail(None)
        return StoreState(tail.head, KeyIds.from_meta(tail.meta))

    def check(self) -> StoreState:
        """Raises WentBack or Superseded if nothing may be written. It is normally one query."""
        seen = self._latest[1] if self._latest else None
        head, leaf, leaf_at_seen, meta = self._read_tail(seen)
        if format_number.is_newer(meta):
            raise format_number.Superseded
        recorded = meta.get("lost")
        last, micros = _parse_last_event(leaf) if head else (None, 0)
        missing = None if seen and seen.matches(leaf_at_seen) else seen
        reported = self._lost
        for mark in (recorded and _decode_mark(recorded), reported, missing):
            if mark and not self._is_stored(mark):
                self._lost = mark
                if not recorded:
                    self._record_loss(mark)
                raise WentBack(mark)
        if reported:
            self._lost = None
        if last and last != seen:
            self.observe(head, last, micros)
        return StoreState(head, KeyIds.from_meta(meta))

    def _read_tail(self, mark: StoredMark | None) -> _Tail:
        place = (mark.stream, mark.version) if mark else ("", 0)
        rows = self._db.submit(self._tail_sql, place)()  # It travels with any queued statements.
        if not rows:
            raise Damaged("The store's table `meta` is empty.")
        head, last_leaf, marked_leaf, *_ = rows[0]
        return _Tail(head or 0, last_leaf, marked_leaf, {key: value for *_, key, value in rows})

    def _is_stored(self, mark: Mark) -> bool:
        if isinstance(mark, SignedMark):
            note = self._db.value("SELECT note FROM checkpoints WHERE size = ?", (mark.size,))
            return bool(note == mark.note)
        return mark.matches(self._db.value(_LEAF_SQL, (mark.stream, mark.version)))

    def _record_loss(self, lost: Mark) -> None:
        if self._db.in_transaction:  # WentBack is about to roll that transaction back.
            return
        with suppress(Unavailable), self._db.write():  # A replica may be read-only.
            row = ("lost", msgspec.json.encode(lost).decode())
            self._db.insert("meta", [row], "ON CONFLICT DO NOTHING")


def _parse_last_event(leaf: bytes) -> tuple[StoredMark, int]:
    try:
        event = _decode_envelope(leaf)
        return StoredMark(event.stream, event.version, event.command), to_micros(event.time)
    except (TypeError, ValueError, RecursionError):
        raise Damaged("The log's last event cannot be read. Run `ceelo audit`.") from None
