"""The web pages. They are static files, and clients of the public API like any other."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from flask import Blueprint, Request, Response, send_from_directory

_WEB = Path(__file__).parent.parent / "web"
_PAGES = {
    "/": "lobby",
    "/matches/<id>": "table",
    "/matches/<id>/replay": "replay",
    "/tournaments/<id>": "tournament",
    "/rules": "rules",
    "/audit": "audit",
    "/docs": "docs",
}

routes = Blueprint("pages", __name__)


def _page(name: str) -> Callable[..., Response]:
    return lambda id=None: send_from_directory(_WEB, f"{name}.html")


for _path, _name in _PAGES.items():
    routes.add_url_rule(_path, _name, _page(_name))


def is_for_a_page(asked: Request) -> bool:
    """Whether it asks for HTML by name, as a browser does, and for no path of the API."""
    wants_html = "text/html" in asked.accept_mimetypes.values()
    return wants_html and asked.method == "GET" and not asked.path.startswith("/v1/")


def missing_page() -> Response:
    return Response((_WEB / "missing.html").read_bytes(), 404, mimetype="text/html")


@routes.get("/static/<path:name>")
def asset(name: str) -> Response:
    # Windows' registry can call a script plain text, which a browser will not run as a module.
    kind = "text/javascript" if name.endswith(".js") else None
    if name.startswith("swagger-ui"):
        return send_from_directory(str(files("flask_swagger_ui") / "dist"), name, mimetype=kind)
    return send_from_directory(_WEB, name, mimetype=kind)


@routes.get("/favicon.ico")
def favicon() -> Response:
    return send_from_directory(_WEB, "icon.svg")
