"""The per-caller limits of one server process, and the two kinds of limiter that enforce them.

The limiters use the monotonic clock, and keep their counts in memory.
"""

import math
import threading
from collections import OrderedDict

from ceelo_es import limits, system
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import TooMany

_MAX_CALLERS = 100_000


class RateLimit:
    """A fixed-window rate limit. Each caller's window starts at their first request.

    The `limits` package is not used because it scans every caller each 10 ms, which took a quarter
    of a core with 5,000 callers.
    """

    def __init__(self, limit: int, seconds: int, unit: str) -> None:
        self._limit, self._window_micros, self._unit = limit, seconds * SECOND, unit
        # Each value is the start of the caller's window, and the number of requests in it.
        self._windows: OrderedDict[str, tuple[int, int]] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, caller: str) -> None:
        """Counts one request, and raises `TooMany` if it is over the limit."""
        windows = self._windows
        with self._lock:
            now = system.monotonic_micros()
            while windows and (
                len(windows) > _MAX_CALLERS
                or not 0 <= now - next(iter(windows.values()))[0] < self._window_micros
            ):
                windows.popitem(last=False)
            start, count = windows.get(caller, (now, 0))
            windows[caller] = start, count + 1
        if count >= self._limit:
            wait = math.ceil((start + self._window_micros - now) / SECOND)
            raise TooMany(f"The limit is {self._limit:,} {self._unit}.", max(1, wait))


class EventQuota:
    """A leaky bucket for usage that is known only afterwards.

    `charge` adds to a caller's debt, which is paid off at a constant rate. `check` refuses a caller
    whose debt is over the limit.
    """

    def __init__(self, limit: int, seconds: int, message: str) -> None:
        self._limit, self._window_micros, self._message = limit, seconds * SECOND, message
        # `charge` replaces the whole dict, so `check` needs no lock.
        self._paid_off_at: dict[str, int] = {}

    def charge(self, amounts: dict[str, int]) -> None:
        now = system.monotonic_micros()
        paid_off_at = {caller: time for caller, time in self._paid_off_at.items() if time > now}
        for caller, amount in amounts.items():
            time_to_pay = amount * self._window_micros // self._limit
            paid_off_at[caller] = paid_off_at.get(caller, now) + time_to_pay
        self._paid_off_at = paid_off_at

    def check(self, caller: str) -> None:
        now = system.monotonic_micros()
        if (excess := self._paid_off_at.get(caller, now) - now - self._window_micros) > 0:
            raise TooMany(self._message, math.ceil(excess / SECOND))


class RateLimits:
    """The limits on requests, registrations, hosting and open connections.

    A `per_minute` of 0 disables all of them.
    """

    def __init__(self, per_minute: int) -> None:
        self._enabled = per_minute > 0
        self._requests = RateLimit(per_minute, 60, "requests per minute from one caller")
        self.registrations = (
            RateLimit(
                limits.REGISTRATIONS_PER_HOUR, 3600, "registrations per hour from one address"
            )
            if self._enabled
            else None
        )
        maximum, seconds = limits.TABLE_EVENTS_PER_HOST, limits.TABLE_EVENTS_SECONDS
        message = (
            f"The tables that you host have exceeded their quota of {maximum:,} events in "
            f"{seconds // 60} minutes. You can still play, and join other tables."
        )
        self.hosting = EventQuota(maximum, seconds, message) if self._enabled else None

    def request(self, caller: str) -> None:
        """Counts one request, and raises `TooMany` if the caller is over the limit."""
        if self._enabled:
            self._requests.spend(caller)

    def stream(self, already_open: int) -> None:
        """Raises `TooMany` if the caller may not open another event stream."""
        if self._enabled and already_open >= limits.STREAMS_PER_CALLER:
            raise TooMany(f"The limit is {limits.STREAMS_PER_CALLER} open streams per caller.", 15)

    def listener(self, already_open: int) -> None:
        """Raises `TooMany` if the caller may not open another socket or long poll."""
        if self._enabled and already_open >= (maximum := limits.LISTENERS_PER_CALLER):
            raise TooMany(
                f"The limit is {maximum} open sockets and waiting long polls per caller.", 15
            )
