"""The audit routes, which answer staff's questions about money, dice and the log."""

from collections.abc import Iterator
from typing import Any

import msgspec
from flask import Response
from msgspec.structs import asdict

from api.http import exports
from api.http.pagination import SLOT_KEY
from api.http.routing import Call, Routes
from api.routes.audit_lists import AuditList
from api.routes.proofs import requested_checkpoint
from api.schemas import queries, replies, serializers
from api.schemas.builders import as_ascii_json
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
from projections.reports.export import Export
from projections.reports.reconciliation import reconcile
from projections.tree import TREE

routes = Routes("audit", "For staff: every question about the money.", pool="audit")
_JSON_LINES, _PLAIN_TEXT = "application/x-ndjson", "text/plain"


def _events_page(view: View, filters: Filters, paging: Paging) -> Page:
    """Returns a page of the log's events, each with the party and the match that it concerns."""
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


_SETTLEMENTS = AuditList(
    "settlements",
    settlements.SETTLEMENTS,
    settlements.page,
    replies.Settlement,
    queries.Settlements,
    parties=("banker", "challenger"),
    cursor_key=SLOT_KEY,
    is_verifiable=True,
)
_SETTLEMENTS.add_routes(
    routes, "list_settlements", "Every stake and side bet that was settled, with its dice."
)

_LEDGER = AuditList(
    "ledger",
    LEDGER,
    ledger.page,
    replies.LedgerRow,
    queries.Ledger,
    parties=("from", "to", "actor"),
    cursor_key=SLOT_KEY,
    formats=("csv", "hledger"),
    is_verifiable=True,
)
_LEDGER.add_routes(routes, "list_ledger", "Every movement of cash.")

_BALANCES = AuditList(
    "balances",
    LEDGER,
    statements.balances,
    replies.Balance,
    queries.Balances,
    parties=("account",),
    is_summary=True,
    is_verifiable=True,
)
_BALANCES.add_routes(
    routes, "list_balances", "What each account held at a moment. The balances sum to 0."
)

_STATEMENT = AuditList(
    "statement",
    LEDGER,
    statements.statement,
    replies.StatementRow,
    queries.Period,
    parties=("player",),
    is_summary=True,
    is_verifiable=True,
    can_be_provisional=True,
)
_STATEMENT.add_routes(
    routes,
    "get_statement",
    "For the house and each player: the opening balance, the movements by kind, the closing.",
)

VERIFIABLE_LISTS = {it.name: it for it in (_LEDGER, _SETTLEMENTS, _BALANCES, _STATEMENT)}

AuditList(
    "flows",
    LEDGER,
    statements.flows,
    replies.Flow,
    queries.Period,
    parties=("from", "to"),
    is_summary=True,
).add_routes(
    routes, "list_flows", "The net cash that went from one player to another, largest first."
)

AuditList(
    "pairs",
    pairs.PAIRS,
    pairs.page,
    replies.Pair,
    queries.Pairs,
    parties=("player", "other"),
    is_summary=True,
).add_routes(
    routes, "list_pairs", "Each two people who finished matches together, most matches first."
)

AuditList(
    "events",
    TREE,
    _events_page,
    replies.LoggedEvent,
    queries.Events,
    parties=("actor", "about"),
    csv_columns=(*replies.Event().fields, "position", "actor_name", "about", "about_name", "match"),
).add_routes(routes, "list_events", "Every event of every stream, with its position in the log.")


@routes.read("/v1/audit/log", None, STAFF, query=queries.Log, media=[_JSON_LINES, _PLAIN_TEXT])
def export_log(call: Call) -> Response:
    """The whole log under a signed checkpoint, as JSON Lines, for `ceelo verify`.

    With `from` it is only the later events, for whoever has the earlier. The bytes are the same
    under either media type.
    """
    start = call.query.get("start", 0)
    if start > (size := call.services.notary.size()):
        raise Invalid("from", f"Must be at most {size}, the size of the log.")
    signed = requested_checkpoint(call, start)
    export = Export(call.services.projections, TREE, signed.size)
    encode = msgspec.json.Encoder().encode_lines

    def leaves_page(view: View, filters: Filters, paging: Paging) -> list[tuple[int, Any]]:
        return [
            (position, Leaf(position, leaf))
            for position, leaf in events.leaves(view, filters, paging)
        ]

    def lines() -> Iterator[bytes]:
        heading = msgspec.to_builtins(ExportHeading.of(signed, start))
        yield encode([heading | {"checkpoint": as_ascii_json(signed.text)}])
        yield from map(encode, export.pages(leaves_page, {}, after=start - 1))

    media = call.request.accept_mimetypes.best_match([_JSON_LINES, _PLAIN_TEXT], _JSON_LINES)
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
