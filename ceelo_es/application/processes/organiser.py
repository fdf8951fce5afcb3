"""Runs each tournament: opens its matches, advances its bracket and pays its prizes."""

from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import AdvanceTournament
from ceelo_es.application.processes.process import Backoff, TickResult, send
from ceelo_es.domain.match.events import MatchCancelled, MatchFinished
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import expiry_micros
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.runner import ProjectionRunner

_TOURNAMENTS_PER_TICK = 50
# After any of these nothing is due, since an advance does all that is.
_AT_REST = (e.PairingOpened, e.PairingDecided, e.TournamentFinished, e.TournamentCancelled)


def _project(db: Database, batch: Batch) -> None:
    due: dict[str, int | None] = {}
    for logged in batch.of(
        e.TournamentCreated, e.TournamentDrawn, MatchFinished, MatchCancelled, *_AT_REST
    ):
        event = logged.event
        match event.data:
            case MatchFinished() | MatchCancelled():
                if logged.match and (tournament := logged.match.options.tournament):
                    due[tournament] = logged.micros
            case e.TournamentCreated():
                due[event.stream] = expiry_micros(event.time)
            case e.TournamentDrawn():
                due[event.stream] = logged.micros
            case _:
                due[event.stream] = None
    db.run_among("DELETE FROM tournament_steps WHERE tournament IN", list(due))
    db.insert("tournament_steps", [(id, when) for id, when in due.items() if when is not None])


TOURNAMENT_STEPS = Projection(
    "tournament_steps",
    [SqlTable("tournament_steps", "tournament TEXT, due INTEGER", "tournament", ["due"])],
    _project,
    skips_apply_errors=True,
)


class Organiser:
    name = "running tournaments"
    every_seconds = 0.5

    def __init__(self, bus: Bus, followers: ProjectionRunner) -> None:
        self._service = bus
        self._followers = followers
        self._resting = Backoff("the tournament %s cannot go on: %r")

    def tick(self) -> TickResult:
        resting, sql = self._resting.now(), "SELECT tournament FROM tournament_steps WHERE due <= ?"
        with self._followers.view(TOURNAMENT_STEPS) as view:
            view.store.continuity.check()  # which learns the log's time
            bounds = view.store.time.now_micros(), _TOURNAMENTS_PER_TICK + len(resting)
            rows = view.db.rows(f"{sql} ORDER BY due LIMIT ?", bounds)
        due = [AdvanceTournament(id) for (id,) in rows if id not in resting]
        return send(self._service, THE_SYSTEM, due, self._rest)

    def _rest(self, command: AdvanceTournament, fault: Exception) -> None:
        self._resting.add(command.tournament, fault)
