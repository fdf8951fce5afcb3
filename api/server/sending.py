"""Sending a reply at its client's pace, with a limit on what is held for slow clients."""

import asyncio
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, suppress
from functools import partial

from api.http import exports, streams
from api.http.responses import EncodedReply
from api.routes.matches import WATCHER
from api.server import wsgi
from api.server.exchange import HttpExchange
from api.server.lanes import Threads
from api.server.shares import Shares
from api.server.watching import Watching
from ceelo_es.errors import CeeloError, Damaged, Unavailable

_PIECE_BYTES = 128 * 1024
_PIECE_SECONDS = 30
_MEGABYTE = 2**20
_EXPORT_BYTES = _MEGABYTE  # about what an export holds while it waits


class Sending:
    """Only the event loop's thread may use it."""

    def __init__(self, watching: Watching) -> None:
        self._watching = watching
        self._exports = Threads("export", 2, 1, None)
        self._unread = Shares(
            4 * _MEGABYTE, 16 * _MEGABYTE, 256 * _MEGABYTE, "large replies are unread"
        )
        self._stopping = False

    def stop(self) -> None:
        """Ends the streams and the exports, which would keep the server from stopping."""
        self._stopping = True
        self._watching.stop()

    def make_room(self, exchange: HttpExchange, reply: EncodedReply) -> int:
        """Tells how many bytes the reply counts for, or raises TooBusy.

        A match's streams have a limit of their own, and a command that is done must be told.
        """
        is_export = reply.stream is not None and WATCHER not in exchange.environ
        size = _EXPORT_BYTES if is_export else len(reply.body)
        if size <= _PIECE_BYTES or exchange.environ["REQUEST_METHOD"] == "POST":
            return 0
        self._unread.take(exchange.caller, size)
        return size

    async def send(self, exchange: HttpExchange, reply: EncodedReply, room: int) -> None:
        try:
            await exchange.begin(reply.status, reply.headers)
            if reply.stream is not None:
                await self._stream(exchange, reply.stream)
            elif room:
                await _write_in_pieces(exchange, reply.body)
            else:
                await exchange.write(reply.body, more=False)
        finally:
            if room:
                self._unread.give_back(exchange.caller, room)
            if reply.stream is not None:
                wsgi.close(reply.stream)

    async def _stream(self, exchange: HttpExchange, body: Iterable[bytes]) -> None:
        if watcher := exchange.environ.get(WATCHER):
            source = self._server_sent(exchange, watcher)
        else:
            source = self._export(exchange, body)
        async with aclosing(source) as chunks:
            async for chunk in chunks:
                await exchange.write(chunk)
        await exchange.write(b"", more=False)

    async def _server_sent(
        self, exchange: HttpExchange, watcher: streams.Watcher
    ) -> AsyncGenerator[bytes, None]:
        yield streams.GREETING
        with suppress(CeeloError):  # the client comes back with its Last-Event-ID
            async with aclosing(self._watching.frames(watcher, exchange)) as news:
                async for frames in news:
                    yield streams.as_server_sent(frames)

    async def _export(
        self, exchange: HttpExchange, body: Iterable[bytes]
    ) -> AsyncGenerator[bytes, None]:
        """The next page is read only when the client has taken the last."""
        next_page = partial(next, iter(body), None)
        packer = exchange.environ.get(exports.PACKER) or exports.Packer()
        while not self._stopping:
            try:
                page = await self._exports.run(exchange, next_page)
            except (Damaged, Unavailable) as trouble:
                yield packer.cut_short(trouble.detail)
                return
            if page is None:
                return
            yield page
        yield packer.cut_short("The server is stopping.")


async def _write_in_pieces(exchange: HttpExchange, body: bytes) -> None:
    """The reply has its length, so a client can tell one that was given up on."""
    for start in range(0, len(body), _PIECE_BYTES):
        async with asyncio.timeout(_PIECE_SECONDS):
            await exchange.write(body[start : start + _PIECE_BYTES])
    await exchange.write(b"", more=False)
