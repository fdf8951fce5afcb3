"""The organiser, which opens each tournament's matches, advances its bracket and pays prizes."""

from typing import Protocol

from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import AdvanceTournament
from ceelo_es.application.processes.process import Backoff, TickResult, send

_TOURNAMENTS_PER_TICK = 50


class TournamentSteps(Protocol):
    """The read model of when each tournament next needs to be advanced."""

    def due(self, now_micros: int, limit: int) -> list[str]:
        """Returns the ids of the tournaments that have a step due, longest waiting first."""


class Organiser:
    name = "the tournament organiser"
    every_seconds = 0.5

    def __init__(self, bus: Bus, steps: TournamentSteps) -> None:
        self._bus = bus
        self._steps = steps
        self._backoff = Backoff("the tournament %s cannot advance: %r")

    def tick(self) -> TickResult:
        store = self._bus.store
        store.continuity.check()  # The check also brings the log's time up to date.
        backed_off = self._backoff.current_ids()
        due = self._steps.due(store.time.now_micros(), _TOURNAMENTS_PER_TICK + len(backed_off))
        commands = [AdvanceTournament(id) for id in due if id not in backed_off]
        return send(self._bus, THE_SYSTEM, commands, self._back_off)

    def _back_off(self, command: AdvanceTournament, error: Exception) -> None:
        self._backoff.add(command.tournament, error)
