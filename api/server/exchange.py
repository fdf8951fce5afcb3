"""One request and its reply, over ASGI.

Not over granian's own RSGI, whose streams take all that they are given, however slow the client.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from werkzeug.exceptions import RequestTimeout

from api.http.parsing import BODY
from api.http.responses import Headers
from api.server import wsgi
from api.server.timers import TimeLimit, timers_of
from ceelo_es import limits
from ceelo_es.errors import CeeloError

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_BODY_SECONDS = 30
_DRAIN_SECONDS = 2
_PROMPT_SECONDS = 0.05

T = TypeVar("T")


class Gone(CeeloError):
    """Only the log hears of it."""

    def __init__(self) -> None:
        super().__init__("client_gone", "The client closed the connection.")


def raw_headers(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]


class Exchange:
    """A request, however it came."""

    def __init__(self, environ: wsgi.Environ, gone: asyncio.Future[None] | None) -> None:
        self.arrived = time.monotonic()
        self.environ = environ
        self.caller = ""  # in whose turn its work is done
        self._gone = gone

    async def read_body(self) -> None:
        """Into the environ, unless it is there already."""

    def hangs_up(self) -> asyncio.Future[None]:
        """Done once the client has gone."""
        assert self._gone
        return self._gone

    async def wait_for(
        self, future: asyncio.Future[T], seconds: float | None, give_up: Callable[[bool], None]
    ) -> T:
        """Calls `give_up` if the client goes (True), or `seconds` after it arrived (False)."""
        loop = future.get_loop()
        timer: asyncio.TimerHandle | None = None

        def unless_done(gone: bool) -> None:
            if not future.done():
                give_up(gone)

        def on_gone(_: object) -> None:
            unless_done(True)

        def watch() -> None:
            """Listening costs a task, which most requests are over too soon to need."""
            nonlocal timer
            self.hangs_up().add_done_callback(on_gone)
            if seconds is not None:
                left = self.arrived + seconds - time.monotonic()
                timer = loop.call_later(left, unless_done, False)

        prompt = timers_of(loop, _PROMPT_SECONDS)
        prompt.start(watch)
        try:
            return await future
        finally:
            prompt.cancel(watch)
            if timer:
                timer.cancel()
            if self._gone:
                self._gone.remove_done_callback(on_gone)


class HttpExchange(Exchange):
    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        super().__init__(wsgi.environ_of(scope), None)
        self._receive, self._send = receive, send

    async def read_body(self) -> None:
        """Keeps no more than shows that a body is too large."""
        environ, body = self.environ, b""
        declared = environ.get("CONTENT_LENGTH", "0")
        if declared == "0" and "HTTP_TRANSFER_ENCODING" not in environ:
            return
        more, fits = True, declared.isdigit() and int(declared) <= limits.BODY_BYTES
        try:
            with TimeLimit(_BODY_SECONDS):
                while more and fits:
                    piece, more = await self._next_piece()
                    body += piece
                    fits = len(body) <= limits.BODY_BYTES
        except TimeoutError:
            raise RequestTimeout(f"The body did not come within {_BODY_SECONDS} s.") from None
        if fits and len(body) < int(declared):
            raise Gone  # half a command is not one
        if body:  # else its declared length tells that it is too large
            environ[BODY] = body
        if more:  # a client that is still sending would otherwise see a reset, and not our 413
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    while (await self._next_piece())[1]:
                        pass

    def hangs_up(self) -> asyncio.Future[None]:
        if self._gone is None:
            self._gone = asyncio.create_task(self._listen())
        return self._gone

    async def begin(self, status: int, headers: Headers) -> None:
        raw = raw_headers(headers)
        await self._send({"type": "http.response.start", "status": status, "headers": raw})

    async def write(self, piece: bytes, more: bool = True) -> None:
        """Waits while the client is behind."""
        if more and self.hangs_up().done():
            raise Gone
        await self._send({"type": "http.response.body", "body": piece, "more_body": more})

    def close(self) -> None:
        if self._gone:
            self._gone.cancel()

    async def _next_piece(self) -> tuple[bytes, bool]:
        message = await self._receive()
        if message["type"] != "http.request":
            raise Gone
        return message["body"], message["more_body"]

    async def _listen(self) -> None:
        with suppress(Gone):
            while True:
                await self._next_piece()
