"""The store in a SQLite file."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from eventsourcing.sqlite import SQLiteAggregateRecorder, SQLiteApplicationRecorder, SQLiteDatastore

from ceelo_es import limits
from ceelo_es.errors import Unavailable, Unusable
from ceelo_es.store.database import (
    EVENTS,
    SNAPSHOTS,
    BadStatement,
    Database,
    InsertsInBulk,
    ReadOnly,
)

_WAIT_MILLISECONDS = int(limits.STORE_WAIT_SECONDS * 1000)
_RETRY_SECONDS = 0.0005
LEAST_VERSION = (3, 32)  # the first to take over 999 parameters in a statement


class Corrupt(Unavailable):
    """SQLite cannot read its own file."""

    database: "Sqlite"


_KINDS: dict[int, type[Unavailable]] = {
    sqlite3.SQLITE_ERROR: BadStatement,
    sqlite3.SQLITE_CONSTRAINT: BadStatement,
    sqlite3.SQLITE_MISMATCH: BadStatement,
    sqlite3.SQLITE_CORRUPT: Corrupt,
    sqlite3.SQLITE_NOTADB: Corrupt,
    sqlite3.SQLITE_READONLY: ReadOnly,
}


class Sqlite(Database):
    driver_error = sqlite3.Error
    notification_id = "rowid"
    indexes_end_in_rowid = True

    def __init__(self, path: Path, *, durable: bool) -> None:
        """Without `durable`, a power cut may lose the latest commits, but never half of one."""
        super().__init__()
        self._path = path
        self._durable = durable
        self._inode: int | None = None  # of the file when it was last opened
        if sqlite3.sqlite_version_info < LEAST_VERSION:
            raise Unusable(
                f"Ceelo needs SQLite {'.'.join(map(str, LEAST_VERSION))} or later, and this "
                f"Python has {sqlite3.sqlite_version}."
            )

    def recorders(self) -> tuple[SQLiteApplicationRecorder, SQLiteAggregateRecorder]:
        datastore = _Datastore(self)
        return (
            _EventRecorder(datastore, EVENTS),
            SQLiteAggregateRecorder(datastore, SNAPSHOTS),
        )

    def tables(self) -> set[str]:
        return {name for (name,) in self.rows("SELECT name FROM sqlite_master WHERE type='table'")}

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM pragma_table_info(?)", (table,))]

    def forbid_changes(self, table: str, key: Sequence[str]) -> None:
        same_key = " AND ".join(f"{column} = NEW.{column}" for column in key)
        # INSERT OR REPLACE deletes without firing a delete trigger.
        replaces = f"WHEN EXISTS (SELECT 1 FROM {table} WHERE {same_key} OR rowid = NEW.rowid)"
        for verb, condition in (("UPDATE", ""), ("DELETE", ""), ("INSERT", replaces)):
            self.run(
                f"CREATE TRIGGER {table}_guard_{verb.lower()} BEFORE {verb} ON {table} {condition} "
                f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
            )

    def scrub(self) -> bool:
        with self.connection() as connection, _not_waiting(connection):
            # TRUNCATE holds the write lock, so the copying is done first, without it.
            _, written, copied = connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if written != copied or not self._write_lock.acquire(timeout=1):
                return False
            try:  # between two of our own commits, which under load leave no other gap
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                self._write_lock.release()

    def delete_files(self) -> None:
        assert not self._durable
        self.close()
        with suppress(FileNotFoundError):
            if self._path.stat().st_ino == self._inode:  # else another process has just done it
                for ending in ("-wal", "-shm", ""):
                    Path(f"{self._path}{ending}").unlink(missing_ok=True)

    def _kind_of(self, error: Exception) -> type[Unavailable]:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        return _KINDS.get(code, Unavailable)

    def _unavailable(self, error: Exception) -> Unavailable:
        failure = super()._unavailable(error)
        if isinstance(failure, Corrupt):
            failure.database = self
            failure.extra["cause"] = f"{self._path.name}: {failure.extra['cause']}"
        return failure

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path,
            timeout=limits.STORE_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        with suppress(OSError):
            before, self._inode = self._inode, self._path.stat().st_ino
            if before not in (None, self._inode):
                self.close()  # or reads and writes could go to two files
        _patiently(connection, "PRAGMA journal_mode=WAL", time.monotonic() + 5)
        connection.execute(f"PRAGMA synchronous={'FULL' if self._durable else 'NORMAL'}")
        connection.execute(f"PRAGMA fullfsync={int(self._durable)}")
        connection.execute(f"PRAGMA secure_delete={int(self._durable)}")  # for forgotten names
        connection.execute("PRAGMA wal_autocheckpoint=4000")  # busy pages are copied less often
        connection.execute(f"PRAGMA journal_size_limit={64 * 1024 * 1024}")
        # SQLite's own wait backs off to 100 ms, in which a busy process takes the lock again.
        if self._thread.writing:
            connection.execute("PRAGMA busy_timeout=0")
        return connection

    def _begin_read(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN")

    def _begin_write(self, connection: sqlite3.Connection, deadline: float) -> None:
        _patiently(connection, "BEGIN IMMEDIATE", deadline)


@contextmanager
def _not_waiting(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("PRAGMA busy_timeout=0")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout={_WAIT_MILLISECONDS}")


def _patiently(connection: sqlite3.Connection, statement: str, deadline: float) -> None:
    while True:
        try:
            connection.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


class _EventRecorder(InsertsInBulk, SQLiteApplicationRecorder):
    pass


class _Datastore(SQLiteDatastore):
    """Lends our connections to the library, whose own pool is never used."""

    def __init__(self, database: Sqlite) -> None:
        super().__init__("", originator_id_type="text")
        self.database = database

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[Any]:
        with self.database.connection() as connection:
            cursor = connection.cursor()
            cursor.row_factory = sqlite3.Row
            yield cursor
