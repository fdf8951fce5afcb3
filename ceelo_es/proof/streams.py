"""The streams that a check of the log has met. They grow with the log, so they go to a file."""

import sqlite3

from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.errors import Damaged

_MOST_IN_MEMORY = 4096


class Streams:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._recent: dict[str, int] = {}  # versions that the file does not have yet
        db.execute("CREATE TABLE IF NOT EXISTS streams (id PRIMARY KEY, version) WITHOUT ROWID")

    def begin(self, event: AnyEvent) -> None:
        try:
            self._db.execute("INSERT INTO streams VALUES (?, 0)", (event.stream,))
        except sqlite3.IntegrityError:
            raise Damaged(f"{describe(event)} begins a second history of it.") from None

    def advance(self, event: AnyEvent) -> None:
        """For a stream that is no match's: a referee counts those."""
        due = (self._recent.get(event.stream) or self._filed(event.stream)) + 1
        if event.version != due:
            raise Damaged(f"{describe(event)} stands where version {due} should.")
        self._recent[event.stream] = due
        if len(self._recent) > _MOST_IN_MEMORY:
            self.flush()

    def flush(self) -> None:
        self._db.executemany("REPLACE INTO streams VALUES (?, ?)", self._recent.items())
        self._recent.clear()

    def _filed(self, stream: str) -> int:
        row = self._db.execute("SELECT version FROM streams WHERE id = ?", (stream,)).fetchone()
        return int(row[0]) if row else 0
