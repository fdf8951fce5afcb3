"""The table of the access log, which says what staff have read. It is not part of the event log."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from ceelo_es import limits
from ceelo_es.domain.times import DAY
from ceelo_es.store.database import Database, placeholders

TABLE = "staff_reads"
KEY = "time, id"
# `number` counts one member's rows from 1, so that the limits on their number need no scan.
SCHEMA = (
    """CREATE TABLE staff_reads (
        time INTEGER NOT NULL, id INTEGER NOT NULL, staff TEXT NOT NULL, staff_name TEXT NOT NULL,
        role TEXT NOT NULL, via TEXT NOT NULL, route TEXT NOT NULL, path TEXT NOT NULL,
        filters TEXT NOT NULL, players TEXT NOT NULL, count INTEGER NOT NULL,
        last_time INTEGER NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (time, id))""",
    "CREATE INDEX staff_reads_by_staff ON staff_reads (staff, number)",
)
_LAST_NUMBER = "(SELECT COALESCE(MAX(number), 0) FROM staff_reads WHERE staff = ?)"
_DELETIONS_PER_COMMIT = 500


class Read(NamedTuple):
    """Who read what. It holds no token, no player's name and no other typed text."""

    staff: str
    staff_name: str
    role: str
    via: str
    route: str
    path: str
    filters: str  # This is a query string.
    players: str  # These are the ids of the players who were read about, with spaces between.


class Entry(Struct, frozen=True):
    """One row: a read, and how often it was made from `time` to `last_time`."""

    time: int
    id: int  # This tells apart the reads that two servers record at the same time.
    read: Read
    count: int
    last_time: int


class StaffReads:
    def __init__(self, db: Database) -> None:
        self._db = db

    def exist(self) -> bool:
        """A store of version 1.0 or 1.1 lacks the table until it is opened for writing."""
        return "staff_name" in self._db.columns(TABLE)

    def save(self, entry: Entry) -> None:
        """Adds a row or updates its count, so it is safe to retry. It needs the write lock.

        A member who has too many rows loses their own oldest, and nobody else's.
        """
        read = entry.read
        row = (entry.time, entry.id, *read, entry.count, entry.last_time)
        self._db.run(
            f"INSERT INTO staff_reads VALUES ({placeholders(len(row))}, {_LAST_NUMBER} + 1) "
            f"ON CONFLICT ({KEY}) DO UPDATE SET count = excluded.count, "
            "last_time = excluded.last_time",
            (*row, read.staff),
        )
        self._db.run(
            f"DELETE FROM staff_reads WHERE staff = ? AND number <= {_LAST_NUMBER} - ?",
            (read.staff, read.staff, limits.ACCESS_ROWS_PER_MEMBER),
        )

    def time_of_recent(self, staff: str, rank: int) -> int | None:
        """Returns the time of one of a member's latest rows. The very latest has the rank 1."""
        sql = f"SELECT time FROM staff_reads WHERE staff = ? AND number = {_LAST_NUMBER} + 1 - ?"
        time: int | None = self._db.value(sql, (staff, staff, rank))
        return time

    def expire(self, now_micros: int) -> None:
        """Deletes one batch of old rows, small enough that no command waits long."""
        sql = "SELECT time FROM staff_reads WHERE time < ? ORDER BY time LIMIT ?"
        cutoff = now_micros - limits.ACCESS_DAYS * DAY
        if times := self._db.rows(sql, (cutoff, _DELETIONS_PER_COMMIT)):
            with self._db.write():
                self._db.run("DELETE FROM staff_reads WHERE time <= ?", times[-1])

    def page(
        self,
        filters: Mapping[str, Any],
        limit: int,
        after: tuple[int, int] | None,
        newest_first: bool,
    ) -> list[Entry]:
        """Returns the rows that follow the `time` and `id` in `after`."""
        conditions = {
            "time >= ?": filters.get("since"),
            "time < ?": filters.get("until"),
            "staff || '' = ?": filters.get("staff"),  # Its index is not in the order of time.
            "players LIKE ?": filters.get("player") and f"%{filters['player']}%",
        }
        where = [sql for sql, value in conditions.items() if value is not None]
        values = [value for value in conditions.values() if value is not None]
        beyond, direction = ("<", "DESC") if newest_first else (">", "ASC")
        if after:
            where.append(f"({KEY}) {beyond} (?, ?)")
            values += after
        rows = self._db.rows(
            f"SELECT * FROM staff_reads WHERE {' AND '.join(where) or '1 = 1'} "
            f"ORDER BY time {direction}, id {direction} LIMIT ?",
            (*values, limit),
        )
        return [
            Entry(time, id, Read(*read), count, last_time)
            for time, id, *read, count, last_time, _ in rows
        ]
