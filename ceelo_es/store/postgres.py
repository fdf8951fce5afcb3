"""The store in PostgreSQL. Importing this needs the `postgres` extra."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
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
from psycopg.sql import Identifier
from psycopg.types.composite import CompositeInfo, register_composite

from ceelo_es import limits
from ceelo_es.errors import Unavailable, Unusable
from ceelo_es.store import narrow_text
from ceelo_es.store.database import (
    EVENTS,
    SNAPSHOTS,
    BadStatement,
    Database,
    InsertsInBulk,
    ReadOnly,
    Row,
)
from ceelo_es.store.postgres_connection import Connection

_CONNECTION_DEFAULTS = {
    "application_name": "ceelo",
    "client_encoding": "UTF8",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "tcp_user_timeout": 5_000,
}
_LOCK_SPACE = 0x0CEE10
LEAST_VERSION = 12  # the first with plan_cache_mode
_ANY_TEXT = ("UTF8", "SQL_ASCII")  # the second keeps whatever bytes it is given
_OUR_MARK = "Made by Ceelo."
# Each name in the schema, with the table that it belongs to and that table's comment.
_NAMES = """
WITH own AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
SELECT it.relname, owner.relname, obj_description(owner.oid, 'pg_class')
FROM pg_class it LEFT JOIN pg_index ON indexrelid = it.oid
JOIN pg_class owner ON owner.oid = COALESCE(indrelid, it.oid)
WHERE it.relnamespace IN (TABLE own)
UNION SELECT typname, typname, NULL FROM pg_type WHERE typnamespace IN (TABLE own) AND typrelid = 0
UNION SELECT proname, proname, NULL FROM pg_proc WHERE pronamespace IN (TABLE own)
    AND proname IN ('refuse_change', 'es_insert_events_text')
"""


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
        self._narrow_codec: str | None = None  # Python's name for an encoding that is not UTF-8

    def recorders(self) -> tuple[PostgresApplicationRecorder, PostgresAggregateRecorder]:
        datastore = _Datastore(self)
        events = _EventRecorder(datastore, events_table_name=EVENTS)
        snapshots = PostgresAggregateRecorder(datastore, events_table_name=SNAPSHOTS)
        return events, snapshots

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

    def _foreign_names(self, names: Iterable[str], own_tables: Collection[str]) -> list[str]:
        taken = {
            name
            for name, table, comment in self.rows(_NAMES)
            if comment != _OUR_MARK and table not in own_tables
        }
        return sorted(taken.intersection(names))

    def unfit(self) -> str | None:
        encoding = self.value("SHOW server_encoding")
        return None if encoding in _ANY_TEXT else f"its encoding is {encoding}, not UTF8"

    def scrub(self) -> bool:
        older_read = (
            "SELECT 1 FROM pg_stat_activity, meta WHERE datname = current_database() "
            "AND pid <> pg_backend_pid() AND backend_type = 'client backend' "
            "AND key = 'scrub' AND age(backend_xmin) >= age(meta.xmin)"
        )
        if self.rows(older_read):
            return False
        self.run("VACUUM (TRUNCATE false) names")  # truncating would lock the table
        return True

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self.connection() as connection:
            found = self._execute(connection, sql, parameters).fetchall()
        if self._narrow_codec:
            return [tuple(map(narrow_text.unescaped, row)) for row in found]
        return found

    def run(self, sql: str, parameters: Sequence[object] = ()) -> None:
        with self.connection() as connection:
            self._execute(connection, sql, parameters)

    def define(self, statement: str) -> None:
        for ours, theirs in (
            (" INTEGER", " BIGINT"),
            (" BLOB", " BYTEA"),
            (" TEXT", ' TEXT COLLATE "C"'),
            (" WITHOUT ROWID", ""),
        ):
            statement = statement.replace(ours, theirs)
        self.run(statement)
        if statement.startswith("CREATE TABLE"):
            self.run(f"COMMENT ON TABLE {statement.split()[2]} IS '{_OUR_MARK}'")

    def _execute(
        self, connection: Connection, sql: str, parameters: Sequence[object]
    ) -> psycopg.RawCursor[Row]:
        """Raw, since the driver would search a long statement for its `%s` anew each time."""
        if codec := self._narrow_codec:
            parameters = [narrow_text.escaped(it, codec) for it in parameters]
        return psycopg.RawCursor(connection).execute(_numbered(sql), parameters)

    def _kind_of(self, error: Exception) -> type[Unavailable]:
        errors = psycopg.errors
        if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
            return ReadOnly
        if isinstance(error, psycopg.ProgrammingError | psycopg.IntegrityError | psycopg.DataError):
            return BadStatement
        return Unavailable

    def _connect(self) -> Connection:
        connection = Connection.watched(self._settings)
        try:
            self._set_up(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _set_up(self, connection: Connection) -> None:
        if (version := connection.info.server_version // 10_000) < LEAST_VERSION:
            raise Unusable(f"Ceelo needs PostgreSQL {LEAST_VERSION} or later, not {version}.")
        # One schema alone, so that no name of ours can ever mean a table in another.
        narrowed = connection.execute(
            "SELECT set_config('search_path', quote_ident(current_schema()), false) "
            "WHERE current_schema() IS NOT NULL"
        )
        if not narrowed.fetchall():
            raise Unusable(
                "No schema on the database's search_path exists and is open to this user."
            )
        if connection.info.parameter_status("server_encoding") not in _ANY_TEXT:
            connection.execute("SELECT set_config('client_encoding', getdatabaseencoding(), false)")
            self._narrow_codec = connection.info.encoding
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


@lru_cache(maxsize=512)
def _numbered(sql: str) -> bytes:
    """With $1, $2 and so on in place of each `?`."""
    first, *others = sql.split("?")
    return "".join([first, *(f"${n}{part}" for n, part in enumerate(others, 1))]).encode()


class _EventRecorder(InsertsInBulk, PostgresApplicationRecorder):
    pass


class _Datastore(PostgresDatastore):
    """Lends our connections to the library, whose own pool is never opened."""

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

    def register_type_adapters(self) -> None:
        """As the library's, which does not quote the schema's name."""
        with self.get_connection() as connection:
            for name in self.db_type_names - self.psycopg_type_adapters.keys():
                if info := CompositeInfo.fetch(connection, Identifier(self.schema, name)):
                    register_composite(info, connection)
                    self.psycopg_type_adapters[name] = info
                    self.psycopg_python_types[name] = info.python_type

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
        with self.database.connection() as connection:
            for info in self.psycopg_type_adapters.values():
                if not connection.adapters.types.get(info.oid):
                    register_composite(info, connection)
            connection.row_factory = dict_row
            try:
                yield connection
            finally:
                connection.row_factory = tuple_row
