"""Granian's side of the Flask app: each request is admitted, and goes to its lane."""

import asyncio
import re
import time
from collections.abc import Callable
from functools import partial

from api.app import ROUTE, App
from api.http.admitting import bearer_token
from api.http.problems import CAUSE, problem
from api.http.replying import Reply
from api.server import wsgi
from api.server.background import Background
from api.server.commands import Commands
from api.server.exchange import Exchange, Gone, Message, Receive, Send
from api.server.lanes import Threads
from api.server.metrics import Metrics
from api.server.request_log import RequestLog, request_id
from api.server.sending import Sending
from api.server.shares import Shares, TooBusy
from api.server.watching import Watching
from api.wiring import Wiring
from ceelo_es import limits
from ceelo_es.service.callers import Caller

_LONG_WAIT_SECONDS = 30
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
        plenty = limits.WAITING if wiring.settings.rate_limit else limits.WAITING_WITH_NO_RATE_LIMIT
        self._in_hand = Shares(16, plenty, plenty + 2048, "requests are waiting")
        self._loop: asyncio.AbstractEventLoop | None = None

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
        self._background.sign_soon()
        if self._loop:
            self._loop.call_soon_threadsafe(self._sending.stop)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        loop = asyncio.get_running_loop()
        watching = Watching(loop)
        self._sending = Sending(watching)
        self._loop = loop
        self._wiring.hub.on_news = partial(loop.call_soon_threadsafe, watching.wake)
        self._background.start()
        loop.call_soon(self._on_running)
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self._background.stop()
        self._log.flush()
        self._wiring.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _serve(self, exchange: Exchange) -> None:
        environ, room = exchange.environ, 0
        try:
            reply = await self._answer(exchange)
            room = self._sending.make_room(exchange, reply)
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
        await self._sending.send(exchange, reply, room)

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

    def _note(self, exchange: Exchange, status: int) -> str:
        if ROUTE not in exchange.environ:
            exchange.environ[ROUTE] = self._app.route_of(exchange.environ)
        id, seconds = request_id(exchange.environ), time.monotonic() - exchange.arrived
        self._log.request(id, exchange.environ, status, seconds)
        self._metrics.request(exchange.environ, status, seconds)
        return id
