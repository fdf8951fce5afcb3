"""The Flask app."""

import re
from functools import cache

from flask import Flask, Response, request
from flask_cors import CORS
from werkzeug.middleware.proxy_fix import ProxyFix

from api import openapi, problems
from api.routes import audit, desk, disputes, health, matches, pages, play, players, proofs
from api.routing import as_json
from api.site import Site

BLUEPRINTS = [
    module.routes for module in (players, play, matches, proofs, disputes, audit, desk, health)
]
# Keys of the WSGI environ: an error to answer with, and the route that answered.
FAILURE = "ceelo.failure"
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


def create_app(site: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["ceelo"] = site
    app.url_map.merge_slashes = False
    for blueprint in (*BLUEPRINTS, pages.routes):
        app.register_blueprint(blueprint)
    document = cache(lambda: openapi.document(BLUEPRINTS))
    app.add_url_rule("/openapi.json", "openapi", lambda: as_json(document()))
    problems.install(app)
    app.before_request(_fail_if_told)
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


def _fail_if_told() -> None:
    """When a shared commit fails, its requests come through again to get their 503."""
    if failure := request.environ.get(FAILURE):
        raise failure


def _add_headers(response: Response) -> Response:
    rule = request.url_rule
    request.environ[ROUTE] = rule.rule if rule else ""
    for name, value in _PAGE if rule and rule.endpoint.startswith("pages.") else _API_REPLY:
        response.headers.add(name, value)
    return response
