"""The commands on staff and disputes."""

from ceelo_es import world
from ceelo_es.cash import accounts
from ceelo_es.cash.player import Player
from ceelo_es.desk.dispute import Dispute, DisputeOpened, DisputeRuled, dispute_id
from ceelo_es.desk.staff import Staff, StaffAppointed, StaffRevoked
from ceelo_es.errors import Forbidden, Invalid, NotFound, Refusal
from ceelo_es.match.events import SideBetPlaced
from ceelo_es.match.state import Match
from ceelo_es.service import players
from ceelo_es.service.callers import Caller
from ceelo_es.service.change import Change


def appoint(change: Change, name: str, role: str) -> None:
    id = world.random_id()
    change.begin(id, StaffAppointed(name, role, players.new_token_digest(change, id)))


def revoke(change: Change, id: str) -> None:
    staff = change.load(Staff, id)
    if staff.revoked:
        raise Refusal("already_revoked", f"That token was revoked at {staff.revoked}.")
    change.record(staff, StaffRevoked())


def open_dispute(change: Change, caller: Caller, claim: DisputeOpened) -> None:
    match = change.load(Match, claim.match)
    change.load(Player, claim.claimant)
    if match.seat_of(claim.claimant) is None and not any(
        type(event.data) is SideBetPlaced and event.data.player == claim.claimant
        for event in change.batch.stream(match.id)
    ):
        if caller.is_staff:
            raise Invalid("claimant", "Must be a player of that match, or a bettor on it.")
        if match.options.private:
            raise NotFound("match", match.id)
        raise Forbidden("not_your_match", "Only its players and bettors can dispute a match.")
    if claim.round > match.round:
        raise Invalid("round", f"Must be a round that has begun; the latest is {match.round}.")
    id = dispute_id(claim)
    if change.find(id):
        raise Refusal("already_disputed", "This player has disputed this round.", dispute=id)
    change.begin(id, claim)


def rule(change: Change, id: str, ruling: DisputeRuled) -> None:
    dispute = change.load(Dispute, id)
    dispute.check(ruling)
    change.record(dispute, ruling)
    if ruling.compensation:
        claim = dispute.claim
        players.pay_from_house(
            change,
            claim.claimant,
            ruling.compensation,
            accounts.COMPENSATION,
            memo=f"dispute {id}",
            match=claim.match,
        )
