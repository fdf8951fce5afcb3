"""Issues tokens. The store keeps only their hashes, and no token follows from it and its keys.

A repeated request must get its token again. So the token of a request that has an idempotency key
is derived from that request's own secrets. Any other token is random.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterator
from typing import NamedTuple

from ceelo_es import system
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.domain.admin.staff import StaffAppointed, StaffTokenReplaced
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.players.events import PlayerRegistered, SessionStarted, TokenReplaced
from ceelo_es.errors import Refusal
from ceelo_es.store.keys import Keys, digest_of

ISSUING_EVENTS = (
    PlayerRegistered,
    TokenReplaced,
    SessionStarted,
    StaffAppointed,
    StaffTokenReplaced,
)
_SECRET_BYTES = 30


class IssuedToken(NamedTuple):
    """What an event records about a token."""

    digest: str
    is_derivable: bool


def new_token(keys: Keys, holder: str, command: str, key: IdempotencyKey | None) -> str:
    if key and (key.bearer or key.is_secret):
        return _from_request(keys, holder, command, key)
    return f"{holder}.{urlsafe_b64encode(system.random_bytes(_SECRET_BYTES)).decode()}"


def token_of_repeat(keys: Keys, event: AnyEvent, key: IdempotencyKey) -> str | None:
    """Returns the token that a request's first event issued, if it issued one."""
    if not isinstance(event.data, ISSUING_EVENTS):
        return None
    for token in _candidates(keys, event, key):
        if digest_of(token) == event.data.token_digest:
            return token
    raise Refusal(
        "token_not_repeatable",
        "That request succeeded, but it was sent with another bearer token, so the token that it "
        "issued cannot be shown again. Replace the player's token.",
    )


def _candidates(keys: Keys, event: AnyEvent, key: IdempotencyKey) -> Iterator[str]:
    holder, command = event.stream, event.command
    yield _from_request(keys, holder, command, key)
    yield key.bearer  # A player who replaced their own token may repeat that with the new one.
    # Versions 1.0 and 1.1 derived every token from the token key and the log alone.
    yield f"{holder}.{keys.lasting_secret(f'token|{holder}|{command}', _SECRET_BYTES)}"


def _from_request(keys: Keys, holder: str, command: str, key: IdempotencyKey) -> str:
    purpose = f"request token|{holder}|{command}|{key.bearer}|{key.as_sent}"
    return f"{holder}.{keys.lasting_secret(purpose, _SECRET_BYTES)}"
