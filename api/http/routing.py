"""Declaring a route: who may call it, what it takes and what it gives. OpenAPI reads the same."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypedDict, TypeVar, Unpack, get_type_hints

import msgspec
from flask import Blueprint, Request, Response, current_app, request
from marshmallow import Schema

from api.bootstrap import Services
from api.http import parsing, responses
from api.http.auth import admit, admit_club
from api.http.responses import EncodedReply
from api.schemas.fields import is_id
from api.schemas.requests import Nothing
from ceelo_es.application.callers import ANYONE, NOBODY, Caller
from ceelo_es.application.commands import Command, Register
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.application.unit_of_work import Result
from ceelo_es.errors import NotFound

_encode = msgspec.json.Encoder().encode


@dataclass(slots=True)
class Call:
    """One request, checked."""

    services: Services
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
        return self.services.settings.public_url or self.request.host_url.rstrip("/")

    def header(self, name: str) -> str | None:
        return self.request.headers.get(name)


class Parsed(NamedTuple):
    """A command that is ready for the service, and the way from its result to its reply."""

    caller: Caller
    command: Command
    key: IdempotencyKey | None
    render: Callable[[Result], EncodedReply]
    look_up: Callable[[], Command] | None  # reads the store, and gives the command to send instead


F = TypeVar("F", bound=Callable[[Call], Any])
# Picks what the reply's schema dumps. It never reads the store.
Show = Callable[[Call, Result], object]
# Completes a command with what only a projection knows.
LookUp = Callable[[Services, Any], Command]


class Terms(TypedDict, total=False):
    query: type[Schema]
    body: type[Schema]
    examples: Mapping[str, Any]  # of the body, by name
    statuses: Sequence[int]  # of success; the first is the usual one
    media: Sequence[str]  # what it gives in place of JSON
    headers: Mapping[str, str]  # of a success, each with what it means
    etag: bool
    checks_token: bool  # False ignores any token
    checks_club_token: bool  # even so
    takes_replaced_token: bool  # for a repeat of the request that replaced it
    look_up: LookUp


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    function: Callable[[Call], Any]
    reply: type[Schema] | None
    who: Sequence[str]
    show: Show | None = None
    query: type[Schema] = Nothing
    body: type[Schema] = Nothing
    examples: Mapping[str, Any] = field(default_factory=dict)
    statuses: Sequence[int] = (200,)
    media: Sequence[str] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    etag: bool = False
    checks_token: bool = True
    checks_club_token: bool = False
    takes_replaced_token: bool = False
    look_up: LookUp | None = None


class Routes(Blueprint):
    """A blueprint's name and a function's are in receipts and cursors, so neither may change."""

    def __init__(self, name: str, about: str) -> None:
        super().__init__(name, __name__)
        self.about = about
        self.declared: list[Route] = []

    def read(
        self,
        path: str,
        reply: type[Schema] | None,
        who: Sequence[str] = ANYONE,
        **terms: Unpack[Terms],
    ) -> Callable[[F], F]:
        """The function gives what `reply` dumps, or a whole Response."""

        def declare(function: F) -> F:
            self._add(Route("GET", path, function, reply, who, **terms))
            return function

        return declare

    def command(
        self, path: str, reply: type[Schema], show: Show, **terms: Unpack[Terms]
    ) -> Callable[[F], F]:
        """The function gives a command, whose type says who may send it."""

        def declare(function: F) -> F:
            who = get_type_hints(function)["return"].roles
            self._add(Route("POST", path, function, reply, who, show, **terms))
            return function

        return declare

    def _add(self, route: Route) -> None:
        self.declared.append(route)
        self.add_url_rule(
            route.path, route.function.__name__, Endpoint(route), methods=[route.method]
        )


class Endpoint:
    """A route as Flask calls it."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._query, self._body = route.query(), route.body()
        self._reply = (route.reply or Nothing)()

    def __call__(self, id: str | None = None) -> Response:
        services: Services = current_app.extensions["ceelo"]
        asked: Request = request._get_current_object()  # type: ignore[attr-defined]
        if self._route.method == "POST":
            caller, command, key, render, look_up = self.parse(services, asked, id)
            command = look_up() if look_up else command
            return responses.for_flask(render(services.bus.handle(caller, command, key)))
        value = self._route.function(self._checked(services, asked, id))
        if isinstance(value, Response):
            return value
        return responses.for_flask(responses.as_json(self._reply, value))

    def parse(self, services: Services, asked: Request, id: str | None = None) -> Parsed:
        call = self._checked(services, asked, id)
        command: Command = self._route.function(call)
        render, look_up = partial(self._render, call), self._route.look_up
        key = _key_of(call, command)
        return Parsed(
            call.caller, command, key, render, look_up and partial(look_up, services, command)
        )

    def _render(self, call: Call, result: Result) -> EncodedReply:
        route = self._route
        assert route.show
        return responses.as_json(self._reply, route.show(call, result), route.statuses[0])

    def _checked(self, services: Services, asked: Request, id: str | None) -> Call:
        route, posts = self._route, self._route.method == "POST"
        caller = NOBODY
        if route.checks_token:
            caller = admit(services, asked, route.who, route.takes_replaced_token)
        elif route.checks_club_token:
            caller = admit_club(services, asked)
        if id is not None and not is_id(id):
            raise NotFound("such thing: an id is a UUID, and that in the path is not")
        query = parsing.query_of(asked, self._query) if asked.query_string or not posts else {}
        body = parsing.body_of(asked, self._body) if posts else {}
        return Call(services, asked, caller, (id or "").lower(), body, query)


def _key_of(call: Call, command: Command) -> IdempotencyKey | None:
    sent = parsing.idempotency_key(call.request)
    if sent is None:
        return None
    keys = call.services.bus.keys
    asked = _encode([call.request.endpoint, call.id, sorted(call.body.items())])
    if call.caller.id or not isinstance(command, Register):
        return IdempotencyKey.of(keys, call.caller.id, sent, asked)
    # The name stands for the caller, and anyone can guess it, so the key must be the secret.
    key = IdempotencyKey.of(keys, command.name.folded, sent, asked)
    return key if key.is_secret else None
