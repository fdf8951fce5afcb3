"""The routes that show the access log. It is outside the event log, so it has no size or root."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import parse_qsl

from flask import Response

from api.http.exports import download
from api.http.pagination import TIME_KEY, Pager
from api.http.routing import Call, Routes
from api.schemas import audit_replies, queries
from api.schemas.builders import page
from api.schemas.serializers import Json
from ceelo_es.application.callers import STAFF
from ceelo_es.domain.times import from_micros
from ceelo_es.errors import Unavailable
from ceelo_es.store.staff_reads import Entry
from projections.queries import Paging, Record
from projections.reports import csv_format

routes = Routes(
    "access",
    "Every read with an auditor's or an operator's token is recorded in the access log. See "
    "docs/reference/reports.md for what it keeps, and for how long.",
    pool="audit",
)
_EXPORT_PAGE_ROWS = 400


@routes.read(
    "/v1/audit/access",
    page(audit_replies.Access),
    STAFF,
    query=queries.paged(queries.Access, ["csv"]),
)
def list_access(call: Call) -> Json | Response:
    """List what staff have read.

    Each row says which member of staff read what, when, and with which filters. The same read,
    repeated within {limits.ACCESS_REPEAT_SECONDS} seconds, is one row with a `count`. Rows are kept
    for {limits.ACCESS_DAYS} days. To get the whole list as CSV, use `GET /v1/audit/access.csv` or
    add `?format=csv`.
    """
    if call.query.get("format") == "csv":
        return export_access_csv(call)
    _save_counts(call)
    pager = Pager(call, TIME_KEY)
    entries = call.services.store.staff_reads.page(call.query, *pager.paging)
    return pager.reply([((it.time, it.id), _to_record(it)) for it in entries])


@routes.read("/v1/audit/access.csv", None, STAFF, query=queries.Access, media=["text/csv"])
def export_access_csv(call: Call) -> Response:
    """Export the access log as CSV.

    The export has all the rows of `GET /v1/audit/access`, and takes the same filters. Its column
    `filters` is a query string. Give `until` to leave out the reads that are made in the meantime.
    """
    _save_counts(call)

    def pages() -> Iterator[list[Record]]:
        paging = Paging(_EXPORT_PAGE_ROWS, newest_first=call.query.get("order") == "newest")
        while entries := call.services.store.staff_reads.page(call.query, *paging):
            yield [_to_record(it) | {"filters": it.read.filters} for it in entries]
            paging = paging._replace(after=(entries[-1].time, entries[-1].id))

    chunks = csv_format.as_csv(audit_replies.Access().fields, pages())
    return download(call.request, chunks, "text/csv", "ceelo-access.csv")


def _save_counts(call: Call) -> None:
    """Saves this server's latest repeats. If the store cannot be written, the list lacks them."""
    with suppress(Unavailable):
        call.services.access_log.save()


def _to_record(entry: Entry) -> Record:
    return {
        **entry.read._asdict(),
        "time": from_micros(entry.time),
        "filters": dict(parse_qsl(entry.read.filters)),
        "players": tuple(entry.read.players.split()),
        "count": entry.count,
        "last_time": from_micros(entry.last_time),
    }
