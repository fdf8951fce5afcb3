"""Sends and receives the messages of one WebSocket, over ASGI."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from api.http.responses import EncodedReply
from api.http.scope import ClientGone, Connection
from api.live.messages import Label
from api.live.server_messages import encode_reply

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

GOING_AWAY, POLICY_VIOLATION = 1001, 1008  # These are close codes.
# The server adds this key to an ASGI message. It is true if another message has arrived behind it.
IS_FOLLOWED = "ceelo.is_followed"


class WebSocket:
    """Several tasks may send. Each waits while the client is behind, so little is buffered."""

    def __init__(self, connection: Connection, receive: Receive, send: Send) -> None:
        self.last_sent = connection.loop.time()
        self.has_message_waiting = False  # If this is set, `receive` will not wait for the client.
        self._lost = connection.lost
        self._loop, self._receive, self._send = connection.loop, receive, send
        self._ending: tuple[int, EncodedReply | None] | None = None
        self._receiving_task: asyncio.Task[Any] | None = None
        self._server_stopping = connection.server_stopping
        self._server_stopping.add_done_callback(self._go_away)

    def end(self, code: int, problem: EncodedReply | None = None) -> None:
        """Stops receiving. The commands that were read still get their replies before the close."""
        if self._ending is None:
            self._ending = code, problem
            if self._receiving_task:
                self._receiving_task.cancel()

    async def receive(self) -> str | None:
        """Returns None for a binary message. Raises ClientGone once the socket has ended."""
        if self._ending or self._lost.done():
            raise ClientGone
        self._receiving_task = asyncio.current_task(self._loop)
        try:
            message = await self._receive()
        except asyncio.CancelledError:
            if self._ending:
                raise ClientGone from None
            raise
        finally:
            self._receiving_task = None
        if message["type"] != "websocket.receive":
            raise ClientGone
        self.has_message_waiting = message[IS_FOLLOWED]
        text: str | None = message.get("text")
        return text

    async def send(self, message: bytes) -> None:
        self.last_sent = self._loop.time()
        try:
            await self._send({"type": "websocket.send", "text": message.decode()})
        except OSError:  # ASGI raises this for a closed connection.
            raise ClientGone from None

    async def reply(self, label: Label | None, reply: EncodedReply) -> None:
        await self.send(encode_reply(label, reply))

    async def close(self) -> None:
        self._server_stopping.remove_done_callback(self._go_away)  # It is a reference cycle.
        code, problem = self._ending or (GOING_AWAY, None)
        with suppress(ClientGone, OSError):
            if problem:
                await self.reply(None, problem)
            await self._send({"type": "websocket.close", "code": code})

    def _go_away(self, _: object) -> None:
        self.end(GOING_AWAY)
