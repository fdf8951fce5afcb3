"""Every throw of the dice, for testing whether the dice are fair."""

from ceelo_es.domain.games import fairness, rolls
from ceelo_es.domain.games.table import DiceRolled
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Record, equal, period

_TABLE = SqlTable("throws", "position INTEGER, player TEXT, dice INTEGER", "position")


def _project(db: Database, batch: Batch) -> None:
    rows = [
        (
            it.position,
            it.match.seats[it.event.data.seat].player,
            rolls.NUMBER_OF[it.event.data.dice],
        )
        for it in batch.of(DiceRolled)
        if it.match
    ]
    db.insert("throws", rows)


DICE = Projection("dice", [_TABLE], _project)


def report(view: View, filters: Filters) -> Record:
    """Tests the throws of a period, optionally of one `player` only."""
    where = [("position >= ? AND position < ?", period(view, filters)), *equal(filters, "player")]
    counts = view.db.rows(
        f"SELECT dice, COUNT(*) FROM throws WHERE {' AND '.join(sql for sql, _ in where)} "
        "GROUP BY dice",
        [value for _, values in where for value in values],
    )
    return fairness.judge({rolls.THROWS[number]: count for number, count in counts})
