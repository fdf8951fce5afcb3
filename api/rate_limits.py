"""How much one caller may ask of this process."""

import math
import threading
from collections import OrderedDict

from ceelo_es import limits, world
from ceelo_es.errors import CeeloError
from ceelo_es.times import SECOND


class TooMany(CeeloError):
    def __init__(self, detail: str, wait_seconds: int) -> None:
        super().__init__("rate_limited", detail, retry_after=wait_seconds)


class _Allowance:
    """A fixed window for each caller, from his first request.

    The `limits` package sweeps every caller each 10 ms, which took a quarter of a core at 5,000.
    """

    def __init__(self, most: int, seconds: int, of_what: str) -> None:
        self._most, self._micros, self._of_what = most, seconds * SECOND, of_what
        self._windows: OrderedDict[str, tuple[int, int]] = OrderedDict()  # its end, and the count
        self._lock = threading.Lock()

    def spend(self, who: str) -> None:
        now, windows = world.now_micros(), self._windows
        with self._lock:
            while windows and next(iter(windows.values()))[0] <= now:
                windows.popitem(last=False)
            end, count = windows.get(who, (now + self._micros, 0))
            windows[who] = end, count + 1
        if count >= self._most:
            wait = math.ceil((end - now) / SECOND)
            raise TooMany(f"The limit is {self._most} {self._of_what}.", max(1, wait))


class RateLimits:
    def __init__(self, per_minute: int) -> None:
        self._on = per_minute > 0
        self._requests = _Allowance(per_minute, 60, "requests a minute from one caller")
        self._registrations = _Allowance(
            limits.REGISTRATIONS_PER_HOUR, 3600, "registrations an hour from one address"
        )

    def request(self, caller: str) -> None:
        if self._on:
            self._requests.spend(caller)

    def registration(self, address: str) -> None:
        if self._on:
            self._registrations.spend(address)

    def stream(self, already_open: int) -> None:
        if self._on and already_open >= limits.STREAMS_PER_CALLER:
            raise TooMany(f"The limit is {limits.STREAMS_PER_CALLER} open streams a caller.", 15)
