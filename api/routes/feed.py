"""A player's feed, or a club's, by long poll."""

import time
from contextlib import ExitStack
from typing import NamedTuple

from api.feed.news import Listener
from api.http.routing import Call, Routes
from api.schemas import queries, replies
from api.schemas.structs import FeedPage
from ceelo_es.application.callers import HAVE_A_FEED

routes = Routes("feed", "All that concerns you, in one ordered list.")
# A key of the WSGI environ. Our server sets it to None. If that becomes a Poll, it waits for the
# app, and then asks again.
POLL = "ceelo.poll"
_DEFAULT_ITEMS = 100
_LOOKS_A_SECOND = 10


class Poll(NamedTuple):
    listener: Listener
    after: int
    seconds: int


@routes.read("/v1/me/feed", replies.FeedPage, HAVE_A_FEED, query=queries.Feed)
def get_feed(call: Call) -> FeedPage:
    """Your feed, or for a club that of all its members, in the order of the log.

    It has the events of your own stream and your disputes; of each match in which you sit, from
    your seating; the MatchCreated of one where you are a guest; and your own side bets. Only an
    empty page means that there is no more for now.
    """
    services, owner, environ = call.services, call.caller.id, call.request.environ
    after, seconds = call.query.get("after"), call.query.get("wait", 0)

    def page_after(position: int | None) -> FeedPage:
        return services.feeds.page(owner, position, call.query.get("limit", _DEFAULT_ITEMS))

    if waited := environ.get(POLL):
        return page_after(waited.after)
    if seconds and POLL in environ:
        with ExitStack() as unless_it_waits:
            listener = services.news.listen(owner, owner, services.rate_limits.listener)
            unless_it_waits.callback(listener.close)
            if not (page := page_after(after)).items:
                environ[POLL] = Poll(listener, page.after, seconds)
                unless_it_waits.pop_all()
        return page
    page, looks = page_after(after), seconds * _LOOKS_A_SECOND
    while looks and not page.items:  # under a plain WSGI server
        time.sleep(1 / _LOOKS_A_SECOND)
        page, looks = page_after(page.after), looks - 1
    return page
