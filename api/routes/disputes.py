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
from ceelo_es.application.unit_of_work import Result
from ceelo_es.domain.disputes.dispute import Dispute, DisputeOpened
from ceelo_es.errors import Forbidden
from projections import disputes
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.periods import period_evidence
from projections.reports.evidence.rounds import RoundEvidence
from projections.reports.evidence.transfers import transfer_evidence

routes = Routes(
    "disputes", "A player's complaint, its evidence, and the operator's ruling.", pool="replay"
)
_CASE = dispute_replies.Case()


def _serialize(dispute: Dispute, names: dict[str, str]) -> Json:
    claim = dispute.claim
    accused = [names[player] for player in claim.accused]
    return {
        "dispute": dispute,
        "claimant_name": names[claim.claimant],
        **dict(zip(("about_name", "with_name"), accused, strict=False)),
        "notes": [note._asdict() for note in dispute.notes],
    }


def _serialize_result(_: Call, result: Result) -> Json:
    return _serialize(result.first(Dispute), result.names)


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
    """Open a dispute. An operator names the claimant, and a suspended player can open one too.

    It is about one of: a round that you played in or bet on; a transfer that you paid or were
    paid; another player; or, with none of these, your own account, as for your dice or an appeal.
    """
    if "match" in call.body:
        return commands.DisputeRound(**call.body)
    if "transfer" in call.body:
        return commands.DisputeTransfer(**call.body)
    return commands.DisputePeriod(**call.body)


@routes.read("/v1/disputes", page(dispute_replies.Case), SIGNED_IN, query=queries.Disputes)
def list_disputes(call: Call) -> Response:
    """Disputes with their evidence: all for staff, and their own for a player."""
    filters, pager = dict(call.query), Pager(call)
    if not call.caller.is_staff and filters.setdefault("player", call.caller.id) != call.caller.id:
        raise Forbidden("not_yours", "Only staff can see another player's disputes.")
    if filters.get("subject") == ANY_SUBJECT:
        del filters["subject"]
    with call.services.projections.view(disputes.DISPUTES) as view:
        keyed_ids = disputes.ids(view, filters, pager.paging)
    ids = pager.reply(keyed_ids)
    loaded = (call.services.reader.load(Dispute, id) for id in ids["items"])
    return long_page(_CASE, _with_evidence(call, loaded), ids["next"])


@routes.read("/v1/disputes/<id>", dispute_replies.Case, SIGNED_IN)
def get_dispute(call: Call) -> Json:
    """A dispute with its evidence, for its claimant and for staff."""
    dispute = readable(call.services.reader.load(Dispute, call.id), call.caller)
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
    """Add a note, as the claimant or an operator, before or after a ruling."""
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
    """Close an open dispute. Compensation moves from the house to the claimant."""
    return commands.Rule(call.id, **call.body)


@routes.command(
    "/v1/disputes/<id>/reopening",
    dispute_replies.Dispute,
    _serialize_result,
    body=requests.NewNote,
    examples={"reopen": {"note": "The server's log shows an outage at that time."}},
)
def reopen_dispute(call: Call) -> commands.Reopen:
    """Open a ruled dispute again. What was paid stays paid."""
    return commands.Reopen(call.id, **call.body)


def _with_evidence(call: Call, loaded: Iterable[Dispute]) -> Iterator[Json]:
    """Serializes the disputes lazily, because the evidence on one round can be large."""
    services = call.services
    context = EvidenceContext(
        services.projections, services.reader, call.base_url, call.caller.is_staff
    )
    rounds = RoundEvidence(context, services.replays, serializers.verdict)
    for dispute in loaded:
        body, claim = _serialize(dispute, services.reader.names(dispute.people())), dispute.claim
        if not call.query.get("evidence", True):
            yield body
        elif isinstance(claim, DisputeOpened):
            yield body | {"evidence": rounds.of(claim)}
        elif claim.transfer:
            yield body | {"evidence": transfer_evidence(context, claim.transfer)}
        else:
            yield body | {"evidence": period_evidence(context, claim)}
