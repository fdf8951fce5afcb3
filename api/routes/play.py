"""The routes for the commands on a match."""

from collections.abc import Callable
from typing import Any

from marshmallow import Schema

from api.http import parsing
from api.http.responses import Reply, etag
from api.http.routing import Call, F, Routes
from api.schemas import queries, replies, requests, serializers, structs
from api.schemas.requests import SEEDED
from api.schemas.serializers import Json
from ceelo_es import system
from ceelo_es.application.commands import (
    CreateMatch,
    OnMatch,
    Play,
    QuickMatch,
    Rematch,
    RollToResult,
)
from ceelo_es.application.unit_of_work import Result
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.games.street import BANK, FADE
from ceelo_es.domain.games.table import REVEAL, ROLL
from ceelo_es.domain.match.commands import Join, Leave, Move, PlaceSideBet, Start
from ceelo_es.domain.match.state import Match

routes = Routes("play", "Commands on a match. Each gives the new state and the events it caused.")

_AGAINST_A_BOT = {
    f"{rules} against a bot": {"rules": rules, "bots": 1, game.cash_option: 100}
    for rules, game in NEWEST.items()
}


def _played_reply(call: Call, result: Result) -> Reply:
    match = result.first(Match)
    reply = structs.Played(
        serializers.state(match, result.names),
        [serializers.event(event) for event in result.events if event.stream == match.id],
    )
    created_the_match = result.events[0].version == 1
    if not created_the_match:
        return Reply(reply, 200, [etag(match.version)])
    if match.options.private:
        invited = invitation(call, match)
        reply.invite, reply.invite_url = invited["invite"], invited["url"]
    return Reply(reply, 201, [etag(match.version), ("Location", f"/v1/matches/{match.id}")])


def _match_command(
    action: str, body: type[Schema], example: Json, query: type[Schema] = requests.Nothing
) -> Callable[[F], F]:
    """Declares the route of a command on an existing match."""
    return routes.command(
        f"/v1/matches/<id>/{action}",
        replies.Played,
        _played_reply,
        body=body,
        examples={action: example},
        query=query,
        etag=True,
        statuses=(201, 200) if action == "rematch" else (200,),
    )


@routes.command(
    "/v1/matches",
    replies.Played,
    _played_reply,
    body=requests.NewMatch,
    examples=_AGAINST_A_BOT,
    statuses=[201],
)
def create_match(call: Call) -> CreateMatch:
    """Open a table, and take seat 0."""
    return CreateMatch(**_new_match_arguments(call))


@routes.command(
    "/v1/quick-match",
    replies.Played,
    _played_reply,
    body=requests.QuickMatch,
    examples={"ny for a stake": {"rules": "ny", "stake": 10, **SEEDED}},
    statuses=[200, 201],
)
def quick_match(call: Call) -> QuickMatch:
    """Play whoever asks for the same options.

    You are seated at the oldest such table that you are not at (200), or else open one (201).
    The match starts as its last seat is taken.
    """
    return QuickMatch(**_new_match_arguments(call))


@_match_command("join", requests.Joining, SEEDED, queries.Invited)
def join(call: Call) -> Play:
    """Take the next seat, and pay the buy-in."""
    joining = Join(call.caller.id, call.body.get("seed", ""), call.body.get("seal"))
    return Play(joining, **_match_arguments(call))


@_match_command("start", requests.Seed, SEEDED)
def start(call: Call) -> Play:
    """Start the match, as its host.

    Give a fresh seed, and If-Match so that no seat has changed since you chose it.
    """
    return Play(Start(call.caller.id, **call.body), **_match_arguments(call))


@_match_command("roll", requests.Roll, {})
def roll(call: Call) -> OnMatch:
    """Throw three dice: once, or until your turn is decided."""
    if "until" in call.body:
        return RollToResult(call.body.get("round"), **_match_arguments(call))
    return Play(Move(call.caller.id, ROLL, **call.body), **_match_arguments(call))


@_match_command("bank", requests.Wager, {"amount": 1})
def bank(call: Call) -> Play:
    """Post the bank, or add to one that you kept."""
    return Play(Move(call.caller.id, BANK, **call.body), **_match_arguments(call))


@_match_command("fade", requests.Wager, {"amount": 1})
def fade(call: Call) -> Play:
    """Cover part of the bank. 0 passes."""
    return Play(Move(call.caller.id, FADE, **call.body), **_match_arguments(call))


@_match_command("reveal", requests.Reveal, {"link": "00" * 32, "signature": "00" * 64})
def reveal(call: Call) -> Play:
    """In a sealed match, give your share of the round's dice, and sign the bets as they stand."""
    return Play(Move(call.caller.id, REVEAL, **call.body), **_match_arguments(call))


@_match_command(
    "side-bets", requests.NewSideBet, {"seat": 1, "on": "trips", "amount": 10}, queries.Invited
)
def place_side_bet(call: Call) -> Play:
    """Bet on another seat, against the house, at the exact odds."""
    return Play(
        PlaceSideBet(call.caller.id, system.random_id(), **call.body), **_match_arguments(call)
    )


@_match_command("leave", requests.Nothing, {})
def leave(call: Call) -> Play:
    """Leave. Before the start you are refunded; after it the clock plays your seat."""
    return Play(Leave(call.caller.id), **_match_arguments(call))


@_match_command("rematch", requests.Seed, SEEDED)
def rematch(call: Call) -> Rematch:
    """Play again. The first to ask hosts the new match (201); the others join it (200).

    The people of this match are its guests, so their seats are kept. If it is sealed, the host
    gives no `seal`, and a guest who gives none is told in `match` which table to make one for.
    """
    return Rematch(**call.body, **_match_arguments(call))


def invitation(call: Call, match: Match) -> Json:
    """Returns the link to a match's page, and the invite if the match is private."""
    url = f"{call.base_url}/matches/{match.id}"
    if not match.options.private:
        return {"invite": None, "url": url}
    invite = call.services.keys.invite_to(match.id)
    return {"invite": invite, "url": f"{url}?invite={invite}"}


def _new_match_arguments(call: Call) -> dict[str, Any]:
    options = dict(call.body)
    return {"rules": options.pop("rules"), "seed": options.pop("seed", ""), "options": options}


def _match_arguments(call: Call) -> dict[str, Any]:
    """Returns the arguments that every command on an existing match takes."""
    return {
        "match": call.id,
        "invite": call.body.get("invite") or call.query.get("invite"),
        "versions": None if call.if_match is None else parsing.versions_in(call.if_match),
    }
