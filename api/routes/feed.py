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

routes = Routes("feed", "All that concerns you, in one ordered list.")


@routes.read("/v1/me/feed", replies.FeedPage, HAVE_A_FEED, query=queries.Feed, pool=None)
def get_feed(call: Call) -> FeedPage:
    """Your feed, or for a club that of all its members, in the order of the log.

    It has the events of your own stream and your disputes; of each match in which you sit, from
    your seating; the MatchCreated of one where you are a guest; and your own side bets. Only an
    empty page means that there is no more for now.
    """
    broadcaster: Broadcaster = current_app.extensions["broadcaster"]
    owner, after = call.caller.id, call.query.get("after")
    limit, seconds = call.query.get("limit", feeds.PAGE_ITEMS), call.query.get("wait", 0)
    if not seconds:
        stored = await_(broadcaster.read_feed(call.scope, owner, after, limit))
        return feeds.page_of(owner, stored.items, stored.after)
    with closing(await_(broadcaster.follow_feed(call.scope, call.caller, after, limit))) as feed:
        items = await_(feed.next_items(seconds, limit))
        return feeds.page_of(owner, items, feed.after)
