"""The store in PostgreSQL. Importing this module needs the `postgres` extra."""

import time
import weakref
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, LiteralString, Self

import psycopg
from eventsourcing.persistence import InfrastructureFactory
from eventsourcing.postgres import (
    PostgresAggregateRecorder,
    PostgresApplicationRecorder,
    PostgresDatastore,
    PostgresFactory,
)
from eventsourcing.utils import Environment
from psycopg.adapt import Transformer
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row, tuple_row
from psycopg.sql import SQL, Identifier
from psycopg.types.composite import CompositeInfo, register_composite

from ceelo_es import limits
from ceelo_es.errors import Unavailable
from ceelo_es.store import postgres_sql
from ceelo_es.store.database import (
    BadStatement,
    BulkInsertMixin,
    Database,
    ReadOnly,
    Reply,
    Row,
)
from ceelo_es.store.postgres_connection import Connection, QueuedStatement, RawCursor
from ceelo_es.store.postgres_pool import Pool

_LOCK_SPACE = 0x0CEE10
# Every version that checks the store's format number before it writes makes this setting.
_CHECKS_FORMAT = "ceelo.checks_format"
_WRITE_SETTINGS = (
    f"SELECT set_config('{_CHECKS_FORMAT}', 'on', true), set_config('lock_timeout', '%d', true), "
    # A server that hangs must not hold the write lock forever.
    "set_config('idle_in_transaction_session_timeout', '15s', true), "
    # The planner would scan a table of some size to find many keys, and hold the lock meanwhile.
    "set_config('enable_seqscan', 'off', true)"
).encode()
# Events must reach the disk. Any other setting that the operator chose is left alone.
_DURABLE_COMMIT = (
    b"SELECT set_config('synchronous_commit', 'on', true) "
    b"WHERE current_setting('synchronous_commit') = 'off'"
)
_FAST_COMMIT = b"SET LOCAL synchronous_commit = off"
_TAKE_LOCK = b"SELECT pg_advisory_xact_lock(%d, hashtext(current_schema()))"
_SUPPORTED_ENCODINGS = ("UTF8", "SQL_ASCII")  # SQL_ASCII stores whatever bytes it is given.
_OWN_TABLE_COMMENT = "Made by Ceelo."
# Lists each name in the schema, with the table that it belongs to and that table's comment.
_SCHEMA_NAMES_SQL = """
WITH own AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
SELECT it.relname, owner.relname, obj_description(owner.oid, 'pg_class')
FROM pg_class it LEFT JOIN pg_index ON indexrelid = it.oid
JOIN pg_class owner ON owner.oid = COALESCE(indrelid, it.oid)
WHERE it.relnamespace IN (TABLE own)
UNION SELECT typname, typname, NULL FROM pg_type WHERE typnamespace IN (TABLE own) AND typrelid = 0
UNION SELECT proname, proname, NULL FROM pg_proc WHERE pronamespace IN (TABLE own)
    AND proname IN ('refuse_change', 'refuse_older_writer', 'es_insert_events_text')
"""


class Postgres(Database):
    driver_error = psycopg.Error
    notification_id = "notification_id"
    _chunk_sizes = (10_000,)

    def __init__(self, url: str, *, durable: bool) -> None:
        """The events (`durable`) and the projections each have a write lock of their own."""
        super().__init__()
        self._pool = Pool(url)
        self._durable = durable
        # A pool that is still open when Python exits would delay the exit.
        weakref.finalize(self, self._pool.close)

    def close(self) -> None:
        self._pool.close()

    def infrastructure_factory(self, env: Environment) -> PostgresFactory:
        return _Factory(env, self)

    def tables(self) -> set[str]:
        found = self.rows("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return {name for (name,) in found}

    def columns(self, table: str) -> list[str]:
        sql = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0"
        return [name for (name,) in self.rows(f"{sql} ORDER BY attnum", (table,))]

    def forbid_changes(self, table: str, key: Sequence[str]) -> None:
        self.run(
            "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE EXCEPTION USING MESSAGE = TG_TABLE_NAME || ' is append-only'; END $$"
        )
        self.run(
            f"CREATE TRIGGER {table}_guard BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
        )

    def refuse_older_writers(self, tables: Sequence[str]) -> None:
        self.run(
            "CREATE OR REPLACE FUNCTION refuse_older_writer() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE 'a newer version of Ceelo has upgraded this store'; END $$"
        )
        for table in tables:
            self.run(f"DROP TRIGGER IF EXISTS {table}_writer_guard ON {table}")
            self.run(
                f"CREATE TRIGGER {table}_writer_guard BEFORE INSERT ON {table} FOR EACH STATEMENT "
                f"WHEN (current_setting('{_CHECKS_FORMAT}', true) IS DISTINCT FROM 'on') "
                "EXECUTE FUNCTION refuse_older_writer()"
            )

    def _foreign_names(self, names: Iterable[str], own_tables: Collection[str]) -> list[str]:
        taken = {
            name
            for name, table, comment in self.rows(_SCHEMA_NAMES_SQL)
            if comment != _OWN_TABLE_COMMENT and table not in own_tables
        }
        return sorted(taken.intersection(names))

    def unsupported_encoding(self) -> str | None:
        encoding = self.value("SHOW server_encoding")
        return None if encoding in _SUPPORTED_ENCODINGS else str(encoding)

    def scrub(self, tables: Collection[str]) -> bool:
        # A table is frozen past the deletion only if no snapshot of any role still needed it.
        is_frozen = (
            "SELECT 1 FROM pg_class, meta WHERE pg_class.oid = to_regclass(?) "
            "AND key = 'scrub' AND age(relfrozenxid) < age(meta.xmin)"
        )
        for table in tables:
            self._vacuum(table, "FREEZE, TRUNCATE false")  # Truncating would lock the table.
            if not self.rows(is_frozen, (table,)):
                return False
        return True

    def rewrite(self, table: str) -> bool:
        file_of = "SELECT pg_relation_filenode(to_regclass(?))"
        before = self.value(file_of, (table,))
        self._vacuum(table, "FULL, SKIP_LOCKED")  # Waiting for the lock would block every reader.
        return bool(self.value(file_of, (table,)) != before)

    def keep_no_statistics(self, table: str, columns: Sequence[str]) -> None:
        sql = "SELECT attname FROM pg_stats WHERE schemaname = current_schema() AND tablename = ?"
        sampled = {column for (column,) in self.rows(sql, (table,))}
        for column in columns:
            self.run(f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")
            if column in sampled:  # Setting a column's type drops the samples that it already has.
                self.run(f'ALTER TABLE {table} ALTER {column} TYPE TEXT COLLATE "C"')

    def _vacuum(self, table: str, options: LiteralString) -> None:
        with self.connection() as connection:
            name = Identifier(self._pool.schema, table)
            connection.send_as_is(SQL("VACUUM ({}) {}").format(SQL(options), name).as_bytes())

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        if self._is_pipelining:
            return self.submit(sql, parameters)()
        with self.connection() as connection:
            return self._execute(connection, sql, parameters).fetchall()

    def run(self, sql: str, parameters: Sequence[object] = ()) -> None:
        if self._is_pipelining:
            self.submit(sql, parameters)
            return
        with self.connection() as connection:
            self._execute(connection, sql, parameters)

    @property
    def _is_pipelining(self) -> bool:
        return self._thread.pipelining and self.in_transaction

    def submit(self, sql: str, parameters: Sequence[object] = ()) -> Reply:
        if not self.in_transaction:
            return super().submit(sql, parameters)
        with self.connection() as connection:
            literal_sql = postgres_sql.with_literals(sql, parameters, Transformer(connection))
            return partial(self._reply_to, connection.enqueue(literal_sql))

    submit_in_case = submit

    def submit_for_each(self, sql: str, parameter_rows: Sequence[Row]) -> Reply:
        if not parameter_rows:
            return list
        return self.submit(*postgres_sql.for_each_row(sql, parameter_rows))

    def _reply_to(self, statement: QueuedStatement) -> list[Row]:
        if statement.rows is None:
            self.flush()
        assert statement.rows is not None
        return statement.rows

    def flush(self) -> None:
        with self.connection() as connection:
            connection.flush()

    def _select_rows(self, rows: Sequence[Row]) -> tuple[str, Sequence[object]]:
        return postgres_sql.select_rows(rows)

    def define(self, statement: str) -> None:
        for sqlite_syntax, postgres_syntax in (
            (" INTEGER", " BIGINT"),
            (" BLOB", " BYTEA"),
            (" TEXT", ' TEXT COLLATE "C"'),
            (" WITHOUT ROWID", ""),
        ):
            statement = statement.replace(sqlite_syntax, postgres_syntax)
        self.run(statement)
        if statement.startswith("CREATE TABLE"):
            self.run(f"COMMENT ON TABLE {statement.split()[2]} IS '{_OWN_TABLE_COMMENT}'")

    def _execute(self, connection: Connection, sql: str, parameters: Sequence[object]) -> RawCursor:
        connection.flush()
        numbered = postgres_sql.with_numbered_placeholders(sql)
        return RawCursor(connection).execute(numbered, parameters)

    def _error_class(self, error: Exception) -> type[Unavailable]:
        errors = psycopg.errors
        if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
            return ReadOnly
        if isinstance(error, psycopg.ProgrammingError | psycopg.IntegrityError | psycopg.DataError):
            return BadStatement
        return Unavailable

    @contextmanager
    def _borrow(self) -> Iterator[Connection]:
        connection, pool = self._pool.acquire()
        try:
            yield connection
        finally:
            if connection.closed:
                self._pool.retire(pool)
            pool.putconn(connection)

    def _after_error(self, error: Exception) -> None:
        if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            self.close()  # After a failover, another host may accept writes.

    def _begin_read(self, connection: Connection) -> None:
        begin = b"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
        connection.send_as_is(begin + connection.local_settings)

    def _begin_write(self, connection: Connection, deadline: float) -> None:
        milliseconds = max(1, int((deadline - time.monotonic()) * 1000))
        connection.enqueue(b"BEGIN ISOLATION LEVEL READ COMMITTED")
        connection.enqueue(connection.local_settings)
        connection.enqueue(_WRITE_SETTINGS % milliseconds)
        connection.enqueue(_DURABLE_COMMIT if self._durable else _FAST_COMMIT)
        connection.enqueue(_TAKE_LOCK % (_LOCK_SPACE + self._durable))


class _EventRecorder(BulkInsertMixin, PostgresApplicationRecorder):
    """The library's recorder of events, with bulk inserts."""


class _SnapshotRecorder(BulkInsertMixin, PostgresAggregateRecorder):
    """The library's recorder of snapshots, with bulk inserts."""


class _Datastore(PostgresDatastore):
    """Gives the library our connections. The library's own pool is never opened."""

    def __init__(self, database: Postgres) -> None:
        super().__init__(
            dbname="",
            host="",
            port="",
            user="",
            password="",
            schema=database.value("SELECT current_schema()"),
            lock_timeout=int(limits.STORE_WAIT_SECONDS),
            originator_id_type="text",
        )
        self.database = database

    def __enter__(self) -> Self:
        """Leaves the library's pool closed. The base method would open it in `with store:`."""
        return self

    def register_type_adapters(self) -> None:
        """Works like the base method, but quotes the schema's name, which may have capitals."""
        with self.get_connection() as connection:
            for name in self.db_type_names - self.psycopg_type_adapters.keys():
                if info := CompositeInfo.fetch(connection, Identifier(self.schema, name)):
                    register_composite(info, connection)
                    self.psycopg_type_adapters[name] = info
                    self.psycopg_python_types[name] = info.python_type

    @contextmanager
    def transaction(self, *, commit: bool = False) -> Iterator[psycopg.Cursor[Any]]:
        """Opens a savepoint inside our transaction.

        The library ignores the error "type already exists", and expects the failed transaction
        to roll back by itself. A failed savepoint has to be rolled back explicitly.
        """
        with self.get_connection() as connection, connection.transaction(force_rollback=not commit):
            yield connection.cursor()
            if connection.info.transaction_status == TransactionStatus.INERROR:
                raise psycopg.Rollback

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[Any]]:
        with self.database.connection() as connection:
            connection.flush()
            for info in self.psycopg_type_adapters.values():
                if not connection.adapters.types.get(info.oid):
                    register_composite(info, connection)
            connection.row_factory = dict_row
            try:
                yield connection
            finally:
                connection.row_factory = tuple_row


class _Factory(PostgresFactory):
    application_recorder_class = _EventRecorder
    aggregate_recorder_class = _SnapshotRecorder

    def __init__(self, env: Environment, database: Postgres) -> None:
        # PostgresFactory's constructor only builds a datastore from `env`, and we supply our own.
        InfrastructureFactory.__init__(self, env)
        self.datastore = _Datastore(database)
