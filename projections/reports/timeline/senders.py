"""Says who sent a command: a member of staff, a club, or one of the player's sessions."""

from ceelo_es.domain.acting import Acting, acting_of
from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, SYSTEM, AnyEvent
from ceelo_es.domain.ledger.wallet_events import CashDebited
from ceelo_es.domain.players import events as e
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from projections.engine.origins import Origins

_PROCESSES = {CLOCK: "the clock", SYSTEM: "the server"}
# Versions 1.0 and 1.1 wrote these types without `acting`.
_ONCE_UNRECORDED = (CashDebited, e.TokenReplaced)


def describe_actor(event: AnyEvent) -> str | None:
    """Names the sender of an event that has no `acting`, unless that is simply a player."""
    if event.actor.startswith(STAFF_PREFIX):
        return f"the operator {quoted(event.actor.removeprefix(STAFF_PREFIX))}"
    if isinstance(event.data, _ONCE_UNRECORDED) and event.actor == event.stream:
        return "a session or club that was not recorded"
    return _PROCESSES.get(event.actor)


def describe_club(origins: Origins, club: str) -> str:
    return f"the club {quoted(origins.name_of_staff(club))}"


def describe_session(origins: Origins, start: AnyEvent) -> str:
    """Names a session after the event that started it."""
    data, time = start.data, to_the_second(start.time)
    if issuer := getattr(data, "issuer", None):
        return f"the session that signed in with {quoted(issuer)} at {time}"
    if type(data) is e.PlayerRegistered:
        receiver = f", which {describe_club(origins, data.club)} received" if data.club else ""
        return f"the token from the registration{receiver}"
    if start.actor.startswith(STAFF_PREFIX):
        return f"the token that {describe_actor(start)} issued at {time}"
    if club := (acting_of(start) or Acting()).club:
        return f"the token that {describe_club(origins, club)} obtained at {time}"
    if type(data) is e.TokenReplaced:
        return f"the replacement token from {time}"
    return f"the session that was added for another device at {time}"
