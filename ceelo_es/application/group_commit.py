"""Group commit: one thread handles all the waiting commands, under one durable commit."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ceelo_es.application.bus import Bus, CommandGroup, Envelope
from ceelo_es.application.fair_queue import FairQueue
from ceelo_es.application.result import Result

_MAX_COMMANDS_PER_COMMIT = 64

T = TypeVar("T")
Outcome = Result | Exception


@dataclass(slots=True, eq=False)
class Job(Generic[T]):
    envelope: Envelope
    ticket: T  # The sender chooses this, and gets it back with the outcome.
    is_waiting: bool = True


class GroupCommit(Generic[T]):
    """Callers take turns. The sender must bound how many jobs it submits."""

    def __init__(self, bus: Bus, on_commit: Callable[[list[tuple[T, Outcome]]], object]) -> None:
        """`on_commit` is called on the group commit's thread, after the write lock is released."""
        self._bus = bus
        self._on_commit = on_commit
        self._waiting = FairQueue[Job[T]]()
        self._changed = threading.Condition(threading.Lock())
        self._is_closed = False
        threading.Thread(target=self._run, name="commands", daemon=True).start()

    def submit(self, job: Job[T]) -> None:
        with self._changed:
            self._waiting.put(job.envelope.caller.id, job)
            self._changed.notify()

    def withdraw(self, job: Job[T]) -> bool:
        """Returns True if the job has not begun, in which case it never will."""
        with self._changed:
            was_waiting, job.is_waiting = job.is_waiting, False
            if was_waiting:
                self._waiting.remove(job.envelope.caller.id, job)
        return was_waiting

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()

    def _run(self) -> None:
        while self._wait_for_a_job():
            if outcomes := self._commit():
                self._on_commit(outcomes)

    def _wait_for_a_job(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            return not self._is_closed

    def _commit(self) -> list[tuple[T, Outcome]]:
        """Jobs begin only once the write lock is held, so until then they can be withdrawn."""
        begun: list[Job[T]] = []
        outcomes: list[Outcome] = []
        try:
            with self._bus.group(defer_long_reads=True) as group:
                jobs = self._next_jobs()
                group.prefetch([job.envelope for job in jobs])
                for job in jobs:
                    if not group.is_full and self._begin(job):
                        begun.append(job)
                        outcomes.append(_outcome_of(group, job.envelope))
        except Exception as failure:
            begun = begun or [job for job in self._next_jobs() if self._begin(job)]
            outcomes = [failure] * len(begun)
        return [(job.ticket, outcome) for job, outcome in zip(begun, outcomes, strict=True)]

    def _next_jobs(self) -> list[Job[T]]:
        with self._changed:
            return self._waiting.peek(_MAX_COMMANDS_PER_COMMIT)

    def _begin(self, job: Job[T]) -> bool:
        """Returns False if the job has been withdrawn."""
        with self._changed:
            was_waiting, job.is_waiting = job.is_waiting, False
            if was_waiting:
                self._waiting.remove(job.envelope.caller.id, job)
                self._waiting.end_turn(job.envelope.caller.id)
        return was_waiting


def _outcome_of(group: CommandGroup, envelope: Envelope) -> Outcome:
    """A command that fails leaves nothing in the group, so the other commands still commit."""
    try:
        return group.handle(*envelope)
    except Exception as error:
        return error
