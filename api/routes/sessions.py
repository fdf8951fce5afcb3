"""The routes with which a player signs in, and manages their sessions and identities."""

from msgspec.structs import asdict

from api.http.pagination import Pager
from api.http.provider_wait import await_provider
from api.http.responses import Reply
from api.http.routing import Call, Routes
from api.routes.players import token_reply
from api.schemas import account_replies, queries, requests
from api.schemas.builders import page
from api.schemas.requests import SOME_ID_TOKEN
from api.schemas.serializers import Json
from ceelo_es.application import commands
from ceelo_es.application.callers import PLAYERS
from ceelo_es.application.identity import Identity
from ceelo_es.application.result import Result
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.players.events import PlayerRegistered
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.players.sessions import LinkedIdentity
from projections.queries import slice_of

routes = Routes(
    "sessions",
    "A session is one token of a player, usually for one device. An identity is an account at an "
    "OpenID Connect provider, with which the player can start a session.",
)


def _session_reply(call: Call, result: Result) -> Json:
    return {**token_reply(call, result), "session": result.events[0].command}


def _sign_in_reply(call: Call, result: Result) -> Reply:
    is_new = type(result.events[0].data) is PlayerRegistered
    return Reply(_session_reply(call, result), 201 if is_new else 200)


def _first_event(_: Call, result: Result) -> AnyEvent:
    return result.events[0]


def _identity_reply(_: Call, result: Result) -> LinkedIdentity:
    return result.first(Player).identities[-1]


@routes.command(
    "/v1/sessions",
    account_replies.SignedIn,
    _sign_in_reply,
    body=requests.SignIn,
    examples={"with your provider's ID token": {"id_token": SOME_ID_TOKEN, "name": "Grace"}},
    statuses=[201, 200],
    checks_token=False,
    checks_club_token=True,
    waits_for_provider=True,
)
def sign_in(call: Call) -> commands.SignIn:
    """Sign in with an identity provider.

    Send an ID token from one of the providers in `GET /v1/providers`. The response has the token of
    a new session. The player's other sessions stay, up to {limits.SESSIONS}. Past that, the oldest
    sign-in with a provider ends.

    If the identity has no player yet, one is registered and the status is 201. That needs a `name`,
    and without one the request fails with 422 `name_required`. With a club's token, the new player
    is a member of that club. For a known identity the status is 200, and `name` is ignored.

    An identity that left a deleted account in the last {limits.RETURN_DAYS} days gets no starting
    cash.
    """
    body, registration = call.body, None
    if "name" in body:
        name = nickname(body["name"])
        registration = commands.Register(name, call.scope.source, body.get("code", ""))
    return commands.SignIn(_verified_identity(call), registration, body.get("device"))


@routes.read("/v1/me/sessions", page(account_replies.Session), PLAYERS, query=queries.Paged)
def list_sessions(call: Call) -> Json:
    """List your sessions.

    The list has the sessions whose tokens work, oldest first. It never shows a token.
    """
    pager, player = Pager(call), call.services.reader.load(Player, call.caller.id)
    return pager.reply(slice_of(session_rows(call, player), pager.paging))


@routes.command(
    "/v1/me/sessions",
    account_replies.SignedIn,
    _session_reply,
    body=requests.NewSession,
    examples={"with a label": {"device": "My tablet"}},
    statuses=[201],
)
def start_session(call: Call) -> commands.StartSession:
    """Make a token for another device.

    The new token does everything that yours does, and can be revoked separately. You can have
    {limits.SESSIONS} sessions.
    """
    return commands.StartSession(**call.body)


@routes.command(
    "/v1/me/sessions/<id>/revocation",
    account_replies.Revocation,
    _first_event,
    takes_ended_token=True,
)
def revoke_session(call: Call) -> commands.EndSession:
    """End one of your sessions.

    Its token stops working at once, and its streams and sockets close. You can end the session that
    you are using. If that is your last, you need a linked identity, your club or an operator to get
    back in. `POST /v1/players/{id}/token` ends all sessions.
    """
    return commands.EndSession(call.id)


@routes.read("/v1/me/identities", page(account_replies.Identity), PLAYERS, query=queries.Paged)
def list_identities(call: Call) -> Json:
    """List your linked identities.

    Each row names only the provider. The server stores a hash of your id there, and no email.
    """
    pager, player = Pager(call), call.services.reader.load(Player, call.caller.id)
    return pager.reply(slice_of([asdict(it) for it in player.identities], pager.paging))


@routes.command(
    "/v1/me/identities",
    account_replies.Identity,
    _identity_reply,
    body=requests.IdToken,
    examples={"with your provider's ID token": {"id_token": SOME_ID_TOKEN}},
    statuses=[201],
    waits_for_provider=True,
)
def link_identity(call: Call) -> commands.LinkIdentity:
    """Link an identity to your player.

    Afterwards, `POST /v1/sessions` with that identity signs in as you. An identity that is already
    linked, to you or to another player, gets 409 `identity_taken`. You can link
    {limits.IDENTITIES} identities.
    """
    return commands.LinkIdentity(_verified_identity(call))


@routes.command("/v1/me/identities/<id>/removal", account_replies.IdentityRemoval, _first_event)
def unlink_identity(call: Call) -> commands.UnlinkIdentity:
    """Remove a linked identity.

    The identity no longer signs in as you. The sessions that it started stay. For
    {limits.RETURN_DAYS} days it cannot register a new player, but it can be linked again.
    """
    return commands.UnlinkIdentity(call.id)


def session_rows(call: Call, player: Player) -> list[Json]:
    labels = call.services.reader.texts(it.device for it in player.sessions if it.device)
    return [
        asdict(it)
        | {
            "device": labels[it.device] if it.device else None,
            "current": it.token_digest == call.caller.token_digest,
        }
        for it in player.sessions
    ]


def _verified_identity(call: Call) -> Identity:
    services = call.services
    verifying = services.providers.verify(call.body["id_token"], call.body.get("nonce"))
    account = await_provider(call.scope, verifying)
    return Identity.of(services.keyring.last_known, account.issuer, account.subject)
