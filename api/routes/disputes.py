"""The routes that open disputes, show their evidence, and add notes and rulings."""

from collections.abc import Iterable, Iterator

from flask import Response

from api.http.pagination import Pager
from api.http.responses import long_page
from api.http.routing import Call, Routes
from api.routes.support import with_debit
from api.schemas import dispute_replies, queries, requests, serializers
from api.schemas.builders import page
from api.schemas.queries import ANY_SUBJECT
from api.schemas.requests import SOME_MATCH, SOME_PLAYER, SOME_TRANSFER
from api.schemas.serializers import Json
from ceelo_es.application import commands
from ceelo_es.application.callers import SIGNED_IN
from ceelo_es.application.handlers.disputes import readable
from ceelo_es.application.result import Result
from ceelo_es.domain.disputes.dispute import Dispute, DisputeOpened
from ceelo_es.errors import Forbidden
from projections import disputes
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.periods import period_evidence
from projections.reports.evidence.rounds import RoundEvidence
from projections.reports.evidence.transfers import transfer_evidence

routes = Routes(
    "disputes",
    "A dispute is one player's complaint, with its evidence, notes and ruling. That player is "
    "called the claimant. Only the claimant and staff can see a dispute.",
    pool="replay",
)
_CASE = dispute_replies.Case()


def serialize_dispute(dispute: Dispute, names: dict[str, str]) -> Json:
    claim = dispute.claim
    accused = [names[player] for player in claim.accused]
    return {
        "dispute": dispute,
        "claimant_name": names[claim.claimant],
        **dict(zip(("about_name", "with_name"), accused, strict=False)),
        "notes": [note._asdict() for note in dispute.notes],
    }


def _serialize_result(_: Call, result: Result) -> Json:
    return serialize_dispute(result.first(Dispute), result.names)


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
    - `transfer`: give `transfer`. The claimant must be its payer or its payee.
    - `player`: give `about`, and optionally `with`, `since` and `until`. The accused players are
      not told.
    - `self`: give only `reason`, and optionally `since` and `until`. The dispute is about the
      claimant's own account, such as their dice or a suspension.

    Each claimant can dispute a given round or transfer only once. A second attempt fails with 409
    `already_disputed`, which has the id of the first `dispute`. A claimant may have
    {limits.OPEN_DISPUTES} open disputes, but an operator can always open another for them.
    """
    if "match" in call.body:
        return commands.DisputeRound(**call.body)
    if "transfer" in call.body:
        return commands.DisputeTransfer(**call.body)
    return commands.DisputePeriod(**call.body)


@routes.read("/v1/disputes", page(dispute_replies.Case), SIGNED_IN, query=queries.Disputes)
def list_disputes(call: Call) -> Response:
    """List disputes.

    Staff get all disputes, and a player gets only their own. Each dispute comes with its evidence,
    unless you give `evidence=false`.
    """
    filters, pager = dict(call.query), Pager(call)
    if not call.caller.is_staff and filters.setdefault("player", call.caller.id) != call.caller.id:
        raise Forbidden("not_yours", "Only staff can see another player's disputes.")
    if filters.get("subject") == ANY_SUBJECT:
        del filters["subject"]
    with call.services.projections.view(disputes.DISPUTES) as view:
        keyed_ids = disputes.ids(view, filters, pager.paging)
    ids = pager.reply(keyed_ids)
    loaded = (call.services.reader.load_for_view(Dispute, id) for id in ids["items"])
    return long_page(_CASE, _with_evidence(call, loaded), ids["next"])


@routes.read("/v1/disputes/<id>", dispute_replies.Case, SIGNED_IN)
def get_dispute(call: Call) -> Json:
    """Get a dispute with its evidence.

    Only the claimant and staff can read a dispute. Any other player gets 404.

    The server gathers the evidence each time that you read it. The evidence always has `text`, and
    its other fields depend on the dispute's `subject`. See docs/reference/disputes.md for those.

    A claimant is never shown another player's wallet, private matches or disputes.
    """
    dispute = readable(call.services.reader.load_for_view(Dispute, call.id), call.caller)
    return next(_with_evidence(call, [dispute]))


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
    read every note. The claimant can add {limits.NOTES_PER_DISPUTE} notes. Staff have their own
    limit of {limits.STAFF_NOTES_PER_DISPUTE}, not counting rulings and reopenings.
    """
    return commands.AddNote(call.id, **call.body)


@routes.command(
    "/v1/disputes/<id>/ruling",
    dispute_replies.Dispute,
    _serialize_result,
    body=requests.Ruling,
    examples={
        "reject": {"decision": "rejected", "note": "The point is the odd die."},
        "uphold": {"decision": "upheld", "note": "Sorry for the outage.", "compensation": 25},
    },
)
def rule_on_dispute(call: Call) -> commands.Rule:
    """Rule on a dispute.

    The ruling closes an open dispute as `upheld` or `rejected`. If the dispute is upheld, the house
    pays any `compensation` to the claimant.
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
    return commands.Reopen(call.id, **call.body)


def _with_evidence(call: Call, loaded: Iterable[Dispute]) -> Iterator[Json]:
    """Serializes the disputes lazily, because the evidence on one round can be large."""
    services = call.services
    context = EvidenceContext(
        services.projections, services.reader, call.base_url, call.caller.is_staff
    )
    rounds = RoundEvidence(context, services.replays, serializers.verdict)
    for dispute in loaded:
        body = serialize_dispute(dispute, services.reader.names(dispute.people()))
        claim = dispute.claim
        if not call.query.get("evidence", True):
            yield body
        elif isinstance(claim, DisputeOpened):
            yield body | {"evidence": rounds.of(claim)}
        elif claim.transfer:
            yield body | {"evidence": transfer_evidence(context, claim.transfer)}
        else:
            yield body | {"evidence": period_evidence(context, claim)}
