"""The clock that timestamps events. It follows the wall clock, but never goes backwards."""

import threading

from ceelo_es import system
from ceelo_es.domain.times import SECOND


class LogTime:
    """While the wall clock is behind the log, this clock runs on from the log's last event.

    Only a stored event can push it ahead. If the wall clock jumps forward and back while nothing
    is written, the jump has no effect.
    """

    def __init__(self) -> None:
        self._last_event = 0
        # The offset from the steady clock. It is set only while the wall clock is behind the log.
        self._offset: int | None = None
        self._lock = threading.Lock()

    def now_micros(self) -> int:
        wall = system.now_micros()
        if self._offset is None and wall >= self._last_event:
            return wall
        with self._lock:
            steady = system.monotonic_micros()
            if self._offset is None or steady + self._offset < self._last_event:
                self._offset = self._last_event - steady
            return max(wall, steady + self._offset)

    def observe(self, micros: int) -> None:
        """Notes the time of an event that is in the log."""
        with self._lock:
            self._last_event = max(self._last_event, micros)
            if (
                self._offset is not None
                and system.now_micros() >= system.monotonic_micros() + self._offset
            ):
                self._offset = None

    def skew_seconds(self) -> float:
        """Returns how far this clock is ahead of the wall clock."""
        return max(0.0, round((self.now_micros() - system.now_micros()) / SECOND, 1))
