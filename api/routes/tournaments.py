"""Tournaments: their commands, their brackets and their events."""

from collections.abc import Callable, Mapping

from marshmallow import Schema
from msgspec.structs import asdict

from api.http.pagination import Pager
from api.http.responses import Reply
from api.http.routing import Call, F, Routes
from api.schemas import queries, requests, serializers, tournament_replies
from api.schemas.builders import page
from api.schemas.serializers import Json
from ceelo_es.application import commands as c
from ceelo_es.application.unit_of_work import Result
from ceelo_es.domain.tournament.state import Tournament
from projections import tournaments

routes = Routes("tournaments", "Knockouts that run themselves. Reading them needs no token.")


def _shown(it: Tournament, names: Mapping[str, str]) -> Json:
    return {
        **asdict(it),
        "entrants": [{"player": player, "name": names[player]} for player in it.entrants],
        "free_places": it.free_places(),
        "awaited": it.awaited_guests(),
    }


def _all_shown(call: Call, ids: list[str]) -> list[Json]:
    reader = call.services.reader
    found = [reader.load(Tournament, id) for id in ids]
    names = reader.names(player for it in found for player in it.entrants)
    return [_shown(it, names) for it in found]


def _the_tournament(_: Call, result: Result) -> Json:
    return _shown(result.first(Tournament), result.names)


def _the_new_tournament(call: Call, result: Result) -> Reply:
    shown = _the_tournament(call, result)
    return Reply(shown, 201, [("Location", f"/v1/tournaments/{shown['id']}")])


def _on_tournament(action: str, body: type[Schema], example: Json) -> Callable[[F], F]:
    path, examples = f"/v1/tournaments/<id>/{action}", {action: example}
    return routes.command(
        path, tournament_replies.Tournament, _the_tournament, body=body, examples=examples
    )


@routes.command(
    "/v1/tournaments",
    tournament_replies.Tournament,
    _the_new_tournament,
    body=requests.NewTournament,
    examples={"a cup": {"title": "Friday cup", "entry_fee": 100, "runner_up_percent": 25}},
    statuses=[201],
)
def create_tournament(call: Call) -> c.CreateTournament:
    """Open a tournament, enter it as its host, and pay the fee."""
    options = dict(call.body)
    return c.CreateTournament(options.pop("title"), options)


@_on_tournament("join", requests.Seeded, requests.SEEDED)
def enter_tournament(call: Call) -> c.EnterTournament:
    """Enter, and pay the fee. Your seed goes into the draw."""
    return c.EnterTournament(call.id, **call.body)


@_on_tournament("start", requests.Seeded, requests.SEEDED)
def start_tournament(call: Call) -> c.StartTournament:
    """Make the draw, as the host.

    The server then opens each pairing's match, with its two players as guests. Each must `join`
    it within `check_in_seconds`.
    """
    return c.StartTournament(call.id, **call.body)


@_on_tournament("leave", requests.Nothing, {})
def leave_tournament(call: Call) -> c.LeaveTournament:
    """Withdraw before the start, with your fee. The host's leaving cancels it for everyone."""
    return c.LeaveTournament(call.id)


@routes.read("/v1/tournaments", page(tournament_replies.Tournament), query=queries.Tournaments)
def list_tournaments(call: Call) -> Json:
    """List tournaments, newest first."""
    pager = Pager(call)
    with call.services.projections.view(tournaments.TOURNAMENTS) as view:
        found = tournaments.newest(view, call.query, pager.paging)
    return pager.reply(found, lambda ids: _all_shown(call, ids))


@routes.read("/v1/tournaments/<id>", tournament_replies.Tournament)
def get_tournament(call: Call) -> Json:
    """A tournament, with its bracket so far."""
    return _all_shown(call, [call.id])[0]


@routes.read(
    "/v1/tournaments/<id>/events", page(tournament_replies.Event), query=queries.TournamentEvents
)
def list_tournament_events(call: Call) -> Json:
    """The events of a tournament. Those of its matches are on their own streams."""
    found, pager = call.services.reader.load(Tournament, call.id), Pager(call)
    after = max(call.query.get("after", 0), pager.paging.after or 0)
    events = call.services.store.stream(found.id, after, found.version, pager.paging.limit)
    return pager.reply([(event.version, serializers.event(event)) for event in events])
