"""The routes for tournaments: their commands, their brackets and their events."""

from collections.abc import Callable, Mapping

from marshmallow import Schema
from msgspec.structs import asdict

from api.http.pagination import Pager
from api.http.responses import Reply
from api.http.routing import Call, F, Routes
from api.routes.matches import page_of_events
from api.schemas import queries, requests, tournament_replies
from api.schemas.builders import page
from api.schemas.serializers import Json
from ceelo_es.application import commands
from ceelo_es.application.callers import PLAYERS
from ceelo_es.application.result import Result
from ceelo_es.domain.tournament.state import Tournament
from projections import tournaments

routes = Routes(
    "tournaments",
    "A tournament is a knockout of two-player `ny` matches, played for a pool of entry fees. "
    "After the start, the server creates the matches and pays the prizes. Reading a tournament "
    "needs no token.",
)


def _serialize(tournament: Tournament, names: Mapping[str, str]) -> Json:
    return {
        **asdict(tournament),
        "entrants": [{"player": player, "name": names[player]} for player in tournament.entrants],
        "free_places": tournament.free_places(),
        "awaited": tournament.awaited_guests(),
    }


def _load_and_serialize(call: Call, ids: list[str]) -> list[Json]:
    reader = call.services.reader
    loaded = [reader.load(Tournament, id) for id in ids]
    names = reader.names(player for tournament in loaded for player in tournament.entrants)
    titles = reader.texts(text for tournament in loaded for text in tournament.texts())
    return [_serialize(tournament.with_text(titles), names) for tournament in loaded]


def _tournament_reply(_: Call, result: Result) -> Json:
    return _serialize(result.first(Tournament), result.names)


def _created_reply(call: Call, result: Result) -> Reply:
    reply = _tournament_reply(call, result)
    return Reply(reply, 201, [call.location(f"/v1/tournaments/{reply['id']}")])


def _tournament_command(action: str, body: type[Schema], example: Json) -> Callable[[F], F]:
    path, examples = f"/v1/tournaments/<id>/{action}", {action: example}
    return routes.command(
        path, tournament_replies.Tournament, _tournament_reply, body=body, examples=examples
    )


@routes.command(
    "/v1/tournaments",
    tournament_replies.Tournament,
    _created_reply,
    body=requests.NewTournament,
    examples={"a cup": {"title": "Friday cup", "entry_fee": 100, "runner_up_percent": 25}},
    statuses=[201],
)
def create_tournament(call: Call) -> commands.CreateTournament:
    """Create a tournament.

    You become the host and the first entrant, and you pay the entry fee from your wallet. A place
    is reserved for each player in `guests`. You cannot name a guest who has blocked you, or who has
    not answered {limits.PENDING_INVITATIONS} of your invitations.

    A tournament that has not started within a week is cancelled, and every fee is refunded. One
    player may host {limits.HOSTED_TOURNAMENTS} unfinished tournaments.
    """
    options = dict(call.body)
    return commands.CreateTournament(options.pop("title"), options)


@_tournament_command("join", requests.Seeded, requests.SEEDED)
def enter_tournament(call: Call) -> commands.EnterTournament:
    """Enter a tournament.

    You pay the entry fee from your wallet. Your `seed` is part of the randomness of the draw. One
    player may be in {limits.UNFINISHED_TOURNAMENTS} unfinished tournaments. If the host has blocked
    you, you get 403 `blocked`.
    """
    return commands.EnterTournament(call.id, **call.body)


@_tournament_command("decline", requests.Nothing, {})
def decline_tournament(call: Call) -> commands.DeclineTournament:
    """Decline an invitation to a tournament.

    You give up the place that is reserved for you as a guest, and anyone may then take it.
    """
    return commands.DeclineTournament(call.id)


@_tournament_command("start", requests.Seeded, requests.SEEDED)
def start_tournament(call: Call) -> commands.StartTournament:
    """Start a tournament.

    Only the host can start a tournament, and it needs at least two entrants. The server makes the
    draw, which puts the entrants in a random order and pairs them.

    Within a second, the server creates a match for each pairing. It does the same after a tied
    match, and when a stage ends. Each match has the tournament's id in `options.tournament`, and
    its two players as `guests`. It therefore appears in their feeds and in
    `GET /v1/matches?guest=me`.

    Each player may join their match within `check_in_seconds` of its `created` time. The match then
    starts anyway, and the server throws for whoever is absent.
    """
    return commands.StartTournament(call.id, **call.body)


@_tournament_command("leave", requests.Nothing, {})
def leave_tournament(call: Call) -> commands.LeaveTournament:
    """Withdraw from a tournament.

    You can withdraw only before the start. Your entry fee is refunded. If the host withdraws, the
    tournament is cancelled and every fee is refunded.
    """
    return commands.LeaveTournament(call.id)


@_tournament_command("cancellation", requests.Cancelling, {"memo": "An offensive title"})
def cancel_tournament(call: Call) -> commands.CancelTournament:
    """Cancel a tournament.

    The tournament may be open or in play. Its unfinished matches are cancelled too, and every fee
    is refunded, even those of entrants who were knocked out. Anyone can read the memo.
    """
    return commands.CancelTournament(call.id, **call.body)


@routes.read("/v1/tournaments", page(tournament_replies.Tournament), query=queries.Tournaments)
def list_tournaments(call: Call) -> Json:
    """List tournaments.

    The newest tournament comes first.
    """
    pager, filters = Pager(call), dict(call.query)
    if "guest" in filters:
        call.caller.require(PLAYERS)
        filters["guest"] = call.caller.id
    with call.services.projections.view(tournaments.TOURNAMENTS) as view:
        rows = tournaments.newest(view, filters, pager.paging)
    return pager.reply(rows, lambda ids: _load_and_serialize(call, ids))


@routes.read("/v1/tournaments/<id>", tournament_replies.Tournament)
def get_tournament(call: Call) -> Json:
    """Get a tournament.

    The response has the entrants, the prize pool and the pairings of every stage so far. Each
    command on a tournament returns the same object.
    """
    return _load_and_serialize(call, [call.id])[0]


@routes.read(
    "/v1/tournaments/<id>/events", page(tournament_replies.Event), query=queries.TournamentEvents
)
def list_tournament_events(call: Call) -> Json:
    """List the events of a tournament.

    The list does not include the events of the tournament's matches. Read those with
    `GET /v1/matches/{id}/events`.
    """
    tournament = call.services.reader.load(Tournament, call.id)
    return page_of_events(call, Pager(call), tournament)
