"""The commands on matches."""

from collections.abc import Callable

from flask import Response
from marshmallow import Schema

from api import parsing, showing
from api.replying import as_json
from api.routing import PLAYERS, Call, Routes, View
from api.schemas import queries, replies, requests
from api.showing import Json
from ceelo_es import world
from ceelo_es.errors import Stale
from ceelo_es.match import commands
from ceelo_es.match.state import BANK, FADE, ROLL, Match
from ceelo_es.service import matches
from ceelo_es.service.callers import visible
from ceelo_es.service.change import Change, Done

routes = Routes("play", "Commands on a match. Each gives the new state and the events it caused.")


def _on_match(
    action: str, body: type[Schema], query: type[Schema] = requests.Nothing
) -> Callable[[View], View]:
    path = f"/v1/matches/<id>/{action}"
    statuses = (201, 200) if action == "rematch" else (200,)
    return routes.command(
        path, replies.Played, who=PLAYERS, body=body, query=query, etag=True, statuses=statuses
    )


@routes.command("/v1/matches", replies.Played, who=PLAYERS, body=requests.NewMatch, statuses=[201])
def create_match(call: Call) -> Response:
    """Open a table, and take seat 0."""
    options = {name: value for name, value in call.body.items() if name != "rules"}
    host, rules = call.caller.id, call.body["rules"]
    return _played(call, call.run(lambda change: matches.create(change, host, rules, options)))


@_on_match("join", requests.Joining, queries.Invited)
def join(call: Call) -> Response:
    """Take the next seat, and pay the buy-in."""
    return _play(call, commands.Join(call.caller.id, call.body.get("seed", "")))


@_on_match("start", requests.Seed)
def start(call: Call) -> Response:
    """Start the match, as its host.

    Give a fresh seed, and If-Match so that no seat has changed since you chose it.
    """
    return _play(call, commands.Start(call.caller.id, call.body.get("seed", "")))


@_on_match("roll", requests.Roll)
def roll(call: Call) -> Response:
    """Throw three dice, once."""
    return _move(call, ROLL)


@_on_match("bank", requests.Wager)
def bank(call: Call) -> Response:
    """Post the bank, or add to one that you kept."""
    return _move(call, BANK)


@_on_match("fade", requests.Wager)
def fade(call: Call) -> Response:
    """Cover part of the bank. 0 passes."""
    return _move(call, FADE)


@_on_match("side-bets", requests.NewSideBet, queries.Invited)
def place_side_bet(call: Call) -> Response:
    """Bet on another seat, against the house, at the exact odds."""
    return _play(call, commands.PlaceSideBet(call.caller.id, world.random_id(), **call.body))


@_on_match("leave", requests.Nothing)
def leave(call: Call) -> Response:
    """Leave. Before the start you are refunded; after it the clock plays your seat."""
    return _play(call, commands.Leave(call.caller.id))


@_on_match("rematch", requests.Seed)
def rematch(call: Call) -> Response:
    """Play again. The first to ask hosts the new match (201); the others join it (200)."""
    seating = commands.Join(call.caller.id, call.body.get("seed", ""))
    return _played(call, call.run(lambda it: matches.rematch(it, _current(call, it), seating)))


def invitation(call: Call, match: Match) -> Json:
    url = f"{call.base_url}/matches/{match.id}"
    if not match.options.private:
        return {"invite": None, "url": url}
    invite = call.site.service.keys.invite_to(match.id)
    return {"invite": invite, "url": f"{url}?invite={invite}"}


def _move(call: Call, action: str) -> Response:
    return _play(call, commands.Move(call.caller.id, action, **call.body))


def _play(call: Call, command: commands.Command) -> Response:
    return _played(call, call.run(lambda change: change.play(_current(call, change), command)))


def _current(call: Call, change: Change) -> Match:
    invite = call.body.get("invite") or call.query.get("invite")
    match = visible(change.load(Match, call.id), call.caller, invite, change.keys)
    wanted = call.request.environ.get("HTTP_IF_MATCH")
    if wanted is not None and not parsing.names_version(wanted, match.version):
        detail = f"The match has moved on to version {match.version}. Read it again."
        raise Stale("stale_version", detail, version=match.version)
    return match


def _played(call: Call, done: Done) -> Response:
    match, created = done.first(Match), done.events[0].version == 1
    reply: Json = {
        "match": showing.states(call.site.service, [match])[0],
        "events": [showing.event(event) for event in done.events if event.stream == match.id],
    }
    if created and match.options.private:
        invited = invitation(call, match)
        reply |= {"invite": invited["invite"], "invite_url": invited["url"]}
    response = as_json(reply, 201 if created else 200, match.version)
    if created:
        response.headers["Location"] = f"/v1/matches/{match.id}"
    return response
