"""Who is calling, and whether they are within their rate."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Request

from api.wiring import Wiring
from ceelo_es.service.callers import NOBODY, Caller, invalid_token, token_required

# Keys of the WSGI environ. Who called, for the log line:
CALLER = "ceelo.caller"
# Whose the token is, or the error that says why not, if the server has already looked it up:
IDENTITY = "ceelo.identity"


def bearer_token(environ: Mapping[str, Any]) -> str | None:
    header: str | None = environ.get("HTTP_AUTHORIZATION")
    if header is None:
        return None
    scheme, _, token = header.strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def admit(wiring: Wiring, asked: Request, roles: Sequence[str], takes_replaced: bool) -> Caller:
    """Refuses early what it can. The service has the last word on who may send a command."""
    caller, token = NOBODY, bearer_token(asked.environ)
    try:
        if token:
            found = asked.environ.get(IDENTITY) or wiring.service.identify(token)
            if isinstance(found, Exception):
                raise found
            caller = found
    finally:
        known_as = "" if caller.replaced_by else caller.id
        wiring.rate_limits.request(known_as or asked.remote_addr or "")
    asked.environ[CALLER] = known_as
    if caller.replaced_by and not takes_replaced:
        raise invalid_token()
    if token == "":
        raise token_required()
    caller.require(roles)
    return caller
