"""The turn clock: keeps each match's deadline, and plays the turns that are overdue."""

from ceelo_es import world
from ceelo_es.errors import Unavailable
from ceelo_es.following.batch import Batch
from ceelo_es.following.followers import Followers
from ceelo_es.following.projection import Projection, SqlTable
from ceelo_es.match.state import Match
from ceelo_es.reactors.reactor import Resting, Steps, send
from ceelo_es.service.callers import THE_CLOCK
from ceelo_es.service.commands import ActOnDeadline
from ceelo_es.service.service import Service
from ceelo_es.store.database import Database
from ceelo_es.times import SECOND

_MATCHES_PER_TICK = 200
_MOST_GRACE_SECONDS = 60
_LEAP_MICROS = 5 * SECOND


def _grace_seconds(match: Match) -> int:
    """How long players get, after an outage, before the clock acts."""
    return min(_MOST_GRACE_SECONDS, match.wait_seconds)


def _project(db: Database, batch: Batch) -> None:
    db.run_among("DELETE FROM deadlines WHERE match IN", [*batch.matches, *batch.misfits])
    running = (match for match in batch.matches.values() if not match.is_over)
    db.insert("deadlines", [(it.id, it.deadline_micros, _grace_seconds(it)) for it in running])


DEADLINES = Projection(
    "deadlines",
    [SqlTable("deadlines", "match TEXT, due INTEGER, grace_seconds INTEGER", "match", ["due"])],
    _project,
    skips_misfits=True,
)


class Clock:
    name = "the clock"
    every_seconds = 0.5

    def __init__(self, service: Service, followers: Followers) -> None:
        self._service = service
        self._followers = followers
        self._awake_since = world.steady_micros()
        self._lead = service.store.time.now_micros() - self._awake_since
        self._resting = Resting("the clock cannot play the match %s: %r")

    def tick(self) -> Steps:
        try:
            return send(self._service, THE_CLOCK, self._overdue(), self._rest)
        except Unavailable as outage:
            if "projection" not in outage.extra:  # nobody could move, so it is as after a restart
                self._awake_since = world.steady_micros()
            raise

    def _overdue(self) -> list[ActOnDeadline]:
        store = self._service.store
        store.continuity.check()  # which learns the log's time
        now, steady = store.time.now_micros(), world.steady_micros()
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
