"""The queue of disputes."""

from ceelo_es.desk.dispute import OPEN, DisputeOpened, DisputeRuled
from ceelo_es.store.database import Database, Row
from projections.entry import Feed, Projection, Table
from projections.view import Filters, Paging, View, equal

DISPUTES = Table(
    "disputes",
    "position INTEGER, id TEXT UNIQUE, match TEXT, player TEXT, status TEXT",
    "position",
    ("match, position", "player, position", "status, position"),
)


def _project(db: Database, feed: Feed) -> None:
    rows = [
        (it.position, it.event.stream, it.event.data.match, it.event.data.claimant, OPEN)
        for it in feed.of(DisputeOpened)
    ]
    db.insert("disputes", rows)
    for entry in feed.of(DisputeRuled):
        ruled = (entry.event.data.decision, entry.event.stream)
        db.run("UPDATE disputes SET status = ? WHERE id = ?", ruled)


PROJECTION = Projection([DISPUTES], _project)


def places(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """The position and the id of each."""
    where = equal(filters, "match", "player", "status")
    return view.select("position, id FROM disputes", "position", (0, view.size), paging, where)
