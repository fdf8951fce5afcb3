"""Group commit: one thread handles all the commands that are waiting, under one durable commit."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ceelo_es import limits
from ceelo_es.errors import Unavailable
from ceelo_es.service.callers import Caller
from ceelo_es.service.commands import Command
from ceelo_es.service.idempotency import IdempotencyKey
from ceelo_es.service.service import Group, Service
from ceelo_es.service.unit_of_work import Result

_MOST_IN_ONE_COMMIT = 64

T = TypeVar("T")
Outcome = Result | Exception


@dataclass(slots=True)
class Job(Generic[T]):
    caller: Caller
    command: Command
    key: IdempotencyKey | None
    ticket: T  # the sender's own, by which it knows the outcome
    arrived: float = field(default_factory=time.monotonic)
    given_up: bool = False  # by the sender, so it is dropped unless it has begun


class GroupCommit(Generic[T]):
    def __init__(
        self, service: Service, on_commit: Callable[[list[tuple[T, Outcome]]], object]
    ) -> None:
        """`on_commit` is called on the thread, with the write lock free again."""
        self._service = service
        self._on_commit = on_commit
        self._waiting: queue.SimpleQueue[Job[T]] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="commands", daemon=True).start()

    def submit(self, job: Job[T]) -> None:
        if self._waiting.qsize() >= limits.WAITING_COMMANDS:
            raise Unavailable("store_busy", "The store is busy: too many commands are waiting.")
        self._waiting.put(job)

    def _work(self) -> None:
        while True:
            first = self._waiting.get()
            if not first.given_up:
                self._on_commit(self._commit(first))

    def _commit(self, first: Job[T]) -> list[tuple[T, Outcome]]:
        """Takes in the jobs that arrive meanwhile."""
        jobs, patience = [first], first.arrived + limits.STORE_WAIT_SECONDS - time.monotonic()
        outcomes: list[Outcome] = []
        try:
            with self._service.group(patience) as group:
                while arrived := self._take_more(jobs)[len(outcomes) :]:
                    group.expect(job.key for job in arrived if job.key)
                    outcomes += [_outcome(group, job) for job in arrived]
        except Exception as failure:
            outcomes = [failure] * len(jobs)
        return [(job.ticket, outcome) for job, outcome in zip(jobs, outcomes, strict=True)]

    def _take_more(self, jobs: list[Job[T]]) -> list[Job[T]]:
        while len(jobs) < _MOST_IN_ONE_COMMIT and not self._waiting.empty():
            if not (job := self._waiting.get()).given_up:
                jobs.append(job)
        return jobs


def _outcome(group: Group, job: Job[T]) -> Outcome:
    """A command that fails leaves nothing in the group, so it spoils no other."""
    try:
        return group.handle(job.caller, job.command, job.key)
    except Exception as error:
        return error
