"""The routes that open disputes, show their evidence, and add notes and rulings."""

from collections.abc import Iterable, Iterator

from flask import Response

from api.http.exports import download
from api.http.pagination import Pager
from api.http.responses import long_page
from api.http.routing import Call, Routes
from api.routes.support import with_debit
from api.schemas import audit_replies, dispute_replies, queries, requests, serializers
from api.schemas.builders import page
from api.schemas.queries import ANY_SUBJECT
from api.schemas.requests import SOME_MATCH, SOME_PLAYER, SOME_TRANSFER
from api.schemas.serializers import Json
from ceelo_es.application import commands
from ceelo_es.application.callers import SIGNED_IN, STAFF
from ceelo_es.application.handlers.disputes import readable
from ceelo_es.application.result import Result
from ceelo_es.domain.disputes.casework import casework_id, casework_or_empty
from ceelo_es.domain.disputes.dispute import Dispute
from ceelo_es.errors import Forbidden, Invalid
from projections import disputes
from projections.disputes import Case
from projections.engine.view import View
from projections.queries import Filters, Paging
from projections.reports import csv_format, provenance
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.gathering import EvidenceGatherer
from projections.reports.export import Export

routes = Routes(
    "disputes",
    "A dispute is one player's complaint, with its evidence, notes and ruling. That player is "
    "called the claimant. Only the claimant and staff can see a dispute.",
    pool="replay",
)
_CASE = dispute_replies.Case()


def serialize_dispute(case: Case, names: dict[str, str]) -> Json:
    dispute, casework = case
    accused = [names[player] for player in dispute.claim.accused]
    notes = [note._asdict() | {"internal": False} for note in dispute.notes]
    notes += [note._asdict() | {"internal": True} for note in (casework.notes if casework else ())]
    return {
        "dispute": dispute,
        **({"casework": casework} if casework else {}),
        "claimant_name": names[dispute.claim.claimant],
        **dict(zip(("about_name", "with_name"), accused, strict=False)),
        "notes": sorted(notes, key=lambda note: note["time"]),
    }


def _serialize_result(call: Call, result: Result) -> Json:
    dispute = result.first(Dispute)
    casework = casework_or_empty(dispute.id, result.aggregates.get(casework_id(dispute.id)))
    return serialize_dispute(
        Case(dispute, casework if call.caller.is_staff else None), result.names
    )


@routes.command(
    "/v1/disputes",
    dispute_replies.Dispute,
    _serialize_result,
    body=requests.Claim,
    examples={
        "your own dice": {"reason": "My dice are rigged this week.", "since": "2026-12-21"},
        "with a player's id": {"about": SOME_PLAYER, "reason": "They lose on purpose."},
        "with your transfer's id": {"transfer": SOME_TRANSFER, "reason": "The wrong player."},
        "with your match's id": {"match": SOME_MATCH, "round": 1, "reason": "I rolled a five."},
    },
    statuses=[201],
    look_up=with_debit,
)
def open_dispute(call: Call) -> commands.OpenDispute:
    """Open a dispute.

    A player opens a dispute for themselves, even while suspended. An operator can open one for a
    player, by giving `claimant`. Every dispute needs a `reason`. The other fields decide its
    `subject`:

    - `round`: give `match` and `round`. The claimant must have played in that match or placed a
      side bet on it.
    - `match`: give only `match`. The claimant may also be a guest who never sat down.
    - `tournament`: give `tournament`. The claimant must have hosted or entered it.
    - `transfer`: give `transfer`. The claimant must be its payer or its payee.
    - `player`: give `about`, and optionally `with`, `since` and `until`. The accused players are
      not told.
    - `self`: give only `reason`, and optionally `since` and `until`. The dispute is about the
      claimant's own account, such as their dice or a suspension.

    Each claimant can dispute a given round, match, tournament or transfer only once. A second
    attempt fails with 409 `already_disputed`, which has the id of the first `dispute`. A claimant
    may have {limits.OPEN_DISPUTES} open disputes, but an operator can always open another for them.
    """
    if "match" in call.body:
        return commands.DisputeMatch(**call.body)
    if "tournament" in call.body:
        return commands.DisputeTournament(**call.body)
    if "transfer" in call.body:
        return commands.DisputeTransfer(**call.body)
    return commands.DisputePeriod(**call.body)


@routes.read(
    "/v1/disputes",
    page(dispute_replies.Case, size=audit_replies.LOG_SIZE),
    SIGNED_IN,
    query=queries.paged(queries.Disputes, ["csv"]),
)
def list_disputes(call: Call) -> Response:
    """List disputes.

    Staff get all disputes, and a player gets only their own. Each dispute comes with its evidence,
    unless you give `evidence=false`.
    """
    if call.query.get("format") == "csv":
        return export_disputes_csv(call)
    filters, pager, reader = _filters(call), Pager(call), call.services.reader
    with call.services.projections.view(disputes.DISPUTES) as view:
        ids = pager.reply(disputes.ids(view, filters, pager.paging))
    cases = (disputes.load_case(reader, id, call.caller.is_staff) for id in ids["items"])
    return long_page(_CASE, _with_evidence(call, cases), next=ids["next"], size=view.size)


@routes.read(
    "/v1/disputes.csv",
    None,
    SIGNED_IN,
    query=queries.with_log_size(queries.DisputeFilters),
    media=["text/csv"],
)
def export_disputes_csv(call: Call) -> Response:
    """Export disputes as CSV.

    The export has a row for each dispute of `GET /v1/disputes`, and takes the same filters. It has
    no notes and no evidence. Each page of that list has the `size` of the log when it was read.
    Give that `size` to get the disputes as they were then.
    """
    hidden = [] if call.caller.is_staff else ["assignee", "assignee_name"]
    filters, schema = _filters(call), dispute_replies.Dispute(exclude=["notes", *hidden])

    def cases(view: View, filters: Filters, paging: Paging) -> list[tuple[int, Case]]:
        keyed_ids, is_staff = disputes.ids_as_of(view, filters, paging), call.caller.is_staff
        return [(key, disputes.case_as_of(view, id, is_staff)) for key, id in keyed_ids]

    def to_row(case: Case) -> Json:
        names = call.services.reader.names(case.dispute.people())
        row: Json = schema.dump(serialize_dispute(case, names))
        return row

    export = Export(call.services.projections, disputes.DISPUTES, filters.get("size"))
    export.read(lambda view: provenance.check_size(view, filters))
    pages = (
        [to_row(case) for case in found if case.passes(filters)]
        for found in export.pages(cases, filters)
    )
    chunks = csv_format.as_csv(schema.fields, pages)
    return download(call.request, chunks, "text/csv", "ceelo-disputes.csv")


@routes.read("/v1/disputes/<id>", dispute_replies.Case, SIGNED_IN)
def get_dispute(call: Call) -> Json:
    """Get a dispute with its evidence.

    Only the claimant and staff can read a dispute. Any other player gets 404.

    The server gathers the evidence each time that you read it. The evidence always has `summary`,
    `timeline` and `text`. Its other fields depend on the dispute's `subject`. See
    docs/reference/disputes.md for those.

    A claimant is never shown another player's wallet, private matches or disputes.
    """
    case = disputes.load_case(call.services.reader, call.id, call.caller.is_staff)
    readable(case.dispute, call.caller)
    return next(_with_evidence(call, [case]))


@routes.command(
    "/v1/disputes/<id>/notes",
    dispute_replies.Dispute,
    _serialize_result,
    body=requests.NewNote,
    examples={"note": {"note": "It was on Friday, at about eight."}},
    statuses=[201],
)
def add_note(call: Call) -> commands.AddNote:
    """Add a note to a dispute.

    The claimant or an operator can add a note at any time, even after a ruling. The claimant can
    read the note, unless an operator gives `internal`. An internal note is in no feed, and in no
    response to a player.

    The claimant can add {limits.NOTES_PER_DISPUTE} notes. Staff have their own limits of
    {limits.STAFF_NOTES_PER_DISPUTE} notes and {limits.INTERNAL_NOTES_PER_DISPUTE} internal notes.
    """
    return commands.AddNote(call.id, **call.body)


@routes.command(
    "/v1/disputes/<id>/assignment",
    dispute_replies.Dispute,
    _serialize_result,
    body=requests.Assignment,
    examples={"to nobody": {"assignee": None}},
)
def assign_dispute(call: Call) -> commands.Assign:
    """Assign a dispute to an operator.

    `GET /v1/staff` lists the operators. An assignment only shares out the work: any operator can
    still rule on the dispute. The claimant is not told.
    """
    return commands.Assign(call.id, **call.body)


@routes.command(
    "/v1/disputes/<id>/ruling",
    dispute_replies.Dispute,
    _serialize_result,
    body=requests.Ruling,
    examples={
        "reject": {"decision": "rejected", "note": "The point is the odd die."},
        "uphold": {"decision": "upheld", "note": "Sorry for the outage.", "compensation": 25},
    },
    look_up=with_debit,
)
def rule_on_dispute(call: Call) -> commands.Rule:
    """Rule on a dispute.

    The ruling closes an open dispute as `upheld` or `rejected`. If the dispute is upheld, the house
    pays any `compensation` to the claimant, up to the server's payout limit.

    A transfer is repaid only once, unless you give `even_if_repaid`. Compensation for one fails
    with 409 `already_reversed` if it was reversed, and with 409 `already_compensated` if a ruling
    has paid for it. Both errors say how much was `paid`.
    """
    return commands.Rule(call.id, **call.body)


@routes.command(
    "/v1/disputes/<id>/reopening",
    dispute_replies.Dispute,
    _serialize_result,
    body=requests.NewNote,
    examples={"reopen": {"note": "The server's log shows an outage at that time."}},
)
def reopen_dispute(call: Call) -> commands.Reopen:
    """Reopen a dispute that has a ruling.

    The dispute's `status` becomes `open`, and the fields of the ruling become null. The earlier
    ruling remains in `notes`. The claimant keeps any compensation, and `paid` still includes it.

    The dispute counts again towards the claimant's limit of open disputes. One dispute can be
    reopened {limits.REOPENINGS_PER_DISPUTE} times.
    """
    if call.body.get("internal"):
        raise Invalid("internal", "Must not be true: the claimant can read a reopening's note.")
    return commands.Reopen(call.id, call.body["note"])


def _filters(call: Call) -> Json:
    """Returns the query's filters, which for a player also select their own disputes."""
    filters, caller = dict(call.query), call.caller
    if "assignee" in filters:
        caller.require(STAFF)
    if not caller.is_staff and filters.setdefault("player", caller.id) != caller.id:
        raise Forbidden("not_yours", "Only staff can see another player's disputes.")
    if filters.get("subject") == ANY_SUBJECT:
        del filters["subject"]
    return filters


def _with_evidence(call: Call, cases: Iterable[Case]) -> Iterator[Json]:
    """Serializes the disputes lazily, because the evidence on one round can be large."""
    services = call.services
    context = EvidenceContext(
        services.projections, services.reader, call.base_url, call.caller.is_staff
    )
    gatherer = EvidenceGatherer(context, services.replays, serializers.verdict)
    for case in cases:
        body = serialize_dispute(case, services.reader.names(case.dispute.people()))
        if call.query.get("evidence", True):
            body["evidence"] = gatherer.of(case.dispute.claim)
        yield body
