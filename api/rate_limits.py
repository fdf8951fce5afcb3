"""How much one caller may ask of this process."""

import math
import time

from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from ceelo_es import limits
from ceelo_es.errors import CeeloError


class TooMany(CeeloError):
    def __init__(self, detail: str, wait_seconds: int) -> None:
        super().__init__("rate_limited", detail, retry_after=wait_seconds)


class RateLimits:
    def __init__(self, per_minute: int) -> None:
        self._on = per_minute > 0
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._requests = RateLimitItemPerMinute(per_minute)
        self._registrations = RateLimitItemPerHour(limits.REGISTRATIONS_PER_HOUR)

    def request(self, caller: str) -> None:
        self._count(self._requests, caller, "requests a minute from one caller")

    def registration(self, address: str) -> None:
        self._count(self._registrations, address, "registrations an hour from one address")

    def stream(self, already_open: int) -> None:
        if self._on and already_open >= limits.STREAMS_PER_CALLER:
            raise TooMany(f"The limit is {limits.STREAMS_PER_CALLER} open streams a caller.", 15)

    def _count(self, limit: RateLimitItem, who: str, what: str) -> None:
        if self._on and not self._limiter.hit(limit, who):
            wait = self._limiter.get_window_stats(limit, who).reset_time - time.time()
            raise TooMany(f"The limit is {limit.amount} {what}.", max(1, math.ceil(wait)))
