"""Disputes: a claim, its evidence, and one ruling."""

from functools import cache, lru_cache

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
from ceelo_es.service.replay import Replay
from ceelo_es.service.unit_of_work import Result
from projections import disputes

routes = Routes("disputes", "A player's claim about one round, and the operator's ruling.")
# A page whose evidence has taken this many to make ends early, with its `next`.
_MOST_EVENTS_FOR_A_PAGE = 200_000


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
    cases, shown = _Cases(call), list[Json]()
    for _, id in keyed[: pager.limit]:
        if cases.events_read > _MOST_EVENTS_FOR_A_PAGE:
            pager.limit = len(shown)
            break
        shown.append(cases.of(call.wiring.service.load(Dispute, id)))
    return pager.reply(keyed, lambda _: shown)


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
        self.events_read = 0
        self._call = call
        self._replay = lru_cache(maxsize=2)(self._read_replay)
        self._evidence = cache(self._gather_evidence)

    def of(self, dispute: Dispute) -> Json:
        claim = dispute.claim
        evidence = self._evidence(claim.match, claim.round)
        self.events_read += len(evidence["steps"])
        name = self._call.wiring.service.names([claim.claimant])[claim.claimant]
        return {"dispute": dispute, "claimant_name": name, "evidence": evidence}

    def _read_replay(self, match: str) -> Replay:
        replay = self._call.wiring.replays.of(match)
        self.events_read += replay.latest.version
        return replay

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
