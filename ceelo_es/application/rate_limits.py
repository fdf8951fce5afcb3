"""The per-caller limits that one server process enforces."""

from ceelo_es import limits
from ceelo_es.application.quotas import EventQuota, RateLimit
from ceelo_es.errors import TooMany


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
