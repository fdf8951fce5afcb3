"""The turn clock: finds the deadlines that have passed, and sends ordinary commands."""

from functools import partial

from ceelo_es import world
from ceelo_es.errors import Damaged, Refusal, Unavailable
from ceelo_es.match.commands import Timeout
from ceelo_es.match.state import Match
from ceelo_es.service.callers import THE_CLOCK
from ceelo_es.service.change import Change
from ceelo_es.service.service import Service
from ceelo_es.times import SECOND
from projections import lobby
from projections.follower import Follower

_MATCHES_PER_TICK = 200


class Clock:
    def __init__(self, service: Service, follower: Follower) -> None:
        self._service = service
        self._follower = follower
        self._awake_since = world.now_micros()

    def tick(self) -> tuple[int, int]:
        """Tells how many turns it took, and how many a player or another server took first."""
        try:
            return self._play_overdue()
        except Unavailable as outage:
            if outage.code != "rebuilding":  # nobody could move, so it is as after a restart
                self._awake_since = world.now_micros()
            raise

    def _play_overdue(self) -> tuple[int, int]:
        now, taken = world.now_micros(), 0
        if outage := self._service.writer.failed_micros:
            self._awake_since = max(self._awake_since, outage)
        with self._follower.view() as view:
            awake_seconds = (now - self._awake_since) // SECOND
            overdue = lobby.overdue(view, now, awake_seconds, _MATCHES_PER_TICK)
        with self._service.writer.together():
            for id in overdue:
                try:
                    self._service.run(THE_CLOCK, partial(_time_out, id=id))
                    taken += 1
                except (Refusal, Damaged):
                    continue
        return taken, len(overdue) - taken


def _time_out(change: Change, id: str) -> None:
    change.play(change.load(Match, id), Timeout())
