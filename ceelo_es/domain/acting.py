"""Which credential sent a player's command. An event's `actor` names only the player."""

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es.domain.events import AnyEvent


class Acting(Struct, frozen=True, gc=False, omit_defaults=True):
    """Either the id of one of the player's sessions, or the id of the club that acted for them."""

    session: str | None = None
    club: str | None = None


def acting_of(event: AnyEvent) -> Acting | None:
    """Returns None if the event's type has no `acting`, or the player did not send its command."""
    return getattr(event.data, "acting", None)


def without_acting(event: AnyEvent) -> AnyEvent:
    return replace(event, data=replace(event.data, acting=None)) if acting_of(event) else event
