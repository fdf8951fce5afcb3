"""The queue of disputes."""

from ceelo_es.desk.dispute import OPEN, DisputeOpened, DisputeRuled
from ceelo_es.following.batch import Batch
from ceelo_es.following.projection import Projection, SqlTable
from ceelo_es.following.view import View
from ceelo_es.store.database import Database, Row
from projections.queries import (
    Filters,
    Paging,
    equal,
    select,
)

_TABLE = SqlTable(
    "disputes",
    "position INTEGER, id TEXT UNIQUE, match TEXT, player TEXT, status TEXT",
    "position",
    ("match, position", "player, position", "status, position"),
)


def _project(db: Database, batch: Batch) -> None:
    rows = [
        (it.position, it.event.stream, it.event.data.match, it.event.data.claimant, OPEN)
        for it in batch.of(DisputeOpened)
    ]
    db.insert("disputes", rows)
    for logged in batch.of(DisputeRuled):
        ruled = (logged.event.data.decision, logged.event.stream)
        db.run("UPDATE disputes SET status = ? WHERE id = ?", ruled)


DISPUTES = Projection("disputes", [_TABLE], _project)


def ids(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """The position and the id of each."""
    where = equal(filters, "match", "player", "status")
    return select(view, "position, id FROM disputes", "position", (0, view.size), paging, where)
