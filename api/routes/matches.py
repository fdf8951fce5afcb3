"""The routes that read matches: their state, events, stream and replay, and the odds."""

from collections.abc import Callable, Iterable
from functools import partial

import msgspec
from flask import Response, current_app
from msgspec.structs import asdict

from api.http import parsing
from api.http.bridge import await_
from api.http.pagination import Pager
from api.http.responses import Reply, etag
from api.http.routing import Call, Routes
from api.live.broadcaster import Broadcaster
from api.live.frames import read_frames
from api.live.server_sent_events import event_stream
from api.routes.play import invitation
from api.schemas import queries, replies, serializers, structs
from api.schemas.builders import page
from api.schemas.events import Options
from api.schemas.serializers import Json
from ceelo_es.application.callers import PLAYERS, SIGNED_IN, visible
from ceelo_es.domain.events import Aggregate
from ceelo_es.domain.games import odds, registry, rolls
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.state import CANCELLED, Match
from ceelo_es.errors import Damaged, Invalid
from projections import lobby

routes = Routes(
    "matches",
    "These routes read, watch and replay matches. A public match needs no token. A private match "
    "can be read by its players, its guests, those who placed a side bet on it, staff, and anyone "
    "who adds `?invite=`. Everyone else gets 404.",
)


@routes.read("/v1/matches", page(replies.Match), query=queries.Matches)
def list_matches(call: Call) -> Json:
    """List matches.

    The newest match comes first. `since` and `until` apply to the time at which a match was
    created. A private match is listed only for its players, its guests and staff.
    """
    pager, viewer = Pager(call), None if call.caller.is_staff else call.caller.id
    # These filters have the value "me", which stands for the caller's id.
    own = dict.fromkeys(call.query.keys() & {"turn", "guest"}, call.caller.id)
    if own:
        call.caller.require(PLAYERS)
    with call.services.projections.view(lobby.LOBBY) as view:
        rows = lobby.newest(view, call.query | own, pager.paging, viewer)
    return pager.reply(rows, partial(serializers.states, call.services.reader))


@routes.read("/v1/matches/<id>", replies.Match, query=queries.Invited, etag=True)
def get_match(call: Call) -> Reply | Response:
    """Get the state of a match.

    The state has the seats, the bets and dice of the current round, and whose turn it is. The
    stacks and bets of all seats, together with `bank`, always add up to the buy-ins.
    """
    match = visible_match(call)

    def serialize() -> structs.Match:
        return serializers.state(match, call.services.reader.names(match.people()))

    return _conditional_reply(call, match, serialize, match.people)


@routes.read("/v1/matches/<id>/events", page(replies.Event), query=queries.MatchEvents, etag=True)
def list_match_events(call: Call) -> Reply | Response:
    """List the events of a match.

    The events are in the order of their versions, oldest first.
    """
    match, pager = visible_match(call), Pager(call)
    return _conditional_reply(call, match, lambda: page_of_events(call, pager, match))


@routes.read("/v1/matches/<id>/side-bets", replies.Offers, query=queries.Offers, etag=True)
def list_offers(call: Call) -> Reply | Response:
    """List the side bets on offer.

    Each offer is a bet that can be placed now, with its odds. With a player's token, the list has
    only the bets that this player may place. It does not check the player's wallet, or whether the
    host has blocked them. The list is empty while betting is closed.
    """
    match = visible_match(call)
    offers: list[Json] = []
    for seat, on, against in side_bets.offers(match, call.caller.id):
        offers.append({"seat": seat, "on": on, "odds": odds.as_text(against)})
        if "amount" in call.query:
            offers[-1]["payout"] = side_bets.payout(call.query["amount"], against)
    return _conditional_reply(call, match, lambda: {"offers": offers})


@routes.read("/v1/matches/<id>/invite", replies.Invite, who=SIGNED_IN)
def get_invite(call: Call) -> Json:
    """Get the invite and the link to a match.

    The link opens the match's web page. For a private match, the link includes the invite, so
    anyone who has the link can see and join the match.

    The invite is given to the match's players, its guests, those who placed a side bet on it, and
    staff.
    """
    call.services.keyring.refresh()  # The invite comes from a key that may have been rotated.
    return invitation(call, visible_match(call))


@routes.read(
    "/v1/matches/<id>/replay", replies.Replay, query=queries.Replay, etag=True, pool="replay"
)
def get_replay(call: Call) -> Reply | Response:
    """Replay a match.

    The server rebuilds the match from its events alone. The response has the state at the chosen
    version, a sentence that describes each event, and a verdict.

    The verdict is in `verified`. It is true if the rules produce the recorded events from the
    recorded moves and dice, and the revealed seeds produce those dice. It always covers the whole
    match, even if you give `version` or `round`.

    For a match of more than 500 events, the server may reuse a replay that is up to a minute old,
    and add the newer events to it. Without `--url`, the command `ceelo replay` always reads all the
    events again.
    """
    replays = call.services.replays
    version, round = call.query.get("version"), call.query.get("round")
    try:
        match = visible_match(call)
    except Damaged:
        # A replay tolerates events that cannot be applied, and reports them as findings.
        match = _require_visible(call, replays.of(call.id).latest)
    if _is_cached(call, match, match.everyone):
        return Response(status=304, headers=[etag(match.version)])
    replay = replays.of(call.id)
    return Reply(
        serializers.replayed(replay, version, round), headers=[etag(replay.latest.version)]
    )


@routes.read(
    "/v1/matches/<id>/stream",
    None,
    query=queries.Streamed,
    media=["text/event-stream"],
    statuses=[200, 204],
    pool=None,
)
def stream_match(call: Call) -> Response:
    """Stream the events of a match.

    The response is a stream of server-sent events. The `id` of each one is the event's version. Its
    `data` is JSON in the schema `Frame`: the event, a sentence that describes it, and the state of
    the table after it.

    The stream begins with the first event, or after the version in `Last-Event-ID` or `after`. The
    header takes precedence over the parameter. While nothing happens, the server sends a comment
    every 15 seconds.

    The stream closes when the match ends, and a request for events after the end gets 204. The
    stream also closes within a second if its token is revoked or replaced. One caller may have
    {limits.STREAMS_PER_CALLER} streams open.

    A browser's `EventSource` cannot send a token. To read a private match in a browser, use
    `fetch`, or give the `invite`.
    """
    broadcaster: Broadcaster = current_app.extensions["broadcaster"]
    last = (call.header("Last-Event-ID") or str(call.query.get("after", 0))).strip()
    # A malformed header becomes -1, which is refused like any version that the match lacks.
    after = int(last) if last.isascii() and last.isdigit() and len(last) < 19 else -1
    subscription = await_(broadcaster.watch_match(call, after))
    return event_stream(subscription) if subscription else Response(status=204)


@routes.read("/v1/matches/<id>/frames", replies.Frames, query=queries.Streamed)
def list_frames(call: Call) -> structs.Frames:
    """Poll for the next frames of a match.

    A frame is one message of `GET /v1/matches/{id}/stream`. This route is for a client that cannot
    keep a connection open, and it responds at once.

    To continue, pass the `version` of the last frame as `after`. A response may hold only some of
    the remaining frames, so you are up to date only when `items` is empty.
    """
    match, after = visible_match(call), call.query.get("after", 0)
    if after > match.version:
        raise Invalid("after", f"Must be a version from 0 to {match.version}.")
    stored = read_frames(call.services, match.id, after)
    return serializers.frames([msgspec.Raw(frame.json) for frame in stored.items])


@routes.read("/v1/options", Options, query=queries.NewTable)
def get_options(call: Call) -> Json:
    """Preview the options of a new match.

    The response has the options that such a match would have, including the defaults and the
    `buy_in`. No match is created.

    The parameters are the fields of `POST /v1/matches`, without `guests` and `seed`. Write a payout
    as `payouts.trips=3`.
    """
    options = dict(call.query)
    game = registry.newest(options.pop("rules"))
    return asdict(game.choose_options(options))


@routes.read("/v1/odds", replies.Chances, query=queries.Odds)
def get_odds(call: Call) -> Json:
    """Get the exact odds of a game.

    The odds are computed for the given `preset` and house rules. Write a payout as
    `payouts.trips=3`.

    The field `rolls` has the probability of each result of one throw. For a game with a bank,
    `contest` has the probabilities of one contest between the banker and a challenger. For the game
    `pot`, the field `pot` has the probabilities of one round. The field that does not apply is
    null.
    """
    requested = dict(call.query)
    game, players = registry.newest(requested.pop("rules")), requested.pop("players", 2)
    # The options that a host must give, such as a buy-in, do not change the odds.
    required = {name: it.allowed[0] for name, it in game.all_options.items() if it.required}
    options = game.choose_options(required | requested)
    of_a_round = game.oddsmaker.round_odds(options, players)
    return {"rolls": [_chance_of(result) for result in rolls.RESULTS], **of_a_round}


def page_of_events(call: Call, pager: Pager, aggregate: Aggregate) -> Json:
    """Returns the requested page of a stream, up to the version that was loaded."""
    after = max(call.query.get("after", 0), pager.paging.after or 0)
    events = call.services.store.stream(aggregate.id, after, aggregate.version, pager.paging.limit)
    shown = call.services.reader.events_for_view(events)
    return pager.reply([(event.version, serializers.event(event)) for event in shown])


def visible_match(call: Call) -> Match:
    """Loads the match in the path, if the caller may see it."""
    return _require_visible(call, call.services.reader.load(Match, call.id))


def _require_visible(call: Call, match: Match) -> Match:
    return visible(match, call.caller, call.query.get("invite"), call.services.keyring.refresh)


def _conditional_reply(
    call: Call,
    match: Match,
    reply: Callable[[], object],
    players_named: Callable[[], Iterable[str]] = list,
) -> Reply | Response:
    """Returns 304 if the client's copy is current. Only otherwise does it call `reply`."""
    if _is_cached(call, match, players_named):
        return Response(status=304, headers=[etag(match.version)])
    return Reply(reply(), headers=[etag(match.version)])


def _is_cached(call: Call, match: Match, players_named: Callable[[], Iterable[str]]) -> bool:
    """Returns whether If-None-Match shows that the client already has the current reply.

    Renaming a player changes the reply but not the match's version, so it invalidates the ETag. So
    does redacting the memo of a cancellation, which is why a cancelled match is never cached.
    """
    versions = parsing.versions_in(call.header("If-None-Match") or "")
    if versions is None:  # The header is `*`.
        return True
    if match.version not in versions or match.status == CANCELLED:
        return False
    return not call.services.store.renamed_since(match, players_named())


def _chance_of(result: str) -> Json:
    examples = [dice for dice in rolls.THROWS if rolls.RESULT_OF[dice] == result]
    return {
        "result": result,
        "ways": len(examples),
        "percent": f"{100 * len(examples) / len(rolls.THROWS):.2f}",
        "odds": odds.odds_on_result(result) if result in rolls.DECISIVE else None,
        "example": sorted(examples[len(examples) // 2]),
    }
