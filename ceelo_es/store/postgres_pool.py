"""The connections to one PostgreSQL database, in psycopg's pool."""

import logging
import re
import threading
from functools import cached_property
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Identifier
from psycopg_pool import ConnectionPool

from ceelo_es import limits
from ceelo_es.errors import Unusable
from ceelo_es.store.postgres_connection import Connection

MIN_VERSION = 12  # Earlier versions cannot VACUUM without truncating.
_CONNECT_SECONDS = 3
_DEFAULT_PARAMETERS = {
    "application_name": "ceelo",
    "client_encoding": "UTF8",
    "connect_timeout": _CONNECT_SECONDS,
    "keepalives_idle": 5,
    "tcp_user_timeout": 5_000,
}
_MAX_CONNECTIONS = 40  # This is about one for each thread of a server.
_IDLE_SECONDS = 2  # The pool closes one unused connection in each such period.
_SEARCH_PATH_OPTION = re.compile(r"(?<!\S)(?:-c\s*|--)search[_-]path=((?:\\.|\S)*)")
_LOCAL_SETTINGS = SQL(
    # Searching only one schema keeps our table names from resolving to another schema's tables.
    "SELECT set_config('search_path', {}, true), set_config('lock_timeout', {}, true), "
    "set_config('jit', 'off', true)"
)

# Every failure reaches a caller, who logs it. The driver would print it again, and not as JSON.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class Pool:
    """Opens on first use, and again after `close`."""

    def __init__(self, url: str) -> None:
        try:
            given: dict[str, Any] = conninfo_to_dict(url)
        except psycopg.Error:
            # The driver's message quotes the URL, which may contain a password.
            raise Unusable("--database is not a valid postgresql:// URL.") from None
        # A pooler refuses a search path at start-up, so it becomes one of the local settings.
        self._search_path = _take_search_path(given)
        hosts = given.get("host", "").count(",") + 1
        # A standby among the hosts accepts connections too.
        target = {"target_session_attrs": "read-write"} if hosts > 1 else {}
        self._parameters: dict[str, Any] = _DEFAULT_PARAMETERS | target | given
        self._wait_seconds = hosts * _CONNECT_SECONDS + 0.5
        self._pool: ConnectionPool[Connection] | None = None
        self._lock = threading.Lock()

    @cached_property
    def schema(self) -> str:
        """The first schema on the search path that exists."""
        with Connection.connect(**self._parameters) as connection, connection.transaction():
            if self._search_path is not None:
                sql = "SELECT set_config('search_path', %s, true)"
                connection.execute(sql, (self._search_path,))
            schema: str | None = connection.execute("SELECT current_schema()").fetchall()[0][0]
        if schema is None:
            raise Unusable(
                "The database's search_path has no schema that exists and that this user may use."
            )
        return schema

    def acquire(self) -> tuple[Connection, ConnectionPool[Connection]]:
        """Returns a connection, and the pool to which it must be returned."""
        pool = self._pool or self._open()
        try:
            return pool.getconn(), pool
        except psycopg.Error:
            self.retire(pool)
            raise

    def retire(self, pool: ConnectionPool[Connection]) -> None:
        """Closes a pool whose database has gone. Its idle connections are lost as well."""
        with self._lock:
            if self._pool is pool:
                self._pool = None
        pool.close(timeout=0)

    def close(self) -> None:
        if pool := self._pool:
            self.retire(pool)

    def _open(self) -> ConnectionPool[Connection]:
        # The pool connects in the background, and reports any failure as a timeout. Connecting
        # here first fails at once, and with the cause.
        with Connection.connect(**self._parameters) as connection:
            if (version := connection.info.server_version // 10_000) < MIN_VERSION:
                raise Unusable(f"Ceelo needs PostgreSQL {MIN_VERSION} or later, not {version}.")
        path, lock_timeout = Identifier(self.schema).as_string(), f"{limits.STORE_WAIT_SECONDS}s"
        local_settings = _LOCAL_SETTINGS.format(path, lock_timeout).as_bytes()

        def configure(connection: Connection) -> None:
            connection.local_settings = local_settings

        with self._lock:
            if self._pool is None:
                self._pool = ConnectionPool(
                    connection_class=Connection,
                    kwargs=self._parameters,
                    configure=configure,
                    min_size=0,
                    max_size=_MAX_CONNECTIONS,
                    max_idle=_IDLE_SECONDS,
                    timeout=self._wait_seconds,
                    reconnect_timeout=_CONNECT_SECONDS,
                    num_workers=1,
                    open=True,
                )
            return self._pool


def _take_search_path(parameters: dict[str, Any]) -> str | None:
    """Removes the search path from the URL's `options`, and returns it."""
    options = parameters.pop("options", "")
    if others := _SEARCH_PATH_OPTION.sub("", options).strip():
        parameters["options"] = others
    paths = _SEARCH_PATH_OPTION.findall(options)
    return re.sub(r"\\(.)", r"\1", paths[-1]) if paths else None
