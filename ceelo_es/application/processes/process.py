"""What a reactor is, and how one sends its commands."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol, TypeVar

from ceelo_es import system
from ceelo_es.application.bus import Bus, Deferred
from ceelo_es.application.callers import Caller
from ceelo_es.application.commands import Command
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Damaged, Refusal

C = TypeVar("C", bound=Command)

_REST_MICROS = 60 * SECOND
_MOST_RESTING = 10_000


class TickResult(NamedTuple):
    taken: int = 0
    lost: int = 0  # to a player or another server, who came first


class Process(Protocol):
    """A server calls `tick` on a thread of the reactor's own, and logs what it raises."""

    name: str
    every_seconds: float

    def tick(self) -> TickResult: ...


class Backoff:
    """What could not be done is left for a minute, so that it does not fill every tick."""

    def __init__(self, complaint: str) -> None:
        self._complaint = complaint  # for the log, with the id and the fault
        self._until: dict[str, int] = {}

    def add(self, id: str, fault: Exception) -> None:
        logging.getLogger("ceelo").error(self._complaint, id, fault)
        if len(self._until) < _MOST_RESTING:
            self._until[id] = system.monotonic_micros() + _REST_MICROS

    def now(self) -> Collection[str]:
        steady = system.monotonic_micros()
        self._until = {id: end for id, end in self._until.items() if end > steady}
        return self._until


def send(
    bus: Bus,
    caller: Caller,
    commands: Sequence[C],
    on_fault: Callable[[C, Exception], object] | None = None,
) -> TickResult:
    """In short commits, with the players' commands between them.

    A refusal means that the step is no longer due. A command that fails in another way stops no
    other: `on_fault` is told of it, or else it is raised at the end.
    """
    waiting, taken, lost = deque(commands), 0, 0
    faults: list[tuple[C, Exception]] = []
    while waiting:
        deferred: list[tuple[C, Deferred]] = []
        with bus.group(defer_long_reads=True) as group:
            while waiting and not group.is_full:
                command = waiting.popleft()
                try:
                    group.handle(caller, command)
                    taken += 1
                except Refusal:
                    lost += 1
                except Deferred as needs:
                    deferred.append((command, needs))
                except Exception as fault:  # if it is the store's, the commit raises it too
                    faults.append((command, fault))
        for command, first in deferred:
            try:
                first.read()
                waiting.append(command)
            except Damaged as fault:
                faults.append((command, fault))
    for command, error in faults:
        if on_fault is None:
            raise error
        on_fault(command, error)
    return TickResult(taken, lost)
