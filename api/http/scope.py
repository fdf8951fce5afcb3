"""What the server knows about one request, whether it came over HTTP or as a socket's message."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, TypeVar

from flask import Request

from api.http.addresses import source_of
from ceelo_es.application.callers import NOBODY
from ceelo_es.errors import CeeloError

# The key under which the server puts the Connection in the ASGI state and in the WSGI environ.
CONNECTION = "ceelo.connection"

T = TypeVar("T")


class ClientGone(CeeloError):
    """The client has closed the connection, so this error reaches only the log."""

    def __init__(self) -> None:
        super().__init__("client_gone", "The client closed the connection.")


class Connection:
    """The steps by which a client's connection ends. Each future is done once that happens."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.lost: asyncio.Future[None] = loop.create_future()
        self.server_stopping: asyncio.Future[None] = loop.create_future()
        # Requests stop waiting when the connection is lost, or shortly before the server exits.
        self.stop_waiting: asyncio.Future[None] = loop.create_future()


class RequestScope:
    """The state that scheduling, logging and the metrics share for one request."""

    def __init__(self, connection: Connection, address: str) -> None:
        self.connection = connection
        self.address = address
        self.source = source_of(address)  # The limits on one address count against this.
        self.queue_key = self.source  # Requests with one key share a turn in every fair queue.
        self.caller = NOBODY
        self.cause: str | None = None  # Why the request was refused, for the log.
        self.restart_timers()

    def restart_timers(self) -> None:
        """A subscription calls this after it waits for events, which is not latency."""
        self.started = time.perf_counter()
        self.restart_timeout()

    def restart_timeout(self) -> None:
        self._timeouts_from = self.connection.loop.time()

    async def wait_for(
        self, future: asyncio.Future[T], seconds: float | None, give_up: Callable[[], None]
    ) -> T:
        """Awaits the future. Calls `give_up` if the request gets too old, or must stop waiting."""
        loop, stop_waiting = self.connection.loop, self.connection.stop_waiting

        def give_up_unless_done(_: object = None) -> None:
            if not future.done():
                give_up()

        timer = seconds and loop.call_at(self._timeouts_from + seconds, give_up_unless_done)
        stop_waiting.add_done_callback(give_up_unless_done)
        try:
            return await future
        finally:
            stop_waiting.remove_done_callback(give_up_unless_done)
            if timer:
                timer.cancel()


class ScopedRequest(Request):
    """Flask's request, with its RequestScope."""

    def __init__(self, environ: dict[str, Any]) -> None:
        super().__init__(environ, populate_request=False)  # That would make a reference cycle.
        self.scope = RequestScope(environ[CONNECTION], self.remote_addr or "")
