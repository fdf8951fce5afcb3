"""The staff aggregate, which is one token with a name and a role."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData

AUDITOR = "auditor"
OPERATOR = "operator"
CLUB = "club"  # A club's token is created and revoked like a staff token, but has no staff rights.
ROLES = (AUDITOR, OPERATOR, CLUB)


class StaffAppointed(EventData, frozen=True, omit_defaults=True):
    """A token is created for `name`, whose `role` is `auditor`, `operator` or `club`.

    `token_digest` is the token's hash. `derivable` is as in `PlayerRegistered`.
    """

    name: str
    role: str
    token_digest: str
    derivable: bool = True


class StaffTokenReplaced(EventData, frozen=True, omit_defaults=True):
    """The holder gets a new token, whose hash is `token_digest`.

    `derivable` is as in `PlayerRegistered`.
    """

    token_digest: str
    derivable: bool = True


class StaffTokenEnded(EventData, frozen=True):
    """The token stops working, and the holder has none until it is replaced.

    `reason` is `key_rotated` or `restored`.
    """

    reason: str


class StaffRevoked(EventData, frozen=True):
    """The token is revoked."""


class Staff(Aggregate, frozen=True):
    name: str
    role: str
    token_digest: str  # This is empty if the token has ended.
    token_is_derivable: bool
    appointed: str
    revoked: str | None = None


def _apply_appointed(_: None, event: Event[StaffAppointed]) -> Staff:
    data = event.data
    token = data.token_digest, data.derivable
    return Staff(event.stream, event.version, data.name, data.role, *token, event.time)


def _apply_token_replaced(staff: Staff, event: Event[StaffTokenReplaced]) -> Staff:
    return replace(
        staff,
        version=event.version,
        token_digest=event.data.token_digest,
        token_is_derivable=event.data.derivable,
    )


def _apply_token_ended(staff: Staff, event: Event[StaffTokenEnded]) -> Staff:
    return replace(staff, version=event.version, token_digest="", token_is_derivable=False)


def _apply_revoked(staff: Staff, event: Event[StaffRevoked]) -> Staff:
    return replace(staff, version=event.version, revoked=event.time)


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Staff]] = {
    StaffAppointed: _apply_appointed,
    StaffTokenReplaced: _apply_token_replaced,
    StaffTokenEnded: _apply_token_ended,
    StaffRevoked: _apply_revoked,
}
