"""The ASGI application. It hands every request to Flask, as WSGI in a greenlet."""

import asyncio
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import lru_cache
from typing import Any
from urllib.parse import unquote_to_bytes

from api.app import App
from api.http.bridge import await_, run_in_greenlet
from api.http.scope import CONNECTION, ClientGone, Connection, ScopedRequest
from api.live.session import Session
from api.live.websocket import Message, Receive, Send, WebSocket
from api.server.connections import CONNECTION_LIMITS, ConnectionLimits
from ceelo_es import limits

# A response is written in pieces, each only after the client has taken the one before.
_PIECE_BYTES = 128 * 1024

Environ = dict[str, Any]

_WSGI_CONSTANTS: Environ = {
    "SCRIPT_NAME": "",
    "wsgi.version": (1, 0),
    "wsgi.errors": sys.stderr,
    "wsgi.multithread": True,
    "wsgi.multiprocess": True,
    "wsgi.run_once": False,
    "wsgi.input_terminated": True,
}
_UNPREFIXED_KEYS = {b"content-type": "CONTENT_TYPE", b"content-length": "CONTENT_LENGTH"}


class AsgiApp:
    def __init__(
        self, app: App, background: Callable[[], AbstractAsyncContextManager[object]] = nullcontext
    ) -> None:
        """`background` is entered when the server starts, and left when it has stopped."""
        self._app = app
        self._background = background

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._serve_http(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._serve_websocket(scope, receive, send)
        else:
            await self._run_lifespan(scope, receive, send)

    async def _run_lifespan(self, scope: Message, receive: Receive, send: Send) -> None:
        app = self._app
        await receive()
        connection_limits = ConnectionLimits(app.services.settings, app.dispatcher)
        scope["state"][CONNECTION_LIMITS] = connection_limits
        enforcing_timeouts = asyncio.create_task(connection_limits.enforce_timeouts())
        app.broadcaster.start()
        async with self._background():
            await send({"type": "lifespan.startup.complete"})
            await receive()
            enforcing_timeouts.cancel()
            app.broadcaster.stop()
            app.dispatcher.scheduler.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _serve_http(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = _environ_of(scope)
        try:
            environ["wsgi.input"] = io.BytesIO(await _read_body(environ, receive))
            await run_in_greenlet(self._respond, environ, send, "http")
        except ClientGone:
            pass

    async def _serve_websocket(self, scope: Message, receive: Receive, send: Send) -> None:
        """The handshake goes through Flask too. Any status but 101 refuses the socket."""
        app, environ = self._app, _environ_of(scope)
        environ |= {"HTTP_UPGRADE": "websocket", "wsgi.input": io.BytesIO()}
        await receive()
        try:
            if await run_in_greenlet(self._respond, environ, send, "websocket.http") == 101:
                socket = WebSocket(environ[CONNECTION], receive, send)
                handshake = ScopedRequest(environ)
                session = Session(
                    app.dispatcher, app.broadcaster, app.find_route, handshake, socket
                )
                await session.run()
        except ClientGone:
            pass

    def _respond(self, environ: Environ, send: Send, protocol: str) -> int:
        """Calls Flask, sends its response, and returns the status. This runs in a greenlet."""
        connection: Connection = environ[CONNECTION]
        started: list[Any] = []

        def send_now(kind: str, **fields: object) -> None:
            if connection.lost.done():
                raise ClientGone
            await_(send({"type": kind, **fields}))

        chunks = self._app(environ, lambda *start: started.extend(start))  # type: ignore[arg-type]
        try:
            status = int(started[0][:3])
            if status == 101:
                send_now("websocket.accept")
                return status
            headers = [(name.encode("latin-1"), it.encode("latin-1")) for name, it in started[1]]
            send_now(f"{protocol}.response.start", status=status, headers=headers)
            for piece, is_last in _pieces_of(chunks, dict(started[1]).get("Content-Length")):
                send_now(f"{protocol}.response.body", body=piece, more_body=not is_last)
            return status
        finally:
            chunks.close()  # type: ignore[attr-defined]


def _pieces_of(chunks: Iterable[bytes], length: str | None) -> Iterator[tuple[bytes, bool]]:
    """Yields each piece of a body, and whether it is the last."""
    sent = 0
    for chunk in chunks:
        for start in range(0, len(chunk), _PIECE_BYTES):
            piece = chunk[start : start + _PIECE_BYTES]
            sent += len(piece)
            is_last = str(sent) == length
            yield piece, is_last
            if is_last:
                return
    yield b"", True


async def _read_body(environ: Environ, receive: Receive) -> bytes:
    """Reads no more than shows that a body is too large. The app then refuses it."""
    if environ.get("CONTENT_LENGTH", "0") == "0" and "HTTP_TRANSFER_ENCODING" not in environ:
        return b""
    body, has_more = b"", True
    while has_more and len(body) <= limits.BODY_BYTES:
        message = await receive()
        if message["type"] != "http.request":
            raise ClientGone  # Half a command must not be taken for a command.
        body, has_more = body + message["body"], message["more_body"]
    return body


def _environ_of(scope: Message) -> Environ:
    host, port = scope["server"]
    environ = {
        **_WSGI_CONSTANTS,
        "REQUEST_METHOD": scope.get("method", "GET"),
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",  # None after a reset.
        "wsgi.url_scheme": "http",
        CONNECTION: scope["state"][CONNECTION],
    }
    for name, raw in scope["headers"]:
        if key := _environ_key(name):
            value = raw.decode("latin-1")
            environ[key] = f"{environ[key]},{value}" if key in environ else value
    return environ


@lru_cache(maxsize=128)
def _environ_key(header: bytes) -> str | None:
    # X_Forwarded_For must not pass for a proxy's X-Forwarded-For. Only a real WebSocket has an
    # Upgrade in its environ.
    if b"_" in header or header == b"upgrade":
        return None
    name = header.decode("latin-1").upper().replace("-", "_")
    return _UNPREFIXED_KEYS.get(header.lower(), f"HTTP_{name}")
