"""The Flask app."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

from flask import Flask, Request, Response, current_app, request
from flask_cors import CORS
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import MapAdapter, Rule

from api.bootstrap import Services
from api.http import errors, openapi
from api.http.responses import for_flask
from api.http.routing import Endpoint, Parsed
from api.routes import (
    audit,
    disputes,
    feed,
    health,
    matches,
    pages,
    play,
    players,
    proofs,
    support,
    tournaments,
)
from api.routes.audit_lists import PROVENANCE_HEADERS
from ceelo_es.domain.times import from_micros

BLUEPRINTS = [
    module.routes
    for module in (
        players,
        feed,
        play,
        matches,
        tournaments,
        proofs,
        disputes,
        audit,
        support,
        health,
    )
]
# A key of the WSGI environ: the route that answered.
ROUTE = "ceelo.route"
SOCKET = "/v1/socket"

_MOST_PATHS_KEPT, _SHORT_PATH = 1024, 100  # those of a match in play come again and again
_EXPOSED = ("ETag", "Retry-After", "Location", "X-Request-ID", "Ceelo-Time")
_EVERY_REPLY = [("X-Content-Type-Options", "nosniff")]
_API_REPLY = [*_EVERY_REPLY, ("Cache-Control", "no-store")]
_PAGE = [
    *_EVERY_REPLY,
    ("Referrer-Policy", "no-referrer"),  # an address can hold an invite
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
]


class App(Flask):
    def __init__(self, services: Services) -> None:
        super().__init__(__name__, static_folder=None)
        self.services = self.extensions["ceelo"] = services
        self.url_map.merge_slashes = False
        self._recall_command = lru_cache(_MOST_PATHS_KEPT)(self._find_command)
        for blueprint in (*BLUEPRINTS, pages.routes):
            self.register_blueprint(blueprint)
        self.add_url_rule("/openapi.json", "openapi", _openapi)
        self.add_url_rule(SOCKET, "socket", _not_upgraded)
        errors.install(self)
        self.register_error_handler(NotFound, _not_found)
        self.after_request(_add_headers)
        if origins := services.settings.cors_origins:
            CORS(
                self,
                origins="*" if "*" in origins else [f"^{re.escape(origin)}$" for origin in origins],
                expose_headers=[*_EXPOSED, *PROVENANCE_HEADERS],
                always_send=False,
                max_age=3600,
            )

    def wsgi_app(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        self.believe_proxies(environ)
        return super().wsgi_app(environ, start_response)

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        return None if request is None else self._adapter_for(request.path, request.method)

    def parse_command(self, environ: dict[str, Any]) -> Parsed:
        """The first half of a POST, for a server that commits commands in groups.

        It pushes no request context, which would cost about an eighth of a command.
        """
        asked = self.request_class(environ, populate_request=False)  # or they would be a cycle
        find = self._recall_command if len(asked.path) <= _SHORT_PATH else self._find_command
        asked.url_rule, arguments = find(asked.path)
        environ[ROUTE] = asked.url_rule.rule
        endpoint = self.view_functions[asked.url_rule.endpoint]
        assert isinstance(endpoint, Endpoint)
        return endpoint.parse(self.services, asked, **arguments)

    def route_of(self, environ: dict[str, Any]) -> str:
        """For the log line of a request that was refused, or dropped, before it was parsed."""
        asked = self.request_class(environ)
        try:
            rule, _ = self._adapter_for(asked.path, asked.method).match(return_rule=True)
        except HTTPException:
            return ""
        return rule.rule

    def headers_for(self, environ: dict[str, Any]) -> list[tuple[str, str]]:
        """Those that the app would have added to the reply to a request that it did not see."""
        if not (self.services.settings.cors_origins and "HTTP_ORIGIN" in environ):
            return _api_headers(self.services)
        with self.request_context(environ):
            added = self.process_response(Response()).headers
        return [(name, value) for name, value in added if not name.startswith("Content-")]

    def believe_proxies(self, environ: dict[str, Any]) -> None:
        if proxies := self.services.settings.trusted_proxies:
            # It changes the environ in place, so it needs no app behind it.
            fix: Any = ProxyFix(lambda *_: (), x_for=proxies, x_proto=1)
            fix(environ, None)

    def _find_command(self, path: str) -> tuple[Rule, Mapping[str, Any]]:
        return self._adapter_for(path, "POST").match(return_rule=True)

    def _adapter_for(self, path: str, method: str) -> MapAdapter:
        """Routes depend on the path and the method alone, so the host need not be parsed."""
        return MapAdapter(self.url_map, "", "/", "", "http", path, method)


@cache
def _openapi_text() -> str:
    return json.dumps(openapi.document(BLUEPRINTS))


def _openapi() -> Response:
    return Response(_openapi_text(), mimetype="application/json")


def _not_upgraded() -> Response:
    raise errors.NotUpgraded


def _not_found(error: NotFound) -> Response:
    problem = errors.problem(error, request.environ)
    return pages.missing_page() if pages.is_for_a_page(request) else for_flask(problem)


def _api_headers(services: Services) -> list[tuple[str, str]]:
    return [*_API_REPLY, ("Ceelo-Time", from_micros(services.store.time.now_micros()))]


def _add_headers(response: Response) -> Response:
    asked: Request = request._get_current_object()  # type: ignore[attr-defined]
    rule = asked.url_rule
    asked.environ[ROUTE] = rule.rule if rule else ""
    is_page = rule.endpoint.startswith("pages.") if rule else pages.is_for_a_page(asked)
    for name, value in _PAGE if is_page else _api_headers(current_app.extensions["ceelo"]):
        response.headers.add(name, value)
    return response
