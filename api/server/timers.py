"""Time limits for waits that nearly always end at once.

A timer of the event loop's own for each took a tenth of its time, so waits of one length share one.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from functools import lru_cache


class Timers:
    """Only its loop's thread may use it."""

    def __init__(self, loop: asyncio.AbstractEventLoop, seconds: float) -> None:
        self._loop, self._seconds = loop, seconds
        self._due = OrderedDict[Callable[[], object], float]()  # the soonest first
        self._is_set = False

    def start(self, callback: Callable[[], object]) -> None:
        self._due[callback] = time.monotonic() + self._seconds
        if not self._is_set:
            self._is_set = True
            self._loop.call_later(self._seconds, self._ring)

    def cancel(self, callback: Callable[[], object]) -> None:
        self._due.pop(callback, None)

    def _ring(self) -> None:
        try:
            while self._due:
                callback, due = next(iter(self._due.items()))
                if due > time.monotonic():
                    break
                del self._due[callback]
                callback()
        finally:
            self._is_set = bool(self._due)
            if self._is_set:
                self._loop.call_later(next(iter(self._due.values())) - time.monotonic(), self._ring)


timers_of = lru_cache(maxsize=16)(Timers)


class TimeLimit:
    """As `asyncio.timeout`, for a plain `with`."""

    def __init__(self, seconds: float) -> None:
        task = asyncio.current_task()
        assert task
        self._task, self._timers, self._expired = task, timers_of(task.get_loop(), seconds), False

    def __enter__(self) -> None:
        self._timers.start(self._expire)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._timers.cancel(self._expire)
        if self._expired and not self._task.uncancel() and kind is asyncio.CancelledError:
            raise TimeoutError

    def _expire(self) -> None:
        self._expired = True
        self._task.cancel()
