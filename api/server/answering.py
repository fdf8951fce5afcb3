"""Each request is admitted and goes to its lane, whether it came over HTTP or on a socket."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from api.app import ROUTE, App
from api.http.auth import bearer_token, member_named
from api.http.errors import CAUSE
from api.http.responses import EncodedReply
from api.server import wsgi
from api.server.commands import Commands
from api.server.exchange import Exchange, Gone
from api.server.lanes import Threads
from api.server.metrics import Metrics
from api.server.request_log import RequestLog, request_id
from api.server.shares import Shares
from ceelo_es import limits
from ceelo_es.application.callers import Caller

_LONG_WAIT_SECONDS = 30
_CLIENT_GONE = 499  # as nginx logs it
_reads_a_history = re.compile(
    "/v1/(disputes|matches/[^/]+/(replay|bundle)|players/[^/]+/(dice|settlements))"
).match

T = TypeVar("T")


class Answering:
    """Nothing here waits on the store, so the loop never stalls."""

    def __init__(
        self, app: App, metrics: Metrics, log: RequestLog, on_commit: Callable[[], None]
    ) -> None:
        self._app, self._metrics, self._log = app, metrics, log
        self._commands = Commands(app, on_commit)
        self._reads = Threads("read", 8, 2, limits.STORE_WAIT_SECONDS)
        # These can take long, and must not keep players waiting.
        self._replays = Threads("replay", 3, 1, _LONG_WAIT_SECONDS)
        self._audits = Threads("audit", 4, 2, _LONG_WAIT_SECONDS)
        limited = app.services.settings.rate_limit
        plenty = limits.WAITING if limited else limits.WAITING_WITH_NO_RATE_LIMIT
        self._in_hand = Shares(16, plenty, plenty + 2048, "requests are waiting")

    async def answer(self, exchange: Exchange) -> EncodedReply:
        """A refusal may be the reply, or be raised."""
        known = self._recognise(exchange)
        self._in_hand.take(exchange.caller)
        try:
            if exchange.environ["REQUEST_METHOD"] != "POST":
                return await self._ask_the_app(exchange)
            await exchange.read_body()
            return await self._commands.answer(exchange, known)
        finally:
            self._in_hand.give_back(exchange.caller)

    async def read(self, exchange: Exchange, work: Callable[[], T]) -> T:
        """A quick read that no route makes, in the caller's turn."""
        self._recognise(exchange)
        return await self._reads.run(exchange, work)

    def spend(self, exchange: Exchange) -> None:
        """Counts against the caller's rate what no route will see."""
        self._recognise(exchange)
        self._app.services.rate_limits.request(exchange.caller)

    def note(self, exchange: Exchange, status: int) -> str:
        """Logs and counts a request, and gives its id."""
        if ROUTE not in exchange.environ:
            exchange.environ[ROUTE] = self._app.route_of(exchange.environ)
        id, seconds = request_id(exchange.environ), time.monotonic() - exchange.arrived
        self._log.request(id, exchange.environ, status, seconds)
        self._metrics.request(exchange.environ, status, seconds)
        return id

    def note_dropped(self, exchange: Exchange, gone: Gone) -> None:
        exchange.environ[CAUSE] = gone.code
        self.note(exchange, _CLIENT_GONE)

    async def _ask_the_app(self, exchange: Exchange) -> EncodedReply:
        environ = exchange.environ
        path, threads = environ["PATH_INFO"], self._reads
        if path.startswith("/v1/audit/"):
            threads = self._audits
        elif _reads_a_history(path):
            threads = self._replays
        return await threads.run(exchange, partial(wsgi.call, self._app, environ))

    def _recognise(self, exchange: Exchange) -> Caller | None:
        """A token that is not known takes its address's turn, or made-up ones would buy turns."""
        environ = exchange.environ
        self._app.believe_proxies(environ)
        token = bearer_token(environ)
        known = (
            self._app.services.bus.identify_from_cache(token, member_named(environ))
            if token
            else None
        )
        exchange.caller = known.id if known and not known.replaced_by else environ["REMOTE_ADDR"]
        if environ["PATH_INFO"] in ("/healthz", "/metrics"):
            exchange.caller += " monitoring"  # which may share its address with a busy client
        return known
