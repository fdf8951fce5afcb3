"""Declaring a route: who may call it, what it takes and what it gives. OpenAPI reads the same."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import msgspec
from flask import Blueprint, Request, Response, request
from marshmallow import Schema

from api import parsing
from api.replying import as_json
from api.schemas.fields import is_id
from api.schemas.requests import Nothing
from api.site import Site, current_site
from ceelo_es.desk.staff import AUDITOR, OPERATOR
from ceelo_es.errors import Forbidden, NotFound, Unauthorized
from ceelo_es.service.callers import NOBODY, PLAYER, Caller
from ceelo_es.service.change import Change, Done
from ceelo_es.service.service import Once

ANYONE: tuple[str, ...] = ()
PLAYERS = (PLAYER,)
STAFF = (AUDITOR, OPERATOR)
OPERATORS = (OPERATOR,)
SIGNED_IN = (*PLAYERS, *STAFF)

# Keys of the WSGI environ: who called, for the log line, and an error to answer with.
CALLER = "ceelo.caller"
FAILURE = "ceelo.failure"
# A key this long cannot be guessed, so it may stand in for a token.
SECRET_KEY_CHARACTERS = 32

_encode = msgspec.json.Encoder().encode


@dataclass(slots=True)
class Call:
    """One request, checked."""

    site: Site
    request: Request
    caller: Caller
    id: str  # from the path
    body: dict[str, Any]
    query: dict[str, Any]

    @property
    def address(self) -> str:
        return self.request.remote_addr or ""

    @property
    def base_url(self) -> str:
        return self.site.settings.public_url or self.request.host_url.rstrip("/")

    def header(self, name: str) -> str | None:
        return self.request.headers.get(name)

    def once(self, owner: str, least: int = 1) -> Once | None:
        key = parsing.idempotency_key(self.request)
        if key is None or len(key) < least:
            return None
        asked = [self.request.endpoint, self.id, sorted(self.body.items())]
        return self.site.service.once(owner, key, _encode(asked))

    def run(self, command: Callable[[Change], None]) -> Done:
        return self.site.service.run(self.caller, command, self.once(self.caller.id))


View = Callable[[Call], Any]


class Terms(TypedDict, total=False):
    who: Sequence[str]
    query: type[Schema]
    body: type[Schema]
    statuses: Sequence[int]  # of success; the first is the usual one
    media: Sequence[str]  # besides JSON
    etag: bool
    checks_token: bool  # False leaves the token to the view


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    view: View
    reply: type[Schema] | None
    who: Sequence[str] = ANYONE
    query: type[Schema] = Nothing
    body: type[Schema] = Nothing
    statuses: Sequence[int] = (200,)
    media: Sequence[str] = ()
    etag: bool = False
    checks_token: bool = True


class Routes(Blueprint):
    def __init__(self, name: str, about: str) -> None:
        super().__init__(name, __name__)
        self.about = about
        self.declared: list[Route] = []

    def read(
        self, path: str, reply: type[Schema] | None, **terms: Unpack[Terms]
    ) -> Callable[[View], View]:
        return lambda view: self._add(Route("GET", path, view, reply, **terms))

    def command(
        self, path: str, reply: type[Schema], **terms: Unpack[Terms]
    ) -> Callable[[View], View]:
        return lambda view: self._add(Route("POST", path, view, reply, **terms))

    def _add(self, route: Route) -> View:
        self.declared.append(route)
        self.add_url_rule(route.path, route.view.__name__, _handler(route), methods=[route.method])
        return route.view


def _handler(route: Route) -> Callable[..., Response]:
    query_schema, body_schema, commands = route.query(), route.body(), route.method == "POST"

    def handle(id: str | None = None) -> Response:
        site: Site = current_site()
        asked: Request = request._get_current_object()  # type: ignore[attr-defined]
        # When a shared commit fails, its requests come through again to get their 503.
        if failure := asked.environ.get(FAILURE):
            raise failure
        # The token is checked in the command's own transaction, so a revoked one does nothing.
        with site.service.writer.together() if commands else nullcontext():
            caller = admit(site, asked, route.who) if route.checks_token else NOBODY
            if id is not None and not is_id(id):
                raise NotFound("such thing: an id is a UUID, and that in the path is not")
            has_query = asked.query_string or not commands
            query = parsing.query_of(asked, query_schema) if has_query else {}
            body = parsing.body_of(asked, body_schema) if commands else {}
            reply = route.view(Call(site, asked, caller, (id or "").lower(), body, query))
        return reply if isinstance(reply, Response) else as_json(reply, route.statuses[0])

    return handle


def bearer_token(asked: Request) -> str | None:
    header: str | None = asked.environ.get("HTTP_AUTHORIZATION")
    if header is None:
        return None
    scheme, _, token = header.strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def admit(site: Site, asked: Request, roles: Sequence[str]) -> Caller:
    """Who is calling, if he is within his rate and has one of the roles."""
    caller, token = NOBODY, bearer_token(asked)
    try:
        if token:
            caller = site.service.authenticate(token)
    finally:
        site.rate_limits.request(caller.id or asked.remote_addr or "")
    asked.environ[CALLER] = caller.id
    if not caller.role and (roles or token is not None):
        raise Unauthorized("token_required", "Send a token, as `Authorization: Bearer TOKEN`.")
    if roles and caller.role not in roles:
        needed = " or ".join(roles)
        raise Forbidden("wrong_role", f"This takes the role {needed}; yours is {caller.role}.")
    return caller
