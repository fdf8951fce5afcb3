"""The handshake, and the sockets that are open."""

import asyncio

from werkzeug.exceptions import NotFound

from api.app import SOCKET, App
from api.http.errors import problem
from api.server import wsgi
from api.server.answering import Answering
from api.server.exchange import Exchange, Message, Receive, Send, raw_headers
from api.server.watching import Watching
from api.socket.line import GOING_AWAY, Line
from api.socket.session import Session
from ceelo_es.errors import Forbidden


class Sockets:
    """Only the event loop's thread may use it."""

    def __init__(self, app: App, answering: Answering, watching: Watching) -> None:
        self._app, self._answering, self._watching = app, answering, watching
        self._open: dict[Line, asyncio.Future[None]] = {}  # done when it has closed
        self._stopping = False

    async def close(self, seconds: float) -> None:
        """Waits that long at most for each to have its last reply and its close code."""
        self._stopping = True
        for line in self._open:
            line.end(GOING_AWAY)
        if self._open:
            await asyncio.wait(self._open.values(), timeout=seconds)

    async def serve(self, scope: Message, receive: Receive, send: Send) -> None:
        handshake = wsgi.environ_of(scope)
        await receive()
        if handshake["PATH_INFO"] != SOCKET:
            await self._refuse(handshake, NotFound(), send)
        elif not self._may_open(handshake):
            detail = "Only this site's pages, and those of a --cors-origin, may open the socket."
            await self._refuse(handshake, Forbidden("origin_not_allowed", detail), send)
        else:
            await send({"type": "websocket.accept"})
            await self._converse(Line(receive, send), handshake)

    async def _converse(self, line: Line, handshake: wsgi.Environ) -> None:
        self._open[line] = asyncio.get_running_loop().create_future()
        if self._stopping:
            line.end(GOING_AWAY)
        try:
            await Session(self._app, self._answering, self._watching, line, handshake).run()
        finally:
            try:
                await line.close()
            finally:
                self._open.pop(line).set_result(None)

    def _may_open(self, handshake: wsgi.Environ) -> bool:
        """A browser always names the page's origin. Other clients need not."""
        settings, origin = self._app.services.settings, handshake.get("HTTP_ORIGIN")
        if origin is None or "*" in settings.cors_origins:
            return True
        host = handshake.get("HTTP_HOST", "")
        named = (f"http://{host}", f"https://{host}", settings.public_url, *settings.cors_origins)
        return origin.lower() in [site.lower() for site in named if site]

    async def _refuse(self, handshake: wsgi.Environ, error: Exception, send: Send) -> None:
        self._app.believe_proxies(handshake)
        reply = problem(error, handshake)
        id = self._answering.note(Exchange(handshake, None), reply.status)
        headers = raw_headers([*reply.headers, ("X-Request-ID", id)])
        start = {
            "type": "websocket.http.response.start",
            "status": reply.status,
            "headers": headers,
        }
        await send(start)
        await send({"type": "websocket.http.response.body", "body": reply.body})
