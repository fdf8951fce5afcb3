"""One client's place in a feed, in a match's stream or in the log."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from api.http.scheduler import Pool, Scheduler
from api.http.scope import ClientGone, RequestScope
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import Caller
from ceelo_es.errors import CeeloError

# A subscriber that is further behind than this reads from the store instead.
MAX_BUFFERED_ITEMS = 1_000


class Item(Protocol):
    @property
    def cursor(self) -> int:
        """The item's position in the log, or its version in a match."""


T = TypeVar("T", bound=Item)


class StoredItems(NamedTuple, Generic[T]):
    after: int
    items: list[T]
    has_more: bool


class Source(NamedTuple, Generic[T]):
    """What a subscription follows, and how it reads the part that it has missed."""

    topic: str  # This names a match, a feed's owner or the log. It is empty for none of them.
    read_after: Callable[[int | None], StoredItems[T]]
    pool: Pool
    # Raises NotFound if the caller had access through an invite, and that has ended.
    check_access: Callable[[], object] = lambda: None


class Subscription(Generic[T]):
    """Yields each item once and in order, until the caller's token or invite ends.

    The broadcaster pushes new items into a bounded buffer. A subscriber that starts in the past,
    or whose buffer overflows, catches up from the store. Only the event loop may use it.
    """

    def __init__(
        self,
        bus: Bus,
        scheduler: Scheduler,
        scope: RequestScope,
        caller: Caller,
        source: Source[T],
        on_close: Callable[["Subscription[T]"], None],
    ) -> None:
        self.caller = caller
        self.topic = source.topic
        self.after = -1  # The cursor of the last item that was taken.
        self._bus, self._scheduler, self._scope = bus, scheduler, scope
        self._source, self._on_close = source, on_close
        self._buffer: list[T] = []
        self._is_behind = False
        self._ended_by: CeeloError | None = None
        self._waiter: asyncio.Future[None] | None = None
        connection = scope.connection
        self._endings = (connection.lost, connection.server_stopping)
        for ending in self._endings:
            ending.add_done_callback(self.wake)

    def close(self) -> None:
        for ending in self._endings:
            ending.remove_done_callback(self.wake)
        self._on_close(self)

    @property
    def is_stopping(self) -> bool:
        return self._scope.connection.server_stopping.done()

    async def next_items(self, timeout_seconds: float | None, limit: int) -> list[T]:
        """Waits for items. Returns none if the time is up, or if the server is stopping."""
        loop = self._scope.connection.loop
        deadline = None if timeout_seconds is None else loop.time() + timeout_seconds
        while not self.is_stopping:
            if self._ended_by:
                raise self._ended_by
            if self._scope.connection.lost.done():
                raise ClientGone
            if self._buffer:
                items, self._buffer = self._buffer[:limit], self._buffer[limit:]
                self.after = items[-1].cursor
                return items
            if deadline is not None and loop.time() >= deadline:
                break
            if self._is_behind:
                self._scope.restart_timers()
                await self.catch_up(self.after)
            else:
                await self._wait(deadline)
        return []

    async def catch_up(self, after: int | None) -> None:
        """Fills the buffer from the store. Nothing that is committed meanwhile is missed."""

        def read() -> StoredItems[T]:
            stored = self._source.read_after(after)
            self.check_access()  # After the read, so that nothing later gets out.
            return stored

        self._is_behind = False
        stored = await self._scheduler.run_in_thread(self._scope, self._source.pool, read)
        pushed_meanwhile, self._buffer, self.after = self._buffer, stored.items, stored.after
        self._is_behind |= stored.has_more
        self.push(pushed_meanwhile)

    # The broadcaster calls the rest.

    def check_access(self) -> None:
        """Asks the store, and raises Unauthorized or NotFound if the token or invite has ended."""
        self._bus.check_token(self.caller)
        self._source.check_access()

    def push(self, items: Sequence[T] | None) -> None:
        """Buffers the items that are new. None means that there are some to read from the store."""
        if items is None or len(self._buffer) + len(items) > MAX_BUFFERED_ITEMS:
            self._is_behind = True
        elif not self._is_behind:
            last = self._buffer[-1].cursor if self._buffer else self.after
            self._buffer += [item for item in items if item.cursor > last]

    def end(self, error: CeeloError) -> None:
        self._ended_by = error
        self.wake()

    def wake(self, _: object = None) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    async def _wait(self, deadline: float | None) -> None:
        loop = self._scope.connection.loop
        self._waiter = loop.create_future()
        timer = deadline and loop.call_at(deadline, self.wake)
        try:
            await self._waiter
        finally:
            self._scope.restart_timers()
            if timer:
                timer.cancel()
