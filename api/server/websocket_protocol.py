"""Uvicorn's WebSocket protocol, with the limits that a server with no proxy needs.

By itself, uvicorn queues every message of a read, keeps a stalled socket open for ever, and drops
its sockets as soon as it is told to stop.
"""

import asyncio
import logging
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

from api.live.websocket import IS_FOLLOWED
from api.server.guard import GUARD, ConnectionGuard
from ceelo_es import limits

# The input is parsed in slices, since one read can hold 40,000 tiny frames.
_SLICE_BYTES = 4096
# Reading pauses when this much input is unparsed. It leaves room for a batch of usual commands.
_MAX_UNPARSED_BYTES = 32 * 1024

# Uvicorn logs a traceback for every message that is not UTF-8, so any client could flood the log.
logging.getLogger("uvicorn.error").addFilter(lambda record: "Invalid UTF-8" not in str(record.msg))


class WebSocketProtocol(WebSocketsSansIOProtocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._guard: ConnectionGuard = self.app_state[GUARD]
        self._guard.connections.protocols.add(self)
        self._unparsed = bytearray()
        self._small_frames = 0  # The pings, pongs and fragments of this second.
        self._unfinished_seconds = 0

    def connection_lost(self, exc: Exception | None) -> None:
        self._guard.connections.protocols.discard(self)
        self._guard.connection_lost()
        super().connection_lost(exc)
        self.conn.parser.close()  # Its reference cycle would keep an unfinished message in memory.

    def data_received(self, data: bytes) -> None:
        self._unparsed += data
        self._parse_slice()

    async def receive(self) -> Any:
        message = await self.queue.get()
        if self._unparsed:
            self._parse_slice()
        return {**message, IS_FOLLOWED: not self.queue.empty()}

    def handle_ping(self) -> None:
        self._small_frames += 1
        if not self._guard.is_lingering:
            super().handle_ping()

    def handle_pong(self, event: Frame) -> None:
        self._small_frames += 1
        super().handle_pong(event)

    def handle_cont(self, event: Frame) -> None:
        self._small_frames += 1
        super().handle_cont(event)

    def handle_parser_exception(self) -> None:
        """The parser refuses an oversized message from its frame's header, before buffering it."""
        self._guard.report("bad_message", str(self.conn.close_sent))
        self.close_sent = self.disconnected = True
        self.queue.put_nowait({"type": "websocket.disconnect", "code": 1006})
        self.close_timer = self._guard.close_after(b"".join(self.conn.data_to_send()))

    def resume_writing(self) -> None:
        self._guard.stalled_seconds = 0
        super().resume_writing()
        self.loop.call_soon(self._parse_slice)

    def shutdown(self) -> None:
        """The session sends its last reply and its close code, and only then closes the socket."""
        self._guard.server_stopping()

    def check_timeouts(self) -> None:
        self._guard.check_timeouts()
        self._small_frames = 0
        self._unfinished_seconds = self._unfinished_seconds + 1 if self._is_mid_message() else 0
        if self._unfinished_seconds >= limits.REQUEST_SECONDS:
            self._guard.report("bad_message", "a message was never finished")
            self.transport.abort()

    def send_receive_event_to_app(self) -> None:
        self._unfinished_seconds = 0
        super().send_receive_event_to_app()

    def _parse_slice(self) -> None:
        """Parses only while the session has no message waiting, so the client is held back."""
        if self._guard.is_lingering or self.transport.is_closing():
            self._unparsed.clear()
            return
        if self._unparsed and self._wants_input():
            piece = bytes(self._unparsed[:_SLICE_BYTES])
            del self._unparsed[:_SLICE_BYTES]
            self.read_paused = True  # This keeps uvicorn from pausing after every message.
            super().data_received(piece)
        if self._small_frames > limits.SMALL_FRAMES_PER_SECOND:
            self._guard.report("bad_message", "it sends too many pings or fragments")
            self.transport.abort()
        elif not self._guard.is_lingering:
            if len(self._unparsed) >= _MAX_UNPARSED_BYTES:
                self.transport.pause_reading()
            else:
                self.transport.resume_reading()
            if self._unparsed and self._wants_input():
                self.loop.call_soon(self._parse_slice)

    def _is_mid_message(self) -> bool:
        """Tells whether the session is waiting for the rest of a message."""
        return bool(self.frames or self.conn.reader.buffer) and self.queue.empty()

    def _wants_input(self) -> bool:
        """A client that does not read is not heard either, or its pongs would pile up."""
        return self.writable.is_set() and (self.queue.empty() or self.close_sent)
