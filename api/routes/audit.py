"""The audit routes, which answer staff's questions about money, dice and the log."""

from collections.abc import Iterator
from typing import Any

import msgspec
from flask import Response
from msgspec.structs import replace

from api.bootstrap import Services
from api.http import exports
from api.http.pagination import SLOT_KEY
from api.http.responses import Reply
from api.http.routing import Call, Routes
from api.routes import audit_descriptions
from api.routes.audit_events import EVENTS
from api.routes.audit_lists import AuditList, describe_headers, provenance_headers
from api.routes.proofs import requested_checkpoint
from api.schemas import audit_replies, queries, requests
from api.schemas.builders import as_ascii_json
from ceelo_es.application import commands
from ceelo_es.application.callers import STAFF
from ceelo_es.errors import Invalid
from ceelo_es.proof.formats import ExportHeading, Leaf
from projections import dice, events, ledger, pairs, settlements
from projections.engine.view import View
from projections.ledger import LEDGER
from projections.queries import Filters, Paging
from projections.reports import closings, days, flows, provenance, statements
from projections.reports.export import Export
from projections.reports.reconciliation import reconcile
from projections.tree import TREE

routes = Routes(
    "audit",
    "These routes let auditors and operators examine the cash, the dice and the log. The filters "
    "of a list can be combined freely. Each list comes in pages of JSON, or whole as an export.",
    pool="audit",
)
_JSON_LINES, _PLAIN_TEXT = "application/x-ndjson", "text/plain"
_SIZE_AND_ROOT = describe_headers(audit_replies.PROVENANCE)


_SETTLEMENTS = AuditList(
    "settlements",
    settlements.SETTLEMENTS,
    settlements.page,
    audit_replies.Settlement,
    queries.Settlements,
    parties=("banker", "challenger"),
    cursor_key=SLOT_KEY,
)
_SETTLEMENTS.add_routes(routes, "list_settlements", audit_descriptions.SETTLEMENTS)

_LEDGER = AuditList(
    "ledger",
    LEDGER,
    ledger.page,
    audit_replies.LedgerRow,
    queries.Ledger,
    parties=("from", "to", "actor"),
    cursor_key=SLOT_KEY,
    formats=("csv", "hledger"),
)
_LEDGER.add_routes(routes, "list_ledger", audit_descriptions.LEDGER)

_BALANCES = AuditList(
    "balances",
    LEDGER,
    statements.balances,
    audit_replies.Balance,
    queries.Balances,
    parties=("account",),
    is_summary=True,
)
_BALANCES.add_routes(routes, "list_balances", audit_descriptions.BALANCES)

_STATEMENT = AuditList(
    "statement",
    LEDGER,
    statements.statement,
    audit_replies.StatementRow,
    queries.Period,
    parties=("player",),
    is_summary=True,
)
_STATEMENT.add_routes(routes, "get_statement", audit_descriptions.STATEMENT)

_FLOWS = AuditList(
    "flows",
    LEDGER,
    flows.page,
    audit_replies.Flow,
    queries.Period,
    parties=("from", "to"),
    is_summary=True,
)
_FLOWS.add_routes(routes, "list_flows", audit_descriptions.FLOWS)

_PAIRS = AuditList(
    "pairs",
    pairs.PAIRS,
    pairs.page,
    audit_replies.Pair,
    queries.Pairs,
    parties=("player", "other"),
    is_summary=True,
)
_PAIRS.add_routes(routes, "list_pairs", audit_descriptions.PAIRS)

_DAYS = AuditList(
    "days",
    LEDGER,
    days.page,
    audit_replies.Day,
    queries.Period,
    parties=(),
    is_summary=True,
    check_filters=days.boundaries,
)
_DAYS.add_routes(routes, "list_days", audit_descriptions.DAYS)

# `ceelo report` reproduces these lists from a log export.
VERIFIABLE_LISTS = {
    it.name: it for it in (_BALANCES, _DAYS, _FLOWS, _LEDGER, _PAIRS, _SETTLEMENTS, _STATEMENT)
}

EVENTS.add_routes(routes, "list_events", audit_descriptions.EVENTS)

AuditList(
    "closings", TREE, closings.page, audit_replies.ClosingRow, queries.Ordered, parties=()
).add_routes(routes, "list_closings", audit_descriptions.CLOSINGS)


def _with_statement(services: Services, command: commands.ClosePeriod) -> commands.ClosePeriod:
    return replace(command, statement=closings.statement_to_sign(services.projections, command))


@routes.command(
    "/v1/audit/closings",
    audit_replies.Closing,
    lambda _, result: closings.to_record(result.events[0]),
    body=requests.NewClosing,
    examples={"a month": {"since": "2025-11-01", "until": "2025-12-01", "note": "No findings."}},
    statuses=[201],
    look_up=_with_statement,
    look_up_is_slow=True,
)
def close_period(call: Call) -> commands.ClosePeriod:
    """Close a period.

    An auditor signs off the statement of a period that has ended. The event records the log's size
    and root, and a digest of the statement's figures. The digest leaves out names and text, so a
    rename or an erasure does not change it. `ceelo verify` recomputes the root and the digest.

    To sign exactly what you read, send that statement's `size` and `root`. If it lacks any event of
    the period, the request fails with 409 `period_changed`.

    Periods may overlap, and several auditors may close the same one. A closing cannot be undone.
    """
    return commands.ClosePeriod(**call.body)


@routes.read("/v1/audit/log", None, STAFF, query=queries.Log, media=[_JSON_LINES, _PLAIN_TEXT])
def export_log(call: Call) -> Response:
    """Export the signed log.

    The export is in JSON Lines. The first line has a signed checkpoint, and each later line has one
    event that the checkpoint covers. The commands `ceelo verify` and `ceelo report` read this file.
    It has no names or text that people typed, except text that version 1.0 or 1.1 recorded.

    The body is the same for both media types. It is compressed with gzip if the request accepts
    that. If the server fails or stops during the download, the last line begins with
    `EXPORT CUT SHORT`.
    """
    start = call.query.get("start", 0)
    if start > (size := call.services.notary.size()):
        raise Invalid("from", f"Must be at most {size}, the size of the log.")
    signed = requested_checkpoint(call, start)
    handovers = call.services.notary.handovers()
    export = Export(call.services.projections, TREE, signed.size)
    encode = msgspec.json.Encoder().encode_lines

    def leaves_page(view: View, filters: Filters, paging: Paging) -> list[tuple[int, Any]]:
        return [
            (position, Leaf(position, leaf))
            for position, leaf in events.leaves(view, filters, paging)
        ]

    def lines() -> Iterator[bytes]:
        heading = msgspec.to_builtins(ExportHeading.of(signed, handovers, start))
        yield encode([{name: as_ascii_json(value) for name, value in heading.items()}])
        yield from map(encode, export.pages(leaves_page, {}, after=start - 1))

    media = call.request.accept_mimetypes.best_match([_JSON_LINES, _PLAIN_TEXT], _JSON_LINES)
    span = f"{start}-{signed.size}" if start else signed.size
    return exports.download(call.request, lines(), media, f"ceelo-log-{span}.jsonl")


@routes.read(
    "/v1/audit/reconciliation",
    audit_replies.Reconciliation,
    STAFF,
    query=queries.with_log_size(requests.Nothing),
    headers=_SIZE_AND_ROOT,
)
def get_reconciliation(call: Call) -> Reply:
    """Reconcile the ledger with the wallets.

    Every wallet, match and tournament pool keeps its own balance, separately from the ledger. This
    report compares the two, and lists each account for which they differ. It reads the whole
    ledger.
    """
    with call.services.projections.view(LEDGER, call.query.get("size")) as view:
        source = provenance.size_and_root(view, call.query)
        findings = reconcile(view)
    body = {"ok": not findings, "findings": findings, **source}
    return Reply(body, headers=provenance_headers(source))


@routes.read(
    "/v1/audit/dice",
    audit_replies.DiceReport,
    STAFF,
    query=queries.with_log_size(queries.Dice),
    headers=_SIZE_AND_ROOT,
)
def get_dice_report(call: Call) -> Reply:
    """Test whether the dice were fair.

    The report compares the throws in the period with their exact probabilities. It makes one
    chi-square test of the faces of the dice, and one of the results of the throws.

    Fair dice get the verdict `suspicious` in about one report out of 500. Expect a few such
    verdicts if you test every player.
    """
    with call.services.projections.view(dice.DICE, call.query.get("size")) as view:
        source = provenance.size_and_root(view, call.query)
        return Reply(dice.report(view, call.query) | source, headers=provenance_headers(source))
