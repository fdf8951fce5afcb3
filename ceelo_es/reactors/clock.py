"""The turn clock: keeps each match's deadline, and plays the turns that are overdue."""

from ceelo_es import world
from ceelo_es.errors import Unavailable
from ceelo_es.following.batch import Batch
from ceelo_es.following.followers import Followers
from ceelo_es.following.projection import Projection, SqlTable
from ceelo_es.match.state import OPEN, Match
from ceelo_es.reactors.reactor import Steps, send
from ceelo_es.service.callers import THE_CLOCK
from ceelo_es.service.commands import ActOnDeadline
from ceelo_es.service.service import Service
from ceelo_es.store.database import Database
from ceelo_es.times import SECOND

_MATCHES_PER_TICK = 200
_MOST_GRACE_SECONDS = 60


def _grace_seconds(match: Match) -> int:
    """How long players get, after an outage, before the clock acts."""
    if match.status == OPEN:
        return _MOST_GRACE_SECONDS
    return min(_MOST_GRACE_SECONDS, match.options.turn_seconds)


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
        self._awake_since = world.now_micros()

    def tick(self) -> Steps:
        try:
            return send(self._service, THE_CLOCK, self._overdue())
        except Unavailable as outage:
            if "projection" not in outage.extra:  # nobody could move, so it is as after a restart
                self._awake_since = world.now_micros()
            raise

    def _overdue(self) -> list[ActOnDeadline]:
        now = world.now_micros()
        self._awake_since = max(self._awake_since, self._service.writer.failed_micros)
        awake_seconds = (now - self._awake_since) // SECOND
        sql = "SELECT match FROM deadlines WHERE due <= ? AND grace_seconds <= ? ORDER BY due"
        with self._followers.view(DEADLINES) as view:
            rows = view.db.rows(f"{sql} LIMIT ?", (now, awake_seconds, _MATCHES_PER_TICK))
        return [ActOnDeadline(match) for (match,) in rows]
