"""Declares a route: who may call it, what it takes and what it returns.

Flask, the socket and the OpenAPI document all read the same declaration.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypedDict, TypeVar, Unpack, get_type_hints

from flask import Blueprint, Response, current_app
from marshmallow import Schema

from api.bootstrap import Services
from api.http.scheduler import Pool
from api.http.scope import RequestScope, ScopedRequest
from api.schemas.requests import Nothing
from ceelo_es.application.callers import ANYONE, Caller
from ceelo_es.application.commands import Command
from ceelo_es.application.result import Result


@dataclass(slots=True)
class Call:
    """The argument of a view: one request, authenticated and validated."""

    services: Services
    request: ScopedRequest  # For a socket's message, this is the request that opened the socket.
    scope: RequestScope
    caller: Caller
    id: str  # The <id> in the path.
    body: dict[str, Any]
    query: dict[str, Any]
    if_match: str | None

    @property
    def base_url(self) -> str:
        return self.services.settings.public_url or self.request.host_url.rstrip("/")

    def location(self, path: str) -> tuple[str, str]:
        """Returns the Location header for a path of the API."""
        return "Location", self.services.settings.public_path + path

    def header(self, name: str) -> str | None:
        return self.request.headers.get(name)


F = TypeVar("F", bound=Callable[[Call], Any])
# Picks, from a command's result, what the reply's schema dumps. It must not read the store.
Serializer = Callable[[Call, Result], object]
# Completes a command with what only a projection knows. It runs on a thread.
LookUp = Callable[[Services, Any], Command]


class RouteOptions(TypedDict, total=False):
    query: type[Schema]
    body: type[Schema]
    examples: Mapping[str, Any]  # Examples of the body, by name.
    statuses: Sequence[int]  # The statuses of success. The first is the default.
    media: Sequence[str]  # The media types that the route returns instead of JSON.
    headers: Mapping[str, str]  # The headers of a success, each with its description.
    etag: bool
    checks_token: bool  # False ignores any token.
    checks_club_token: bool  # With `checks_token=False`, a club's token still counts.
    takes_ended_token: bool  # A token may repeat the request that ended it.
    waits_for_provider: bool  # The view may wait for an identity provider.
    look_up: LookUp
    look_up_is_slow: bool  # It runs among the audit reads, and may outlast a command's timeout.
    # If the request has `wait`, this runs on the event loop before the view, and does the waiting.
    long_poll: Callable[[Call], None]
    # The thread pool on which a read's view runs. With None the view stays on the event loop,
    # where it may wait for events but must not touch the store.
    pool: Pool | None


@dataclass(frozen=True)
class Route:
    endpoint: str
    method: str
    path: str
    function: Callable[[Call], Any]
    reply: type[Schema] | None
    who: Sequence[str]
    serializer: Serializer | None = None
    query: type[Schema] = Nothing
    body: type[Schema] = Nothing
    examples: Mapping[str, Any] = field(default_factory=dict)
    statuses: Sequence[int] = (200,)
    media: Sequence[str] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    etag: bool = False
    checks_token: bool = True
    checks_club_token: bool = False
    takes_ended_token: bool = False
    waits_for_provider: bool = False
    look_up: LookUp | None = None
    look_up_is_slow: bool = False
    long_poll: Callable[[Call], None] | None = None
    pool: Pool | None = "read"

    # Making an instance of a schema is slow, so a route makes each only once.

    @cached_property
    def query_schema(self) -> Schema:
        return self.query()

    @cached_property
    def body_schema(self) -> Schema:
        return self.body()

    @cached_property
    def reply_schema(self) -> Schema:
        return (self.reply or Nothing)()


class Routes(Blueprint):
    """A blueprint of declared routes.

    Receipts and cursors hash the endpoint, so never rename a blueprint or a view function.
    """

    def __init__(self, name: str, about: str, pool: Pool = "read") -> None:
        """`pool` is the default for the blueprint's reads."""
        super().__init__(name, __name__)
        self.about = about
        self._pool = pool
        self.declared: list[Route] = []

    def read(
        self,
        path: str,
        reply: type[Schema] | None,
        who: Sequence[str] = ANYONE,
        **options: Unpack[RouteOptions],
    ) -> Callable[[F], F]:
        """Declares a GET. Its view returns what `reply` dumps, or a whole Response."""
        options.setdefault("pool", self._pool)

        def declare(view: F) -> F:
            self._add(Route(self._endpoint_of(view), "GET", path, view, reply, who, **options))
            return view

        return declare

    def command(
        self,
        path: str,
        reply: type[Schema],
        serializer: Serializer,
        **options: Unpack[RouteOptions],
    ) -> Callable[[F], F]:
        """Declares a POST. Its view returns a command, whose type says who may send it."""

        def declare(view: F) -> F:
            endpoint, who = self._endpoint_of(view), get_type_hints(view)["return"].roles
            self._add(Route(endpoint, "POST", path, view, reply, who, serializer, **options))
            return view

        return declare

    def _endpoint_of(self, view: Callable[[Call], Any]) -> str:
        return f"{self.name}.{view.__name__}"

    def _add(self, route: Route) -> None:
        self.declared.append(route)
        view = partial(_dispatch, route)
        self.add_url_rule(route.path, route.function.__name__, view, methods=[route.method])


def _dispatch(route: Route, id: str | None = None) -> Response:
    """This is the function that Flask calls for every declared route."""
    response: Response = current_app.extensions["dispatcher"].handle_request(route, id)
    return response
