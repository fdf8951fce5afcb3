"""Group commit: one thread handles all the waiting commands, under one durable commit."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from ceelo_es.application.bus import Bus, CommandGroup, Deferred, Envelope
from ceelo_es.application.fair_queue import FairQueue
from ceelo_es.application.result import Result

_MAX_COMMANDS_PER_COMMIT = 64

T = TypeVar("T")
Outcome = Result | Exception


@dataclass(slots=True, eq=False)
class Job(Generic[T]):
    """Commands that must be decided in this order.

    A job takes part in one commit, which decides its first command and any more that fit. It stops
    at a command that is deferred. The sender gets the outcomes, and may submit the rest again.
    """

    envelopes: Sequence[Envelope]
    ticket: T  # The sender chooses this, and gets it back with the outcomes.
    is_waiting: bool = True

    @property
    def caller(self) -> str:
        """The job waits in the turn of this caller."""
        return self.envelopes[0].caller.id


class GroupCommit(Generic[T]):
    """Callers take turns. The sender must bound how many jobs it submits."""

    def __init__(self, bus: Bus, on_commit: Callable[[dict[T, list[Outcome]]], object]) -> None:
        """`on_commit` is called on the group commit's thread, after the write lock is released."""
        self._bus = bus
        self._on_commit = on_commit
        self._waiting = FairQueue[Job[T]]()
        self._changed = threading.Condition(threading.Lock())
        self._is_closed = False
        threading.Thread(target=self._run, name="commands", daemon=True).start()

    def submit(self, job: Job[T]) -> None:
        with self._changed:
            self._waiting.put(job.caller, job)
            self._changed.notify()

    def withdraw(self, job: Job[T]) -> bool:
        """Returns True if the job has not begun, in which case it never will."""
        with self._changed:
            was_waiting, job.is_waiting = job.is_waiting, False
            if was_waiting:
                self._waiting.remove(job.caller, job)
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

    def _commit(self) -> dict[T, list[Outcome]]:
        """Jobs begin only once the write lock is held, so until then they can be withdrawn."""
        begun: dict[Job[T], list[Outcome]] = {}
        try:
            with self._bus.group(defer_long_reads=True) as group:
                commands = _in_turns(self._next_jobs())
                group.prefetch([envelope for _, envelope in commands])
                for job, envelope in commands:
                    if group.is_full:
                        break
                    if job not in begun and self._begin(job):
                        begun[job] = [_outcome_of(group, envelope)]
                    elif job in begun and not isinstance(begun[job][-1], Deferred):
                        begun[job].append(_outcome_of(group, envelope))
        except Exception as failure:
            failed = list(begun) or [job for job in self._next_jobs() if self._begin(job)]
            return {job.ticket: [failure] * len(job.envelopes) for job in failed}
        return {job.ticket: outcomes for job, outcomes in begun.items()}

    def _next_jobs(self) -> list[Job[T]]:
        with self._changed:
            return self._waiting.peek(_MAX_COMMANDS_PER_COMMIT)

    def _begin(self, job: Job[T]) -> bool:
        """Returns False if the job has been withdrawn."""
        with self._changed:
            was_waiting, job.is_waiting = job.is_waiting, False
            if was_waiting:
                self._waiting.remove(job.caller, job)
                self._waiting.end_turn(job.caller)
        return was_waiting


def _in_turns(jobs: Sequence[Job[T]]) -> list[tuple[Job[T], Envelope]]:
    """Chooses the commands of one commit: the first of each job, then the second, and so on."""
    longest = max((len(job.envelopes) for job in jobs), default=0)
    commands = (
        (job, job.envelopes[turn])
        for turn in range(longest)
        for job in jobs
        if turn < len(job.envelopes)
    )
    return list(islice(commands, _MAX_COMMANDS_PER_COMMIT))


def _outcome_of(group: CommandGroup, envelope: Envelope) -> Outcome:
    """A command that fails leaves nothing in the group, so the other commands still commit."""
    try:
        return group.handle(*envelope)
    except Exception as error:
        return error
