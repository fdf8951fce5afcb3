"""Granian's side of the Flask app."""

import asyncio
from collections.abc import Callable, Collection
from functools import partial

from api.app import App
from api.feed.news import Listener
from api.http.problems import problem
from api.http.replying import Reply
from api.routes.feed import POLL
from api.server.answering import Answering
from api.server.background import Background
from api.server.exchange import Gone, HttpExchange, Message, Receive, Send
from api.server.metrics import Metrics
from api.server.polling import Polling
from api.server.request_log import RequestLog
from api.server.sending import Sending
from api.server.shares import TooBusy
from api.server.watching import Watching
from api.socket.sockets import Sockets
from api.wiring import Wiring


class Gateway:
    """An ASGI application."""

    def __init__(self, wiring: Wiring, on_running: Callable[[], None]) -> None:
        self._wiring = wiring
        self._on_running = on_running
        self._app = App(wiring)
        metrics = Metrics(self._app)
        self._log = RequestLog()
        self._background = Background(wiring, metrics)
        self._answering = Answering(self._app, metrics, self._log, self._background.committed)
        self._polling = Polling()
        self._loop: asyncio.AbstractEventLoop | None = None

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        if scope["type"] == "websocket":
            await self._sockets.serve(scope, receive, send)
            return
        exchange = HttpExchange(scope, receive, send)
        try:
            await self._serve(exchange)
        except (Gone, TimeoutError):
            pass  # the client has gone, or has stopped reading
        finally:
            exchange.close()

    def wind_down(self) -> None:
        """Ends all that would keep the server from stopping. Any thread may call it."""
        self._background.sign_soon()
        if self._loop:
            for part in (self._sockets, self._polling, self._sending):
                self._loop.call_soon_threadsafe(part.stop)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        loop = asyncio.get_running_loop()
        watching = Watching(loop)
        self._sending = Sending(watching)
        self._sockets = Sockets(self._app, self._answering, watching)
        self._loop = loop
        self._wiring.hub.on_news = partial(loop.call_soon_threadsafe, watching.wake)
        self._wiring.news.on_news = lambda listeners: loop.call_soon_threadsafe(_wake, listeners)
        self._background.start()
        loop.call_soon(self._on_running)
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self._background.stop()
        self._log.flush()
        self._wiring.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _serve(self, exchange: HttpExchange) -> None:
        environ, room = exchange.environ, 0
        try:
            reply = await self._answer(exchange)
            room = self._sending.make_room(exchange, reply)
        except Gone as gone:
            self._answering.note_dropped(exchange, gone)
            raise
        except Exception as error:
            reply = problem(error, environ)
            reply.headers.extend(self._app.headers_for(environ))
            if isinstance(error, TooBusy):  # a connection that has been used holds its buffers
                reply.headers.append(("Connection", "close"))
        reply.headers.append(("X-Request-ID", self._answering.note(exchange, reply.status)))
        await self._sending.send(exchange, reply, room)

    async def _answer(self, exchange: HttpExchange) -> Reply:
        exchange.environ[POLL] = None
        reply = await self._answering.answer(exchange)
        if exchange.environ["REQUEST_METHOD"] == "POST":  # which the app has not seen
            reply.headers.extend(self._app.headers_for(exchange.environ))
        elif poll := exchange.environ[POLL]:
            await self._polling.wait(exchange, poll)
            return await self._answering.answer(exchange)  # so the token is checked again
        return reply


def _wake(listeners: Collection[Listener]) -> None:
    for listener in listeners:
        listener.wake()
