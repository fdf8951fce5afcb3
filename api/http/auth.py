"""Finds out who is calling, and counts the request against their rate limit.

These checks refuse early what they can. The bus has the last word on who may send a command.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from api.http.scope import RequestScope
from ceelo_es.application.callers import NOBODY, Caller, token_required
from ceelo_es.application.rate_limits import RateLimits
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.errors import Unauthorized


class Credentials(NamedTuple):
    token: str | None  # Empty if the client sent something that is not a bearer token.
    member: str | None = None  # The player for whom a club acts.

    @classmethod
    def of(cls, token: str | None, member: str | None = None) -> "Credentials":
        return cls(token and token.strip(), member and member.strip().lower())

    @classmethod
    def from_headers(cls, environ: Mapping[str, Any]) -> "Credentials":
        token = None
        if (header := environ.get("HTTP_AUTHORIZATION")) is not None:
            scheme, _, rest = header.strip().partition(" ")
            token = rest if scheme.lower() == "bearer" else ""
        return cls.of(token, environ.get("HTTP_CEELO_PLAYER"))


# Looks up the holder of a token, or the member for whom its club acts.
Identify = Callable[[str, str | None], Caller]


class Authenticator:
    def __init__(self, rate_limits: RateLimits, identify: Identify, scope: RequestScope) -> None:
        self._rate_limits, self._identify, self._scope = rate_limits, identify, scope

    def require(
        self, credentials: Credentials, roles: Sequence[str], allow_ended_token: bool = False
    ) -> Caller:
        """Returns the caller, who must have one of the roles if any are given."""
        token, member = credentials
        caller = NOBODY
        try:
            if token:
                caller = self._identify(token, member)
        finally:
            self._count(caller)
        if caller.ended_by and not allow_ended_token:
            raise caller.ended_error()
        if token == "" or (token is None and member is not None):
            raise token_required()
        caller.require(roles)
        return caller

    def club_or_nobody(self, credentials: Credentials) -> Caller:
        """Ignores every token but a club's. Naming a member changes nothing."""
        club = NOBODY
        try:
            if credentials.token:
                caller = self._identify(credentials.token, credentials.member)
                if caller.club or caller.role == CLUB:
                    club = Caller(caller.club or caller.id, CLUB, caller.actor, caller.token_digest)
        except Unauthorized as refusal:
            # Otherwise a revoked club would register strangers, and take them for its members.
            if refusal.extra["of_a_club"]:
                raise
        finally:
            self._count(club)
        return club

    def _count(self, caller: Caller) -> None:
        """A request with no valid token counts against its address."""
        known = NOBODY if caller.ended_by else caller
        self._rate_limits.request(known.id or self._scope.source)
        self._scope.caller = known
