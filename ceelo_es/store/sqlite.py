"""The store in a SQLite file.

Before version 3.51.3, SQLite can lose commits if one connection checkpoints the write-ahead log
(WAL) while another commits. Its automatic checkpoints hold no write lock, and the other modes go on
without one if it is busy. So they are all turned off, and `_checkpoint` holds the lock itself.
"""

import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from eventsourcing.persistence import InfrastructureFactory
from eventsourcing.sqlite import (
    SQLiteAggregateRecorder,
    SQLiteApplicationRecorder,
    SQLiteDatastore,
    SQLiteFactory,
)
from eventsourcing.utils import Environment

from ceelo_es import limits
from ceelo_es.errors import Unavailable, Unusable
from ceelo_es.store.database import (
    BadStatement,
    BulkInsertMixin,
    Database,
    ReadOnly,
    Row,
    placeholders,
)

# With rare checkpoints, pages that change often are copied fewer times. SQLite cuts the WAL back to
# this size when it starts to reuse it, so a larger file means that a checkpoint is due.
_CHECKPOINT_BYTES = 16 * 1024 * 1024
_WAL_CHECK_SECONDS = 0.05
_WAL_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_RETRY_SECONDS = 0.0005
MIN_VERSION = (3, 32)  # Earlier versions allow only 999 parameters in a statement.


class Corrupt(Unavailable):
    """SQLite cannot read its own file."""

    database: "Sqlite"


_ERROR_CLASSES: dict[int, type[Unavailable]] = {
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
    _chunk_sizes = (256, 64, 16)  # With few sizes, statements stay prepared.

    def __init__(self, path: Path, *, durable: bool) -> None:
        """Without `durable`, a power cut may lose the latest commits, but never half of one."""
        super().__init__()
        self._path = path
        self._durable = durable
        self._inode: int | None = None  # The file's inode when it was last opened.
        self._idle: list[sqlite3.Connection] = []
        # Writes reuse one connection, because a commit on any other empties SQLite's page cache.
        self._idle_writer: list[sqlite3.Connection] = []
        self._generation = 0  # `close` raises this, to retire the connections that are in use.
        self._wal_checked_at = -_WAL_CHECK_SECONDS
        if sqlite3.sqlite_version_info < MIN_VERSION:
            raise Unusable(
                f"Ceelo needs SQLite {'.'.join(map(str, MIN_VERSION))} or later, and this "
                f"Python has {sqlite3.sqlite_version}."
            )

    def close(self) -> None:
        self._generation += 1
        for idle in (self._idle, self._idle_writer):
            with suppress(IndexError):
                while True:
                    idle.pop().close()

    def infrastructure_factory(self, env: Environment) -> SQLiteFactory:
        return _Factory(env, self)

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

    def scrub(self, tables: Collection[str]) -> bool:
        # Under load our own commits leave no gap, so our lock is held to make one.
        if not self._write_lock.acquire(timeout=1):
            return False
        try:
            with self._borrow_from(self._idle_writer) as writer:
                return self._checkpoint(writer) and self._empty_wal(writer)
        except sqlite3.Error as error:
            raise self._translate_error(error) from error
        finally:
            self._write_lock.release()

    def rewrite(self, table: str) -> bool:
        """`secure_delete` misses the copies that a row leaves when it moves to another page."""
        with self.write():
            self.run(f"CREATE TABLE rewritten AS SELECT * FROM {table}")
            self.run(f"DELETE FROM {table}")
            self.run(f"INSERT INTO {table} SELECT * FROM rewritten")
            self.run("DROP TABLE rewritten")
        return True

    def delete_files(self) -> None:
        """Deletes a corrupt database of projections, so that it can be rebuilt from the log."""
        assert not self._durable
        self.close()
        with suppress(FileNotFoundError):
            # A new inode means that another process has already replaced the file.
            if self._path.stat().st_ino == self._inode:
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    def _select_rows(self, rows: Sequence[Row]) -> tuple[str, Sequence[object]]:
        return _values_sql(len(rows[0]), len(rows)), list(chain.from_iterable(rows))

    def _error_class(self, error: Exception) -> type[Unavailable]:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        return _ERROR_CLASSES.get(code, Unavailable)

    def _translate_error(self, error: Exception) -> Unavailable:
        failure = super()._translate_error(error)
        if isinstance(failure, Corrupt):
            failure.database = self
            failure.extra["cause"] = f"{self._path.name}: {failure.extra['cause']}"
        return failure

    def _borrow(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._borrow_from(self._idle_writer if self._thread.writing else self._idle)

    @contextmanager
    def _borrow_from(self, idle: list[sqlite3.Connection]) -> Iterator[sqlite3.Connection]:
        generation = self._generation
        try:
            connection = idle.pop()
        except IndexError:
            connection = self._connect()
            # SQLite's own retries back off to 100 ms, in which a busy process takes the lock again.
            # Writers therefore retry by themselves, at short intervals.
            if idle is self._idle_writer:
                connection.execute("PRAGMA busy_timeout=0")
        try:
            yield connection
        finally:
            if generation == self._generation:
                idle.append(connection)
            else:
                connection.close()

    def _after_error(self, error: Exception) -> None:
        self.close()  # The file may have been deleted or replaced.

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
                self.close()  # The file was replaced, and older connections still use the old one.
        _retry_while_busy(connection, "PRAGMA journal_mode=WAL", time.monotonic() + 5)
        connection.execute(f"PRAGMA synchronous={'FULL' if self._durable else 'NORMAL'}")
        connection.execute(f"PRAGMA fullfsync={int(self._durable)}")
        # A forgotten name must not remain in the file's free pages.
        connection.execute(f"PRAGMA secure_delete={int(self._durable)}")
        connection.execute("PRAGMA wal_autocheckpoint=0")
        connection.execute(f"PRAGMA journal_size_limit={_CHECKPOINT_BYTES}")
        return connection

    def _begin_read(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN")

    def _begin_write(self, connection: sqlite3.Connection, deadline: float) -> None:
        _retry_while_busy(connection, "BEGIN IMMEDIATE", deadline)

    def _after_commit(self) -> None:
        now = time.monotonic()
        if 0 <= now - self._wal_checked_at < _WAL_CHECK_SECONDS:
            return
        self._wal_checked_at = now
        # The commit has succeeded whatever happens here, and a later one tries again.
        with suppress(OSError, sqlite3.Error):
            if self._wal_bytes() > _CHECKPOINT_BYTES:
                with self._borrow_from(self._idle_writer) as writer:
                    self._checkpoint(writer)

    def _checkpoint(self, writer: sqlite3.Connection) -> bool:
        """Copies the WAL into the database. Returns False if a reader still needs part of it."""
        _retry_while_busy(writer, "BEGIN IMMEDIATE", time.monotonic() + 1)
        try:
            with self._borrow_from(self._idle) as other:  # The writer's transaction rules it out.
                busy, written, copied = other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        finally:
            writer.rollback()
        return bool(not busy and written == copied)

    def _empty_wal(self, writer: sqlite3.Connection) -> bool:
        """Commits only the first page, and returns whether that is now all that the WAL holds.

        The first commit after a whole checkpoint starts the WAL again, and cuts it to the limit.
        """
        (page_bytes,) = writer.execute("PRAGMA page_size").fetchone()
        writer.execute("PRAGMA journal_size_limit=0")
        try:
            _retry_while_busy(writer, "PRAGMA user_version=0", time.monotonic() + 1)
        finally:
            writer.execute(f"PRAGMA journal_size_limit={_CHECKPOINT_BYTES}")
        return self._wal_bytes() == _WAL_HEADER_BYTES + _FRAME_HEADER_BYTES + int(page_bytes)

    def _wal_bytes(self) -> int:
        return Path(f"{self._path.resolve()}-wal").stat().st_size


@lru_cache(maxsize=512)
def _values_sql(columns: int, rows: int) -> str:
    return "VALUES " + ",".join([f"({placeholders(columns)})"] * rows)


def _retry_while_busy(connection: sqlite3.Connection, statement: str, deadline: float) -> None:
    while True:
        try:
            connection.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


class _EventRecorder(BulkInsertMixin, SQLiteApplicationRecorder):
    """The library's recorder of events, with bulk inserts."""


class _SnapshotRecorder(BulkInsertMixin, SQLiteAggregateRecorder):
    """The library's recorder of snapshots, with bulk inserts."""


class _Datastore(SQLiteDatastore):
    """Gives the library our connections. The library's own pool is never used."""

    def __init__(self, database: Sqlite) -> None:
        super().__init__("", originator_id_type="text")
        self.database = database

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[Any]:
        with self.database.connection() as connection:
            cursor = connection.cursor()
            cursor.row_factory = sqlite3.Row
            yield cursor


class _Factory(SQLiteFactory):
    application_recorder_class = _EventRecorder
    aggregate_recorder_class = _SnapshotRecorder

    def __init__(self, env: Environment, database: Sqlite) -> None:
        # SQLiteFactory's constructor only builds a datastore from `env`, and we supply our own.
        InfrastructureFactory.__init__(self, env)
        self.datastore = _Datastore(database)
