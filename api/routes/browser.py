"""The routes that need a cookie. Only the web pages use them, so they are not part of the API.

No route under /v1 reads a cookie. These routes only hand a token to a page of the same origin.
"""

import re
from functools import partial

from flask import Blueprint, Response, current_app, jsonify
from marshmallow import Schema

from api.http import parsing
from api.http.auth import Authenticator, Credentials
from api.http.bridge import await_
from api.http.dispatch import Dispatcher, current_request
from api.http.provider_wait import await_provider
from api.http.site import Cookie, Site
from api.oidc.code_flow import CodeFlow
from api.schemas.browser_requests import TOKEN_PATTERN, FinishSignIn, Remember, StartSignIn
from api.schemas.requests import Nothing
from ceelo_es import limits
from ceelo_es.application.callers import PLAYERS
from ceelo_es.errors import Invalid

routes = Blueprint("browser", __name__, url_prefix="/browser")

# The browser comes back from the provider's site, so the flow's cookie is not Strict.
_FLOW = Cookie("sign-in", limits.SIGN_IN_SECONDS, "Lax")
_TOKEN = Cookie("token", limits.REMEMBER_SECONDS, "Strict")
_START, _FINISH, _REMEMBER, _NOTHING = StartSignIn(), FinishSignIn(), Remember(), Nothing()


class _PageCall:
    """The current request, once its rate limit, its origin and its body have been checked."""

    def __init__(self, schema: Schema) -> None:
        self.dispatcher: Dispatcher = current_app.extensions["dispatcher"]
        self.services = self.dispatcher.services
        self.request = current_request()
        self.scope = self.request.scope
        # The origin comes first, so that another site cannot use up a visitor's rate limit here.
        self.site = Site.of(self.request, self.services.settings)
        self.services.rate_limits.request(self.scope.source)
        self.body = parsing.load_body(self.request.environ["wsgi.input"].getvalue(), schema)

    @property
    def redirect_uri(self) -> str:
        return f"{self.services.settings.public_url or self.site.origin}/sign-in"


@routes.post("/authorization")
def start_sign_in() -> Response:
    """Returns the provider's URL at which the player signs in."""
    call = _PageCall(_START)
    if (provider := call.services.providers.get(call.body["issuer"])) is None:
        raise Invalid("issuer", "Must be an issuer that /v1/providers lists.")
    flow = CodeFlow.start(provider, call.redirect_uri)
    response = jsonify(url=await_provider(call.scope, flow.authorization_url()))
    call.site.write(response, _FLOW, flow.secret)
    return response


@routes.post("/id-token")
def finish_sign_in() -> Response:
    """Exchanges the provider's code. A failure keeps the cookie, as another tab may need it."""
    call = _PageCall(_FINISH)
    body, secret = call.body, call.site.read(call.request, _FLOW)
    flow = CodeFlow.resume(call.services.providers, secret, call.redirect_uri, body["state"])
    id_token = await_provider(call.scope, flow.finish(body["code"], body.get("iss")))
    response = jsonify(id_token=id_token)
    call.site.write(response, _FLOW, None)
    return response


@routes.post("/remember")
def remember_token() -> Response:
    """Keeps a player's token in a cookie, which outlives the storage that Safari evicts."""
    call = _PageCall(_REMEMBER)
    if token := call.body.get("token"):
        _require_player(call, token)
    response = jsonify({})
    call.site.write(response, _TOKEN, token)
    return response


@routes.post("/recall")
def recall_token() -> Response:
    """Returns the remembered token, which may have been revoked since."""
    call = _PageCall(_NOTHING)
    token = call.site.read(call.request, _TOKEN) or ""
    return jsonify(token=token if re.fullmatch(TOKEN_PATTERN, token) else None)


def _require_player(call: _PageCall, token: str) -> None:
    """A staff token is too powerful to stay in a browser for so long."""
    services, scope = call.services, call.scope
    authenticator = Authenticator(services.rate_limits, services.bus.identify, scope)
    require = partial(authenticator.require, Credentials(token), PLAYERS)
    await_(call.dispatcher.scheduler.run_in_thread(scope, "read", require))
