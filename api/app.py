"""The Flask app. It needs the server in api/server, which runs each request in a greenlet."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from typing import Any

import msgspec
from flask import Flask, Request, Response
from flask_cors import CORS
from werkzeug.exceptions import NotFound
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import MapAdapter, Rule

from api.bootstrap import Services
from api.http import errors, openapi
from api.http.dispatch import Dispatcher, current_request
from api.http.json_log import request_id
from api.http.routing import Route
from api.http.scope import ScopedRequest
from api.live import asyncapi, session
from api.live.broadcaster import Broadcaster
from api.routes import (
    accounts,
    audit,
    audit_access,
    browser,
    disputes,
    feed,
    games,
    health,
    matches,
    pages,
    play,
    players,
    proofs,
    providers,
    sessions,
    socket,
    support,
    timeline,
    tournaments,
)
from api.routes.audit_lists import PROVENANCE_HEADERS
from ceelo_es.domain.times import from_micros

# OpenAPI describes these blueprints, in this order.
BLUEPRINTS = [
    module.routes
    for module in (
        players,
        providers,
        sessions,
        accounts,
        feed,
        games,
        play,
        matches,
        tournaments,
        proofs,
        disputes,
        audit,
        timeline,
        audit_access,
        support,
        health,
    )
]

_MAX_CACHED_PATHS, _MAX_CACHED_PATH_CHARACTERS = 1024, 100
_EXPOSED_HEADERS = ("ETag", "Retry-After", "Location", "X-Request-ID", "Ceelo-Time")
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class App(Flask):
    request_class = ScopedRequest

    def __init__(self, services: Services) -> None:
        super().__init__(__name__, static_folder=None)
        self.services = services
        self.dispatcher = self.extensions["dispatcher"] = Dispatcher(services)
        self.broadcaster = self.extensions["broadcaster"] = Broadcaster(
            services, self.dispatcher.scheduler
        )
        self.dispatcher.scheduler.on_commit = self._after_commit
        self._find_cached_rule = lru_cache(_MAX_CACHED_PATHS)(self._find_rule)
        self._routes = {route.endpoint: route for it in BLUEPRINTS for route in it.declared}

        self.url_map.merge_slashes = self.url_map.redirect_defaults = False
        for blueprint in (*BLUEPRINTS, socket.routes, browser.routes, pages.routes):
            self.register_blueprint(blueprint)
        self.add_url_rule(
            "/openapi.json", "openapi", partial(_openapi, services.settings.public_path)
        )
        self.add_url_rule(
            "/asyncapi.json", "asyncapi", partial(_asyncapi, services.settings.public_url)
        )
        self.add_url_rule("/metrics", "metrics", self.dispatcher.metrics.render)
        self.register_error_handler(Exception, _handle_error)
        self.after_request(self._finish_response)

        settings = services.settings
        if origins := settings.cors_origins:
            CORS(
                self,
                resources=r"^(?!/browser/).*",
                origins="*" if "*" in origins else [f"^{re.escape(origin)}$" for origin in origins],
                expose_headers=[*_EXPOSED_HEADERS, *PROVENANCE_HEADERS],
                always_send=False,
                max_age=3600,
            )
        if proxies := settings.trusted_proxies:
            self.wsgi_app = ProxyFix(self.wsgi_app, x_for=proxies, x_proto=1)  # type: ignore[method-assign]
        own_roots = {rule.rule.split("/")[1] for rule in self.url_map.iter_rules()}
        if (path := settings.public_path) and path.split("/")[1] not in own_roots:
            self.wsgi_app = partial(_without_prefix, path, self.wsgi_app)  # type: ignore[method-assign]

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        if request is None:
            return None
        if "HTTP_UPGRADE" in request.environ and request.path != session.PATH:
            raise NotFound  # Only that path has a WebSocket.
        return _CachingAdapter(self, request)

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """Skips the slow test for `async def`. Views and hooks here wait with `await_` instead."""
        return func

    def find_route(self, method: str, path: str) -> tuple[Route, Mapping[str, str]]:
        """Looks a socket's message up in the table of routes."""
        rule, arguments = self.find_rule(method, path)
        return self._routes[rule.endpoint], arguments

    def find_rule(self, method: str, path: str) -> tuple[Rule, Mapping[str, Any]]:
        """The paths of a match in play come again and again, so their rules are cached."""
        if len(path) <= _MAX_CACHED_PATH_CHARACTERS:
            return self._find_cached_rule(method, path)
        return self._find_rule(method, path)

    def _find_rule(self, method: str, path: str) -> tuple[Rule, Mapping[str, Any]]:
        return self.url_map.bind("").match(path, method, return_rule=True)

    def _after_commit(self) -> None:
        self.dispatcher.metrics.commits.inc()
        self.broadcaster.notify_commit()

    def _finish_response(self, response: Response) -> Response:
        """Adds the headers that every response has, and writes the log line."""
        request, headers = current_request(), response.headers
        rule, id = request.url_rule, request_id(request.environ.get("HTTP_X_REQUEST_ID", ""))
        headers.add("X-Request-ID", id)
        headers.add("X-Content-Type-Options", "nosniff")
        if rule.endpoint.startswith("pages.") if rule else pages.is_for_a_page(request):
            headers.add("Referrer-Policy", "no-referrer")  # A page's URL can hold an invite.
            headers.add("Content-Security-Policy", _CONTENT_SECURITY_POLICY)
        else:
            headers.add("Cache-Control", "no-store")
            headers.add("Ceelo-Time", from_micros(self.services.store.time.now_micros()))
        if response.status_code != 101:  # A socket is logged once its first message names a caller.
            pattern, status = rule.rule if rule else "", response.status_code
            self.dispatcher.record(request.scope, id, request.method, pattern, request.path, status)
        return response


class _CachingAdapter(MapAdapter):
    """No route depends on the host, so this adapter also saves the time to parse that."""

    def __init__(self, app: App, request: Request) -> None:
        super().__init__(app.url_map, "", "/", "", "http", request.path, request.method)
        self._app = app

    def match(self, *arguments: Any, return_rule: bool = False, **options: Any) -> Any:
        if arguments or options or not return_rule:
            return super().match(*arguments, return_rule=return_rule, **options)  # type: ignore[call-overload]
        rule, view_arguments = self._app.find_rule(self.default_method, self.path_info)
        return rule, dict(view_arguments)


def _without_prefix(
    prefix: str, app: Callable[..., Any], environ: dict[str, Any], start: Any
) -> Any:
    """Removes the public path from a request, since only some proxies do that."""
    if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
    return app(environ, start)


@cache
def _openapi_text(public_path: str) -> str:
    servers = {"servers": [{"url": public_path}]} if public_path else {}
    return json.dumps(openapi.document(BLUEPRINTS) | servers)


def _openapi(public_path: str) -> Response:
    return Response(_openapi_text(public_path), mimetype="application/json")


@cache
def _asyncapi_members() -> dict[str, msgspec.Raw]:
    """The members are encoded once, because a request adds only its own `servers`."""
    members = asyncapi.document(json.loads(_openapi_text("")))
    return {name: msgspec.Raw(json.dumps(value)) for name, value in members.items()}


def _asyncapi(public_url: str | None) -> Response:
    servers = asyncapi.servers(public_url or current_request().host_url.rstrip("/"))
    document = {**_asyncapi_members(), "servers": servers}
    return Response(msgspec.json.encode(document), mimetype="application/json")


def _handle_error(error: Exception) -> Response:
    request = current_request()
    problem = errors.problem(error, request.scope)
    if isinstance(error, NotFound) and pages.is_for_a_page(request):
        return pages.missing_page()
    return problem.to_response()
