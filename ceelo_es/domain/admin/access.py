"""The access aggregate, which records who may join and call the server, and what staff may pay.

A server records new values when it starts with settings that differ from the last record.
"""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData
from ceelo_es.domain.ids import derived_id

STREAM = derived_id("access")


class AccessConfigured(EventData, frozen=True):
    """A server starts with a changed join code, `origins`, identity providers or payout limit.

    `join_code` is a keyed hash, which shows a change but not the code. Each of `providers` is
    `ISSUER=CLIENT_ID`. `requires_identity` is true if anonymous registration is off.
    `payout_limit` is null for the default. A log with no such event has none of these settings.
    """

    join_code: str | None = None
    origins: tuple[str, ...] = ()
    providers: tuple[str, ...] = ()
    requires_identity: bool = False
    payout_limit: int | None = None


class Access(Aggregate, frozen=True):
    loads_from_last_event = True

    values: AccessConfigured


def current_values(aggregate: Aggregate | None) -> AccessConfigured:
    return aggregate.values if isinstance(aggregate, Access) else AccessConfigured()


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Access]] = {
    AccessConfigured: lambda _, event: Access(event.stream, event.version, event.data),
}
