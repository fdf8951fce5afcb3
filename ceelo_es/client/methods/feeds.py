"""Following the events that concern the caller or, for staff, the whole log."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Unpack

from ceelo_es import limits
from ceelo_es.client.feed import Bookmark, Pages, Position, long_poll_pages, socket_pages
from ceelo_es.client.methods.base import BaseClient
from ceelo_es.client.options import LogFilters
from ceelo_es.client.responses import FeedPage, LogPage, parse_response
from ceelo_es.errors import Unusable


class FeedMethods(BaseClient):
    def feed(
        self,
        after: int | None = None,
        *,
        log: str | None = None,
        bookmark: str | PathLike[str] | None = None,
        socket: bool = False,
    ) -> Pages[FeedPage]:
        """Yields pages of events forever. Each event comes once and in order, across restarts.

        The feed starts at this call, or from the `after` and `log` of an earlier page. The
        `bookmark` file stores your position, and overrides those once it exists. If your program
        crashes, the page that it was handling is delivered again.

        If the server has since been restored from a backup, the refusal is `history_changed`.
        """
        if socket and self._member:
            raise Unusable(
                "A club's socket carries the feed of all its members. To follow one member, use "
                "long polling."
            )
        bookmark_file = None if bookmark is None else Bookmark(Path(bookmark), self.id)
        if bookmark_file and (saved := bookmark_file.read()):
            after, log = saved
        if after is None or log is None:
            now = parse_response(self.get("/v1/me/feed", log=log), FeedPage)
            after, log = now.after if after is None else after, now.log
        position = Position(after, log)
        if socket:
            pages = socket_pages(self._transport, self.token, position)
        else:
            pages = long_poll_pages(partial(self.get, "/v1/me/feed"), FeedPage, position)
        return bookmark_file.track(pages, position) if bookmark_file else pages

    def follow_log(
        self,
        after: int = -1,
        *,
        log: str | None = None,
        bookmark: str | PathLike[str] | None = None,
        **filters: Unpack[LogFilters],
    ) -> Pages[LogPage]:
        """Yields pages of the whole log forever, from its beginning by default. It is for staff.

        `after`, `log` and `bookmark` work as they do in `feed`.
        """
        # The log is the same for all staff, so a bookmark outlives a token. Other filters would
        # miss the events that these have passed over.
        chosen = sorted(f"{name}={it}" for name, it in filters.items() if it is not None)
        owner = " ".join(["log", *chosen])
        bookmark_file = None if bookmark is None else Bookmark(Path(bookmark), owner)
        if bookmark_file and (saved := bookmark_file.read()):
            after, log = saved
        get = partial(self.get, "/v1/audit/events", **filters)
        if log is None:
            log = parse_response(get(after=after, limit=1), LogPage).log
        position = Position(after, log)
        pages = long_poll_pages(partial(get, limit=limits.PAGE_ROWS), LogPage, position)
        return bookmark_file.track(pages, position) if bookmark_file else pages
