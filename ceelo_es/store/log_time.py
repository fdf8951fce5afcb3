"""The clock that timestamps events. It follows the wall clock, but never goes backwards."""

import threading

from ceelo_es import limits, system
from ceelo_es.domain.times import SECOND

# The two clocks are not read at the same instant, and a time service makes small corrections.
_MAX_STEP_MICROS = 2 * SECOND


class _TrustedWallClock:
    """The wall clock, except that it follows a jump ahead only once that has lasted.

    One event with a date in the future would misdate every later one, since the log's time never
    goes back. A jump shows as a rise in the wall clock's lead over the steady clock.
    """

    def __init__(self) -> None:
        # This is the highest lead that was trusted, so the end of a jump back is not a jump.
        self._lead = system.now_micros() - system.monotonic_micros()
        self._jump: tuple[int, int] | None = None  # Its lead, and the steady time when it began.

    def read(self) -> tuple[int, int]:
        """Returns the trusted time and the steady time."""
        wall, steady = system.now_micros(), system.monotonic_micros()
        lead = wall - steady
        if lead > self._lead + _MAX_STEP_MICROS:
            if self._jump is None or abs(lead - self._jump[0]) > _MAX_STEP_MICROS:
                self._jump = lead, steady
            if steady - self._jump[1] < limits.CLOCK_JUMP_SECONDS * SECOND:
                return steady + self._lead, steady
        self._lead, self._jump = max(self._lead, lead), None
        return wall, steady


class LogTime:
    """While the wall clock is behind the log, this clock runs on from the log's last event."""

    def __init__(self) -> None:
        self._wall = _TrustedWallClock()
        self._last_event = 0
        # The offset from the steady clock. It is set only while the wall clock is behind the log.
        self._offset: int | None = None
        self._lock = threading.Lock()

    def now_micros(self) -> int:
        with self._lock:
            wall, steady = self._wall.read()
            if self._offset is None and wall >= self._last_event:
                return wall
            if self._offset is None or steady + self._offset < self._last_event:
                self._offset = self._last_event - steady
            return max(wall, steady + self._offset)

    def observe(self, micros: int) -> None:
        """Notes the time of an event that is in the log."""
        with self._lock:
            self._last_event = max(self._last_event, micros)
            if self._offset is not None:
                wall, steady = self._wall.read()
                if wall >= steady + self._offset:
                    self._offset = None

    def skew_seconds(self) -> float:
        """Returns how far this clock is from the wall clock, in either direction."""
        return abs(round((self.now_micros() - system.now_micros()) / SECOND, 1))
