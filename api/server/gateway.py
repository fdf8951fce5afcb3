"""Granian's side of the Flask app: a request to its lane, and its reply at the client's pace."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from functools import partial

from api.app import ROUTE, App
from api.http import exports
from api.http.admitting import bearer_token
from api.http.problems import CAUSE, problem
from api.http.replying import Reply
from api.routes.matches import WATCHER
from api.server import wsgi
from api.server.background import Background
from api.server.commands import Commands
from api.server.exchange import Exchange, Gone, Message, Receive, Send
from api.server.lanes import Threads
from api.server.metrics import Metrics
from api.server.request_log import RequestLog, request_id
from api.server.shares import Shares, TooBusy
from api.server.watching import Watching
from api.wiring import Wiring
from ceelo_es import limits
from ceelo_es.errors import Damaged, Unavailable
from ceelo_es.service.callers import Caller

_LONG_WAIT_SECONDS = 30
_PIECE_BYTES = 128 * 1024
_MEGABYTE = 2**20
_EXPORT_BYTES = _MEGABYTE  # about what an export holds while it waits
_CLIENT_GONE = 499  # as nginx logs it
_reads_whole_matches = re.compile("/v1/(disputes|matches/[^/]+/(replay|bundle))").match


class Gateway:
    """An ASGI application. Nothing here waits on the store, so the loop never stalls."""

    def __init__(self, wiring: Wiring, on_running: Callable[[], None]) -> None:
        self._wiring = wiring
        self._on_running = on_running
        self._app = App(wiring)
        self._metrics = Metrics(self._app)
        self._log = RequestLog()
        self._background = Background(wiring, self._metrics)
        self._commands = Commands(self._app, self._background.committed)
        self._reads = Threads("read", 8, 2, limits.STORE_WAIT_SECONDS)
        # These can take long, and must not keep players waiting.
        self._replays = Threads("replay", 3, 1, _LONG_WAIT_SECONDS)
        self._audits = Threads("audit", 4, 2, _LONG_WAIT_SECONDS)
        self._exports = Threads("export", 2, 1, None)
        plenty = limits.WAITING if wiring.settings.rate_limit else limits.WAITING_WITH_NO_RATE_LIMIT
        self._in_hand = Shares(16, plenty, plenty + 2048, "requests are waiting")
        # A large reply is held in memory until its client has read it.
        self._unread = Shares(
            4 * _MEGABYTE, 16 * _MEGABYTE, 256 * _MEGABYTE, "large replies are unread"
        )
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stopping = False

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        exchange = Exchange(scope, receive, send)
        try:
            await self._serve(exchange)
        except (Gone, TimeoutError):
            pass  # the client has gone, or has stopped reading
        finally:
            exchange.close()

    def wind_down(self) -> None:
        """Ends the streams, which would keep the server from stopping. Any thread may call it."""
        self._stopping = True
        self._background.sign_soon()
        if self._loop:
            self._loop.call_soon_threadsafe(self._watching.stop)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        loop = asyncio.get_running_loop()
        self._watching = Watching(loop)
        self._loop = loop
        self._wiring.hub.on_news = partial(loop.call_soon_threadsafe, self._watching.wake)
        self._background.start()
        loop.call_soon(self._on_running)
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self._background.stop()
        self._log.flush()
        self._wiring.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _serve(self, exchange: Exchange) -> None:
        environ, held = exchange.environ, 0
        try:
            reply = await self._answer(exchange)
            held = self._hold(exchange, reply)
        except Gone as gone:
            environ[CAUSE] = gone.code
            self._note(exchange, _CLIENT_GONE)
            raise
        except Exception as error:
            reply = problem(error, environ)
            reply.headers.extend(self._app.headers_for(environ))
            if isinstance(error, TooBusy):  # a connection that has been used holds its buffers
                reply.headers.append(("Connection", "close"))
        reply.headers.append(("X-Request-ID", self._note(exchange, reply.status)))
        try:
            await exchange.begin(reply.status, reply.headers)
            if reply.stream is not None:
                await self._stream(exchange, reply.stream)
            elif held:
                await _write_in_pieces(exchange, reply.body)
            else:
                await exchange.write(reply.body, more=False)
        finally:
            if held:
                self._unread.give_back(exchange.caller, held)
            if reply.stream is not None:
                wsgi.close(reply.stream)

    async def _answer(self, exchange: Exchange) -> Reply:
        known = self._recognise(exchange)
        self._in_hand.take(exchange.caller)
        try:
            if exchange.environ["REQUEST_METHOD"] != "POST":
                return await self._read(exchange)
            await exchange.read_body()
            reply = await self._commands.answer(exchange, known)
            reply.headers.extend(self._app.headers_for(exchange.environ))
            return reply
        finally:
            self._in_hand.give_back(exchange.caller)

    async def _read(self, exchange: Exchange) -> Reply:
        environ = exchange.environ
        path, threads = environ["PATH_INFO"], self._reads
        if path.startswith("/v1/audit/"):
            threads = self._audits
        elif _reads_whole_matches(path):
            threads = self._replays
        return await threads.run(exchange, partial(wsgi.call, self._app, environ))

    def _recognise(self, exchange: Exchange) -> Caller | None:
        """A token that is not known takes its address's turn, or made-up ones would buy turns."""
        environ = exchange.environ
        self._app.believe_proxies(environ)
        token = bearer_token(environ)
        known = self._wiring.service.recognise(token) if token else None
        exchange.caller = known.id if known and not known.replaced_by else environ["REMOTE_ADDR"]
        if environ["PATH_INFO"] in ("/healthz", "/metrics"):
            exchange.caller += " monitoring"  # which may share its address with a busy client
        return known

    def _hold(self, exchange: Exchange, reply: Reply) -> int:
        """How many bytes the reply counts for. A match's streams have a limit of their own."""
        is_export = reply.stream is not None and WATCHER not in exchange.environ
        size = _EXPORT_BYTES if is_export else len(reply.body)
        if size <= _PIECE_BYTES or exchange.environ["REQUEST_METHOD"] == "POST":
            return 0
        self._unread.take(exchange.caller, size)
        return size

    def _note(self, exchange: Exchange, status: int) -> str:
        if ROUTE not in exchange.environ:
            exchange.environ[ROUTE] = self._app.route_of(exchange.environ)
        id, seconds = request_id(exchange.environ), time.monotonic() - exchange.arrived
        self._log.request(id, exchange.environ, status, seconds)
        self._metrics.request(exchange.environ, status, seconds)
        return id

    async def _stream(self, exchange: Exchange, body: Iterable[bytes]) -> None:
        if watcher := exchange.environ.get(WATCHER):
            source = self._watching.frames(watcher, exchange)
        else:
            source = self._export(exchange, body)
        async with aclosing(source) as chunks:
            async for chunk in chunks:
                await exchange.write(chunk)
        await exchange.write(b"", more=False)

    async def _export(
        self, exchange: Exchange, body: Iterable[bytes]
    ) -> AsyncGenerator[bytes, None]:
        """The next page is read only when the client has taken the last."""
        next_page = partial(next, iter(body), None)
        while not self._stopping:
            try:
                page = await self._exports.run(exchange, next_page)
            except (Damaged, Unavailable) as trouble:
                yield exports.cut_short(trouble.detail).encode()
                return
            if page is None:
                return
            yield page
        yield exports.cut_short("The server is stopping.").encode()


async def _write_in_pieces(exchange: Exchange, body: bytes) -> None:
    """The reply has its length, so a client can tell one that was given up on."""
    for start in range(0, len(body), _PIECE_BYTES):
        async with asyncio.timeout(_LONG_WAIT_SECONDS):
            await exchange.write(body[start : start + _PIECE_BYTES])
    await exchange.write(b"", more=False)
