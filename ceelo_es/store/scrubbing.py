"""Removes erased names, text and identities from the database's files.

Deleting a row leaves its bytes in the write-ahead log, and in the unused space of the table's
pages. Only a rewrite of the table clears that space on both engines.
"""

from ceelo_es import limits, system
from ceelo_es.store.database import Database

# The tables that hold erasable data, and their columns that do.
ERASABLE_COLUMNS = {
    "names": ("name", "folded", "present", "skeleton"),
    "user_texts": ("text",),
    "linked_identities": ("fingerprint",),
}
# Commands wait for a rewrite, and any player can cause one. Resting keeps that to 2% of the time.
_REST_PER_SECOND_OF_WORK = 50


def request(db: Database) -> None:
    """Makes a scrub due. The caller holds the write lock, and is deleting erasable data."""
    db.set_meta("scrub", system.random_id())


class Scrubber:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rewritten_for: str | None = None  # The last request for which tables were rewritten.
        self._rests_until = 0

    def scrub(self) -> None:
        """Scrubs the files if that is due. If that must wait, a later call tries again."""
        db = self._db
        due = db.value("SELECT value FROM meta WHERE key = 'scrub'")
        if not due or (due != self._rewritten_for and not self._rewrite()):
            return
        self._rewritten_for = due
        if db.scrub(ERASABLE_COLUMNS):
            with db.write():
                db.run("DELETE FROM meta WHERE key = 'scrub' AND value = ?", (due,))

    def _rewrite(self) -> bool:
        # While an older read needs the deleted rows, a rewrite would keep them too.
        if system.monotonic_micros() < self._rests_until or not self._db.scrub(ERASABLE_COLUMNS):
            return False
        small = [table for table in ERASABLE_COLUMNS if self._is_small(table)]
        started = system.monotonic_micros()
        is_done = all(map(self._db.rewrite, small))
        ended = system.monotonic_micros()
        self._rests_until = ended + _REST_PER_SECOND_OF_WORK * (ended - started)
        return is_done

    def _is_small(self, table: str) -> bool:
        sql = f"SELECT 1 FROM {table} LIMIT 1 OFFSET ?"
        return not self._db.rows(sql, (limits.REWRITTEN_ROWS,))
