"""The log's time: the wall clock's, unless that would make it fall."""

import threading

from ceelo_es import system
from ceelo_es.domain.times import SECOND


class LogTime:
    """While the wall clock is behind the log, this runs on from the log's last event.

    Only a stored event moves it ahead, so a wall clock that leaps and comes back with nothing
    written meanwhile leaves no trace.
    """

    def __init__(self) -> None:
        self._last_event = 0
        self._lead: int | None = None  # over the steady clock, while the wall clock is behind
        self._lock = threading.Lock()

    def now_micros(self) -> int:
        wall = system.now_micros()
        if self._lead is None and wall >= self._last_event:
            return wall
        with self._lock:
            steady = system.monotonic_micros()
            if self._lead is None or steady + self._lead < self._last_event:
                self._lead = self._last_event - steady
            return max(wall, steady + self._lead)

    def saw(self, micros: int) -> None:
        """The time of an event that is in the log."""
        with self._lock:
            self._last_event = max(self._last_event, micros)
            if (
                self._lead is not None
                and system.now_micros() >= system.monotonic_micros() + self._lead
            ):
                self._lead = None

    def skew_seconds(self) -> float:
        """How far it is ahead of the wall clock."""
        return max(0.0, round((self.now_micros() - system.now_micros()) / SECOND, 1))
