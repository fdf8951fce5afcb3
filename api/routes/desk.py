"""The support desk's acts on players and their cash."""

from functools import partial

from api.routes.players import named, payment, token_from
from api.routing import (
    OPERATORS,
    PLAYERS,
    SECRET_KEY_CHARACTERS,
    STAFF,
    Call,
    Routes,
    admit,
    bearer_token,
)
from api.schemas import replies, requests
from api.showing import Json
from ceelo_es import events
from ceelo_es.cash import accounts
from ceelo_es.cash.nicknames import nickname
from ceelo_es.cash.player import Player
from ceelo_es.errors import Forbidden, Invalid, Unauthorized
from ceelo_es.service import players
from ceelo_es.service.change import Done

routes = Routes("support", "The operator's acts. Each is an event that names who did it.")


@routes.read("/v1/staff/me", replies.StaffMember, who=STAFF)
def get_staff_member(call: Call) -> Json:
    """The name and role of a staff token."""
    return {"name": call.caller.actor.removeprefix(events.STAFF), "role": call.caller.role}


@routes.command("/v1/grants", replies.Payment, who=OPERATORS, body=requests.Grant, statuses=[201])
def grant(call: Call) -> Json:
    """Pay a player from the house."""
    terms = (call.body["to"], call.body["amount"], accounts.GRANT, call.body["memo"])
    return payment(call.run(lambda change: players.pay_from_house(change, *terms)))


@routes.command(
    "/v1/reclaims", replies.Payment, who=OPERATORS, body=requests.Reclaim, statuses=[201]
)
def reclaim(call: Call) -> Json:
    """Take cash from a wallet back to the house."""
    terms = (call.body["player"], call.body["amount"], call.body["memo"])
    return payment(call.run(lambda change: players.reclaim(change, *terms)))


@routes.command(
    "/v1/players/<id>/token",
    replies.Token,
    who=(*PLAYERS, *OPERATORS),
    statuses=[201],
    checks_token=False,
)
def replace_token(call: Call) -> Json:
    """Replace your own token or, as an operator, a player's. The old one stops working.

    With an Idempotency-Key of 32 characters or more, the old token can still repeat this request.
    """
    try:
        call.caller = admit(call.site, call.request, (*PLAYERS, *OPERATORS))
    except Unauthorized:
        if done := _repeated_by_old_token(call):
            return {"token": token_from(call, done)}
        raise
    if not call.caller.is_staff and call.caller.id != call.id:
        raise Forbidden("not_yours", "Only that player and an operator can replace his token.")
    return {"token": token_from(call, call.run(partial(players.replace_token, id=call.id)))}


@routes.command("/v1/players/<id>/name", replies.PlayerName, who=OPERATORS, body=requests.Renaming)
def rename_player(call: Call) -> Json:
    """Rename a player, in every view and replay."""
    name, forget = nickname(call.body["name"]), call.body.get("forget", False)
    done = call.run(partial(players.rename, id=call.id, name=name, forget=forget))
    return named(call, done.first(Player))


@routes.command(
    "/v1/players/<id>/suspension", replies.Suspended, who=OPERATORS, body=requests.Suspension
)
def suspend_player(call: Call) -> Json:
    """Suspend a player, who leaves his matches, or lift the suspension."""
    player = call.run(partial(players.set_suspension, id=call.id, **call.body)).first(Player)
    return {**named(call, player), "suspended": player.suspended}


def _repeated_by_old_token(call: Call) -> Done | None:
    service = call.site.service
    player, command = service.replacement_of(bearer_token(call.request) or "") or ("", "")
    try:
        once = call.once(player, SECRET_KEY_CHARACTERS) if player == call.id else None
        done = service.repeat(once) if once else None
    except Invalid:
        return None
    return done if done and done.events[0].command == command else None
