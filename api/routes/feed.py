"""The long poll of a player's or a club's feed."""

from contextlib import closing

from flask import current_app

from api.http.bridge import await_
from api.http.routing import Call, Routes
from api.live import feeds
from api.live.broadcaster import Broadcaster
from api.schemas import queries, replies
from api.schemas.structs import FeedPage
from ceelo_es.application.callers import HAVE_A_FEED

routes = Routes(
    "feed",
    "Your feed is one ordered list of the events that concern you, such as turns, payments, "
    "invitations and rulings. See docs/reference/live-updates.md.",
)


@routes.read("/v1/me/feed", replies.FeedPage, HAVE_A_FEED, query=queries.Feed, pool=None)
def get_feed(call: Call) -> FeedPage:
    """Read your feed.

    The feed has the events that concern you, in the order of the log, with none skipped or
    repeated. A club's feed has the events of all its members, each event once.

    To continue, pass the response's `after` and `log` in the next request. You are up to date only
    when `items` is empty. Give `wait` to make the request a long poll. One caller may have
    {limits.LISTENERS_PER_CALLER} long polls and WebSockets open in total.
    """
    broadcaster: Broadcaster = current_app.extensions["broadcaster"]
    call.services.require_log(call.query.get("log"))
    owner, after, log = call.caller.id, call.query.get("after"), call.services.log_id
    limit, seconds = call.query.get("limit", feeds.PAGE_ITEMS), call.query.get("wait", 0)
    if not seconds:
        stored = await_(broadcaster.read_feed(call.scope, owner, after, limit))
        return feeds.page_of(owner, stored.items, stored.after, log)
    with closing(await_(broadcaster.follow_feed(call.scope, call.caller, after, limit))) as feed:
        items = await_(feed.next_items(seconds, limit))
        return feeds.page_of(owner, items, feed.after, log)
