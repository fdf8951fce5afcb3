"""Long polls that wait for news. Each waits on the event loop, and holds no thread."""

import asyncio
import time
from contextlib import closing, suppress

from api.routes.feed import Poll
from api.server.exchange import Exchange, Gone


class Polling:
    """Only the loop's thread may call it."""

    def __init__(self) -> None:
        self._alarms: set[asyncio.Event] = set()
        self._stopping = False

    def stop(self) -> None:
        self._stopping = True
        for alarm in self._alarms:
            alarm.set()

    async def wait(self, exchange: Exchange, poll: Poll) -> None:
        """Until there may be news, or its time is up."""
        alarm, gone, listener = asyncio.Event(), exchange.hangs_up(), poll.listener
        listener.wake = alarm.set
        gone.add_done_callback(lambda _: alarm.set())
        self._alarms.add(alarm)
        with closing(listener), suppress(TimeoutError):
            try:
                async with asyncio.timeout(exchange.arrived + poll.seconds - time.monotonic()):
                    while not (self._stopping or _may_have_news(poll)):
                        await alarm.wait()
                        alarm.clear()
                        if gone.done():
                            raise Gone
            finally:
                self._alarms.remove(alarm)
        exchange.arrived = time.monotonic()  # the wait uses up no patience, and is no latency


def _may_have_news(poll: Poll) -> bool:
    """None from the listener means that it dropped some."""
    return poll.listener.take(poll.after) != [] or poll.listener.doubted
