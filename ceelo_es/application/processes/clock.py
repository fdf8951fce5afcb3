"""The turn clock: keeps each match's deadline, and plays the turns that are overdue."""

from ceelo_es import system
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_CLOCK
from ceelo_es.application.commands import ActOnDeadline
from ceelo_es.application.processes.process import Backoff, TickResult, send
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Unavailable
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.runner import ProjectionRunner

_MATCHES_PER_TICK = 200
_MOST_GRACE_SECONDS = 60
_LEAP_MICROS = 5 * SECOND


def _grace_seconds(match: Match) -> int:
    """How long players get, after an outage, before the clock acts."""
    return min(_MOST_GRACE_SECONDS, match.wait_seconds)


def _project(db: Database, batch: Batch) -> None:
    db.run_among("DELETE FROM deadlines WHERE match IN", [*batch.matches, *batch.apply_errors])
    running = (match for match in batch.matches.values() if not match.is_over)
    db.insert("deadlines", [(it.id, it.deadline_micros, _grace_seconds(it)) for it in running])


DEADLINES = Projection(
    "deadlines",
    [SqlTable("deadlines", "match TEXT, due INTEGER, grace_seconds INTEGER", "match", ["due"])],
    _project,
    skips_apply_errors=True,
)


class Clock:
    name = "the clock"
    every_seconds = 0.5

    def __init__(self, bus: Bus, followers: ProjectionRunner) -> None:
        self._service = bus
        self._followers = followers
        self._awake_since = system.monotonic_micros()
        self._lead = bus.store.time.now_micros() - self._awake_since
        self._resting = Backoff("the clock cannot play the match %s: %r")

    def tick(self) -> TickResult:
        try:
            return send(self._service, THE_CLOCK, self._overdue(), self._rest)
        except Unavailable as outage:
            if "projection" not in outage.extra:  # nobody could move, so it is as after a restart
                self._awake_since = system.monotonic_micros()
            raise

    def _overdue(self) -> list[ActOnDeadline]:
        store = self._service.store
        store.continuity.check()  # which learns the log's time
        now, steady = store.time.now_micros(), system.monotonic_micros()
        if abs(now - steady - self._lead) > _LEAP_MICROS or steady < self._awake_since:
            self._awake_since = steady  # the time leapt, and nobody could move in the gap
        self._lead = now - steady
        self._awake_since = max(self._awake_since, self._service.writer.failed_at or 0)
        resting = self._resting.now()
        awake_seconds = (steady - self._awake_since) // SECOND
        sql = "SELECT match FROM deadlines WHERE due <= ? AND grace_seconds <= ? ORDER BY due"
        most = _MATCHES_PER_TICK + len(resting)
        with self._followers.view(DEADLINES) as view:
            rows = view.db.rows(f"{sql} LIMIT ?", (now, awake_seconds, most))
        return [ActOnDeadline(match) for (match,) in rows if match not in resting]

    def _rest(self, command: ActOnDeadline, fault: Exception) -> None:
        self._resting.add(command.match, fault)
