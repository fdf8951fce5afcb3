"""Uvicorn's HTTP protocol, with the limits that a server with no proxy needs.

By itself, uvicorn accepts any number of connections, keeps a silent or a stalled one open for
ever, and buffers headers of any size.
"""

import asyncio
import string
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from werkzeug.exceptions import BadRequest, RequestHeaderFieldsTooLarge, RequestTimeout

from api.http.errors import BodyTooLarge, problem
from api.http.scope import CONNECTION
from api.server.connections import CONNECTION_LIMITS
from api.server.guard import GUARD, ConnectionGuard
from ceelo_es import limits
from ceelo_es.errors import CeeloError

# This is far more than a request may have, so that the app can refuse a large body by itself.
_MAX_REQUEST_BYTES = 4 * (limits.HEADER_BYTES + limits.BODY_BYTES)


class _HeadWithBody:
    """Sends a response's head with the start of its body, which saves a system call and a packet.

    Uvicorn writes the two separately. It uses no more of a transport than is here.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._write = transport.write
        self.close, self.is_closing = transport.close, transport.is_closing
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is None:
            self._head = data
        else:
            self._write(self._head + data)
            self._head = b""


class HttpProtocol(HttpToolsProtocol):
    _request_bytes = 0  # Received since the last whole request.
    _silent_seconds = 0
    _awaited_cycle: RequestResponseCycle | None = None  # The latest request at the last sweep.
    _running_cycle: RequestResponseCycle | None = None
    _refusal: Exception | None = None
    _is_finishing = False  # The requests that were received are answered, and no more are read.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        address = self.client[0] if self.client else ""
        guard = self._guard = ConnectionGuard(transport, self.app_state[CONNECTION_LIMITS], address)
        self.app_state = {GUARD: guard, CONNECTION: guard.connection}
        guard.connections.protocols.add(self)
        try:
            guard.connections.admit(address)
            guard.is_admitted = True
        except CeeloError as refusal:
            self._refuse(refusal)

    def connection_lost(self, exc: Exception | None) -> None:
        self._abandon_running_request()
        self._guard.connections.protocols.discard(self)
        self._guard.connection_lost()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._guard.is_lingering:
            return
        if self._is_finishing:
            self.flow.pause_reading()
            return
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
        if len(self.pipeline) >= limits.PIPELINED_REQUESTS:
            self._stop_parsing(BadRequest("Too many requests are pipelined."))
        if not self.parser.should_upgrade() or self._should_upgrade():
            super().on_headers_complete()
            self.headers = list(self.headers)  # Trailers are added here, and the app sees none.

    def on_message_complete(self) -> None:
        self._request_bytes = 0
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def on_response_complete(self) -> None:
        # Uvicorn would otherwise set a timer, and `check_timeouts` already closes idle connections.
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()

    def resume_writing(self) -> None:
        self._guard.stalled_seconds = 0
        super().resume_writing()

    def shutdown(self) -> None:
        self._guard.server_stopping()
        super().shutdown()

    def check_timeouts(self) -> None:
        self._guard.check_timeouts()
        cycle, awaited = self.cycle, self._awaited_cycle
        self._awaited_cycle = cycle
        is_clients_turn = cycle is None or cycle.response_complete or cycle.more_body
        self._silent_seconds = (
            self._silent_seconds + 1 if is_clients_turn and cycle is awaited else 0
        )
        seconds = limits.REQUEST_SECONDS if cycle else limits.FIRST_REQUEST_SECONDS
        if self._silent_seconds >= seconds and not self.transport.is_closing():
            if self._request_bytes:
                self._refuse(RequestTimeout(f"The request did not arrive within {seconds} s."))
            else:
                self.transport.close()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._running_cycle = cycle
        if cycle.scope["method"] != "HEAD" and not cycle.waiting_for_100_continue:
            cycle.transport = _HeadWithBody(self.transport)  # type: ignore[assignment]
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
            detail = (
                f"A request may have at most {limits.HEADERS} headers. "
                f"The URL and the headers may total {limits.HEADER_BYTES:,} bytes."
            )
            self._stop_parsing(RequestHeaderFieldsTooLarge(detail))

    def _stop_parsing(self, refusal: Exception) -> None:
        self._refusal = refusal  # The parser replaces whatever its callbacks raise.
        raise httptools.HttpParserError

    def _upgrade(self, rest: bytes) -> None:
        """Any upgrade but to a WebSocket is ignored. Java's client offers h2c on every request."""
        is_busy = self.cycle is not None and not self.cycle.response_complete
        if self._get_upgrade() is None or is_busy:
            self._refuse(BadRequest("This request cannot change the connection's protocol."))
        elif self._should_upgrade():
            self._guard.connections.protocols.discard(self)
            self.handle_websocket_upgrade()
            self.parser = None  # type: ignore[assignment]  # It is in a reference cycle with us.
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
        if self.cycle and not (self.cycle.more_body or self.cycle.response_complete):
            # Whole requests came before the bad one. They are answered, and the last one closes.
            self.cycle.keep_alive, self._is_finishing = False, True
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
