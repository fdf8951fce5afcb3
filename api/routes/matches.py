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
from ceelo_es.domain.games import odds, registry, rolls
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Damaged, Invalid
from projections import lobby

routes = Routes("matches", "Watching and replaying matches. Public ones need no token.")


@routes.read("/v1/matches", page(replies.Match), query=queries.Matches)
def list_matches(call: Call) -> Json:
    """List matches, newest first. The period is of their creation."""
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
    """The state of a match."""
    match = visible_match(call)

    def serialize() -> structs.Match:
        return serializers.state(match, call.services.reader.names(match.people()))

    return _conditional_reply(call, match, serialize, match.people)


@routes.read("/v1/matches/<id>/events", page(replies.Event), query=queries.MatchEvents, etag=True)
def list_match_events(call: Call) -> Reply | Response:
    """The events of a match."""
    match, pager = visible_match(call), Pager(call)
    after = max(call.query.get("after", 0), pager.paging.after or 0)

    def load_page() -> Json:
        events = call.services.store.stream(match.id, after, match.version, pager.paging.limit)
        return pager.reply([(event.version, serializers.event(event)) for event in events])

    return _conditional_reply(call, match, load_page)


@routes.read("/v1/matches/<id>/side-bets", replies.Offers, query=queries.Offers, etag=True)
def list_offers(call: Call) -> Reply | Response:
    """The side bets that may be placed now. With a player's token, those that they may place."""
    match = visible_match(call)
    offers: list[Json] = []
    for seat, on, against in side_bets.offers(match, call.caller.id):
        offers.append({"seat": seat, "on": on, "odds": odds.as_text(against)})
        if "amount" in call.query:
            offers[-1]["payout"] = side_bets.payout(call.query["amount"], against)
    return _conditional_reply(call, match, lambda: {"offers": offers})


@routes.read("/v1/matches/<id>/invite", replies.Invite, who=SIGNED_IN)
def get_invite(call: Call) -> Json:
    """A private match's invite, for its players, guests and staff, and the link to any match."""
    return invitation(call, visible_match(call))


@routes.read(
    "/v1/matches/<id>/replay", replies.Replay, query=queries.Replay, etag=True, pool="replay"
)
def get_replay(call: Call) -> Reply | Response:
    """The match told from its events alone, with the verdict of the rules and the dice."""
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
    """Server-sent events, from the start or from Last-Event-ID, to the end of the match.

    `id` is the version. `data` is JSON, in the schema Frame: the event with its `says` and, on
    the last event of a command, `match`, the state after it.
    """
    broadcaster: Broadcaster = current_app.extensions["broadcaster"]
    last = (call.header("Last-Event-ID") or str(call.query.get("after", 0))).strip()
    after = int(last) if last.isascii() and last.isdigit() and len(last) < 19 else -1
    subscription = await_(broadcaster.watch_match(call, after))
    return event_stream(subscription) if subscription else Response(status=204)


@routes.read("/v1/matches/<id>/frames", replies.Frames, query=queries.Streamed)
def list_frames(call: Call) -> structs.Frames:
    """The next frames of the stream, for a client that cannot keep a connection open.

    Pass the last one's version as `after`. Only an empty list means that there is no more for now.
    """
    match, after = visible_match(call), call.query.get("after", 0)
    if after > match.version:
        raise Invalid("after", f"Must be a version from 0 to {match.version}.")
    stored = read_frames(call.services, match.id, after)
    return serializers.frames([msgspec.Raw(frame.json) for frame in stored.items])


@routes.read("/v1/options", Options, query=queries.NewTable)
def get_options(call: Call) -> Json:
    """The options that a new table would have, with its defaults and its buy-in. It opens none."""
    options = dict(call.query)
    game = registry.newest(options.pop("rules"))
    return asdict(game.choose_options(options))


@routes.read("/v1/odds", replies.Chances, query=queries.Odds)
def get_odds(call: Call) -> Json:
    """The exact chance of each roll and of how a round ends, counted from the rules."""
    options = dict(call.query)
    rules, players = options.pop("rules", "ny"), options.pop("players", 2)
    game = registry.newest(rules)
    game.check_option_names(options)
    return {"rolls": [_chance_of(it) for it in rolls.RESULTS], **game.odds(options, players)}


def visible_match(call: Call) -> Match:
    """Loads the match in the path, if the caller may see it."""
    return _require_visible(call, call.services.reader.load(Match, call.id))


def _require_visible(call: Call, match: Match) -> Match:
    return visible(match, call.caller, call.query.get("invite"), call.services.keys)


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

    Renaming a player changes the reply but not the match's version, so it invalidates the ETag.
    """
    versions = parsing.versions_in(call.header("If-None-Match") or "")
    if versions is None:  # The header is `*`.
        return True
    if match.version not in versions:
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
