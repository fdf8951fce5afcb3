"""Uvicorn's HTTP and WebSocket protocols, with the limits that a server with no proxy needs.

Uvicorn by itself accepts any number of connections, keeps a silent or a stalled one open for ever,
buffers headers of any size, and drops its sockets as soon as it is told to stop.
"""

import asyncio
import string
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame
from werkzeug.exceptions import BadRequest, RequestHeaderFieldsTooLarge, RequestTimeout

from api.http.errors import BodyTooLarge, problem
from api.http.scope import CONNECTION, Connection
from api.server.connections import CONNECTION_LIMITS, ConnectionLimits
from ceelo_es import limits
from ceelo_es.errors import CeeloError

_GUARD = "ceelo.guard"  # The key under which the HTTP protocol hands its guard to the WebSocket's.

_LINGER_SECONDS = 2
_MAX_LINGERING = 1_024
_MAX_PIPELINED_REQUESTS = 16
# This is far more than a request may have, so that the app can refuse a large body by itself.
_MAX_REQUEST_BYTES = 4 * (limits.HEADER_BYTES + limits.BODY_BYTES)
# A socket's bytes are parsed in slices, since one read can hold 40,000 tiny frames.
_SLICE_BYTES = 4096


class _Guard:
    """Watches one connection from its first byte to its last, across an upgrade to a WebSocket."""

    def __init__(
        self, transport: asyncio.Transport, limits: ConnectionLimits, address: str
    ) -> None:
        self.connection = Connection(asyncio.get_running_loop())
        self.limits = limits
        self.is_admitted = False
        self.is_lingering = False
        self.stalled_seconds = 0
        self._transport, self._address = transport, address
        self._unsent_bytes = 0

    def count_second(self) -> None:
        """Drops a client that takes nothing of what is waiting for it."""
        unsent, before = self._transport.get_write_buffer_size(), self._unsent_bytes
        self._unsent_bytes = unsent
        self.stalled_seconds = self.stalled_seconds + 1 if 0 < before <= unsent else 0
        if self.stalled_seconds >= limits.STALL_SECONDS:
            self.report("stalled", "it has stopped reading")
            self._transport.abort()

    def report(self, reason: str, cause: str) -> None:
        self.limits.overload.refused(reason, f"closing a connection of {self._address}: {cause}")

    def close_after(self, last_bytes: bytes) -> asyncio.TimerHandle:
        """Closing on unread input would reset the connection, and lose these bytes with it.

        So the input is discarded for a moment first.
        """
        self.is_lingering = True
        self._end()
        self._transport.write(last_bytes)
        self._transport.write_eof()
        self._transport.resume_reading()
        seconds = _LINGER_SECONDS if self.limits.refused_but_open < _MAX_LINGERING else 0
        return self.connection.loop.call_later(seconds, self._transport.abort)

    def server_stopping(self) -> None:
        if not self.connection.server_stopping.done():
            self.connection.server_stopping.set_result(None)

    def connection_lost(self) -> None:
        self._end()
        if self.is_admitted:
            self.limits.release(self._address)

    def _end(self) -> None:
        if not self.connection.lost.done():
            self.connection.lost.set_result(None)


class HttpProtocol(HttpToolsProtocol):
    _request_bytes = 0  # Received since the last whole request.
    _silent_seconds = 0
    _awaited_cycle: RequestResponseCycle | None = None  # The latest request at the last sweep.
    _running_cycle: RequestResponseCycle | None = None
    _refusal: Exception | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        address = self.client[0] if self.client else ""
        guard = self._guard = _Guard(transport, self.app_state[CONNECTION_LIMITS], address)
        self.app_state = {_GUARD: guard, CONNECTION: guard.connection}
        guard.limits.protocols.add(self)
        try:
            guard.limits.admit(address)
            guard.is_admitted = True
        except CeeloError as refusal:
            self._refuse(refusal)

    def connection_lost(self, exc: Exception | None) -> None:
        self._abandon_running_request()
        self._guard.limits.protocols.discard(self)
        self._guard.connection_lost()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._guard.is_lingering:
            return
        self._unset_keepalive_if_required()
        if not data.isascii() and self._is_between_requests():
            # The parser refuses raw UTF-8 in a URL, and curl sends a query as it was typed.
            request_line, newline, rest = data.partition(b"\n")
            data = quote(request_line, safe=string.printable).encode() + newline + rest
        self._request_bytes += len(data)
        try:
            self.parser.feed_data(data)
            self._check_unfinished_request()
        except httptools.HttpParserUpgrade as upgrade:
            self._upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError as error:
            self._refuse(self._refusal or BadRequest(f"The request is not valid HTTP: {error}."))

    def on_headers_complete(self) -> None:
        self._check_head(len(self.url) + sum(len(name) + len(it) for name, it in self.headers))
        if len(self.pipeline) >= _MAX_PIPELINED_REQUESTS:
            self._stop_parsing(BadRequest("Too many requests are pipelined."))
        if not self.parser.should_upgrade() or self._should_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._request_bytes = 0
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def resume_writing(self) -> None:
        self._guard.stalled_seconds = 0
        super().resume_writing()

    def shutdown(self) -> None:
        self._guard.server_stopping()
        super().shutdown()

    def count_second(self) -> None:
        self._guard.count_second()
        cycle, awaited = self.cycle, self._awaited_cycle
        self._awaited_cycle = cycle
        is_clients_turn = cycle is None or cycle.response_complete or cycle.more_body
        self._silent_seconds = (
            self._silent_seconds + 1 if is_clients_turn and cycle is awaited else 0
        )
        seconds = limits.REQUEST_SECONDS if cycle else limits.FIRST_REQUEST_SECONDS
        if self._silent_seconds >= seconds and not self.transport.is_closing():
            if self._request_bytes:
                self._refuse(RequestTimeout(f"The request did not come within {seconds} s."))
            else:
                self.transport.close()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._running_cycle = cycle
        super()._start_asgi_task(cycle, app)

    def _is_between_requests(self) -> bool:
        if self.cycle is None:
            return self.scope is None
        return self.cycle.scope is self.scope and not self.cycle.more_body

    def _check_unfinished_request(self) -> None:
        if not self._request_bytes:
            return
        is_in_body = self.cycle is not None and self.cycle.scope is self.scope
        self._check_head(0 if is_in_body else self._request_bytes)  # Trailers count as headers.
        if self._request_bytes > _MAX_REQUEST_BYTES:
            self._stop_parsing(BodyTooLarge())

    def _check_head(self, size: int) -> None:
        if size > limits.HEADER_BYTES or len(self.headers or ()) > limits.HEADERS:
            limit = f"{limits.HEADERS} headers, of {limits.HEADER_BYTES} bytes with the URL"
            self._stop_parsing(RequestHeaderFieldsTooLarge(f"A request has at most {limit}."))

    def _stop_parsing(self, refusal: Exception) -> None:
        self._refusal = refusal  # The parser replaces whatever its callbacks raise.
        raise httptools.HttpParserError

    def _upgrade(self, rest: bytes) -> None:
        """Any upgrade but to a WebSocket is ignored. Java's client offers h2c on every request."""
        is_busy = self.cycle is not None and not self.cycle.response_complete
        if self._get_upgrade() is None or is_busy:
            self._refuse(BadRequest("This request cannot change the connection's protocol."))
        elif self._should_upgrade():
            self._guard.limits.protocols.discard(self)
            self.handle_websocket_upgrade()
        else:
            # The parser has skipped the body, so the request is parsed again without the header.
            head = b"%s %s HTTP/1.1\r\n" % (self.parser.get_method(), self.url)
            head += b"".join(b"%s: %s\r\n" % it for it in self.headers if it[0] != b"upgrade")
            self.parser = httptools.HttpRequestParser(self)
            self.data_received(head + b"\r\n" + rest)

    def _refuse(self, error: Exception) -> None:
        """Answers what never became a request, and closes the connection."""
        if self._guard.is_lingering:
            return
        reply, cycle = problem(error), self._running_cycle
        status = HTTPStatus(reply.status)
        if self._guard.is_admitted:
            self._guard.report("bad_request", f"{status.value} {status.phrase}")
        lines = [
            f"HTTP/1.1 {status.value} {status.phrase}",
            *(f"{name}: {value}" for name, value in reply.headers),
            f"Content-Type: {reply.media_type}",
            f"Content-Length: {len(reply.body)}",
            "Connection: close",
        ]
        response = "\r\n".join([*lines, "", ""]).encode() + reply.body
        # The client must not take this for the answer to a request that the app has begun on.
        if cycle is None:
            can_answer = True
        elif cycle.response_complete:
            can_answer = cycle.scope is not self.scope
        else:
            can_answer = cycle.more_body and not cycle.response_started
        self._abandon_running_request()
        self._guard.close_after(response if can_answer else b"")

    def _abandon_running_request(self) -> None:
        """Uvicorn tells only the last of several pipelined requests that the client has gone."""
        if cycle := self._running_cycle:
            cycle.disconnected = True
            cycle.message_event.set()


class WebSocketProtocol(WebSocketsSansIOProtocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._guard: _Guard = self.app_state[_GUARD]
        self._guard.limits.protocols.add(self)
        self._unparsed = bytearray()
        self._small_frames = 0  # The pings, pongs and fragments of this second.
        self._unfinished_seconds = 0

    def connection_lost(self, exc: Exception | None) -> None:
        self._guard.limits.protocols.discard(self)
        self._guard.connection_lost()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unparsed += data
        self._parse_slice()

    async def receive(self) -> Any:
        if self._unparsed:
            self._parse_slice()
        return await self.queue.get()

    def handle_ping(self) -> None:
        self._small_frames += 1
        super().handle_ping()

    def handle_pong(self, event: Frame) -> None:
        self._small_frames += 1
        super().handle_pong(event)

    def handle_cont(self, event: Frame) -> None:
        self._small_frames += 1
        super().handle_cont(event)

    def handle_parser_exception(self) -> None:
        """The parser refuses an oversized message from its frame's header, before buffering it."""
        self._guard.report("bad_message", str(self.conn.close_sent))
        self.close_sent = self.disconnected = True
        self.queue.put_nowait({"type": "websocket.disconnect", "code": 1006})
        self.close_timer = self._guard.close_after(b"".join(self.conn.data_to_send()))

    def resume_writing(self) -> None:
        self._guard.stalled_seconds = 0
        super().resume_writing()

    def shutdown(self) -> None:
        """The session sends its last reply and its close code, and only then closes the socket."""
        self._guard.server_stopping()

    def count_second(self) -> None:
        self._guard.count_second()
        self._small_frames = 0
        self._unfinished_seconds = self._unfinished_seconds + 1 if self._is_mid_message() else 0
        if self._unfinished_seconds >= limits.REQUEST_SECONDS:
            self._guard.report("bad_message", "a message was never finished")
            self.transport.abort()

    def send_receive_event_to_app(self) -> None:
        self._unfinished_seconds = 0
        if not self._guard.is_lingering:
            super().send_receive_event_to_app()

    def _parse_slice(self) -> None:
        """Parses only while the session has no message waiting, so the client is held back."""
        if self._guard.is_lingering or self.transport.is_closing():
            self._unparsed.clear()
            return
        if self._unparsed and self._wants_input():
            piece = bytes(self._unparsed[:_SLICE_BYTES])
            del self._unparsed[:_SLICE_BYTES]
            self.read_paused = True  # This keeps uvicorn from pausing after every message.
            super().data_received(piece)
        if self._small_frames > limits.SMALL_FRAMES_PER_SECOND:
            self._guard.report("bad_message", "it sends too many pings or fragments")
            self.transport.abort()
        elif self._unparsed and not self._guard.is_lingering:
            self.transport.pause_reading()
            if self._wants_input():
                self.loop.call_soon(self._parse_slice)
        else:
            self.transport.resume_reading()

    def _is_mid_message(self) -> bool:
        """Tells whether the session is waiting for the rest of a message."""
        return bool(self.frames or self.conn.reader.buffer) and self.queue.empty()

    def _wants_input(self) -> bool:
        return self.queue.empty() or self.close_sent
