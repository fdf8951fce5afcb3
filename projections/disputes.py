"""The list of disputes, with the columns by which it is filtered."""

from typing import NamedTuple

from ceelo_es.domain.disputes import dispute as d
from ceelo_es.store.database import Database, Row
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Paging, equal, select

_TABLE = SqlTable(
    "disputes",
    "position INTEGER, id TEXT UNIQUE, player TEXT, status TEXT, subject TEXT, match TEXT, "
    "about TEXT, partner TEXT, transfer TEXT",
    "position",
    [f"{it}, position" for it in ("match", "player", "status", "subject", "about", "partner")],
)


def _project(db: Database, batch: Batch) -> None:
    rows = []
    for recorded in batch.of(d.DisputeOpened, d.ComplaintOpened):
        claim = recorded.event.data
        named = (getattr(claim, field, None) for field in ("match", "about", "partner", "transfer"))
        rows.append(
            (
                recorded.position,
                recorded.event.stream,
                claim.claimant,
                d.OPEN,
                claim.subject,
                *named,
            )
        )
    db.insert("disputes", rows)
    for recorded in batch.of(d.DisputeRuled, d.DisputeReopened):
        data = recorded.event.data
        status = data.decision if type(data) is d.DisputeRuled else d.OPEN
        db.run("UPDATE disputes SET status = ? WHERE id = ?", (status, recorded.event.stream))


DISPUTES = Projection("disputes", [_TABLE], _project, schema_version=4)


def ids(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """Returns the position and id of each dispute on the page."""
    either = [
        (f"{it} = ?", [filters["about"]]) for it in ("about", "partner") if "about" in filters
    ]
    where = equal(filters, "match", "player", "status", "subject", indexed=not either)
    source = "position, id FROM disputes"
    return select(view, source, "position", (0, view.size), paging, where, either)


class OpenClaim(NamedTuple):
    claimant: str
    match: str | None
    transfer: str | None
    about: str | None
    partner: str | None


def open_claims(view: View) -> list[OpenClaim]:
    sql = "SELECT player, match, transfer, about, partner FROM disputes WHERE status = ?"
    return list(map(OpenClaim._make, view.db.rows(sql, (d.OPEN,))))
