"""The auditor's desk."""

from collections.abc import Iterator
from typing import Any

import msgspec
from flask import Response
from msgspec.structs import asdict

from api.http import exports
from api.http.pagination import SLOTTED
from api.http.routing import Call, Routes
from api.routes.audit_lists import StaffList
from api.routes.proofs import requested_checkpoint
from api.schemas import queries, replies, serializers
from api.schemas.fields import is_id
from api.schemas.serializers import Json
from ceelo_es.application.callers import STAFF
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.errors import Invalid
from ceelo_es.proof.formats import ExportHeading, Leaf
from projections import dice, events, ledger, pairs, settlements
from projections.engine.origins import Origins
from projections.engine.view import View
from projections.ledger import LEDGER
from projections.queries import Filters, Page, Paging
from projections.reports import statements
from projections.reports.reconciliation import reconcile
from projections.tree import TREE

routes = Routes("audit", "For staff: every question about the money.")
_LINES, _TEXT = "application/x-ndjson", "text/plain"


def _events(view: View, filters: Filters, paging: Paging) -> Page:
    if is_id(actor := filters.get("actor", "")):
        filters = {**filters, "actor": actor.lower()}
    origins = Origins(view.store)
    rows: Page = []
    for position, leaf in events.leaves(view, filters, paging):
        event = from_leaf(leaf)
        row = {"position": position, **asdict(serializers.event(event))}
        row["about"] = events.about(event, origins)
        row["match"] = event.stream if isinstance(event.data, MatchEventData) else None
        rows.append((position, row))
    return rows


_SETTLEMENTS = StaffList(
    "settlements",
    settlements.SETTLEMENTS,
    settlements.page,
    replies.Settlement,
    queries.Settlements,
    parties=("banker", "challenger"),
    key=SLOTTED,
    is_stamped=True,
)
_SETTLEMENTS.declare(
    routes, "list_settlements", "Every stake and side bet that was settled, with its dice."
)

_LEDGER = StaffList(
    "ledger",
    LEDGER,
    ledger.page,
    replies.LedgerRow,
    queries.Ledger,
    parties=("from", "to", "actor"),
    key=SLOTTED,
    formats=("csv", "hledger"),
    is_stamped=True,
)
_LEDGER.declare(routes, "list_ledger", "Every movement of cash.")

_BALANCES = StaffList(
    "balances",
    LEDGER,
    statements.balances,
    replies.Balance,
    queries.Balances,
    parties=("account",),
    is_report=True,
    is_stamped=True,
)
_BALANCES.declare(
    routes, "list_balances", "What each account held at a moment. The balances sum to 0."
)

_STATEMENT = StaffList(
    "statement",
    LEDGER,
    statements.statement,
    replies.StatementRow,
    queries.Period,
    parties=("player",),
    is_report=True,
    is_stamped=True,
    can_be_provisional=True,
)
_STATEMENT.declare(
    routes,
    "get_statement",
    "For the house and each player: the opening balance, the movements by kind, the closing.",
)

STAMPED = {it.name: it for it in (_LEDGER, _SETTLEMENTS, _BALANCES, _STATEMENT)}

StaffList(
    "flows",
    LEDGER,
    statements.flows,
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


@routes.read("/v1/audit/log", None, STAFF, query=queries.Log, media=[_LINES, _TEXT])
def export_log(call: Call) -> Response:
    """The whole log under a signed checkpoint, as JSON Lines, for `ceelo verify`.

    With `from` it is only the later events, for whoever has the earlier. The bytes are the same
    under either media type.
    """
    start = call.query.get("start", 0)
    if start > (size := call.services.notary.size()):
        raise Invalid("from", f"Must be at most {size}, the size of the log.")
    signed = requested_checkpoint(call, start)
    export = exports.Export(call.services.projections, TREE, signed.size)
    encode = msgspec.json.Encoder().encode_lines

    def leaves(view: View, filters: Filters, paging: Paging) -> list[tuple[int, Any]]:
        return [(it[0], Leaf(*it)) for it in events.leaves(view, filters, paging)]

    def lines() -> Iterator[bytes]:
        yield encode([ExportHeading.of(signed, start)])
        yield from map(encode, export.pages(leaves, {}, after=start - 1))

    media = call.request.accept_mimetypes.best_match([_LINES, _TEXT], _LINES)
    span = f"{start}-{signed.size}" if start else signed.size
    return exports.download(call.request, lines(), media, f"ceelo-log-{span}.jsonl")


@routes.read("/v1/audit/reconciliation", replies.Reconciliation, STAFF)
def get_reconciliation(call: Call) -> Json:
    """The ledger against the figures that every wallet, table and pool keeps for itself."""
    with call.services.projections.view(LEDGER) as view:
        findings = reconcile(view)
    return {"ok": not findings, "size": view.size, "findings": findings}


@routes.read("/v1/audit/dice", replies.DiceReport, STAFF, query=queries.Dice)
def get_dice_report(call: Call) -> Json:
    """Faces and results against their exact chances, with chi-square p-values."""
    with call.services.projections.view(dice.DICE) as view:
        return dice.report(view, call.query)
