"""Who is asking, and what they may see."""

import hmac
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ceelo_es.domain.admin.staff import AUDITOR, CLUB, OPERATOR, Staff
from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, SYSTEM, Aggregate
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Forbidden, NotFound, Unauthorized
from ceelo_es.store.keys import Keys

PLAYER = "player"

ANYONE: Sequence[str] = ()
PLAYERS = (PLAYER,)
STAFF = (AUDITOR, OPERATOR)
OPERATORS = (OPERATOR,)
SIGNED_IN = (*PLAYERS, *STAFF)
HAVE_A_FEED = (PLAYER, CLUB)

Find = Callable[[str], Aggregate | None]


class Caller(NamedTuple):
    id: str
    role: str  # PLAYER, a staff role, CLUB, CLOCK, SYSTEM, or "" for nobody
    actor: str
    token_digest: str | None = None  # None inside the process, where no token is shown
    replaced_by: str | None = None  # if that token is a player's last but one, the command
    club: str | None = None  # whose token it is, if a club acts for this member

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
    return id if _is_plain_id(id) else None


def _is_plain_id(id: str) -> bool:
    return len(id) == 36 and id.isascii() and id.isprintable()


def caller_with(find: Find, holder: str | None, digest: str, member: str | None = None) -> Caller:
    """The holder of the token with this digest, or the member for whom that club acts."""
    caller = _holding(digest, find(holder) if holder else None)
    if member is None or (caller.role, caller.id) == (PLAYER, member):
        return caller
    player = find(member) if caller.role == CLUB and _is_plain_id(member) else None
    if isinstance(player, Player) and player.club == caller.id:
        return Caller(member, PLAYER, member, digest, club=caller.id)
    if caller.replaced_by:
        raise invalid_token()
    raise Forbidden("not_your_member", "Only a club can act for a player, and only for its own.")


def _holding(digest: str, holder: Aggregate | None) -> Caller:
    """The token must be theirs, or a player's last but one."""
    match holder:
        case Player() if hmac.compare_digest(holder.token_digest, digest):
            return Caller(holder.id, PLAYER, holder.id, digest)
        case Player(former_token=(former, command)) if hmac.compare_digest(former, digest):
            return Caller(holder.id, PLAYER, holder.id, digest, command)
        case Staff(revoked=None) if hmac.compare_digest(holder.token_digest, digest):
            return Caller(holder.id, holder.role, STAFF_PREFIX + holder.name, digest)
    raise invalid_token(of_a_club=isinstance(holder, Staff) and holder.role == CLUB)


def token_required() -> Unauthorized:
    return Unauthorized("token_required", "Send a token, as `Authorization: Bearer TOKEN`.")


def invalid_token(of_a_club: bool = False) -> Unauthorized:
    detail = "The token is unknown, replaced or revoked."
    return Unauthorized("invalid_token", detail, of_a_club=of_a_club)


def visible(match: Match, caller: Caller, invite: str | None, keys: Keys) -> Match:
    """To an outsider, a private match is one that does not exist."""
    if not match.options.private or caller.is_staff or caller.id in match.insiders():
        return match
    if invite and hmac.compare_digest(invite.encode(), keys.invite_to(match.id).encode()):
        return match
    if caller.id in match.all_bettors():  # who had the invite, and may have lost it
        return match
    raise NotFound("match", match.id)
