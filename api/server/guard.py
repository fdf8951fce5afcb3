"""What the HTTP and the WebSocket protocols both enforce on a connection."""

import asyncio

from api.http.scope import Connection
from api.server.connections import ConnectionLimits
from ceelo_es import limits

# The key under which the HTTP protocol hands its guard on to the WebSocket protocol.
GUARD = "ceelo.guard"

STOP_WAITING_SECONDS = 2
_LINGER_SECONDS = 2
_MAX_LINGERING = 1_024


class ConnectionGuard:
    """Watches one connection from its first byte to its last, across an upgrade to a WebSocket."""

    def __init__(
        self, transport: asyncio.Transport, connections: ConnectionLimits, address: str
    ) -> None:
        self.connection = Connection(asyncio.get_running_loop())
        self.connections = connections
        self.is_admitted = False
        self.is_lingering = False
        self.stalled_seconds = 0
        self._transport, self._address = transport, address
        self._unsent_bytes = 0

    def check_timeouts(self) -> None:
        """Drops a client that is not taking what waits for it. This is called once a second."""
        unsent, before = self._transport.get_write_buffer_size(), self._unsent_bytes
        self._unsent_bytes = unsent
        self.stalled_seconds = self.stalled_seconds + 1 if 0 < before <= unsent else 0
        if self.stalled_seconds >= limits.STALL_SECONDS:
            self.report("stalled", "it has stopped reading")
            self._transport.abort()

    def report(self, reason: str, cause: str) -> None:
        self.connections.overload.report(
            reason, f"closing a connection of {self._address}: {cause}"
        )

    def close_after(self, last_bytes: bytes) -> asyncio.TimerHandle:
        """Closing on unread input would reset the connection, and lose these bytes with it.

        So the input is discarded for a moment first.
        """
        self.is_lingering = True
        self._end()
        self._transport.write(last_bytes)
        self._transport.write_eof()
        self._transport.resume_reading()
        seconds = _LINGER_SECONDS if self.connections.refused_but_open < _MAX_LINGERING else 0
        return self.connection.loop.call_later(seconds, self._transport.abort)

    def server_stopping(self) -> None:
        """A command that cannot begin in time is withdrawn, so that its client gets a true 503."""
        _set(self.connection.server_stopping)
        self.connection.loop.call_later(STOP_WAITING_SECONDS, _set, self.connection.stop_waiting)

    def connection_lost(self) -> None:
        self._end()
        if self.is_admitted:
            self.connections.release(self._address)

    def _end(self) -> None:
        _set(self.connection.lost)
        _set(self.connection.stop_waiting)


def _set(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
