"""What a reactor is, and how one sends its commands."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from ceelo_es.errors import Damaged, Refusal
from ceelo_es.service.callers import Caller
from ceelo_es.service.commands import Command
from ceelo_es.service.service import Deferred, Service

C = TypeVar("C", bound=Command)


class Steps(NamedTuple):
    taken: int = 0
    lost: int = 0  # to a player or another server, who came first


class Reactor(Protocol):
    """A server calls `tick` on a thread of the reactor's own, and logs what it raises."""

    name: str
    every_seconds: float

    def tick(self) -> Steps: ...


def send(
    service: Service,
    caller: Caller,
    commands: Sequence[C],
    on_fault: Callable[[C, Exception], object] | None = None,
) -> Steps:
    """In short commits, with the players' commands between them.

    A refusal means that the step is no longer due. A command that fails in another way stops no
    other: `on_fault` is told of it, or else it is raised at the end.
    """
    waiting, taken, lost = deque(commands), 0, 0
    faults: list[tuple[C, Exception]] = []
    while waiting:
        deferred: list[tuple[C, Deferred]] = []
        with service.group(brief=True) as group:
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
    return Steps(taken, lost)
