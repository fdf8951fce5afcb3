"""Limits how many connections a process keeps open, in all and for each address."""

import asyncio
from collections import Counter
from typing import Protocol

from api.bootstrap import Settings
from api.http.addresses import source_of
from api.http.dispatch import Dispatcher
from api.http.limiter import TooBusy
from ceelo_es import limits
from ceelo_es.errors import TooMany

# The key of the ConnectionLimits in the ASGI lifespan's state, where each protocol finds them.
CONNECTION_LIMITS = "ceelo.connection_limits"


class TimedProtocol(Protocol):
    def check_timeouts(self) -> None:
        """Is called once a second, and closes a connection that is silent or stalled too long."""


class ConnectionLimits:
    """Only the event loop may use it."""

    def __init__(self, settings: Settings, dispatcher: Dispatcher) -> None:
        self.overload = dispatcher.overload
        self.protocols: set[TimedProtocol] = set()  # It includes those that were refused.
        self._gauge = dispatcher.metrics.connections
        self._max_open = settings.max_connections
        # All of a proxy's clients come from its one address, so that address is not limited.
        limits_addresses = settings.rate_limit and not settings.trusted_proxies
        share = self._max_open // limits.CONNECTION_SHARES
        self._max_per_address = share if limits_addresses else None
        self._open_by_address: Counter[str] = Counter()
        self.open = 0

    @property
    def refused_but_open(self) -> int:
        return len(self.protocols) - self.open

    def admit(self, address: str) -> None:
        """Counts a new connection, or raises the error with which to refuse it."""
        source = source_of(address)
        if self._max_per_address and self._open_by_address[source] >= self._max_per_address:
            limit = f"{self._max_per_address:,} connections from one address"
            self.overload.report("address_share", f"refusing {source}, at the limit of {limit}")
            raise TooMany(f"The limit is {limit}.", 1)
        if self.open >= self._max_open:
            cause = f"all {self._max_open:,} connections are in use"
            self.overload.at_capacity("connections_full", f"{cause} (see --connections)")
            raise TooBusy(cause)
        self._open_by_address[source] += 1
        self.open += 1

    def release(self, address: str) -> None:
        source = source_of(address)
        self.open -= 1
        self._open_by_address[source] -= 1
        if not self._open_by_address[source]:
            del self._open_by_address[source]

    async def enforce_timeouts(self) -> None:
        """One sweep a second costs less than a timer for each request."""
        while True:
            await asyncio.sleep(1)
            self.check_timeouts()

    def check_timeouts(self) -> None:
        self._gauge.set(self.open)
        for protocol in list(self.protocols):
            protocol.check_timeouts()
