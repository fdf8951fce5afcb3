"""Hands a request's work to threads, since nothing on the event loop may touch the store.

Reads go to small thread pools, and commands go to the group commit. Callers take turns in each.
"""

import asyncio
import contextvars
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Literal, TypeVar

from api.http.limiter import FairLimiter, Quota
from api.http.overload import Overload
from api.http.scope import ClientGone, RequestScope
from ceelo_es import limits
from ceelo_es.application.bus import Bus, Envelope
from ceelo_es.application.group_commit import GroupCommit, Job, Outcome
from ceelo_es.application.result import Result
from ceelo_es.errors import Unavailable
from ceelo_es.store.database import busy

# Slow work has pools of its own, so that it never delays a quick read.
Pool = Literal["read", "lookup", "replay", "audit", "export", "stream", "health"]

# Every read waits for the projections. After a large command, its caller's next command waits
# until the projections have had time to take it in.
_COOLDOWN_SECONDS_PER_EVENT = 0.0005

_USUAL_SWITCH_SECONDS = sys.getswitchinterval()

T = TypeVar("T")
_Ticket = asyncio.Future[list[Outcome]]


class Scheduler:
    """Only the event loop may use it."""

    def __init__(self, bus: Bus, max_waiting: int, overload: Overload) -> None:
        self.on_commit: Callable[[], None] = lambda: None
        backlog = Quota(
            "requests are waiting",
            share=limits.WAITING_PER_CALLER,
            soft_limit=max_waiting,
            hard_limit=max_waiting + limits.WAITING_RESERVE,
            on_full=overload.queues_are_full,
        )
        quick = partial(FairLimiter, timeout_seconds=limits.STORE_WAIT_SECONDS, backlog=backlog)
        slow = partial(FairLimiter, timeout_seconds=limits.SLOW_READ_WAIT_SECONDS, backlog=backlog)
        self.command_slots = quick(slots=128, per_caller=16, on_starved=overload.queues_are_full)
        self._limiters: dict[Pool, FairLimiter] = {
            "read": quick(slots=8, per_caller=2),
            "lookup": quick(slots=4, per_caller=1),  # This is for what a command must read first.
            "health": quick(slots=4, per_caller=2),  # A monitor may share a busy client's address.
            "replay": slow(slots=3, per_caller=1),
            "audit": slow(slots=4, per_caller=2),
            # These two work after the status has been sent, so they never refuse.
            "export": FairLimiter(slots=2, per_caller=1),
            "stream": FairLimiter(slots=2, per_caller=1),
        }
        self._threads = {
            pool: ThreadPoolExecutor(limiter.slots, pool)
            for pool, limiter in self._limiters.items()
        }
        self._busy_threads = 0
        self._group_commit = GroupCommit[_Ticket](bus, self._deliver_soon)
        self._cooldowns: dict[str, asyncio.Task[None]] = {}

    def close(self) -> None:
        self._group_commit.close()
        for threads in self._threads.values():
            threads.shutdown(wait=False)

    async def run_in_thread(self, scope: RequestScope, pool: Pool, work: Callable[[], T]) -> T:
        """Runs `work` in the caller's turn, with the present context, and so Flask's `request`."""
        limiter, key = self._limiters[pool], scope.queue_key
        await limiter.acquire(scope)

        def release(_: object) -> None:
            limiter.release(key)
            self._count_busy_threads(-1)

        self._count_busy_threads(+1)
        context = contextvars.copy_context()
        running = scope.connection.loop.run_in_executor(self._threads[pool], context.run, work)
        # A thread cannot be cancelled, so it keeps its slot until it ends.
        running.add_done_callback(release)
        return await asyncio.shield(running)

    async def commit(self, commands: Sequence[tuple[RequestScope, Envelope]]) -> list[Outcome]:
        """Queues one connection's commands for the next group commit, and waits for that.

        Returns the outcomes of the first command and of any more that the commit took. If the
        first command's time runs out, they all fail.
        """
        for scope, _ in commands:
            if cooldown := self._cooldowns.get(scope.queue_key):
                await asyncio.shield(cooldown)
        first = commands[0][0]
        loop, lost = first.connection.loop, first.connection.lost
        job: Job[_Ticket] = Job([envelope for _, envelope in commands], loop.create_future())

        def fail(error: Exception) -> None:
            _resolve(job.ticket, [error] * len(commands))

        def give_up() -> None:
            if self._group_commit.withdraw(job):
                fail(ClientGone() if lost.done() else busy())
            else:  # The job has begun, so its true outcome is worth a second wait.
                silence = Unavailable("store_unavailable", "The store did not answer in time.")
                loop.call_later(limits.STORE_WAIT_SECONDS, fail, silence)

        self._group_commit.submit(job)
        outcomes = await first.wait_for(job.ticket, limits.STORE_WAIT_SECONDS, give_up)
        for (scope, _), outcome in zip(commands, outcomes, strict=False):
            if isinstance(outcome, Result) and len(outcome.events) > limits.LARGE_COMMAND_EVENTS:
                self._start_cooldown(scope.queue_key, len(outcome.events))
        return outcomes

    def _start_cooldown(self, key: str, events: int) -> None:
        seconds = min(limits.COOLDOWN_SECONDS, events * _COOLDOWN_SECONDS_PER_EVENT)
        cooldown = self._cooldowns[key] = asyncio.create_task(asyncio.sleep(seconds))
        cooldown.add_done_callback(lambda _: self._cooldowns.pop(key, None))

    def _count_busy_threads(self, change: int) -> None:
        """A request needs the GIL dozens of times, and beside a busy thread waits 5 ms for each.

        Switching more often costs commands up to a tenth of their rate, so only reads cause it.
        """
        self._busy_threads += change
        sys.setswitchinterval(_USUAL_SWITCH_SECONDS / (5 if self._busy_threads else 1))

    def _deliver_soon(self, by_ticket: dict[_Ticket, list[Outcome]]) -> None:
        """Runs on the group commit's thread, and wakes the event loop once for the whole group."""
        next(iter(by_ticket)).get_loop().call_soon_threadsafe(self._deliver, by_ticket)

    def _deliver(self, by_ticket: dict[_Ticket, list[Outcome]]) -> None:
        for ticket, outcomes in by_ticket.items():
            _resolve(ticket, outcomes)
        if any(isinstance(it, Result) for outcomes in by_ticket.values() for it in outcomes):
            self.on_commit()


def _resolve(ticket: _Ticket, outcomes: list[Outcome]) -> None:
    if not ticket.done():
        ticket.set_result(outcomes)
