"""Granian's side of the Flask app."""

import asyncio
from collections.abc import Collection
from functools import partial

from api.app import App
from api.bootstrap import Services
from api.feed.news import Listener
from api.http.errors import problem
from api.http.responses import EncodedReply
from api.routes.feed import POLL
from api.server.answering import Answering
from api.server.background import Background
from api.server.exchange import Gone, HttpExchange, Message, Receive, Send
from api.server.metrics import Metrics
from api.server.polling import Polling
from api.server.request_log import RequestLog
from api.server.sending import Sending
from api.server.shares import TooBusy
from api.server.stop_signal import StopSignal
from api.server.watching import Watching
from api.socket.sockets import Sockets

_CLOSING_SECONDS = 2  # half of what a worker has to stop in


class Gateway:
    """An ASGI application."""

    def __init__(self, services: Services, stop_signal: StopSignal) -> None:
        self._services = services
        self._stop_signal = stop_signal
        self._app = App(services)
        metrics = Metrics(self._app)
        self._log = RequestLog()
        self._background = Background(services, metrics)
        self._answering = Answering(self._app, metrics, self._log, self._background.committed)
        self._polling = Polling()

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

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        loop = asyncio.get_running_loop()
        watching = Watching(loop)
        self._sending = Sending(watching)
        self._sockets = Sockets(self._app, self._answering, watching)
        self._services.hub.on_news = partial(loop.call_soon_threadsafe, watching.wake)
        self._services.news.on_news = lambda listeners: loop.call_soon_threadsafe(_wake, listeners)
        self._background.start()
        winding_down = loop.create_task(self._wind_down())
        await send({"type": "lifespan.startup.complete"})
        await receive()
        winding_down.cancel()
        self._background.stop()
        self._log.flush()
        self._services.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _wind_down(self) -> None:
        """Ends all that would keep the server from stopping."""
        await self._stop_signal.heard()
        self._background.sign_soon()
        await self._sockets.close(_CLOSING_SECONDS)
        self._polling.stop()
        self._sending.stop()
        self._stop_signal.pass_on()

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

    async def _answer(self, exchange: HttpExchange) -> EncodedReply:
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
