"""Who is asking, and what they may see."""

import hmac
from collections.abc import Sequence
from typing import NamedTuple

from ceelo_es.cash.player import Player
from ceelo_es.desk.staff import AUDITOR, OPERATOR, Staff
from ceelo_es.errors import Forbidden, NotFound, Unauthorized
from ceelo_es.events import CLOCK, STAFF_PREFIX, SYSTEM, Aggregate
from ceelo_es.match.state import Match
from ceelo_es.store.keys import Keys

PLAYER = "player"

ANYONE: Sequence[str] = ()
PLAYERS = (PLAYER,)
STAFF = (AUDITOR, OPERATOR)
OPERATORS = (OPERATOR,)
SIGNED_IN = (*PLAYERS, *STAFF)


class Caller(NamedTuple):
    id: str
    role: str  # PLAYER, a staff role, CLOCK, SYSTEM, or "" for nobody
    actor: str
    token_digest: str | None = None  # None inside the process, where no token is shown
    replaced_by: str | None = None  # if that token is a player's last but one, the command

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF

    def require(self, roles: Sequence[str]) -> None:
        if roles and not self.role:
            raise token_required()
        if roles and self.role not in roles:
            needed = " or ".join(roles)
            raise Forbidden("wrong_role", f"This takes the role {needed}; yours is {self.role}.")


NOBODY = Caller("", "", "")
THE_CLOCK = Caller(CLOCK, CLOCK, CLOCK)
THE_SYSTEM = Caller(SYSTEM, SYSTEM, SYSTEM)


def as_player(id: str) -> Caller:
    return Caller(id, PLAYER, id)


def holder_id(token: str) -> str | None:
    id = token.partition(".")[0]
    return id if len(id) == 36 and id.isascii() and id.isprintable() else None


def caller_with(digest: str, holder: Aggregate | None) -> Caller | None:
    """The holder as a caller, if the token with this digest is theirs, or was until the last."""
    match holder:
        case Player() if hmac.compare_digest(holder.token_digest, digest):
            return Caller(holder.id, PLAYER, holder.id, digest)
        case Player(former_token=(former, command)) if hmac.compare_digest(former, digest):
            return Caller(holder.id, PLAYER, holder.id, digest, command)
        case Staff(revoked=None) if hmac.compare_digest(holder.token_digest, digest):
            return Caller(holder.id, holder.role, STAFF_PREFIX + holder.name, digest)
    return None


def token_required() -> Unauthorized:
    return Unauthorized("token_required", "Send a token, as `Authorization: Bearer TOKEN`.")


def invalid_token() -> Unauthorized:
    return Unauthorized("invalid_token", "The token is unknown, replaced or revoked.")


def visible(match: Match, caller: Caller, invite: str | None, keys: Keys) -> Match:
    """To an outsider, a private match is one that does not exist."""
    if not match.options.private or caller.is_staff or match.seat_of(caller.id) is not None:
        return match
    if invite and hmac.compare_digest(invite.encode(), keys.invite_to(match.id).encode()):
        return match
    raise NotFound("match", match.id)
