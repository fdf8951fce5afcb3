"""The Flask app."""

import re
from functools import cache

from flask import Flask, Request, Response, request
from flask_cors import CORS
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import MapAdapter

from api import openapi, problems
from api.replying import as_json
from api.routes import audit, desk, disputes, health, matches, pages, play, players, proofs
from api.site import Site

BLUEPRINTS = [
    module.routes for module in (players, play, matches, proofs, disputes, audit, desk, health)
]
# A key of the WSGI environ: the route that answered.
ROUTE = "ceelo.route"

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


class _App(Flask):
    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """Routes depend on the path and the method alone, so the host need not be parsed."""
        if request is None:
            return None
        return MapAdapter(self.url_map, "", "/", "", request.scheme, request.path, request.method)


def create_app(site: Site) -> Flask:
    app = _App(__name__, static_folder=None)
    app.extensions["ceelo"] = site
    app.url_map.merge_slashes = False
    for blueprint in (*BLUEPRINTS, pages.routes):
        app.register_blueprint(blueprint)
    document = cache(lambda: openapi.document(BLUEPRINTS))
    app.add_url_rule("/openapi.json", "openapi", lambda: as_json(document()))
    problems.install(app)
    app.after_request(_add_headers)
    if origins := site.settings.cors_origins:
        CORS(
            app,
            origins="*" if "*" in origins else [f"^{re.escape(origin)}$" for origin in origins],
            expose_headers=["ETag", "Retry-After", "Location", "X-Request-ID"],
            always_send=False,
            max_age=3600,
        )
    if proxies := site.settings.trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=1)  # type: ignore[method-assign]
    return app


def _add_headers(response: Response) -> Response:
    asked: Request = request._get_current_object()  # type: ignore[attr-defined]
    rule = asked.url_rule
    asked.environ[ROUTE] = rule.rule if rule else ""
    for name, value in _PAGE if rule and rule.endpoint.startswith("pages.") else _API_REPLY:
        response.headers.add(name, value)
    return response
