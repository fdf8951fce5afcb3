"""Open match streams. Each waits on the event loop, and holds no thread."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from itertools import islice

from api.http import streams
from api.http.streams import Frames, Watcher
from api.server.exchange import Exchange
from api.server.lanes import Threads

# A crowd is woken a few at a time, so that a command never waits behind all of it.
_WOKEN_AT_ONCE = 8
_BREATH_SECONDS = 0.003


class Watching:
    """Only the loop's thread may call it."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._catching_up = Threads("stream", 2, 1, None)
        self._alarms: dict[str, set[asyncio.Event]] = defaultdict(set)
        self._due: dict[asyncio.Event, None] = {}  # a set that keeps its order
        self._stopping = False
        self._beat()

    def wake(self, *matches: str) -> None:
        ringing = bool(self._due)
        for match in matches:
            self._due.update(dict.fromkeys(self._alarms.get(match, ())))
        if not ringing:
            self._ring()

    def stop(self) -> None:
        self._stopping = True
        for alarms in self._alarms.values():
            for alarm in alarms:
                alarm.set()

    async def frames(self, watcher: Watcher, exchange: Exchange) -> AsyncGenerator[Frames, None]:
        """With none in them, now and then, while nothing happens."""
        alarm, gone = asyncio.Event(), exchange.hangs_up()
        gone.add_done_callback(lambda _: alarm.set())
        self._alarms[watcher.match_id].add(alarm)
        try:
            while not (watcher.finished or gone.done() or self._stopping):
                if not watcher.behind:
                    alarm.clear()
                    await alarm.wait()
                frames = watcher.take()
                if frames is None and watcher.behind:
                    frames = await self._catching_up.run(exchange, watcher.fetch)
                yield frames or []
        finally:
            self._alarms[watcher.match_id].discard(alarm)
            if not self._alarms[watcher.match_id]:
                del self._alarms[watcher.match_id]

    def _ring(self) -> None:
        for alarm in list(islice(self._due, _WOKEN_AT_ONCE)):
            del self._due[alarm]
            alarm.set()
        if self._due:
            self._loop.call_later(_BREATH_SECONDS, self._ring)

    def _beat(self) -> None:
        self.wake(*self._alarms)
        self._loop.call_later(streams.HEARTBEAT_SECONDS, self._beat)
