"""The eraser, which finishes what a deletion could not do at once."""

from typing import Protocol

from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import EraseAccount
from ceelo_es.application.processes.process import TickResult, send


class Erasures(Protocol):
    """The read model of the deleted players whose erasure a dispute has delayed."""

    def due(self, now_micros: int) -> list[str]:
        """Returns those whom no open dispute concerns any more, or whose time is up."""


class Eraser:
    name = "the eraser"
    every_seconds = 1.0

    def __init__(self, bus: Bus, erasures: Erasures) -> None:
        self._bus = bus
        self._erasures = erasures

    def tick(self) -> TickResult:
        store = self._bus.store
        store.continuity.check()  # An outdated server must not delete anything.
        now = store.time.now_micros()
        store.texts.purge()
        store.identities.expire(now)
        return send(self._bus, THE_SYSTEM, [EraseAccount(id) for id in self._erasures.due(now)])
