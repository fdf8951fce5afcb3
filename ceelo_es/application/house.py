"""The operator's settings that command handlers need."""

from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.application.callers import Find
from ceelo_es.application.rate_limits import EventQuota, RateLimit
from ceelo_es.domain.admin import access, configuration
from ceelo_es.domain.admin.configuration import DEFAULTS, ServerConfigured
from ceelo_es.domain.events import EventData
from ceelo_es.errors import Invalid
from ceelo_es.store.keys import Keys

_JOIN_CODE_HASH_BYTES = 12


class House(NamedTuple):
    """The cash that the house gives to players, and the limits on registering and hosting."""

    starting_cash: int = DEFAULTS.starting_cash
    top_up: int = DEFAULTS.top_up
    registrations: RateLimit | None = None
    hosting: EventQuota | None = None  # This limits the events written by each host's tables.
    join_code: str | None = None
    requires_identity: bool = False  # If so, only a club can register a player without one.
    payout_limit: int | None = None  # With None, the limit follows from the starting cash.
    # The API enforces these two. They are here to be recorded.
    origins: tuple[str, ...] = ()
    providers: tuple[str, ...] = ()

    def check_payout(self, field: str, amount: int) -> None:
        """Refuses a grant or a compensation that is over the payout limit."""
        maximum = self.payout_limit
        if maximum is None:
            # A server with no starting cash funds its players by grants, so 0 would stop it.
            starting_cash = self.starting_cash or DEFAULTS.starting_cash
            maximum = limits.PAYOUT_IN_STARTING_CASH * starting_cash
        if amount > maximum:
            raise Invalid(field, f"Must be at most {maximum:,}, this server's payout limit.")

    def unrecorded(self, find: Find, keys: Keys) -> dict[str, EventData]:
        """Returns the events that would record the settings that have changed, by stream."""
        cash = ServerConfigured(self.starting_cash, self.top_up)
        code = self.join_code
        ways_in = access.AccessConfigured(
            code and keys.lasting_secret(f"join code|{code}", _JOIN_CODE_HASH_BYTES),
            tuple(sorted(set(self.origins))),
            tuple(sorted(self.providers)),
            self.requires_identity,
            self.payout_limit,
        )
        changed: dict[str, EventData] = {}
        if cash != configuration.current_values(find(configuration.STREAM)):
            changed[configuration.STREAM] = cash
        if ways_in != access.current_values(find(access.STREAM)):
            changed[access.STREAM] = ways_in
        return changed
