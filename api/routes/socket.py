"""The handshake of /v1/socket. api/live/session.py has what follows it."""

from flask import Blueprint, Response, current_app, request

from api.bootstrap import Settings
from api.http.errors import UpgradeRequired
from api.live.session import PATH
from ceelo_es.errors import Forbidden

routes = Blueprint("socket", __name__)


@routes.get(PATH)
def open_socket() -> Response:
    """The server takes the status 101 as its order to accept the WebSocket."""
    if "Upgrade" not in request.headers:
        raise UpgradeRequired
    if not _is_allowed_origin(current_app.extensions["dispatcher"].services.settings):
        detail = "Only this site's pages, and those of a --cors-origin, may open the socket."
        raise Forbidden("origin_not_allowed", detail)
    return Response(status=101)


def _is_allowed_origin(settings: Settings) -> bool:
    """A browser always names the page's origin. Other clients need not."""
    if request.origin is None or "*" in settings.cors_origins:
        return True
    host = request.headers.get("Host", "")
    public = (settings.public_url or "").removesuffix(settings.public_path)
    sites = (f"http://{host}", f"https://{host}", public, *settings.cors_origins)
    return request.origin.lower() in [site.lower() for site in sites if site]
