"""The turn clock, which plays the turns whose deadlines have passed.

Players cannot move during an outage, or while a server turns clients away for capacity, so a
deadline that passes then is not their fault. The clock therefore tracks how long the service has
been available without a break, and acts on a match only when that time covers its grace period.
"""

from typing import Protocol

from ceelo_es import system
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_CLOCK
from ceelo_es.application.commands import ActOnDeadline
from ceelo_es.application.processes.process import Backoff, TickResult, send
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Unavailable
from ceelo_es.store import overloads

_MATCHES_PER_TICK = 200
_MAX_GRACE_SECONDS = 60
# A larger change in the offset between the log's time and the monotonic clock counts as a jump.
_MAX_DRIFT_MICROS = 5 * SECOND


def grace_seconds(match: Match) -> int:
    """Returns how long the players get after an outage before the clock acts."""
    return min(_MAX_GRACE_SECONDS, match.wait_seconds)


class Deadlines(Protocol):
    """The read model of the deadlines of all unfinished matches."""

    def overdue(self, now_micros: int, available_seconds: int, limit: int) -> list[str]:
        """Returns the ids of the overdue matches, earliest deadline first.

        A match is left out if its grace period is longer than `available_seconds`.
        """


class Clock:
    name = "the turn clock"
    every_seconds = 0.5

    def __init__(self, bus: Bus, deadlines: Deadlines) -> None:
        self._bus = bus
        self._deadlines = deadlines
        # The monotonic time at which the last outage ended. Start-up counts as the end of one.
        self._available_since = system.monotonic_micros()
        # The log's time minus the monotonic time, as of the last tick.
        self._time_offset = bus.store.time.now_micros() - self._available_since
        self._backoff = Backoff("the turn clock cannot play the match %s: %r")
        self._has_new_overload = False

    def hold_deadlines(self) -> None:
        """Notes that the server has just refused a client for capacity. It uses no store."""
        self._has_new_overload = True

    def tick(self) -> TickResult:
        try:
            return send(self._bus, THE_CLOCK, self._due_commands(), self._back_off)
        except Unavailable as error:
            # Players can still move while a projection is broken, so that is not an outage.
            if "projection" not in error.extra:
                self._available_since = system.monotonic_micros()
            raise

    def _due_commands(self) -> list[ActOnDeadline]:
        store = self._bus.store
        store.continuity.check()  # The check also brings the log's time up to date.
        now = store.time.now_micros()
        available_seconds = min(self._available_seconds(now), self._seconds_since_overload(now))
        backed_off = self._backoff.current_ids()
        limit = _MATCHES_PER_TICK + len(backed_off)
        overdue = self._deadlines.overdue(now, available_seconds, limit)
        return [ActOnDeadline(match) for match in overdue if match not in backed_off]

    def _available_seconds(self, now_micros: int) -> int:
        """Records any new outage, and returns how long players have been able to move since."""
        monotonic = system.monotonic_micros()
        offset = now_micros - monotonic
        # When the time jumps, deadlines pass although the players had no time to move.
        if abs(offset - self._time_offset) > _MAX_DRIFT_MICROS or monotonic < self._available_since:
            self._available_since = monotonic
        self._time_offset = offset
        self._available_since = max(self._available_since, self._bus.writer.failed_at or 0)
        return (monotonic - self._available_since) // SECOND

    def _seconds_since_overload(self, now_micros: int) -> int:
        """The time goes through the store, since every server's clock plays every match."""
        db = self._bus.store.db
        if self._has_new_overload:
            self._has_new_overload = False
            overloads.record_overload(db, now_micros)
        since = now_micros - overloads.last_overload_micros(db)
        # A time far in the future comes from a wrong clock, and must not hold deadlines until then.
        return abs(since) // SECOND

    def _back_off(self, command: ActOnDeadline, error: Exception) -> None:
        self._backoff.add(command.match, error)
