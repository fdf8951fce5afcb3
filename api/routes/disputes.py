"""Disputes: a claim, its evidence, and one ruling."""

from functools import lru_cache

from flask import Response

from api import showing
from api.http.paging import Pager
from api.http.replying import long_page
from api.http.routing import Call, Routes
from api.schemas import queries, replies, requests
from api.schemas.requests import SOME_MATCH
from api.schemas.shapes import page
from api.showing import Json
from ceelo_es.desk.dispute import Dispute
from ceelo_es.errors import Forbidden, NotFound
from ceelo_es.service import commands
from ceelo_es.service.callers import SIGNED_IN
from ceelo_es.service.unit_of_work import Result
from projections import disputes

routes = Routes("disputes", "A player's claim about one round, and the operator's ruling.")
_CASE = replies.Case()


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
def list_disputes(call: Call) -> Response:
    """Disputes with their evidence: all for staff, and their own for a player."""
    filters, pager = dict(call.query), Pager(call)
    if not call.caller.is_staff and filters.setdefault("player", call.caller.id) != call.caller.id:
        raise Forbidden("not_yours", "Only staff can see another player's disputes.")
    with call.wiring.followers.view(disputes.DISPUTES) as view:
        keyed = disputes.ids(view, filters, pager.paging)
    ids, cases = pager.reply(keyed), _Cases(call)
    found = (cases.of(call.wiring.service.load(Dispute, id)) for id in ids["items"])
    return long_page(_CASE, found, ids["next"])


@routes.read("/v1/disputes/<id>", replies.Case, SIGNED_IN)
def get_dispute(call: Call) -> Json:
    """A dispute with its evidence: the round's steps and the verdict of the checks."""
    dispute = call.wiring.service.load(Dispute, call.id)
    if not call.caller.is_staff and dispute.claim.claimant != call.caller.id:
        raise NotFound("dispute", call.id)
    return _Cases(call).of(dispute)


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


class _Cases:
    """Disputes with their evidence. Those about one round share it."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._replay = lru_cache(maxsize=1)(call.wiring.replays.of)
        self._evidence = lru_cache(maxsize=8)(self._gather_evidence)

    def of(self, dispute: Dispute) -> Json:
        claim = dispute.claim
        evidence = self._evidence(claim.match, claim.round)
        name = self._call.wiring.service.names([claim.claimant])[claim.claimant]
        return {"dispute": dispute, "claimant_name": name, "evidence": evidence}

    def _gather_evidence(self, match: str, round: int) -> Json:
        replay = self._replay(match)
        told = replay.told(None, round)
        text = [
            f"Round {round} of match {match}",
            "",
            *showing.as_lines(replay, told),
            f"Check it yourself: {self._call.base_url}/matches/{match}/replay?round={round}",
        ]
        return {**showing.verdict(replay, told), "text": "\n".join(text)}
