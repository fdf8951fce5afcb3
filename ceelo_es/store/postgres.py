"""The store in PostgreSQL. Importing this needs the `postgres` extra."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from eventsourcing.postgres import (
    PostgresAggregateRecorder,
    PostgresApplicationRecorder,
    PostgresDatastore,
)
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row, tuple_row
from psycopg.types.composite import register_composite

from ceelo_es import limits
from ceelo_es.errors import Unusable
from ceelo_es.store.database import EVENTS, SNAPSHOTS, Database

_CONNECTION_DEFAULTS = {
    "application_name": "ceelo",
    "client_encoding": "UTF8",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "tcp_user_timeout": 5_000,
}
_LOCK_SPACE = 0x0CEE10


class Postgres(Database):
    driver_error = psycopg.Error
    notification_id = "notification_id"

    def __init__(self, url: str, *, durable: bool) -> None:
        """The events (`durable`) and the projections each have a write lock of their own."""
        super().__init__()
        try:
            self._settings: dict[str, Any] = {**_CONNECTION_DEFAULTS, **conninfo_to_dict(url)}
        except psycopg.Error:
            # The driver's message quotes the URL, and with it the password.
            raise Unusable("--database is not a valid postgresql:// URL.") from None
        self._durable = durable

    def recorders(self) -> tuple[PostgresApplicationRecorder, PostgresAggregateRecorder]:
        datastore = _Datastore(self)
        events = PostgresApplicationRecorder(datastore, events_table_name=EVENTS)
        snapshots = PostgresAggregateRecorder(datastore, events_table_name=SNAPSHOTS)
        return events, snapshots

    def tables(self) -> set[str]:
        found = self.rows("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return {name for (name,) in found}

    def forbid_changes(self, table: str, key: Sequence[str]) -> None:
        self.run(
            "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE EXCEPTION USING MESSAGE = TG_TABLE_NAME || ' is append-only'; END $$"
        )
        self.run(
            f"CREATE TRIGGER {table}_guard BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
        )

    def scrub(self) -> None:
        self.run("VACUUM names")

    def define(self, statement: str) -> None:
        for ours, theirs in (
            (" INTEGER", " BIGINT"),
            (" BLOB", " BYTEA"),
            (" TEXT", ' TEXT COLLATE "C"'),
            (" WITHOUT ROWID", ""),
        ):
            statement = statement.replace(ours, theirs)
        self.run(statement)

    def _is_bad_statement(self, error: Exception) -> bool:
        return isinstance(
            error, psycopg.ProgrammingError | psycopg.IntegrityError | psycopg.DataError
        )

    def _translate(self, sql: str) -> str:
        return sql.replace("?", "%s")

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(autocommit=True, **self._settings)
        connection.execute(
            f"SET lock_timeout = {int(limits.STORE_WAIT_SECONDS * 1000)};"
            # The best plan for a page depends on its cursor.
            f"SET plan_cache_mode = {'auto' if self._durable else 'force_custom_plan'};"
            "SET jit = off;"
            # Commits must wait for the disk. A stricter setting, for a standby, is kept.
            "SELECT set_config('synchronous_commit', "
            + (
                "'on', false) WHERE current_setting('synchronous_commit') = 'off'"
                if self._durable
                else "'off', false)"
            )
        )
        return connection

    def _begin_read(self, connection: psycopg.Connection[Any]) -> None:
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def _begin_write(self, connection: psycopg.Connection[Any], deadline: float) -> None:
        milliseconds = max(1, int((deadline - time.monotonic()) * 1000))
        connection.execute(
            f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {milliseconds};"
            # A frozen server must not hold the lock for ever.
            "SET LOCAL idle_in_transaction_session_timeout = '15s';"
            f"SELECT pg_advisory_xact_lock({_LOCK_SPACE + self._durable}, "
            "hashtext(current_schema()))",
            prepare=False,
        )


class _Datastore(PostgresDatastore):
    """Lends our connections to the library, whose own pool is never opened."""

    def __init__(self, database: Postgres) -> None:
        super().__init__(
            dbname="",
            host="",
            port="",
            user="",
            password="",
            schema=database.value("SELECT current_schema()") or "public",
            lock_timeout=int(limits.STORE_WAIT_SECONDS),
            originator_id_type="text",
        )
        self._database = database

    @contextmanager
    def transaction(self, *, commit: bool = False) -> Iterator[psycopg.Cursor[Any]]:
        """A savepoint in our transaction.

        The library swallows "type already exists", and counts on a failed transaction to roll
        back by itself. A failed savepoint must be told to.
        """
        with self.get_connection() as connection, connection.transaction(force_rollback=not commit):
            yield connection.cursor()
            if connection.info.transaction_status == TransactionStatus.INERROR:
                raise psycopg.Rollback

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[Any]]:
        with self._database.connection() as connection:
            for info in self.psycopg_type_adapters.values():
                if not connection.adapters.types.get(info.oid):
                    register_composite(info, connection)
            connection.row_factory = dict_row
            try:
                yield connection
            finally:
                connection.row_factory = tuple_row
