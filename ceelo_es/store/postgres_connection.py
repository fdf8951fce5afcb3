"""A PostgreSQL connection that fails a statement when the database has stopped working on it."""

import time
from collections.abc import Generator
from typing import Any, Self

import psycopg

_SILENCE_SECONDS = 1.5
_PROBE_TIMEOUT_SECONDS = 2  # This is the shortest connection timeout that libpq allows.


class Connection(psycopg.Connection[Any]):
    """Detects a hung database without a statement timeout.

    A timeout would also end a legitimately long statement, such as CREATE INDEX. Instead, when a
    statement has been silent for a while, a second connection asks whether it is still running.
    """

    # The settings for opening the second connection, and the pid of this one's backend.
    _watched: tuple[dict[str, Any], int] | None = None

    @classmethod
    def open_watched(cls, settings: dict[str, Any]) -> Self:
        connection = cls.connect(autocommit=True, **settings)
        # Query the pid, because a connection pooler reports a made-up one to the driver.
        (pid,) = connection.execute("SELECT pg_backend_pid()").fetchall()[0]
        connection._watched = settings, pid
        return connection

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
        if self._watched is None:
            return False
        settings, pid = self._watched
        sql = (
            "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND state IN ('active', 'disabled') "
            "AND wait_event_type IS DISTINCT FROM 'Client'"
        )
        try:
            probe: dict[str, Any] = settings | {"connect_timeout": _PROBE_TIMEOUT_SECONDS}
            with type(self).connect(autocommit=True, **probe) as other:
                return bool(other.execute(sql, (pid,)).fetchall())
        except psycopg.Error as error:
            # A database that has no free connection is still alive.
            return "too many" in str(error) or "slots are reserved" in str(error)
