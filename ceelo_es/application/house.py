"""What the operator has set: what the house gives, and how much one caller may ask of it."""

from typing import NamedTuple

from ceelo_es.application.quotas import EventQuota, RateLimit
from ceelo_es.domain.admin.configuration import DEFAULTS, ServerConfigured


class House(NamedTuple):
    starting_cash: int = DEFAULTS.starting_cash
    top_up: int = DEFAULTS.top_up
    registrations: RateLimit | None = None
    hosting: EventQuota | None = None  # the events that each host's tables have written
    join_code: str | None = None

    @property
    def configured(self) -> ServerConfigured:
        return ServerConfigured(self.starting_cash, self.top_up)
