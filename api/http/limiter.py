"""Limits on concurrent work, shared fairly between callers. Only the event loop may use them."""

import asyncio
from collections.abc import Callable

from api.http.scope import ClientGone, RequestScope
from ceelo_es.application.fair_queue import FairQueue
from ceelo_es.errors import Unavailable


class TooBusy(Unavailable):
    def __init__(self, why: str) -> None:
        super().__init__("store_busy", f"The server is busy, and did nothing: {why}.")


class Quota:
    """Bounds what the process holds for its callers, such as queued requests or unread bytes.

    Once all callers together hold `soft_limit`, only a caller who holds less than `share` gets
    more. At `hard_limit` nobody does, and `on_full` is called.
    """

    def __init__(
        self, what: str, share: int, soft_limit: int, hard_limit: int, on_full: Callable[[], None]
    ) -> None:
        self._what, self._on_full = what, on_full
        self._share, self._soft_limit, self._hard_limit = share, soft_limit, hard_limit
        self._held: dict[str, int] = {}
        self._total = 0

    def acquire(self, key: str, amount: int = 1) -> None:
        held = self._held.get(key, 0)
        if self._total >= (self._hard_limit if held < self._share else self._soft_limit):
            if held < self._share:
                self._on_full()
            raise TooBusy(f"too many {self._what}")
        self._held[key] = held + amount
        self._total += amount

    def release(self, key: str, amount: int = 1) -> None:
        self._total -= amount
        self._held[key] -= amount
        if not self._held[key]:
            del self._held[key]


class FairLimiter:
    """A semaphore whose waiting callers take turns, and of which no caller can hold every slot.

    A request stops waiting when its client goes, or when it is `timeout_seconds` old. `backlog`
    bounds the number of requests that wait. `on_starved` is called when the time runs out for a
    caller who holds no slot at all.
    """

    def __init__(
        self,
        slots: int,
        per_caller: int,
        timeout_seconds: float | None = None,
        backlog: Quota | None = None,
        on_starved: Callable[[], None] = lambda: None,
    ) -> None:
        self.slots = slots
        self._free = slots
        self._per_caller = per_caller
        self._timeout_seconds = timeout_seconds
        self._backlog = backlog
        self._on_starved = on_starved
        self._held: dict[str, int] = {}
        self._at_their_limit: set[str] = set()
        self._waiting = FairQueue[asyncio.Future[None]]()

    def try_acquire(self, key: str) -> bool:
        if not self._free or key in self._at_their_limit:
            return False
        self._occupy(key)
        return True

    async def acquire(self, scope: RequestScope) -> None:
        key = scope.queue_key
        if self.try_acquire(key):
            return
        if self._backlog:
            self._backlog.acquire(key)
        turn = scope.connection.loop.create_future()
        self._waiting.put(key, turn)

        def give_up() -> None:
            self._waiting.remove(key, turn)
            is_gone = scope.connection.lost.done()
            if not is_gone and key not in self._held:
                self._on_starved()
            turn.set_exception(
                ClientGone() if is_gone else TooBusy("the request timed out in its queue")
            )

        try:
            await scope.wait_for(turn, self._timeout_seconds, give_up)
        except asyncio.CancelledError:
            if not turn.cancelled() and turn.exception() is None:
                self.release(key)  # The slot was granted just before the task was cancelled.
            raise
        finally:
            if self._backlog:
                self._backlog.release(key)

    def release(self, key: str) -> None:
        self._free += 1
        self._at_their_limit.discard(key)
        self._held[key] -= 1
        if not self._held[key]:
            del self._held[key]
        while next_up := self._waiting.take(skip=self._at_their_limit):
            next_key, turn = next_up
            if not turn.cancelled():
                self._occupy(next_key)
                turn.set_result(None)
                return

    def _occupy(self, key: str) -> None:
        self._free -= 1
        self._held[key] = self._held.get(key, 0) + 1
        if self._held[key] == self._per_caller:
            self._at_their_limit.add(key)
