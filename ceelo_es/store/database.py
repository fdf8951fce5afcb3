"""Runs SQL on either engine. A thread's statements join the transaction that it has open."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from eventsourcing.persistence import AggregateRecorder, InfrastructureFactory, StoredEvent
from eventsourcing.utils import Environment

from ceelo_es import limits
from ceelo_es.errors import Unavailable, Unusable

Row = tuple[Any, ...]
# Returns the rows of a query that was submitted, and waits for them if necessary.
Reply = Callable[[], list[Row]]
TABLE_PREFIX = "stored"
EVENTS = f"{TABLE_PREFIX}_events"
EVENT_COLUMNS = "originator_id, originator_version, topic, state"
SNAPSHOTS = f"{TABLE_PREFIX}_snapshots"

_REFUSED = (
    "The store refused access. It must be writable, and on PostgreSQL Ceelo must connect as the "
    "role that owns its tables."
)


class BadStatement(Unavailable):
    """The database works but refused this statement, as for a missing table or a constraint."""


class ReadOnly(Unavailable):
    """This process may read the database, but not write to it."""


class BulkInsertMixin:
    """Makes a library recorder insert many events in one statement, under our write lock.

    The library runs a statement for each event on SQLite. On PostgreSQL it needs a savepoint, a
    NOTIFY that nothing listens to, and an array that is slow to encode.
    """

    datastore: Any
    events_table_name: str

    def insert_events(self, stored_events: Sequence[StoredEvent], **_: Any) -> None:
        rows = [
            (it.originator_id, it.originator_version, it.topic, it.state) for it in stored_events
        ]
        self.datastore.database.insert(f"{self.events_table_name} ({EVENT_COLUMNS})", rows)


class _ThreadState(threading.local):
    connection: Any = None
    writing = False
    pipelining = False
    failure: Unavailable | None = None


class Database(ABC):
    """Connections, with transactions and the write lock.

    Callers write SQL with `?` and SQLite's column types, which the PostgreSQL subclass translates.
    Every query, including the library's, gets its connection from `connection`.
    """

    driver_error: type[Exception]
    notification_id: str  # The column that orders the events table.
    indexes_end_in_rowid = False
    # A list of rows or keys is cut into statements of these sizes, and a remainder.
    _chunk_sizes: tuple[int, ...]

    def __init__(self) -> None:
        self._thread = _ThreadState()
        self._write_lock = threading.Lock()

    @abstractmethod
    def infrastructure_factory(self, env: Environment) -> InfrastructureFactory[Any]:
        """Returns the library's factory for this engine, set to use our connections.

        The library's rows then commit together with our receipts and names. The library also
        cannot retry a commit whose reply was lost, which would collide with its own rows.
        """

    @abstractmethod
    def tables(self) -> set[str]: ...

    @abstractmethod
    def columns(self, table: str) -> list[str]:
        """Returns [] if the table is missing. It reads only the catalog, so needs no privilege."""

    @abstractmethod
    def forbid_changes(self, table: str, key: Sequence[str]) -> None:
        """Makes the database itself refuse to update or delete the table's rows."""

    def refuse_older_writers(self, tables: Sequence[str]) -> None:  # noqa: B027
        """Makes a database that several machines share refuse inserts by versions 1.0 and 1.1."""

    @abstractmethod
    def scrub(self, tables: Collection[str]) -> bool:
        """Discards the old versions of the tables' rows, except for bytes in unused space.

        It blocks nobody. It returns False if an older read, such as a backup, still needs them.
        """

    @abstractmethod
    def rewrite(self, table: str) -> bool:
        """Writes the table and its indexes afresh, which clears their unused space.

        Others wait for the table meanwhile. It returns False if the table was in use.
        """

    def keep_no_statistics(self, table: str, columns: Sequence[str]) -> None:  # noqa: B027
        """Stops the query planner from keeping samples of the columns' values."""

    @abstractmethod
    def _error_class(self, error: Exception) -> type[Unavailable]: ...

    @abstractmethod
    def close(self) -> None:
        """Closes the idle connections. One that is in use is closed when it is returned."""

    @abstractmethod
    def _borrow(self) -> AbstractContextManager[Any]:
        """Lends a connection in autocommit mode."""

    @abstractmethod
    def _after_error(self, error: Exception) -> None:
        """Retires the connections, if the error shows that they may lead to the wrong place."""

    @abstractmethod
    def _begin_read(self, connection: Any) -> None: ...

    @abstractmethod
    def _begin_write(self, connection: Any, deadline: float) -> None:
        """Takes the write lock, at the latest before the next statement runs."""

    def _after_commit(self) -> None:  # noqa: B027
        """Is called after each write, while this process's other threads are still locked out."""

    def _foreign_names(self, names: Iterable[str], own_tables: Collection[str]) -> list[str]:
        """Returns the names that another application uses. A SQLite file is never shared."""
        return []

    def unsupported_encoding(self) -> str | None:
        """Returns the database's encoding if it cannot hold all text. SQLite always can."""
        return None

    def check_names_free(self, names: Iterable[str], own_tables: Collection[str] = ()) -> None:
        """Raises Unusable if another application has a table or other object of such a name."""
        if taken := self._foreign_names(names, own_tables):
            raise Unusable(
                f"The database's schema already has {', '.join(taken)}, which Ceelo did not make "
                "and will not touch. Give Ceelo a database of its own, or a schema of its own at "
                "the front of the search_path."
            )

    def create_recorder_table(self, recorder: AggregateRecorder) -> None:
        """Calls `create_table`, which the SQL recorders have but their base class lacks."""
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
        """Returns the first column of the first row, or None."""
        found = self.rows(sql, parameters)
        return found[0][0] if found else None

    def rows_among(self, sql: str, keys: Sequence[object]) -> list[Row]:
        """Runs a SELECT that ends in `IN` for any number of keys."""
        return [
            row
            for chunk in self._in_chunks(keys)
            for row in self.rows(f"{sql} ({placeholders(len(chunk))})", chunk)
        ]

    def pages(self, table: str, key: str) -> Iterator[list[Row]]:
        """Yields a whole table in pages, ordered by `key`, which must list its first columns."""
        width, where, last = key.count(",") + 1, "", list[object]()
        while rows := self.rows(f"SELECT * FROM {table} {where} ORDER BY {key} LIMIT 500", last):
            yield rows
            where, last = f"WHERE ({key}) > ({placeholders(width)})", list(rows[-1][:width])

    def run(self, sql: str, parameters: Sequence[object] = ()) -> None:
        with self.connection() as connection:
            connection.execute(sql, parameters)

    def run_among(self, sql: str, keys: Sequence[object]) -> None:
        """Runs a statement that ends in `IN` for any number of keys."""
        for chunk in self._in_chunks(keys):
            self.run(f"{sql} ({placeholders(len(chunk))})", chunk)

    def delete(self, table: str, key: str, keys: Sequence[Row]) -> None:
        """Deletes rows by a key of several columns."""
        for chunk in self._in_chunks(keys):
            select, parameters = self._select_rows(chunk)
            # Without the join, SQLite would search by the key's first column only.
            found = f"WITH given({key}) AS ({select}) SELECT {key} FROM {table} NATURAL JOIN given"
            self.run(f"DELETE FROM {table} WHERE ({key}) IN ({found})", parameters)

    def set_meta(self, key: str, value: str) -> None:
        upsert = "ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self.insert("meta", [(key, value)], upsert)

    def insert(self, table: str, rows: Sequence[Row], on_conflict: str = "") -> None:
        """Inserts in batches, because each statement releases the GIL or crosses the network."""
        for chunk in self._in_chunks(rows):
            select, parameters = self._select_rows(chunk)
            self.run(f"INSERT INTO {table} {select} {on_conflict}", parameters)

    @abstractmethod
    def _select_rows(self, rows: Sequence[Row]) -> tuple[str, Sequence[object]]:
        """Returns a query that produces these rows, and its parameters."""

    def _in_chunks(self, items: Sequence[Any]) -> Iterator[Sequence[Any]]:
        start = 0
        for size in self._chunk_sizes:
            while len(items) - start >= size:
                yield items[start : start + size]
                start += size
        if start < len(items):
            yield items[start:]

    # Saving round trips. Within a transaction, PostgreSQL sends the statements that wait as one
    # message, when a reply is needed or at the commit. Their values are part of that message's
    # text, which the database logs if it fails, so they must hold nothing erasable, such as a name.
    # SQLite has no round trips, and runs each statement at once.

    def submit(self, sql: str, parameters: Sequence[object] = ()) -> Reply:
        """Queues a query. It sees the statements before it, and none of those after it."""
        found = self.rows(sql, parameters)
        return lambda: found

    def submit_in_case(self, sql: str, parameters: Sequence[object] = ()) -> Reply:
        """Queues a query whose reply may not be needed. If it is, ask for it before any write."""
        return lambda: self.rows(sql, parameters)

    def submit_for_each(self, sql: str, parameter_rows: Sequence[Row]) -> Reply:
        """Queues a query once for each row of parameters. The reply has all their rows."""
        found = [row for parameters in parameter_rows for row in self.rows(sql, parameters)]
        return lambda: found

    @contextmanager
    def pipelining(self) -> Iterator[None]:
        """Queues the block's writes. An error in one of them is raised when they are sent."""
        thread = self._thread
        before, thread.pipelining = thread.pipelining, True
        try:
            yield
        finally:
            thread.pipelining = before

    def flush(self) -> None:  # noqa: B027
        """Sends the statements that wait, and raises the first error among them."""

    # Connections and transactions.

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """Yields the connection of the thread's transaction, or else one in autocommit mode."""
        thread = self._thread
        if thread.failure:
            # After an error the engine may have rolled back, so nothing more may run or commit.
            raise thread.failure
        try:
            if thread.connection:
                yield thread.connection
            else:
                with self._borrow() as connection:
                    yield connection
        except self.driver_error as error:
            self._after_error(error)
            failure = self._translate_error(error)
            if thread.connection:
                thread.failure = failure
            raise failure from error

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Opens a read transaction, in which every read sees the same state of the database."""
        if self._thread.connection:
            yield
            return
        with self._transaction(None):
            yield

    @contextmanager
    def write(
        self, timeout_seconds: float = limits.STORE_WAIT_SECONDS, *, lazily: bool = False
    ) -> Iterator[None]:
        """Holds the write lock, which excludes every other process, and commits at the end.

        With `lazily`, the request for the lock may be queued, to travel with the first query.
        """
        if self._thread.writing:
            yield
            return
        deadline = time.monotonic() + timeout_seconds
        if not self._write_lock.acquire(timeout=max(timeout_seconds, 0)):
            raise busy()
        try:
            self._thread.writing = True
            with self._transaction(deadline):
                if not lazily:
                    self.flush()
                yield
            self._after_commit()
        finally:
            self._thread.writing = False
            self._write_lock.release()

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

    def _translate_error(self, error: Exception) -> Unavailable:
        cause = str(error).strip().partition("\n")[0]
        if "is locked" in cause or "lock timeout" in cause:
            return busy()
        error_class = self._error_class(error)
        detail = _REFUSED if error_class is ReadOnly else "The store is unavailable at the moment."
        return error_class("store_unavailable", detail, cause=cause)


def busy() -> Unavailable:
    """Returns the error for a timeout on the write lock."""
    return Unavailable(
        "store_busy", "The store is busy: waiting for its write lock timed out. Retry shortly."
    )


def placeholders(count: int) -> str:
    return ",".join("?" * count)
