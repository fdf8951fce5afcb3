"""Following the events that concern the caller."""

from os import PathLike
from pathlib import Path

from ceelo_es.client.feed import Bookmark, Pages, Position, long_poll_pages, socket_pages
from ceelo_es.client.methods.base import BaseClient
from ceelo_es.client.responses import FeedPage, parse_response
from ceelo_es.errors import Unusable


class FeedMethods(BaseClient):
    def feed(
        self,
        after: int | None = None,
        *,
        log: str | None = None,
        bookmark: str | PathLike[str] | None = None,
        socket: bool = False,
    ) -> Pages:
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
            pages = long_poll_pages(self.get, position)
        if bookmark_file is None:
            return pages
        bookmark_file.write(position)
        return bookmark_file.track(pages)
