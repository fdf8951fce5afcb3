"""A PostgreSQL connection that keeps no session state, and that detects a hung database.

A pooler in transaction mode gives each transaction any of its sessions. So no statement is
prepared, and every setting is made again for each transaction.
"""

import secrets
import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Self

import psycopg
from psycopg.pq import TransactionStatus

_SILENCE_SECONDS = 1.5
_PROBE_TIMEOUT_SECONDS = 2  # This is the shortest connection timeout that libpq allows.
_NAME_CHARACTERS = 40  # PostgreSQL cuts an application name at 63 bytes.


class _AppliesLocalSettings(psycopg.Cursor[Any]):
    """Sends the connection's settings before any statement that is not in a transaction.

    The statements of one pipeline share a transaction and a round trip.
    """

    def execute(self, *arguments: Any, **options: Any) -> Self:
        connection = self.connection
        assert isinstance(connection, Connection)
        if connection.pgconn.transaction_status != TransactionStatus.IDLE:
            return super().execute(*arguments, **options)
        with connection.pipeline():
            connection.send_as_is(connection.local_settings)
            return super().execute(*arguments, **options)


class RawCursor(_AppliesLocalSettings, psycopg.RawCursor[Any]):
    """Takes `$1` as its placeholder. A normal cursor parses a long statement on every call."""


@dataclass(slots=True)
class QueuedStatement:
    sql: bytes
    rows: list[Any] | None = None  # This is None until the statement has run.


class Connection(psycopg.Connection[Any]):
    """Detects a hung database without a statement timeout.

    A timeout would also end a legitimately long statement, such as CREATE INDEX. Instead, when a
    statement has been silent for a while, a second connection asks whether it is still running.
    It finds the statement by the connection's application name, which a pooler passes on.
    """

    # A statement that makes this connection's settings, for the current transaction only.
    local_settings = b"SELECT"
    _parameters: dict[str, Any]
    _queue: list[QueuedStatement]
    _is_probe = False

    @classmethod
    def connect(cls, conninfo: str = "", **parameters: Any) -> Self:
        name = f"{parameters['application_name'][:_NAME_CHARACTERS]} {secrets.token_hex(6)}"
        named: dict[str, Any] = parameters | {"application_name": name}
        connection = super().connect(
            conninfo,
            autocommit=True,
            prepare_threshold=None,
            cursor_factory=_AppliesLocalSettings,
            **named,
        )
        connection._parameters, connection._queue = parameters, []
        return connection

    def send_as_is(self, statement: bytes) -> psycopg.Cursor[Any]:
        """Runs a statement without the local settings, as BEGIN and VACUUM require."""
        return psycopg.Cursor(self).execute(statement)

    def enqueue(self, statement: bytes) -> QueuedStatement:
        self._queue.append(QueuedStatement(statement))
        return self._queue[-1]

    def flush(self) -> None:
        """Sends the queued statements in one round trip.

        They form a single message. The driver's pipeline mode sends one for each, and between two
        of those the database would not time out a server that hangs with the write lock.
        """
        statements, self._queue = self._queue, []
        if statements:
            cursor = self.send_as_is(b"\n;".join(it.sql for it in statements))
            for statement, result in zip(statements, cursor.results(), strict=True):
                statement.rows = result.fetchall() if result.rownumber is not None else []

    def commit(self) -> None:
        if self._queue:
            self.enqueue(b"COMMIT")
            self.flush()
        else:
            super().commit()

    def rollback(self) -> None:
        self._queue = []
        super().rollback()

    def wait(self, gen: Any, *args: Any, **kwargs: Any) -> Any:
        return super().wait(self._fail_if_hung(gen), *args, **kwargs)

    def _fail_if_hung(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Wraps the driver's I/O generator, which is resumed ten times a second even if idle."""
        quiet_since, seems_hung = None, False
        try:
            wanted = next(steps)
            while True:
                ready = yield wanted
                if ready:
                    quiet_since, seems_hung = None, False
                elif seems_hung:
                    # Fail one step after the probe, since the reply may have come meanwhile.
                    self.pgconn.finish()
                    raise psycopg.OperationalError("the database has stopped answering")
                elif quiet_since is None:
                    quiet_since = time.monotonic()
                elif time.monotonic() - quiet_since > _SILENCE_SECONDS:
                    quiet_since, seems_hung = None, not self._is_running()
                wanted = steps.send(ready)
        except StopIteration as done:
            return done.value

    def _is_running(self) -> bool:
        if self._is_probe:
            return False
        sql = (
            "SELECT 1 FROM pg_stat_activity WHERE application_name = %s "
            "AND state IN ('active', 'disabled') AND wait_event_type IS DISTINCT FROM 'Client'"
        )
        name = self.info.parameter_status("application_name")
        parameters: dict[str, Any] = self._parameters | {"connect_timeout": _PROBE_TIMEOUT_SECONDS}
        try:
            with type(self).connect(**parameters) as probe:
                probe._is_probe = True
                return bool(probe.execute(sql, (name,)).fetchall())
        except psycopg.Error as error:
            # A database that has no free connection is still alive.
            return "too many" in str(error) or "slots are reserved" in str(error)
