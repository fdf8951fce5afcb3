"""Disputes: a claim, its evidence, and one ruling."""

from functools import cache, partial

from api import showing
from api.paging import Pager
from api.routing import OPERATORS, PLAYERS, SIGNED_IN, Call, Routes
from api.schemas import queries, replies, requests
from api.showing import Json
from ceelo_es.desk.dispute import Dispute, DisputeOpened, DisputeRuled
from ceelo_es.errors import Forbidden, Invalid, NotFound
from ceelo_es.service import desk
from ceelo_es.service.replay import Replay, replay
from projections import disputes

routes = Routes("disputes", "A player's claim about one round, and the operator's ruling.")


@routes.command(
    "/v1/disputes", replies.Dispute, who=(*PLAYERS, *OPERATORS), body=requests.Claim, statuses=[201]
)
def open_dispute(call: Call) -> Json:
    """Dispute a round that you played in or bet on. An operator names the claimant."""
    caller, body = call.caller, call.body
    if caller.is_staff and "claimant" not in body:
        raise Invalid("claimant", "An operator must name the player who complains.")
    claimant = body.get("claimant", caller.id)
    if not caller.is_staff and claimant != caller.id:
        raise Forbidden("not_yours", "Only an operator can open a dispute for somebody else.")
    claim = DisputeOpened(body["match"], body["round"], claimant, body["reason"])
    done = call.run(partial(desk.open_dispute, caller=caller, claim=claim))
    return _shown(call, done.first(Dispute))


@routes.read("/v1/disputes", replies.page(replies.Case), who=SIGNED_IN, query=queries.Disputes)
def list_disputes(call: Call) -> Json:
    """Disputes with their evidence: all for staff, and his own for a player."""
    filters, pager = dict(call.query), Pager(call)
    if not call.caller.is_staff and filters.setdefault("player", call.caller.id) != call.caller.id:
        raise Forbidden("not_yours", "Only staff can see another player's disputes.")
    with call.site.follower.view() as view:
        places = disputes.places(view, filters, pager.paging)
    service = call.site.service
    told = cache(partial(replay, service))

    def show(ids: list[str]) -> list[Json]:
        found = (service.load(Dispute, id) for id in ids)
        return [_case(call, dispute, told(dispute.claim.match)) for dispute in found]

    return pager.reply(places, show)


@routes.read("/v1/disputes/<id>", replies.Case, who=SIGNED_IN)
def get_dispute(call: Call) -> Json:
    """A dispute with its evidence: the round's steps and the verdict of the checks."""
    dispute = call.site.service.load(Dispute, call.id)
    if not call.caller.is_staff and dispute.claim.claimant != call.caller.id:
        raise NotFound("dispute", call.id)
    return _case(call, dispute, replay(call.site.service, dispute.claim.match))


@routes.command("/v1/disputes/<id>/ruling", replies.Dispute, who=OPERATORS, body=requests.Ruling)
def rule_on_dispute(call: Call) -> Json:
    """Close a dispute, once. Compensation moves from the house to the claimant."""
    ruling = DisputeRuled(**{"compensation": 0, **call.body})
    return _shown(call, call.run(partial(desk.rule, id=call.id, ruling=ruling)).first(Dispute))


def _shown(call: Call, dispute: Dispute) -> Json:
    claim, ruling = dispute.claim, dispute.ruling
    return {
        "id": dispute.id,
        "status": dispute.status,
        "match": claim.match,
        "round": claim.round,
        "claimant": claim.claimant,
        "claimant_name": call.site.service.names([claim.claimant])[claim.claimant],
        "reason": claim.reason,
        "opened": dispute.opened,
        "opened_by": dispute.opened_by,
        "decision": ruling and ruling.decision,
        "note": ruling and ruling.note,
        "compensation": ruling and ruling.compensation,
        "ruled": dispute.ruled,
        "ruled_by": dispute.ruled_by,
    }


def _case(call: Call, dispute: Dispute, told: Replay) -> Json:
    match, round = dispute.claim.match, dispute.claim.round
    text = [
        f"Round {round} of match {match}",
        "",
        *showing.as_lines(told, round),
        f"Check it yourself: {call.base_url}/matches/{match}/replay?round={round}",
    ]
    evidence = {**showing.verdict(told, None, round), "text": "\n".join(text)}
    return {**_shown(call, dispute), "evidence": evidence}
