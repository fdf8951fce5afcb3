"""Serves the web pages, which are static files that call the public API like any other client."""

import re
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from flask import Blueprint, Request, Response, current_app, send_from_directory

_WEB_ROOT = Path(__file__).parent.parent / "web"
_OWN_LINK = re.compile(r'\b(href|src)="(?=/)')
_PAGES = {
    "/": "play",
    "/matches": "matches",
    "/tournaments": "tournaments",
    "/wallet": "wallet",
    "/rankings": "rankings",
    "/account": "account",
    "/disputes": "disputes",
    "/matches/<id>": "table",
    "/matches/<id>/replay": "replay",
    "/tournaments/<id>": "tournament",
    "/sign-in": "sign-in",
    "/rules": "rules",
    "/audit": "audit",
    "/docs": "docs",
}

routes = Blueprint("pages", __name__)


def _page_view(name: str) -> Callable[..., Response]:
    return lambda id=None: _page(name)


def _page(name: str, status: int = 200) -> Response:
    """Puts the server's public path before each link. The scripts find it from their own URLs."""
    public_path = current_app.extensions["dispatcher"].services.settings.public_path
    html = _OWN_LINK.sub(rf"\g<0>{public_path}", (_WEB_ROOT / f"{name}.html").read_text("utf-8"))
    return Response(html, status, {"Cache-Control": "no-cache"}, mimetype="text/html")


for _path, _name in _PAGES.items():
    routes.add_url_rule(_path, _name, _page_view(_name))


def is_for_a_page(request: Request) -> bool:
    """Returns whether a request is for HTML, as a browser's is, at a path outside the API."""
    wants_html = "text/html" in request.accept_mimetypes.values()
    return wants_html and request.method == "GET" and not request.path.startswith("/v1/")


def missing_page() -> Response:
    return _page("missing", 404)


@routes.get("/static/<path:name>")
def asset(name: str) -> Response:
    # The Windows registry can map .js to text/plain, which a browser will not run as a module.
    mimetype = "text/javascript" if name.endswith(".js") else None
    if name.startswith("swagger-ui"):
        return send_from_directory(str(files("flask_swagger_ui") / "dist"), name, mimetype=mimetype)
    return send_from_directory(_WEB_ROOT, name, mimetype=mimetype)


@routes.get("/favicon.ico")
def favicon() -> Response:
    return send_from_directory(_WEB_ROOT, "icon.svg")
