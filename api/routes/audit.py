"""The auditor's desk."""

from collections.abc import Iterator
from typing import Any

import msgspec
from flask import Response

from api import showing
from api.http import exports
from api.http.paging import SLOTTED
from api.http.routing import Call, Routes
from api.http.staff_lists import StaffList
from api.schemas import queries, replies
from api.schemas.fields import is_id
from api.showing import Json
from ceelo_es.catalog import from_leaf
from ceelo_es.following.origins import Origins
from ceelo_es.following.tree import TREE
from ceelo_es.following.view import View
from ceelo_es.games.table import MatchFact
from ceelo_es.proof.verify import FORMAT, ExportHeading, Leaf
from ceelo_es.service.callers import STAFF
from projections import dice, events, ledger, pairs, reports, settlements
from projections.ledger import LEDGER
from projections.queries import Filters, Page, Paging
from projections.reconciliation import reconcile

routes = Routes("audit", "For staff: every question about the money.")
_LINES, _TEXT = "application/x-ndjson", "text/plain"


def _events(view: View, filters: Filters, paging: Paging) -> Page:
    if is_id(actor := filters.get("actor", "")):
        filters = {**filters, "actor": actor.lower()}
    origins = Origins(view.store)
    rows: Page = []
    for position, leaf in events.leaves(view, filters, paging):
        event = from_leaf(leaf)
        row = {"position": position, **showing.event(event)}
        row["about"] = events.about(event, origins)
        row["match"] = event.stream if isinstance(event.data, MatchFact) else None
        rows.append((position, row))
    return rows


StaffList(
    "settlements",
    settlements.SETTLEMENTS,
    settlements.page,
    replies.Settlement,
    queries.Settlements,
    parties=("banker", "challenger"),
    key=SLOTTED,
).declare(routes, "list_settlements", "Every stake and side bet that was settled, with its dice.")

StaffList(
    "ledger",
    LEDGER,
    ledger.page,
    replies.LedgerRow,
    queries.Ledger,
    parties=("from", "to", "actor"),
    key=SLOTTED,
    formats=("csv", "hledger"),
).declare(routes, "list_ledger", "Every movement of cash.")

StaffList(
    "balances",
    LEDGER,
    reports.balances,
    replies.Balance,
    queries.Balances,
    parties=("account",),
    is_report=True,
).declare(routes, "list_balances", "What each account held at a moment. The balances sum to 0.")

StaffList(
    "statement",
    LEDGER,
    reports.statement,
    replies.StatementRow,
    queries.Period,
    parties=("player",),
    is_report=True,
).declare(
    routes,
    "get_statement",
    "For the house and each player: the opening balance, the movements by kind, the closing.",
)

StaffList(
    "flows",
    LEDGER,
    reports.flows,
    replies.Flow,
    queries.Period,
    parties=("from", "to"),
    is_report=True,
).declare(routes, "list_flows", "The net cash that went from one player to another, largest first.")

StaffList(
    "pairs",
    pairs.PAIRS,
    pairs.page,
    replies.Pair,
    queries.Pairs,
    parties=("player", "other"),
    is_report=True,
).declare(
    routes, "list_pairs", "Each two people who finished matches together, most matches first."
)

StaffList(
    "events", TREE, _events, replies.LoggedEvent, queries.Events, parties=("actor", "about")
).declare(routes, "list_events", "Every event of every stream, with its position in the log.")


@routes.read("/v1/audit/log", None, STAFF, media=[_LINES, _TEXT])
def export_log(call: Call) -> Response:
    """The whole log under a signed checkpoint, as JSON Lines, for `ceelo verify`.

    The bytes are the same under either media type.
    """
    signed = call.wiring.notary.checkpoint()
    export = exports.Export(call.wiring.followers, TREE, signed.size)
    encode = msgspec.json.Encoder().encode_lines

    def leaves(view: View, filters: Filters, paging: Paging) -> list[tuple[int, Any]]:
        return [(it[0], Leaf(*it)) for it in events.leaves(view, filters, paging)]

    def lines() -> Iterator[bytes]:
        yield encode([ExportHeading(FORMAT, signed.text)])
        yield from map(encode, export.pages(leaves, {}))

    media = call.request.accept_mimetypes.best_match([_LINES, _TEXT], _LINES)
    return exports.download(lines(), media, f"ceelo-log-{signed.size}.jsonl")


@routes.read("/v1/audit/reconciliation", replies.Reconciliation, STAFF)
def get_reconciliation(call: Call) -> Json:
    """The ledger against the figures that every wallet and table keeps for itself."""
    with call.wiring.followers.view(LEDGER) as view:
        findings = reconcile(view)
    return {"ok": not findings, "size": view.size, "findings": findings}


@routes.read("/v1/audit/dice", replies.DiceReport, STAFF, query=queries.Dice)
def get_dice_report(call: Call) -> Json:
    """Faces and results against their exact chances, with chi-square p-values."""
    with call.wiring.followers.view(dice.DICE) as view:
        return dice.report(view, call.query)
