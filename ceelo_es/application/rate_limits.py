"""How much one caller may ask of this process."""

from ceelo_es import limits
from ceelo_es.application.quotas import EventQuota, RateLimit
from ceelo_es.errors import TooMany


class RateLimits:
    def __init__(self, per_minute: int) -> None:
        self._on = per_minute > 0
        self._requests = RateLimit(per_minute, 60, "requests a minute from one caller")
        self.registrations = (
            RateLimit(limits.REGISTRATIONS_PER_HOUR, 3600, "registrations an hour from one address")
            if self._on
            else None
        )
        most, seconds = limits.TABLE_EVENTS_PER_HOST, limits.TABLE_EVENTS_SECONDS
        refusal = (
            f"The tables that you host may write {most} events in {seconds // 60} minutes, and "
            "have written more. You can still play, and join other tables."
        )
        self.hosting = EventQuota(most, seconds, refusal) if self._on else None

    def request(self, caller: str) -> None:
        if self._on:
            self._requests.spend(caller)

    def stream(self, already_open: int) -> None:
        if self._on and already_open >= limits.STREAMS_PER_CALLER:
            raise TooMany(f"The limit is {limits.STREAMS_PER_CALLER} open streams a caller.", 15)

    def listener(self, already_open: int) -> None:
        if self._on and already_open >= (most := limits.LISTENERS_PER_CALLER):
            raise TooMany(f"The limit is {most} sockets and waiting long polls a caller.", 15)
