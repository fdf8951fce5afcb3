"""Places for work, which callers take in turns. Only the event loop's thread may use them."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from api.server.exchange import Exchange, Gone
from api.server.shares import TooBusy
from ceelo_es.application.fair_queue import FairQueue

T = TypeVar("T")


class Lane:
    """A request waits for a place. It is dropped if its client goes, or its patience ends.

    The gateway bounds how many wait.
    """

    def __init__(self, places: int, for_one_caller: int, timeout_seconds: float | None) -> None:
        self._free = places
        self._for_one_caller = for_one_caller
        self._patience_seconds = timeout_seconds
        self._held: dict[str, int] = {}
        self._have_their_share: set[str] = set()
        self._waiting = FairQueue[asyncio.Future[None]]()

    async def enter(self, exchange: Exchange) -> None:
        caller = exchange.caller
        if self._free and caller not in self._have_their_share:
            self._occupy(caller)
            return
        place = asyncio.get_running_loop().create_future()
        self._waiting.put(caller, place)

        def give_up(gone: bool) -> None:
            self._waiting.remove(caller, place)
            place.set_exception(Gone() if gone else TooBusy("no turn came in time"))

        await exchange.wait_for(place, self._patience_seconds, give_up)

    def leave(self, exchange: Exchange) -> None:
        caller = exchange.caller
        self._free += 1
        self._have_their_share.discard(caller)
        self._held[caller] -= 1
        if not self._held[caller]:
            del self._held[caller]
        while next_up := self._waiting.take(but_not_of=self._have_their_share):
            if not next_up[1].cancelled():
                self._occupy(next_up[0])
                next_up[1].set_result(None)
                return

    def _occupy(self, caller: str) -> None:
        self._free -= 1
        self._held[caller] = self._held.get(caller, 0) + 1
        if self._held[caller] == self._for_one_caller:
            self._have_their_share.add(caller)


class _Switching:
    """A request needs the GIL dozens of times, and beside a busy thread waits 5 ms for each.

    Switching oftener costs commands up to a tenth of their rate, so it is done only during reads.
    """

    def __init__(self) -> None:
        self._usual, self._reads = sys.getswitchinterval(), 0

    @contextmanager
    def often(self) -> Iterator[None]:
        self._reads += 1
        sys.setswitchinterval(self._usual / 5)
        try:
            yield
        finally:
            self._reads -= 1
            if not self._reads:
                sys.setswitchinterval(self._usual)


_SWITCHING = _Switching()


class Threads:
    """A lane with a thread for each place."""

    def __init__(
        self, name: str, threads: int, for_one_caller: int, timeout_seconds: float | None
    ) -> None:
        self._lane = Lane(threads, for_one_caller, timeout_seconds)
        self._pool = ThreadPoolExecutor(threads, name)

    async def run(self, exchange: Exchange, work: Callable[[], T]) -> T:
        await self._lane.enter(exchange)
        try:
            with _SWITCHING.often():
                return await asyncio.get_running_loop().run_in_executor(self._pool, work)
        finally:
            self._lane.leave(exchange)
