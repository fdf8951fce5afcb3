"""One way to run SQL on either engine. A thread's statements join its open transaction."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain
from typing import Any

from eventsourcing.persistence import AggregateRecorder, ApplicationRecorder, StoredEvent

from ceelo_es import limits
from ceelo_es.errors import Unavailable, Unusable

Row = tuple[Any, ...]
EVENTS = "stored_events"
EVENT_COLUMNS = "originator_id, originator_version, topic, state"
SNAPSHOTS = "stored_snapshots"
_ROWS_PER_STATEMENT = (256, 64, 16)  # and what is left: few sizes, so that they stay prepared


class BadStatement(Unavailable):
    """The database is well, and refused this statement: a missing table, a broken constraint."""


class ReadOnly(Unavailable):
    """This process may read the database, but not write to it."""


class InsertsInBulk:
    """For the library's recorders of events, under our write lock.

    Its own way takes a statement for each event on SQLite. On PostgreSQL it takes a savepoint, a
    NOTIFY that nothing listens to, and an array that is slow to write.
    """

    datastore: Any

    def insert_events(self, stored_events: Sequence[StoredEvent], **_: Any) -> None:
        rows = [
            (it.originator_id, it.originator_version, it.topic, it.state) for it in stored_events
        ]
        self.datastore.database.insert(f"{EVENTS} ({EVENT_COLUMNS})", rows)


class _Thread(threading.local):
    connection: Any = None
    writing = False
    failure: Unavailable | None = None


class Database(ABC):
    """SQL is written with `?` and SQLite's types; the PostgreSQL subclass translates."""

    driver_error: type[Exception]
    notification_id: str  # the column that orders the events table
    indexes_end_in_rowid = False

    def __init__(self) -> None:
        self._idle: list[Any] = []
        # Writes keep to one connection, since a commit by any other empties its cache of pages.
        self._idle_writer: list[Any] = []
        self._closings = 0
        self._thread = _Thread()
        self._write_lock = threading.Lock()

    @abstractmethod
    def recorders(self) -> tuple[ApplicationRecorder, AggregateRecorder]:
        """The library's recorders of events and of snapshots, on this database's transactions."""

    @abstractmethod
    def tables(self) -> set[str]: ...

    @abstractmethod
    def columns(self, table: str) -> list[str]:
        """Empty if there is no such table. It does not touch the table, which may be another's."""

    @abstractmethod
    def forbid_changes(self, table: str, key: Sequence[str]) -> None:
        """Makes the database itself refuse to update or delete the table's rows."""

    @abstractmethod
    def scrub(self) -> bool:
        """Clears what deleted names left in the files, as far as the engine allows.

        It makes nobody wait. False means that an older read, such as a backup, still needs them.
        """

    @abstractmethod
    def _kind_of(self, error: Exception) -> type[Unavailable]: ...

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _begin_read(self, connection: Any) -> None: ...

    @abstractmethod
    def _begin_write(self, connection: Any, deadline: float) -> None: ...

    def _foreign_names(self, names: Iterable[str], own_tables: Collection[str]) -> list[str]:
        """Those of these names that something has which Ceelo did not make. A file is all ours."""
        return []

    def unfit(self) -> str | None:
        """Why no new store may be made here."""
        return None

    def check_names_free(self, names: Iterable[str], own_tables: Collection[str] = ()) -> None:
        if taken := self._foreign_names(names, own_tables):
            raise Unusable(
                f"The database's schema already has {', '.join(taken)}, which Ceelo did not make "
                "and will not touch. Give Ceelo a database of its own, or a schema of its own at "
                "the front of the search_path."
            )

    def create_recorder_table(self, recorder: AggregateRecorder) -> None:
        recorder.create_table()  # type: ignore[attr-defined]

    @property
    def in_transaction(self) -> bool:
        return self._thread.connection is not None

    def define(self, statement: str) -> None:
        """Runs a CREATE or a DROP."""
        self.run(statement)

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self.connection() as connection:
            found: list[Row] = connection.execute(sql, parameters).fetchall()
            return found

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(sql, parameters)
        return found[0][0] if found else None

    def rows_among(self, sql: str, keys: Sequence[object]) -> list[Row]:
        """Runs a SELECT that ends in `IN` for any number of keys."""
        return [
            row
            for some in _in_chunks(keys)
            for row in self.rows(f"{sql} ({placeholders(len(some))})", some)
        ]

    def pages(self, table: str, key: str) -> Iterator[list[Row]]:
        """A whole table in the order of `key`, which names its first columns."""
        width, where, last = key.count(",") + 1, "", list[object]()
        while rows := self.rows(f"SELECT * FROM {table} {where} ORDER BY {key} LIMIT 500", last):
            yield rows
            where, last = f"WHERE ({key}) > ({placeholders(width)})", list(rows[-1][:width])

    def run(self, sql: str, parameters: Sequence[object] = ()) -> None:
        with self.connection() as connection:
            connection.execute(sql, parameters)

    def run_among(self, sql: str, keys: Sequence[object]) -> None:
        for some in _in_chunks(keys):
            self.run(f"{sql} ({placeholders(len(some))})", some)

    def insert(self, table: str, rows: Sequence[Row], on_conflict: str = "") -> None:
        """Many rows to a statement: each statement gives up the GIL, or crosses the network."""
        for some in _in_chunks(rows):
            sql = _insertion(table, len(some[0]), len(some), on_conflict)
            self.run(sql, list(chain.from_iterable(some)))

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """The thread's transaction if it has one, else a connection that commits at once."""
        thread = self._thread
        if thread.failure:
            # After an error the engine may have rolled back, so nothing more may run or commit.
            raise thread.failure
        connection, idle = thread.connection, self._idle_writer if thread.writing else self._idle
        closings = self._closings
        try:
            connection = connection or self._borrow(idle)
            yield connection
        except self.driver_error as error:
            failure = self._unavailable(error)
            self.close()  # the idle connections were most likely lost with this one
            if thread.connection:
                thread.failure = failure
            elif connection:
                connection.close()
            connection = None
            raise failure from error
        finally:
            if connection and not thread.connection:
                if closings == self._closings:
                    idle.append(connection)
                else:
                    connection.close()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every read inside sees the database as it was at the first."""
        if self._thread.connection:
            yield
            return
        with self._transaction(None):
            yield

    @contextmanager
    def write(self, timeout_seconds: float = limits.STORE_WAIT_SECONDS) -> Iterator[None]:
        """Holds the write lock, against every process, and commits at the end."""
        if self._thread.writing:
            yield
            return
        deadline = time.monotonic() + timeout_seconds
        if not self._write_lock.acquire(timeout=max(timeout_seconds, 0)):
            raise busy()
        try:
            self._thread.writing = True
            with self._transaction(deadline):
                yield
        finally:
            self._thread.writing = False
            self._write_lock.release()

    def close(self) -> None:
        """Those that are in use are closed when their work is done."""
        self._closings += 1
        for idle in (self._idle, self._idle_writer):
            with suppress(IndexError):
                while True:
                    idle.pop().close()

    @contextmanager
    def _transaction(self, write_deadline: float | None) -> Iterator[None]:
        thread = self._thread
        with self.connection() as connection:
            thread.connection = connection
            try:
                if write_deadline is None:
                    self._begin_read(connection)
                else:
                    self._begin_write(connection, write_deadline)
                yield
                if thread.failure:
                    raise thread.failure.__cause__ or thread.failure
                connection.commit()
            except BaseException:
                connection.rollback()
                raise
            finally:
                thread.connection = thread.failure = None

    def _borrow(self, idle: list[Any]) -> Any:
        try:
            return idle.pop()
        except IndexError:
            return self._connect()

    def _unavailable(self, error: Exception) -> Unavailable:
        cause = str(error).strip().partition("\n")[0]
        if "is locked" in cause or "lock timeout" in cause:
            return busy()
        return self._kind_of(error)(
            "store_unavailable", "The store cannot be used now.", cause=cause
        )


def busy() -> Unavailable:
    return Unavailable("store_busy", "The store is busy: its write lock was not free in time.")


def placeholders(count: int) -> str:
    return ",".join("?" * count)


@lru_cache(maxsize=512)
def _insertion(table: str, columns: int, rows: int, on_conflict: str) -> str:
    values = ",".join([f"({placeholders(columns)})"] * rows)
    return f"INSERT INTO {table} VALUES {values} {on_conflict}"


def _in_chunks(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    start = 0
    for size in _ROWS_PER_STATEMENT:
        while len(items) - start >= size:
            yield items[start : start + size]
            start += size
    if start < len(items):
        yield items[start:]
