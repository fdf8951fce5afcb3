"""Receipts for idempotency keys. A receipt only points at events, so it has no name or token."""

from collections.abc import Callable, Mapping, Sequence

import msgspec

from ceelo_es.domain.times import DAY
from ceelo_es.store.database import Database, placeholders

# Receipts last three days, so that four jumps of the clock still leave the promised two days.
_RETENTION_STEPS = 12
_STEP_MICROS = DAY // 4
SCHEMA = (
    """CREATE TABLE receipts (
        key BLOB PRIMARY KEY, request BLOB NOT NULL, time INTEGER NOT NULL, streams TEXT NOT NULL
    ) WITHOUT ROWID""",
    "CREATE INDEX receipts_by_time ON receipts (time)",
)

# Maps each stream that a command wrote to its versions before and after the command.
Spans = dict[str, tuple[int, int]]


class Receipt(msgspec.Struct, frozen=True):
    request: bytes
    spans: Spans


class Receipts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def submit_find(self, keys: Sequence[bytes]) -> Callable[[], dict[bytes, Receipt]]:
        """Queues one query for the keys' receipts."""
        if not keys:
            return dict
        sql = "SELECT key, request, streams FROM receipts WHERE key IN"
        reply = self._db.submit(f"{sql} ({placeholders(len(keys))})", keys)
        return lambda: {
            key: Receipt(request, msgspec.json.decode(streams, type=Spans))
            for key, request, streams in reply()
        }

    def add(self, receipts: Mapping[bytes, Receipt], micros: int) -> None:
        rows = [
            (key, receipt.request, micros, msgspec.json.encode(receipt.spans).decode())
            for key, receipt in receipts.items()
        ]
        self._db.insert("receipts", rows)

    def expire(self, now_micros: int) -> None:
        """Deletes one batch of old receipts, small enough that no command waits long.

        Age is counted in steps from receipt to receipt, so a jump of the clock is only one step.
        """
        cutoff = now_micros
        for _ in range(_RETENTION_STEPS):
            sql = "SELECT MAX(time) FROM receipts WHERE time <= ?"
            if (cutoff := self._db.value(sql, (cutoff - _STEP_MICROS,))) is None:
                return
        old = "SELECT key FROM receipts WHERE time <= ? ORDER BY time LIMIT 2000"
        if keys := [key for (key,) in self._db.rows(old, (cutoff,))]:
            with self._db.write():
                self._db.run_among("DELETE FROM receipts WHERE key IN", keys)
