"""Authenticates callers, and decides what they may see."""

import hmac
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ceelo_es.domain.admin.staff import AUDITOR, CLUB, OPERATOR, Staff
from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, SYSTEM, Aggregate
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player, account_deleted
from ceelo_es.errors import CeeloError, Forbidden, NotFound, Unauthorized
from ceelo_es.store.keys import Keys

PLAYER = "player"

ANYONE: Sequence[str] = ()
PLAYERS = (PLAYER,)
STAFF = (AUDITOR, OPERATOR)
AUDITORS = (AUDITOR,)
OPERATORS = (OPERATOR,)
SIGNED_IN = (*PLAYERS, *STAFF)
ACCOUNT_OWNERS = (PLAYER, CLUB, OPERATOR)
HAVE_A_FEED = (PLAYER, CLUB)

# Looks up an aggregate by its id.
Find = Callable[[str], Aggregate | None]


class Caller(NamedTuple):
    """The identity behind a request. `actor` is the name that the caller's events record."""

    id: str
    # The role is PLAYER, a staff role, CLUB, CLOCK, SYSTEM, or "" for an anonymous caller.
    role: str
    actor: str
    token_digest: str | None = None  # This is None for internal callers, which have no token.
    # If the caller's session or account has ended, this is the command that ended it.
    ended_by: str | None = None
    club: str | None = None  # If a club is acting for one of its members, this is the club's id.

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF

    def require(self, roles: Sequence[str]) -> None:
        """Refuses a caller who has none of the roles. An empty `roles` allows anyone."""
        if roles and not self.role:
            raise token_required()
        if roles and self.role not in roles:
            detail = f"This needs the role {' or '.join(roles)}, but your role is {self.role}."
            if self.role == CLUB and PLAYER in roles:
                detail += " To act for a member, send their id as `Ceelo-Player`."
            raise Forbidden("wrong_role", detail)

    def ended_error(self) -> CeeloError:
        """Returns the error for a caller with `ended_by`. A club's own token is still good."""
        return account_deleted(self.id) if self.club else invalid_token()


NOBODY = Caller("", "", "")
THE_CLOCK = Caller(CLOCK, CLOCK, CLOCK)
THE_SYSTEM = Caller(SYSTEM, SYSTEM, SYSTEM)


def as_player(id: str) -> Caller:
    return Caller(id, PLAYER, id)


def holder_id(token: str) -> str | None:
    """Returns the id at the start of a token, or None if it is malformed."""
    id = token.partition(".")[0]
    return id if _is_well_formed_id(id) else None


def _is_well_formed_id(id: str) -> bool:
    return len(id) == 36 and id.isascii() and id.isprintable()


def caller_with(find: Find, holder: str | None, digest: str, member: str | None = None) -> Caller:
    """Authenticates a token by its digest.

    Returns the token's holder or, if `member` is given, the member for whom that club acts.
    """
    caller = _authenticate_holder(digest, find(holder) if holder else None)
    if member is None or (caller.role, caller.id) == (PLAYER, member):
        return caller
    player = find(member) if caller.role == CLUB and _is_well_formed_id(member) else None
    if isinstance(player, Player) and player.club == caller.id:
        ended_by = player.ended_tokens.command if player.deleted else None
        return Caller(member, PLAYER, member, digest, ended_by, caller.id)
    if caller.ended_by:
        raise invalid_token()
    raise Forbidden(
        "not_your_member", "Only a club can act for a player, and only for its own members."
    )


def _authenticate_holder(digest: str, holder: Aggregate | None) -> Caller:
    """Accepts the holder's current token, or one of the last that a player has ended.

    An ended token lets a player retry the request that ended it. Such a caller has
    `ended_by` set, and must not be allowed to do anything else.
    """
    match holder:
        case Player() if holder.session_with(digest):
            return Caller(holder.id, PLAYER, holder.id, digest)
        case Player(ended_tokens=ended) if digest in ended.digests:
            return Caller(holder.id, PLAYER, holder.id, digest, ended.command)
        case Staff(revoked=None) if hmac.compare_digest(holder.token_digest, digest):
            return Caller(holder.id, holder.role, STAFF_PREFIX + holder.name, digest)
    raise invalid_token(of_a_club=isinstance(holder, Staff) and holder.role == CLUB)


def require_owner(caller: Caller, player: Player) -> None:
    """Refuses everyone but the player, their club and staff."""
    if not (caller.is_staff or caller.id in (player.id, player.club)):
        raise Forbidden("not_yours", "Only that player, their club and staff can do this.")


def token_required() -> Unauthorized:
    return Unauthorized("token_required", "Send a token, as `Authorization: Bearer TOKEN`.")


def invalid_token(of_a_club: bool = False) -> Unauthorized:
    detail = (
        "The token is unknown, replaced or revoked. Unless its account is deleted, the server's "
        "operator can issue a new one."
    )
    return Unauthorized("invalid_token", detail, of_a_club=of_a_club)


def visible(match: Match, caller: Caller, invite: str | None, keys: Callable[[], Keys]) -> Match:
    """Returns the match if the caller may see it. To an outsider, a private match is not found.

    `keys` may ask the store which keys are in force, so it is called only to check an invite.
    """
    if not match.options.private or caller.is_staff or caller.id in match.insiders():
        return match
    if invite and hmac.compare_digest(invite.encode(), keys().invite_to(match.id).encode()):
        return match
    # A bettor once had the invite, and may have lost it since.
    if caller.id in match.all_bettors():
        return match
    raise NotFound("match", match.id)
