"""The deadline of each unfinished match, for the turn clock."""

from ceelo_es.application.processes.clock import grace_seconds
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.runner import ProjectionRunner

_TABLE = SqlTable("deadlines", "match TEXT, due INTEGER, grace_seconds INTEGER", "match", ["due"])


def _project(db: Database, batch: Batch) -> None:
    db.run_among("DELETE FROM deadlines WHERE match IN", [*batch.matches, *batch.apply_errors])
    rows = [
        (match.id, match.deadline_micros, grace_seconds(match))
        for match in batch.matches.values()
        if not match.is_over
    ]
    db.insert("deadlines", rows)


DEADLINES = Projection("deadlines", [_TABLE], _project, skips_apply_errors=True)


class ProjectedDeadlines:
    """Implements the clock's `Deadlines` protocol."""

    def __init__(self, runner: ProjectionRunner) -> None:
        self._runner = runner

    def overdue(self, now_micros: int, available_seconds: int, limit: int) -> list[str]:
        sql = "SELECT match FROM deadlines WHERE due <= ? AND grace_seconds <= ? ORDER BY due"
        with self._runner.view(DEADLINES) as view:
            rows = view.db.rows(f"{sql} LIMIT ?", (now_micros, available_seconds, limit))
        return [match for (match,) in rows]
