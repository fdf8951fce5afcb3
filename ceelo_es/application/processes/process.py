"""What a background process is, and how it sends its commands."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from ceelo_es import system
from ceelo_es.application.bus import Bus, Deferred, Envelope
from ceelo_es.application.callers import Caller
from ceelo_es.application.commands import Command
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Refusal, Unavailable

C = TypeVar("C", bound=Command)

_BACKOFF_MICROS = 60 * SECOND
_MAX_BACKED_OFF = 10_000
_PREFETCHED_COMMANDS = 64


class TickResult(NamedTuple):
    taken: int = 0  # The steps that this process took.
    lost: int = 0  # The steps that were refused, usually because somebody else came first.


class Process(Protocol):
    """A server calls `tick` on a thread of the process's own, and logs what it raises."""

    name: str
    every_seconds: float

    def tick(self) -> TickResult: ...


class Backoff:
    """Sets aside for a minute whatever has failed, so that it does not fill every tick."""

    def __init__(self, log_message: str) -> None:
        self._log_message = log_message  # It has placeholders for the id and the error.
        self._until: dict[str, int] = {}

    def add(self, id: str, error: Exception) -> None:
        logging.getLogger("ceelo").error(self._log_message, id, error)
        if len(self._until) < _MAX_BACKED_OFF:
            self._until[id] = system.monotonic_micros() + _BACKOFF_MICROS

    def current_ids(self) -> Collection[str]:
        monotonic = system.monotonic_micros()
        self._until = {id: end for id, end in self._until.items() if end > monotonic}
        return self._until


def send(
    bus: Bus,
    caller: Caller,
    commands: Sequence[C],
    on_error: Callable[[C, Exception], object] | None = None,
) -> TickResult:
    """Sends the commands in short commits, so that players' commands fit between them.

    A refusal means that the step is no longer due. A command that fails in another way stops no
    other command. Its error goes to `on_error`, or without that is raised at the end.
    """
    waiting = deque(commands)
    errors: list[tuple[C, Exception]] = []
    deferred: list[C] = []
    while waiting:
        with bus.group(defer_long_reads=True) as group:
            group.prefetch([Envelope(caller, it) for it in islice(waiting, _PREFETCHED_COMMANDS)])
            while waiting and not group.is_full:
                command = waiting.popleft()
                try:
                    group.handle(caller, command)
                except Deferred:
                    deferred.append(command)
                except Exception as error:  # If the store has failed, the commit raises that too.
                    errors.append((command, error))
    for command in deferred:
        try:
            bus.handle(caller, command)
        except Unavailable:
            raise
        except Exception as error:
            errors.append((command, error))
    failures = [(command, error) for command, error in errors if not isinstance(error, Refusal)]
    for command, failure in failures:
        if on_error is None:
            raise failure
        on_error(command, failure)
    return TickResult(taken=len(commands) - len(errors), lost=len(errors) - len(failures))
