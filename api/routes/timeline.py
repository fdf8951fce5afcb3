"""The routes with which staff read all that happened to one account."""

from flask import Response

from api.http.exports import download
from api.http.pagination import TIME_KEY, page_of
from api.http.routing import Call, Routes
from api.schemas import audit_replies, queries, timeline_replies
from api.schemas.builders import page
from api.schemas.serializers import Json
from ceelo_es.application.callers import STAFF
from ceelo_es.domain.players.player import Player
from projections.disputes import DISPUTES
from projections.engine.view import View
from projections.reports import csv_format, provenance
from projections.reports.export import Export
from projections.reports.timeline import pages

routes = Routes(
    "timeline",
    "A timeline is all that happened to one account, in order. The evidence of a dispute is drawn "
    "from it.",
    pool="replay",
)
_FILTERS = queries.with_log_size(queries.Timeline)


@routes.read(
    "/v1/audit/players/<id>/timeline",
    page(timeline_replies.Entry, size=audit_replies.LOG_SIZE),
    STAFF,
    query=queries.paged(_FILTERS, ["csv"]),
)
def get_timeline(call: Call) -> Json | Response:
    """List all that happened to one account.

    The timeline has the player's sessions and token changes, every movement of their wallet, their
    sanctions, their disputes and their refused moves. A debit says which session or club sent it.
    A match appears at its buy-in and at its cash-out, which has the gain or loss.

    Refused moves are not in the log. The server keeps a player's latest {limits.REFUSED_MOVES}, for
    {limits.REFUSED_MOVE_DAYS} days.
    """
    if call.query.get("format") == "csv":
        return export_timeline_csv(call)
    filters = {"player": call.services.reader.load(Player, call.id).id}

    def log_size(view: View) -> Json:
        provenance.check_size(view, call.query)
        return {"size": view.size}

    return page_of(call, DISPUTES, pages.page, filters=filters, key=TIME_KEY, extra_fields=log_size)


@routes.read(
    "/v1/audit/players/<id>/timeline.csv",
    None,
    STAFF,
    query=_FILTERS,
    media=["text/csv"],
)
def export_timeline_csv(call: Call) -> Response:
    """Export an account's timeline as CSV.

    The export has all the rows of `GET /v1/audit/players/{id}/timeline`, and takes the same
    filters. Give that page's `size` to leave out whatever has happened since.
    """
    filters = {**call.query, "player": call.services.reader.load(Player, call.id).id}
    export = Export(call.services.projections, DISPUTES, call.query.get("size"))
    export.read(lambda view: provenance.check_size(view, filters))
    chunks = csv_format.as_csv(timeline_replies.Entry().fields, export.pages(pages.page, filters))
    return download(call.request, chunks, "text/csv", f"ceelo-timeline-{call.id}.csv")
