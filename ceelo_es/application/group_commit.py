"""Group commit: one thread handles the commands that are waiting, under one durable commit."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ceelo_es.application.bus import Bus, CommandGroup
from ceelo_es.application.callers import Caller
from ceelo_es.application.commands import Command
from ceelo_es.application.fair_queue import FairQueue
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.application.unit_of_work import Result

_MOST_IN_ONE_COMMIT = 64

T = TypeVar("T")
Outcome = Result | Exception


@dataclass(slots=True, eq=False)
class Job(Generic[T]):
    caller: Caller
    command: Command
    key: IdempotencyKey | None
    ticket: T  # the sender's own, by which it knows the outcome
    waiting: bool = True


class GroupCommit(Generic[T]):
    """Callers take turns. The sender bounds how many jobs it submits."""

    def __init__(self, bus: Bus, on_commit: Callable[[list[tuple[T, Outcome]]], object]) -> None:
        """`on_commit` is called on the thread, with the write lock free again."""
        self._service = bus
        self._on_commit = on_commit
        self._waiting = FairQueue[Job[T]]()
        self._changed = threading.Condition(threading.Lock())
        threading.Thread(target=self._work, name="commands", daemon=True).start()

    def submit(self, job: Job[T]) -> None:
        with self._changed:
            self._waiting.put(job.caller.id, job)
            self._changed.notify()

    def withdraw(self, job: Job[T]) -> bool:
        """True if it has not begun. Then it never will."""
        with self._changed:
            was_waiting, job.waiting = job.waiting, False
            if was_waiting:
                self._waiting.remove(job.caller.id, job)
        return was_waiting

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(self._waiting.__len__)
            if outcomes := self._commit():
                self._on_commit(outcomes)

    def _commit(self) -> list[tuple[T, Outcome]]:
        """Jobs are taken only with the lock held, so one that waits for it can be withdrawn."""
        jobs: list[Job[T]] = []
        outcomes: list[Outcome] = []
        try:
            with self._service.group(defer_long_reads=True) as group:
                while not group.is_full and (taken := self._take(_MOST_IN_ONE_COMMIT - len(jobs))):
                    jobs += taken
                    group.expect(job.key for job in taken if job.key)
                    outcomes += [_outcome(group, job) for job in taken]
        except Exception as failure:
            jobs = jobs or self._take(_MOST_IN_ONE_COMMIT)
            outcomes = [failure] * len(jobs)
        return [(job.ticket, outcome) for job, outcome in zip(jobs, outcomes, strict=True)]

    def _take(self, most: int) -> list[Job[T]]:
        with self._changed:
            taken = self._waiting.take_round(most)
            for job in taken:
                job.waiting = False
        return taken


def _outcome(group: CommandGroup, job: Job[T]) -> Outcome:
    """A command that fails leaves nothing in the group, so it spoils no other."""
    try:
        return group.handle(job.caller, job.command, job.key)
    except Exception as error:
        return error
