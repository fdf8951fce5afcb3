"""The operator's settings that command handlers need."""

from typing import NamedTuple

from ceelo_es.application.quotas import EventQuota, RateLimit
from ceelo_es.domain.admin.configuration import DEFAULTS, ServerConfigured


class House(NamedTuple):
    """The cash that the house gives to players, and the limits on registering and hosting."""

    starting_cash: int = DEFAULTS.starting_cash
    top_up: int = DEFAULTS.top_up
    registrations: RateLimit | None = None
    hosting: EventQuota | None = None  # This limits the events written by each host's tables.
    join_code: str | None = None
    requires_identity: bool = False  # If so, only a club can register a player without one.

    @property
    def configured(self) -> ServerConfigured:
        return ServerConfigured(self.starting_cash, self.top_up)
