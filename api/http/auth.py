"""Who is calling, and whether they are within their rate."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Request

from api.bootstrap import Services
from ceelo_es.application.callers import NOBODY, Caller, invalid_token, token_required
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.errors import Unauthorized

# Keys of the WSGI environ. Who called, for the log line:
CALLER = "ceelo.caller"
# The club that acted for them:
CLUB_BEHIND = "ceelo.club"
# Whose the token is, or the error that says why not, if the server has already looked it up:
IDENTITY = "ceelo.identity"


def bearer_token(environ: Mapping[str, Any]) -> str | None:
    header: str | None = environ.get("HTTP_AUTHORIZATION")
    if header is None:
        return None
    scheme, _, token = header.strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def member_named(environ: Mapping[str, Any]) -> str | None:
    """The player for whom a club acts."""
    header: str | None = environ.get("HTTP_CEELO_PLAYER")
    return header if header is None else header.strip().lower()


def admit(services: Services, asked: Request, roles: Sequence[str], takes_replaced: bool) -> Caller:
    """Refuses early what it can. The service has the last word on who may send a command."""
    caller, token = NOBODY, bearer_token(asked.environ)
    try:
        caller = _identified(services, asked.environ, token)
    finally:
        _count(services, asked, caller)
    if caller.replaced_by and not takes_replaced:
        raise invalid_token()
    if token == "" or (token is None and member_named(asked.environ) is not None):
        raise token_required()
    caller.require(roles)
    return caller


def admit_club(services: Services, asked: Request) -> Caller:
    """For a route that ignores every token but a club's. Naming a member changes nothing."""
    club = NOBODY
    try:
        caller = _identified(services, asked.environ, bearer_token(asked.environ))
        if caller.club or caller.role == CLUB:
            club = Caller(caller.club or caller.id, CLUB, caller.actor, caller.token_digest)
    except Unauthorized as refusal:
        if refusal.extra["of_a_club"]:  # or it would register strangers, and think them members
            raise
    finally:
        _count(services, asked, club)
    return club


def _identified(services: Services, environ: Mapping[str, Any], token: str | None) -> Caller:
    if not token:
        return NOBODY
    found = environ.get(IDENTITY) or services.bus.identify(token, member_named(environ))
    if isinstance(found, Exception):
        raise found
    return found


def _count(services: Services, asked: Request, caller: Caller) -> None:
    """Once, though a long poll is admitted again when its wait is over."""
    known_as, counted = "" if caller.replaced_by else caller.id, CALLER in asked.environ
    if not counted:
        services.rate_limits.request(known_as or asked.remote_addr or "")
    asked.environ[CALLER], asked.environ[CLUB_BEHIND] = known_as, caller.club
