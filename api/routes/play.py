"""The routes for the commands on a match."""

from collections.abc import Callable, Sequence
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
    CancelMatch,
    CreateMatch,
    DeclineMatch,
    OnMatch,
    Play,
    QuickMatch,
    Rematch,
    RollToResult,
)
from ceelo_es.application.result import Result
from ceelo_es.domain.games.game import MoveType
from ceelo_es.domain.games.phrases import listed
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.games.table import READY, REVEAL, ROLL
from ceelo_es.domain.match import schemes
from ceelo_es.domain.match.commands import Join, Leave, Move, PlaceSideBet, Start
from ceelo_es.domain.match.state import Match

routes = Routes(
    "play",
    "These routes create and play matches. Each response has the new state of the match and all "
    "the events that the command caused, including any turns of bots. A client does not need to "
    "know the rules: `match.turn` says which seat must act, and how. See docs/reference/rules.md "
    "for the games.",
)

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
    return Reply(reply, 201, [etag(match.version), call.location(f"/v1/matches/{match.id}")])


def _match_command(
    action: str,
    body: type[Schema],
    example: Json,
    query: type[Schema] = requests.Nothing,
    statuses: Sequence[int] = (200,),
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
        statuses=statuses,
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
    """Create a match.

    You become the host: you take seat 0, and pay the buy-in from your wallet. Other players then
    call `join`, and you call `start`. With `auto_start`, the match starts by itself when its last
    seat for a person is taken. A match that has not started within an hour is cancelled, and every
    buy-in is refunded.

    The field `rules` chooses the game, and `GET /v1/games` lists each game's options and presets.
    An option that the game lacks gets 422. `GET /v1/options` shows the defaults and the buy-in
    without creating a match.

    A seat is reserved for each player in `guests`, and a guest needs no invite. If the match is
    `private`, the response also has `invite` and `invite_url`. You cannot name a guest who has
    blocked you, or who has not answered {limits.PENDING_INVITATIONS} of your invitations.

    A match with bots is for practice. Its buy-in is at most {limits.PRACTICE_BUY_IN}, and it does
    not count on the scoreboard.
    """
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
    """Join or create a quick match.

    A quick match brings together players who ask for the same game and options. The server seats
    you in the oldest such match that is still open and that you are not already in, and returns
    200. If there is none, it creates one with you as the host, and returns 201. The match starts by
    itself when its last seat is taken. You are never paired with someone whom you block, or who
    blocks you.

    The body is that of `POST /v1/matches`, without `private`, `guests`, `bots` and `sealed`. You
    cannot set `auto_start` to false.
    """
    return QuickMatch(**_new_match_arguments(call))


@_match_command("join", requests.Joining, SEEDED, queries.Invited)
def join(call: Call) -> Play:
    """Join a match.

    You take the next free seat, and pay the buy-in from your wallet. The match must not have
    started.

    A private match needs its `invite`, unless you are one of its guests. A sealed match needs a
    `seal`. If every free seat is reserved for a guest, anyone else gets 403 `seat_reserved`. If
    the host has blocked you, you get 403 `blocked`.
    """
    joining = Join(call.caller.id, call.body.get("seed", ""), call.body.get("seal"))
    return Play(joining, **_match_arguments(call))


@_match_command("decline", requests.Nothing, {})
def decline(call: Call) -> DeclineMatch:
    """Decline an invitation to a match.

    You give up the seat that is reserved for you as a guest, and anyone may then take it. In a
    rematch, the seat stays empty unless you change your mind. A rematch with `auto_start` starts
    without you as soon as the other guests have answered.
    """
    return DeclineMatch(**_match_arguments(call))


@_match_command("start", requests.Seed, SEEDED)
def start(call: Call) -> Play:
    """Start a match.

    Only the host can start a match. At least two seats must be taken, and bots count towards the
    two. You do not have to wait for your guests. In a sealed match, the host sends their `seal`
    with this request, and each of the other players then has a `ready` turn.

    Send a new random `seed`, so that the server cannot choose the dice. Also send `If-Match`, so
    that the request fails if a seat has changed since you chose the seed.
    """
    return Play(Start(call.caller.id, **call.body), **_match_arguments(call))


@_match_command("ready", requests.Nothing, {})
def ready(call: Call) -> Play:
    """Confirm that you are ready to play a sealed match.

    Call this route when it is your turn and `turn.action` is `ready`. Every player but the host has
    this turn once, before the first round. It lasts at least {limits.SEALED_TURN_SECONDS} seconds.
    If you miss it, the match is cancelled and everyone is refunded.
    """
    return Play(Move(call.caller.id, READY), **_match_arguments(call))


@_match_command("roll", requests.Roll, {})
def roll(call: Call) -> OnMatch:
    """Roll the dice.

    Call this route when it is your turn and `turn.action` is `roll`. By default you throw the three
    dice once. If the throw decides nothing, it is still your turn.

    With `"until": "result"`, the server keeps throwing until your turn is decided. One
    `Idempotency-Key` covers all of those throws.
    """
    if "until" in call.body:
        return RollToResult(call.body.get("round"), **_match_arguments(call))
    return Play(Move(call.caller.id, ROLL, **call.body), **_match_arguments(call))


def _declare_move(move: MoveType, where: str) -> None:
    """Declares the route of a move that a game or a dice scheme defines."""

    def view(call: Call) -> Play:
        return Play(Move(call.caller.id, move.name, **call.body), **_match_arguments(call))

    when = f"Call this route when it is your turn and `turn.action` is `{move.name}`."
    view.__name__, view.__doc__ = move.name, "\n\n".join([*move.help, f"{where} {when}".lstrip()])
    _match_command(move.name, requests.Wager, {"amount": 1})(view)


for _move in schemes.all_moves():
    _games = [f"`{rules}`" for rules, game in NEWEST.items() if _move in game.moves]
    _declare_move(_move, f"This move exists in {listed(_games)}." if _games else "")


@_match_command("reveal", requests.Reveal, {"link": "00" * 32, "signature": "00" * 64})
def reveal(call: Call) -> Play:
    """Reveal your link in a sealed match.

    Your link is your secret share of the randomness for this round's dice. With it, you sign the
    round's bets as they stand.

    Call this route when it is your turn and `turn.action` is `reveal`. The turn lasts at least
    {limits.SEALED_TURN_SECONDS} seconds. If you miss it, you are out of the match. You also forfeit
    the round if another seat has already revealed.

    See docs/reference/sealed-matches.md for what to check before you reveal.
    """
    return Play(Move(call.caller.id, REVEAL, **call.body), **_match_arguments(call))


@_match_command(
    "side-bets", requests.NewSideBet, {"seat": 1, "on": "trips", "amount": 10}, queries.Invited
)
def place_side_bet(call: Call) -> Play:
    """Place a side bet.

    A side bet is a bet against the house on how one seat will do in this round. You do not need a
    seat in the match, and you cannot bet on your own seat. The stake comes from your wallet. The
    house pays the exact odds of that moment, and rounds the winnings down.

    Side bets are open from when the players' own bets are placed until the round ends. A sealed
    match has no side bets. `GET /v1/matches/{id}/side-bets` lists the bets that are on offer.

    One player may place {limits.SIDE_BETS_PER_PLAYER_PER_ROUND} side bets in a round. All players
    together may place {limits.SIDE_BETS_PER_ROUND} in a round and {limits.SIDE_BETS_PER_MATCH} in a
    match.
    """
    return Play(
        PlaceSideBet(call.caller.id, system.random_id(), **call.body), **_match_arguments(call)
    )


@_match_command("leave", requests.Nothing, {})
def leave(call: Call) -> Play:
    """Leave a match.

    If you leave before the start, your buy-in is refunded, and the later seats move down by one. If
    the host leaves before the start, the match is cancelled and everyone is refunded.

    If you leave after the start, your bets stand, and the server plays your seat. In `ny` and `pot`
    it plays to the end of the match. In `street` it plays to the end of the round, and then returns
    your remaining cash to your wallet.

    In a sealed match of any game, you are cashed out at the end of the round. If you have not
    revealed your link yet, you miss that turn. Leaving before the first round cancels the match.
    """
    return Play(Leave(call.caller.id), **_match_arguments(call))


@_match_command("rematch", requests.Seed, SEEDED, queries.Rematch, statuses=(201, 200))
def rematch(call: Call) -> Rematch:
    """Create or join a rematch.

    Any player of a match that has ended can ask for a rematch. The first player to ask creates the
    new match as its host, and gets 201. The others join that match, and get 200.

    The rematch has one seat for each player and bot of the old match, and those players are its
    guests, so no stranger can join. The options are the same, except for `auto_start`.

    The host calls `start`, unless they asked with `?auto_start=true`. The rematch then starts by
    itself once every guest has joined or declined. If they all decline, it stays open for the host
    to start against any bots, or to cancel.

    For a sealed match, first ask without a `seal`. If you become the host, send your seal with
    `start`. If another player was first, you get 422 `bad_signature`, whose `match` field is the id
    of the new match. Make a seal for that match, and ask again.
    """
    return Rematch(**call.body, **call.query, **_match_arguments(call))


@routes.command(
    "/v1/matches/<id>/cancellation",
    replies.Played,
    _played_reply,
    body=requests.Cancelling,
    examples={"cancel": {"memo": "Opened to pester its guest"}},
)
def cancel_match(call: Call) -> CancelMatch:
    """Cancel a match that has not started.

    Every buy-in is refunded. Anyone who can see the match can read the memo. To cancel a
    tournament's match, cancel the tournament.
    """
    return CancelMatch(call.id, **call.body)


def invitation(call: Call, match: Match) -> Json:
    """Returns the link to a match's page, and the invite if the match is private."""
    url = f"{call.base_url}/matches/{match.id}"
    if not match.options.private:
        return {"invite": None, "url": url}
    invite = call.services.keyring.last_known.invite_to(match.id)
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
