"""The list of disputes, with the columns by which it is filtered."""

from typing import NamedTuple

from ceelo_es.application.reader import Reader
from ceelo_es.domain.disputes import dispute as d
from ceelo_es.domain.disputes.casework import (
    Casework,
    DisputeAssigned,
    InternalNoteAdded,
    casework_id,
    casework_or_empty,
)
from ceelo_es.store.database import Database, Row
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Condition, Filters, Paging, equal, period, select

UNASSIGNED = "none"
_NAMED = ("match", "about", "partner", "transfer", "tournament")
# `changed` is the position of the latest event on the dispute or its casework.
_TABLE = SqlTable(
    "disputes",
    "position INTEGER, id TEXT UNIQUE, player TEXT, status TEXT, subject TEXT, match TEXT, "
    "about TEXT, partner TEXT, transfer TEXT, tournament TEXT, assignee TEXT, changed INTEGER",
    "position",
    [
        f"{it}, position"
        for it in (
            "match",
            "player",
            "status",
            "subject",
            "about",
            "partner",
            "tournament",
            "assignee",
        )
    ],
)
_CHANGES = (d.DisputeNoted, d.DisputeRuled, d.DisputeReopened, DisputeAssigned, InternalNoteAdded)


def _project(db: Database, batch: Batch) -> None:
    rows = []
    for recorded in batch.of(d.DisputeOpened, d.ComplaintOpened):
        position, id, claim = recorded.position, recorded.event.stream, recorded.event.data
        named = (getattr(claim, field, None) for field in _NAMED)
        rows.append(
            (position, id, claim.claimant, d.OPEN, claim.subject, *named, UNASSIGNED, position)
        )
    db.insert("disputes", rows)
    for recorded in batch.of(*_CHANGES):
        changes: dict[str, object] = {"changed": recorded.position}
        match data := recorded.event.data:
            case d.DisputeRuled():
                changes["status"] = data.decision
            case d.DisputeReopened():
                changes["status"] = d.OPEN
            case DisputeAssigned():
                changes["assignee"] = data.assignee or UNASSIGNED
        id = getattr(data, "dispute", recorded.event.stream)
        columns = ", ".join(f"{column} = ?" for column in changes)
        db.run(f"UPDATE disputes SET {columns} WHERE id = ?", (*changes.values(), id))


DISPUTES = Projection("disputes", [_TABLE], _project, schema_version=5)


def ids(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """Returns the position and id of each dispute on the page."""
    columns = ("match", "tournament", "player", "status", "assignee", "subject")
    return _select(view, filters, paging, columns)


def ids_as_of(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """Works like `ids`, but keeps every dispute that has changed since the view's size.

    Their status and assignee were different then, so pass each to `case_as_of` and `Case.passes`.
    """
    now = equal(filters, "status", "assignee", indexed=False) or [("1 = 1", ())]
    sql = f"({' AND '.join(sql for sql, _ in now)} OR changed >= ?)"
    may_pass = sql, [*(value for _, values in now for value in values), view.size]
    return _select(view, filters, paging, ("match", "tournament", "player", "subject"), may_pass)


def _select(
    view: View, filters: Filters, paging: Paging, columns: tuple[str, ...], *more: Condition
) -> list[Row]:
    either = [
        (f"{it} = ?", [filters["about"]]) for it in ("about", "partner") if "about" in filters
    ]
    where = [*equal(filters, *columns, indexed=not either), *more]
    source = "position, id FROM disputes"
    return select(view, source, "position", period(view, filters), paging, where, either)


class Case(NamedTuple):
    """A dispute as its reader may see it, with each text in place of its reference."""

    dispute: d.Dispute
    casework: Casework | None  # This is None unless the reader is staff.

    def passes(self, filters: Filters) -> bool:
        assignee = (self.casework and self.casework.assignee) or UNASSIGNED
        values = {"status": self.dispute.status, "assignee": assignee}
        return all(filters.get(name, value) == value for name, value in values.items())


def load_case(reader: Reader, id: str, is_staff: bool) -> Case:
    dispute = reader.load(d.Dispute, id)
    casework = casework_or_empty(id, reader.source.find(casework_id(id))) if is_staff else None
    return Case(reader.for_view(dispute), casework and reader.for_view(casework))


def case_as_of(view: View, id: str, is_staff: bool) -> Case:
    """Loads a dispute as it was when the log had the view's size."""
    view.require_tree()
    store, reader = view.store, Reader(view.store)

    def version_of(stream: str) -> int:
        sql = "SELECT COUNT(*) FROM log WHERE stream = ? AND position < ?"
        return int(view.db.value(sql, (stream, view.size)))

    dispute, casework = reader.for_view(store.load(d.Dispute, id, version_of(id))), None
    if is_staff:
        version = version_of(casework_id(id))
        found = store.find(casework_id(id), version) if version else None
        casework = reader.for_view(casework_or_empty(id, found))
    return Case(dispute, casework)


class OpenClaim(NamedTuple):
    claimant: str
    match: str | None
    transfer: str | None
    tournament: str | None
    about: str | None
    partner: str | None


def open_claims(view: View) -> list[OpenClaim]:
    sql = "SELECT player, match, transfer, tournament, about, partner FROM disputes"
    return list(map(OpenClaim._make, view.db.rows(f"{sql} WHERE status = ?", (d.OPEN,))))
