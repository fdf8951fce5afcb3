"""How much one caller may ask, by the steady clock, and in this process's memory."""

import math
import threading
from collections import OrderedDict

from ceelo_es import system
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import TooMany

_MOST_CALLERS = 100_000


class RateLimit:
    """A fixed window for each caller, from their first request.

    The `limits` package sweeps every caller each 10 ms, which took a quarter of a core at 5,000.
    """

    def __init__(self, most: int, seconds: int, of_what: str) -> None:
        self._most, self._micros, self._of_what = most, seconds * SECOND, of_what
        self._windows: OrderedDict[str, tuple[int, int]] = OrderedDict()  # its start, and the count
        self._lock = threading.Lock()

    def spend(self, who: str) -> None:
        windows = self._windows
        with self._lock:
            now = system.monotonic_micros()
            while windows and (
                len(windows) > _MOST_CALLERS
                or not 0 <= now - next(iter(windows.values()))[0] < self._micros
            ):
                windows.popitem(last=False)
            start, count = windows.get(who, (now, 0))
            windows[who] = start, count + 1
        if count >= self._most:
            wait = math.ceil((start + self._micros - now) / SECOND)
            raise TooMany(f"The limit is {self._most} {self._of_what}.", max(1, wait))


class EventQuota:
    """For what is counted only after it is spent. It is paid off at an even rate."""

    def __init__(self, most: int, seconds: int, refusal: str) -> None:
        self._most, self._micros, self._refusal = most, seconds * SECOND, refusal
        self._clear_at: dict[str, int] = {}  # replaced whole, so that reading needs no lock

    def charge(self, amounts: dict[str, int]) -> None:
        now = system.monotonic_micros()
        owing = {who: time for who, time in self._clear_at.items() if time > now}
        for who, amount in amounts.items():
            owing[who] = owing.get(who, now) + amount * self._micros // self._most
        self._clear_at = owing

    def check(self, who: str) -> None:
        now = system.monotonic_micros()
        if (over := self._clear_at.get(who, now) - now - self._micros) > 0:
            raise TooMany(self._refusal, math.ceil(over / SECOND))
