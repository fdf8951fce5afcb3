"""Tracks the version of every stream in a log. They are kept in SQLite, to bound memory."""

import sqlite3

from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.errors import Damaged

_MAX_CACHED = 4096


class Streams:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._cache: dict[str, int] = {}  # These versions are not yet written to the database.
        db.execute("CREATE TABLE IF NOT EXISTS streams (id PRIMARY KEY, version) WITHOUT ROWID")

    def begin(self, event: AnyEvent) -> None:
        try:
            self._db.execute("INSERT INTO streams VALUES (?, 0)", (event.stream,))
        except sqlite3.IntegrityError:
            raise Damaged(
                f"{describe(event)} starts a second history for a stream that already exists."
            ) from None

    def advance(self, event: AnyEvent) -> None:
        """Checks that the event is its stream's next one. For a match, the referee does this."""
        expected = (self._cache.get(event.stream) or self._stored_version(event.stream)) + 1
        if event.version != expected:
            raise Damaged(f"{describe(event)} is out of sequence: expected version {expected}.")
        self._cache[event.stream] = expected
        if len(self._cache) > _MAX_CACHED:
            self.flush()

    def flush(self) -> None:
        self._db.executemany("REPLACE INTO streams VALUES (?, ?)", self._cache.items())
        self._cache.clear()

    def _stored_version(self, stream: str) -> int:
        row = self._db.execute("SELECT version FROM streams WHERE id = ?", (stream,)).fetchone()
        return int(row[0]) if row else 0
