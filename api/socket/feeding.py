"""What a socket is sent unasked: its feed, and a beat when there is nothing else."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any

import msgspec
from flask import Request

from api.bootstrap import Services
from api.feed.items import feed_page
from api.http.auth import admit
from api.schemas.structs import FeedPage
from api.socket.line import Line
from api.socket.messages import Hello
from ceelo_es.application.callers import ANYONE, HAVE_A_FEED, invalid_token

_BEAT_SECONDS = 5
_PAGE_ITEMS = 100

# Runs a function that reads the store on a thread, in the caller's turn.
Read = Callable[[Callable[[], Any]], Awaitable[Any]]


class Feeding:
    def __init__(self, services: Services, asked: Request, hello: Hello) -> None:
        """Admits the caller. It reads the store, so it is not for the event loop."""
        self._services, self._token = services, (hello.token or "").strip()
        self._alarm = asyncio.Event()
        self._beat: asyncio.TimerHandle | None = None
        caller = admit(services, asked, ANYONE if hello.after is None else HAVE_A_FEED, False)
        self._owner = caller.id if caller.role in HAVE_A_FEED else None
        counted_as = caller.id or asked.remote_addr or ""
        with ExitStack() as on_failure:
            self._listener = services.news.listen(
                caller.id, counted_as, services.rate_limits.listener
            )
            on_failure.callback(self.close)
            self._after, self._behind = self._begin(hello.after)
            on_failure.pop_all()

    def close(self) -> None:
        self._listener.close()
        if self._beat:
            self._beat.cancel()

    async def run(self, line: Line, read: Read) -> None:
        """Until the line ends. It raises the refusal that must end it."""
        alarm, listener = self._alarm, self._listener
        listener.wake = alarm.set
        line.ended.add_done_callback(lambda _: alarm.set())
        while not line.ended.done():
            alarm.clear()
            items = listener.take(self._after)
            if self._behind or items is None or listener.doubted:
                listener.doubted = False
                page = await read(self._page_from_the_projection)
                self._behind = bool(page)
                await self._tell(line, page)
            elif items and self._owner:
                for start in range(0, len(items), _PAGE_ITEMS):
                    some = items[start : start + _PAGE_ITEMS]
                    await self._tell(line, feed_page(self._owner, some, self._after))
            elif (quiet := time.monotonic() - line.last_sent) >= _BEAT_SECONDS:
                await line.send(b'{"beat":true}')
            else:
                if self._beat is None:  # one that is set rings early at worst
                    self._beat = line.ended.get_loop().call_later(_BEAT_SECONDS - quiet, self._ring)
                await alarm.wait()

    def _ring(self) -> None:
        self._beat = None
        self._alarm.set()

    async def _tell(self, line: Line, page: FeedPage | None) -> None:
        if page:
            self._after = page.after
            await line.send(msgspec.json.encode({"feed": page}))

    def _begin(self, after: int | None) -> tuple[int, bool]:
        """Where the feed begins, and whether the projection has more of it."""
        page = (
            self._services.feeds.page(self._owner, after, 1)
            if self._owner
            else FeedPage([], {}, -1)
        )
        self._check_token()  # which may have been replaced just before the listening began
        return page.after if after is None else after, bool(page.items)

    def _page_from_the_projection(self) -> FeedPage | None:
        page = self._owner and self._services.feeds.page(self._owner, self._after, _PAGE_ITEMS)
        self._check_token()  # afterwards, so that nothing later than its end gets out
        return page if page and page.items else None

    def _check_token(self) -> None:
        if self._token and self._services.bus.identify(self._token).replaced_by:
            raise invalid_token()
