"""Disputes: a claim, its evidence, and one ruling."""

from functools import cache, partial

from api import showing
from api.http.paging import Pager
from api.http.routing import Call, Routes
from api.schemas import queries, replies, requests
from api.schemas.requests import SOME_MATCH
from api.schemas.shapes import page
from api.showing import Json
from ceelo_es.desk.dispute import Dispute
from ceelo_es.errors import Forbidden, NotFound
from ceelo_es.service import commands
from ceelo_es.service.callers import SIGNED_IN
from ceelo_es.service.replay import Replay, replay
from ceelo_es.service.unit_of_work import Result
from projections import disputes

routes = Routes("disputes", "A player's claim about one round, and the operator's ruling.")


def _the_dispute(_: Call, result: Result) -> Json:
    dispute = result.first(Dispute)
    return {"dispute": dispute, "claimant_name": result.names[dispute.claim.claimant]}


@routes.command(
    "/v1/disputes",
    replies.Dispute,
    _the_dispute,
    body=requests.Claim,
    examples={
        "with your match's id": {"match": SOME_MATCH, "round": 1, "reason": "I rolled a five."}
    },
    statuses=[201],
)
def open_dispute(call: Call) -> commands.OpenDispute:
    """Dispute a round that you played in or bet on. An operator names the claimant."""
    return commands.OpenDispute(**call.body)


@routes.read("/v1/disputes", page(replies.Case), SIGNED_IN, query=queries.Disputes)
def list_disputes(call: Call) -> Json:
    """Disputes with their evidence: all for staff, and their own for a player."""
    filters, pager = dict(call.query), Pager(call)
    if not call.caller.is_staff and filters.setdefault("player", call.caller.id) != call.caller.id:
        raise Forbidden("not_yours", "Only staff can see another player's disputes.")
    with call.wiring.followers.view(disputes.DISPUTES) as view:
        keyed = disputes.ids(view, filters, pager.paging)
    service = call.wiring.service
    told = cache(partial(replay, service))

    def show(ids: list[str]) -> list[Json]:
        found = (service.load(Dispute, id) for id in ids)
        return [_case(call, dispute, told(dispute.claim.match)) for dispute in found]

    return pager.reply(keyed, show)


@routes.read("/v1/disputes/<id>", replies.Case, SIGNED_IN)
def get_dispute(call: Call) -> Json:
    """A dispute with its evidence: the round's steps and the verdict of the checks."""
    dispute = call.wiring.service.load(Dispute, call.id)
    if not call.caller.is_staff and dispute.claim.claimant != call.caller.id:
        raise NotFound("dispute", call.id)
    return _case(call, dispute, replay(call.wiring.service, dispute.claim.match))


@routes.command(
    "/v1/disputes/<id>/ruling",
    replies.Dispute,
    _the_dispute,
    body=requests.Ruling,
    examples={
        "reject": {"decision": "rejected", "note": "The point is the odd die."},
        "uphold": {"decision": "upheld", "note": "Sorry for the outage.", "compensation": 25},
    },
)
def rule_on_dispute(call: Call) -> commands.Rule:
    """Close a dispute, once. Compensation moves from the house to the claimant."""
    return commands.Rule(call.id, **call.body)


def _case(call: Call, dispute: Dispute, told: Replay) -> Json:
    match, round, claimant = dispute.claim.match, dispute.claim.round, dispute.claim.claimant
    text = [
        f"Round {round} of match {match}",
        "",
        *showing.as_lines(told, round),
        f"Check it yourself: {call.base_url}/matches/{match}/replay?round={round}",
    ]
    return {
        "dispute": dispute,
        "claimant_name": call.wiring.service.names([claimant])[claimant],
        "evidence": {**showing.verdict(told, None, round), "text": "\n".join(text)},
    }
