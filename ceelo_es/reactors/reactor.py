"""What a reactor is, and how one sends its commands."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ceelo_es.errors import Damaged, Refusal
from ceelo_es.service.callers import Caller
from ceelo_es.service.commands import Command
from ceelo_es.service.service import Service


class Steps(NamedTuple):
    taken: int = 0
    lost: int = 0  # to a player or another server, who came first


class Reactor(Protocol):
    """A server calls `tick` on a thread of the reactor's own, and logs what it raises."""

    name: str
    every_seconds: float

    def tick(self) -> Steps: ...


def send(service: Service, caller: Caller, commands: Sequence[Command]) -> Steps:
    """In one commit. A refusal means that the step is no longer due."""
    if not commands:
        return Steps()
    taken = 0
    with service.group() as group:
        for command in commands:
            try:
                group.handle(caller, command)
                taken += 1
            except (Refusal, Damaged):
                continue
    return Steps(taken, len(commands) - taken)
