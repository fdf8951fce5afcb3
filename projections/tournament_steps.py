"""The time at which each tournament next needs to be advanced, for the organiser."""

from ceelo_es.domain.match.events import MatchCancelled, MatchFinished
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import expiry_micros
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.runner import ProjectionRunner

_TABLE = SqlTable("tournament_steps", "tournament TEXT, due INTEGER", "tournament", ["due"])
_MAKE_A_STEP_DUE = (e.TournamentCreated, e.TournamentDrawn, MatchFinished, MatchCancelled)
# One AdvanceTournament command takes every step that is due, so none is left after these events.
_LEAVE_NO_STEP_DUE = (
    e.PairingOpened,
    e.PairingDecided,
    e.TournamentFinished,
    e.TournamentCancelled,
)


def _project(db: Database, batch: Batch) -> None:
    due: dict[str, int | None] = {}
    for recorded in batch.of(*_MAKE_A_STEP_DUE, *_LEAVE_NO_STEP_DUE):
        event = recorded.event
        match event.data:
            case MatchFinished() | MatchCancelled():
                if recorded.match and (tournament := recorded.match.options.tournament):
                    due[tournament] = recorded.micros
            case e.TournamentCreated():
                due[event.stream] = expiry_micros(event.time)
            case e.TournamentDrawn():
                due[event.stream] = recorded.micros
            case _:
                due[event.stream] = None
    db.run_among("DELETE FROM tournament_steps WHERE tournament IN", list(due))
    db.insert("tournament_steps", [(id, when) for id, when in due.items() if when is not None])


TOURNAMENT_STEPS = Projection("tournament_steps", [_TABLE], _project, skips_apply_errors=True)


class ProjectedTournamentSteps:
    """Implements the organiser's `TournamentSteps` protocol."""

    def __init__(self, runner: ProjectionRunner) -> None:
        self._runner = runner

    def due(self, now_micros: int, limit: int) -> list[str]:
        sql = "SELECT tournament FROM tournament_steps WHERE due <= ? ORDER BY due LIMIT ?"
        with self._runner.view(TOURNAMENT_STEPS) as view:
            return [id for (id,) in view.db.rows(sql, (now_micros, limit))]
