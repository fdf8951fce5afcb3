"""Granian's side of the Flask app: commands to their lane, reads to a pool, streams to the loop."""

import asyncio
import io
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from functools import partial
from typing import TypeVar

from granian.rsgi import HTTPProtocol, ProtocolClosed, ProtocolError, Scope

from api.app import App
from api.http import exports
from api.http.replying import Reply
from api.http.streams import Watcher
from api.routes.matches import WATCHER
from api.server import wsgi
from api.server.background import Background
from api.server.commands import CommandLane
from api.server.metrics import Metrics
from api.server.request_log import RequestLog, request_id
from api.server.watching import Watching
from api.server.wsgi import Environ
from api.wiring import Wiring
from ceelo_es import limits

_READ_THREADS = 8
_AUDIT_THREADS = 4
_BODY_SECONDS = 30
_DRAIN_SECONDS = 2

T = TypeVar("T")


class Gateway:
    """An RSGI application. Nothing here waits on the store, so the loop never stalls."""

    def __init__(self, wiring: Wiring, on_running: Callable[[], None]) -> None:
        self._wiring = wiring
        self._on_running = on_running
        self._app = App(wiring)
        self._metrics = Metrics(self._app)
        self._log = RequestLog()
        self._background = Background(wiring, self._metrics)
        self._commands = CommandLane(self._app, self._background.committed)
        self._reads = ThreadPoolExecutor(_READ_THREADS, "read")
        # Reports and exports can take long, and must not keep players waiting.
        self._audits = ThreadPoolExecutor(_AUDIT_THREADS, "audit")
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stopping = False

    def __rsgi_init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._watching = Watching(loop, self._reads)
        self._loop = loop
        self._wiring.hub.on_news = partial(loop.call_soon_threadsafe, self._watching.wake)
        self._background.start()
        loop.call_soon(self._on_running)

    def __rsgi_del__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._background.stop()
        self._log.flush()
        self._wiring.close()

    def wind_down(self) -> None:
        """Ends the streams, which would keep the server from stopping. Any thread may call it."""
        self._stopping = True
        self._background.sign_soon()
        if self._loop:
            self._loop.call_soon_threadsafe(self._watching.stop)

    async def __rsgi__(self, scope: Scope, protocol: HTTPProtocol) -> None:
        started, environ = time.perf_counter(), wsgi.environ_of(scope)
        with suppress(ProtocolClosed, ProtocolError, TimeoutError):  # the client has gone
            if scope.method == "POST":
                unread = await _read_body(protocol, environ)
                reply = await self._commands.answer(environ)
            else:
                pool = self._audits if scope.path.startswith("/v1/audit/") else self._reads
                unread, reply = None, await _on(pool, lambda: wsgi.call(self._app, environ))
            id, seconds = request_id(environ), time.perf_counter() - started
            reply.headers.append(("X-Request-ID", id))
            self._log.request(id, environ, reply.status, seconds)
            self._metrics.request(environ, reply.status, seconds)
            if reply.stream is None:
                protocol.response_bytes(reply.status, reply.headers, reply.body)
            else:
                await self._stream(protocol, reply, reply.stream, environ.get(WATCHER))
            if unread:
                await _drain(unread)

    async def _stream(
        self, protocol: HTTPProtocol, reply: Reply, body: Iterable[bytes], watcher: Watcher | None
    ) -> None:
        try:
            transport = protocol.response_stream(reply.status, reply.headers)
            if watcher:
                source = self._watching.frames(watcher, protocol.client_disconnect())
            else:
                source = self._export(body)
            async with aclosing(source) as chunks:
                async for chunk in chunks:
                    await transport.send_bytes(chunk)
        finally:
            with suppress(ValueError):  # an export that is still working on a page
                wsgi.close(body)

    async def _export(self, body: Iterable[bytes]) -> AsyncGenerator[bytes, None]:
        """The next page is read only when the client has taken the last."""
        pages = iter(body)
        while (page := await _on(self._audits, lambda: next(pages, None))) is not None:
            yield page
            if self._stopping:
                yield exports.cut_short("The server is stopping.").encode()
                return


async def _on(pool: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(pool, work)


async def _read_body(protocol: HTTPProtocol, environ: Environ) -> AsyncIterator[bytes] | None:
    """Reads no more than shows that a body is too large, and gives the rest if there is one."""
    declared, chunked = environ.get("CONTENT_LENGTH", "0"), "HTTP_TRANSFER_ENCODING" in environ
    if not declared.isdigit() or int(declared) > limits.BODY_BYTES:
        return (chunk async for chunk in protocol)
    if declared == "0" and not chunked:
        return None
    async with asyncio.timeout(_BODY_SECONDS):
        if not chunked:
            if len(body := await protocol()) < int(declared):
                raise ProtocolClosed  # half a command is not one
            environ["wsgi.input"] = io.BytesIO(body)
            return None
        chunks, body = (chunk async for chunk in protocol), b""  # it can be iterated only once
        while len(body) <= limits.BODY_BYTES and (chunk := await anext(chunks, None)) is not None:
            body += chunk
    environ["wsgi.input"] = io.BytesIO(body)
    return chunks if len(body) > limits.BODY_BYTES else None


async def _drain(unread: AsyncIterator[bytes]) -> None:
    """A client that is still sending would otherwise see a reset, and not our 413."""
    async with asyncio.timeout(_DRAIN_SECONDS):
        async for _ in unread:
            pass
