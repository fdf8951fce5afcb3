"""One WebSocket over ASGI: its messages in and out, and its end."""

import asyncio
import json
import time
from contextlib import suppress

from api.http.responses import EncodedReply
from api.server.exchange import Gone, Receive, Send
from api.server.timers import TimeLimit
from api.socket.messages import Label

GOING_AWAY, REFUSED = 1001, 1008  # close codes
_SEND_SECONDS = 30
_CLOSE_SECONDS = 2


class Line:
    """Several tasks may send, each one message at a time, so little is held for a slow client."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.last_sent = time.monotonic()
        self._receive, self._send = receive, send
        self._code, self._farewell = REFUSED, b""
        self._receiving: asyncio.Timeout | None = None

    def end(self, code: int = REFUSED, farewell: bytes = b"") -> None:
        """Nothing more is read. A command that has begun still gets its reply."""
        if not self.ended.done():
            self._code, self._farewell = code, farewell
            self.ended.set_result(None)
            if self._receiving and not self._receiving.expired():
                self._receiving.reschedule(0)

    async def receive(self, seconds: float | None = None) -> str | None:
        """None is a binary message. Raises Gone at the end, and TimeoutError."""
        try:
            if not self.ended.done():
                async with asyncio.timeout(seconds) as self._receiving:
                    message = await self._receive()
                if message["type"] == "websocket.receive":
                    text: str | None = message.get("text")
                    return text
        except TimeoutError:
            if not self.ended.done():
                raise
        finally:
            self._receiving = None
        self.end(GOING_AWAY)  # the client has gone
        raise Gone

    async def send(self, message: bytes) -> None:
        """Waits while the client is behind, and raises Gone if that lasts too long."""
        self.last_sent = time.monotonic()
        try:
            with TimeLimit(_SEND_SECONDS):
                await self._send({"type": "websocket.send", "text": message.decode()})
        except TimeoutError:
            self.end()
            raise Gone from None

    async def answer(self, label: Label | None, reply: EncodedReply) -> None:
        """With no label, a problem is sent bare."""
        body = reply.body.rstrip() or b"null"
        if label:
            name, value = label
            opening = f'{{"{name}":{json.dumps(value)},"status":{reply.status}'
            body = b'%s,"body":%s}' % (opening.encode(), body)
        await self.send(body)

    async def close(self) -> None:
        with suppress(TimeoutError, Gone):
            async with asyncio.timeout(_CLOSE_SECONDS):
                if self._farewell:
                    await self.send(self._farewell.rstrip())
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._send({"type": "websocket.close", "code": self._code})
