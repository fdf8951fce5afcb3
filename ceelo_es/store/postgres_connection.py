"""A connection to PostgreSQL that gives up on a statement which nothing is working on."""

import time
from collections.abc import Generator
from typing import Any, Self

import psycopg

_SILENCE_SECONDS = 1.5
_ANSWER_SECONDS = 2  # the least that libpq allows for connecting


class Connection(psycopg.Connection[Any]):
    """A time limit would also end an honest long query, such as the making of an index.

    So when a statement has gone quiet, a second connection asks whether it is being worked on.
    """

    _watched: tuple[dict[str, Any], int] | None = None  # how to connect, and the backend's pid

    @classmethod
    def watched(cls, settings: dict[str, Any]) -> Self:
        connection = cls.connect(autocommit=True, **settings)
        # Asked for, since a pooler gives the driver a pid of its own.
        (pid,) = connection.execute("SELECT pg_backend_pid()").fetchall()[0]
        connection._watched = settings, pid
        return connection

    def wait(self, gen: Any, *more: Any, **named: Any) -> Any:
        return super().wait(self._unless_hung(gen), *more, **named)

    def _unless_hung(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """The driver wakes this ten times a second, with nothing ready if nothing came."""
        quiet_since, doubted = None, False
        try:
            wanted = next(steps)
            while True:
                ready = yield wanted
                if ready:
                    quiet_since, doubted = None, False
                elif doubted:  # only now, since the reply may have come while we were asking
                    self.pgconn.finish()
                    raise psycopg.OperationalError("the database has stopped answering")
                elif quiet_since is None:
                    quiet_since = time.monotonic()
                elif time.monotonic() - quiet_since > _SILENCE_SECONDS:
                    quiet_since, doubted = None, not self._is_worked_on()
                wanted = steps.send(ready)
        except StopIteration as done:
            return done.value

    def _is_worked_on(self) -> bool:
        if self._watched is None:
            return False
        settings, pid = self._watched
        sql = (
            "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND state IN ('active', 'disabled') "
            "AND wait_event_type IS DISTINCT FROM 'Client'"
        )
        try:
            briefly: dict[str, Any] = settings | {"connect_timeout": _ANSWER_SECONDS}
            with type(self).connect(autocommit=True, **briefly) as other:
                return bool(other.execute(sql, (pid,)).fetchall())
        except psycopg.Error as error:
            return "too many" in str(error) or "slots are reserved" in str(error)
