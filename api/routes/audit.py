"""The auditor's desk."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msgspec
from flask import Response
from marshmallow import Schema

from api import exports, showing
from api.paging import Listing, page_of
from api.routing import STAFF, Call, Routes, View
from api.schemas import queries, replies
from api.schemas.fields import is_id
from api.showing import Json
from ceelo_es.cash import accounts
from ceelo_es.catalog import from_leaf
from ceelo_es.errors import Damaged
from ceelo_es.proof.verify import FORMAT, ExportHeading, Leaf
from ceelo_es.store.store import Store
from projections import dice, ledger, log, reports, settlements
from projections import view as views
from projections.reconciliation import reconcile

routes = Routes("audit", "For staff: every question about the money.")
_CSV, _JOURNAL, _LINES = "text/csv", "text/plain", "application/x-ndjson"


def _list(name: str, row: type[Schema], query: type[Schema], *more: str) -> Callable[[View], View]:
    path = f"/v1/audit/{name}"
    return routes.read(path, replies.page(row), who=STAFF, query=query, media=[_CSV, *more])


@_list("settlements", replies.Settlement, queries.Settlements)
def list_settlements(call: Call) -> Json | Response:
    """Every contest and side bet that was settled, with its dice."""
    return _answer(call, settlements.page, replies.Settlement, ("banker", "challenger"))


@_list("ledger", replies.LedgerRow, queries.Ledger, _JOURNAL)
def list_ledger(call: Call) -> Json | Response:
    """Every movement of cash."""
    return _answer(call, ledger.page, replies.LedgerRow, ("from", "to", "actor"))


@_list("balances", replies.Balance, queries.Balances)
def list_balances(call: Call) -> Json | Response:
    """What each account held at a moment. The balances sum to 0."""
    return _answer(call, reports.balances, replies.Balance, ("account",), report=True)


@_list("statement", replies.StatementRow, queries.Report)
def get_statement(call: Call) -> Json | Response:
    """For the house and each player: the opening balance, the movements by kind, the closing."""
    return _answer(call, reports.statement, replies.StatementRow, ("player",), report=True)


@_list("flows", replies.Flow, queries.Report)
def list_flows(call: Call) -> Json | Response:
    """The net cash that went from one player to another, largest first."""
    return _answer(call, reports.flows, replies.Flow, ("from", "to"), report=True)


@_list("events", replies.LoggedEvent, queries.Events)
def list_events(call: Call) -> Json | Response:
    """Every event of every stream, with its position in the log."""
    if is_id(call.query.get("actor", "")):
        call.query["actor"] = call.query["actor"].lower()

    def listing(view: views.View, filters: views.Filters, paging: views.Paging) -> views.Page:
        return [
            (position, {"position": position, **showing.event(from_leaf(line.leaf))})
            for position, line in _leaves(call.site.store, view, filters, paging)
        ]

    return _answer(call, listing, replies.LoggedEvent, ("actor",))


@routes.read("/v1/audit/log", None, who=STAFF, media=[_LINES])
def export_log(call: Call) -> Response:
    """The whole log under a signed checkpoint, as JSON Lines, for `ceelo verify`."""
    signed = call.site.notary.checkpoint()
    export, encoder = exports.Export(call.site.follower, signed.size), msgspec.json.Encoder()

    def lines() -> Iterator[bytes]:
        yield encoder.encode_lines([ExportHeading(FORMAT, signed.text)])
        yield from map(encoder.encode_lines, export.pages(partial(_leaves, call.site.store), {}))

    return exports.download(lines(), _LINES, f"ceelo-log-{signed.size}.jsonl")


@routes.read("/v1/audit/reconciliation", replies.Reconciliation, who=STAFF)
def get_reconciliation(call: Call) -> Json:
    """The ledger against the figures that every wallet and table keeps for itself."""
    with call.site.follower.view() as view:
        findings = reconcile(view, call.site.store)
    return {"ok": not findings, "size": view.size, "findings": findings}


@routes.read("/v1/audit/dice", replies.DiceReport, who=STAFF, query=queries.Dice)
def get_dice_report(call: Call) -> Json:
    """Faces and results against their exact chances, with chi-square p-values."""
    with call.site.follower.view() as view:
        return dice.report(view, call.query)


def _answer(
    call: Call, listing: Listing, row: type[Schema], parties: tuple[str, ...], report: bool = False
) -> Json | Response:
    def show(rows: list[Json]) -> list[Json]:
        return showing.with_names(call.site.service, rows, *parties)

    format, name = call.query.get("format", "json"), call.request.path.rpartition("/")[2]
    if format == "json":
        return page_of(call, listing, show, pinned=report)
    if format == "hledger":
        call.query.pop("order", None)  # its assertions hold only oldest first
    export = exports.Export(call.site.follower)
    pages: Iterator[list[Json]] = map(show, export.pages(listing, call.query, report))
    if format == "hledger":
        journal = exports.as_journal(export, call.query, pages)
        return exports.download(journal, _JOURNAL, "ceelo.journal")
    columns = list(row().fields)
    if "by_kind" in columns:  # a column for each kind, so that a spreadsheet can add them up
        columns[columns.index("by_kind") : -1] = accounts.KINDS
        zeros = dict.fromkeys(accounts.KINDS, 0)
        pages = ([line | zeros | line["by_kind"] for line in rows] for rows in pages)
    return exports.download(exports.as_csv(columns, pages), _CSV, f"ceelo-{name}.csv")


def _leaves(
    store: Store, view: views.View, filters: views.Filters, paging: views.Paging
) -> list[tuple[int, Any]]:
    places = log.places(view, filters, paging)
    leaves = store.leaves([id for _, id in places])
    if len(leaves) < len(places):
        raise Damaged("An event is gone from the store. Run `ceelo audit`.")
    return [(position, Leaf(position, leaves[id])) for position, id in places]
