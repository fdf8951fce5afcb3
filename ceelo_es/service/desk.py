"""The handlers of the commands on staff, disputes and restorations."""

from base64 import b64encode

from ceelo_es import world
from ceelo_es.cash.accounts import COMPENSATION, HOUSE, wallet
from ceelo_es.cash.movements import Movement
from ceelo_es.cash.player import Player
from ceelo_es.desk.dispute import Dispute, DisputeOpened, DisputeRuled, dispute_id
from ceelo_es.desk.restoration import StoreRestored
from ceelo_es.desk.staff import Staff, StaffAppointed, StaffRevoked, StaffTokenReplaced
from ceelo_es.errors import Forbidden, Invalid, NotFound, Refusal
from ceelo_es.match.state import Match
from ceelo_es.service import commands as c
from ceelo_es.service.callers import Caller
from ceelo_es.service.players import new_token_digest
from ceelo_es.service.unit_of_work import UnitOfWork


def appoint(work: UnitOfWork, command: c.Appoint) -> None:
    id = world.random_id()
    work.begin(id, StaffAppointed(command.name, command.role, new_token_digest(work, id)))


def revoke(work: UnitOfWork, command: c.Revoke) -> None:
    work.record(_active(work, command.staff), StaffRevoked())


def replace_staff_token(work: UnitOfWork, command: c.ReplaceStaffToken) -> None:
    staff = _active(work, command.staff)
    work.record(staff, StaffTokenReplaced(new_token_digest(work, staff.id)))


def open_dispute(work: UnitOfWork, command: c.OpenDispute) -> None:
    claimant = _claimant(work.caller, command.claimant)
    match = work.load(Match, command.match)
    work.load(Player, claimant)
    if match.seat_of(claimant) is None and claimant not in match.all_bettors():
        if work.caller.is_staff:
            raise Invalid("claimant", "Must be a player of that match, or a bettor on it.")
        if match.options.private:
            raise NotFound("match", match.id)
        raise Forbidden("not_your_match", "Only its players and bettors can dispute a match.")
    if command.round > match.round:
        raise Invalid("round", f"Must be a round that has begun; the latest is {match.round}.")
    claim = DisputeOpened(match.id, command.round, claimant, command.reason)
    id = dispute_id(claim)
    if work.find(id):
        raise Refusal("already_disputed", "This player has disputed this round.", dispute=id)
    work.begin(id, claim)


def rule(work: UnitOfWork, command: c.Rule) -> None:
    dispute = work.load(Dispute, command.dispute)
    ruling = DisputeRuled(command.decision, command.note, command.compensation)
    dispute.check(ruling)
    work.record(dispute, ruling)
    if amount := ruling.compensation:
        claim, memo = dispute.claim, f"dispute {dispute.id}"
        payee = wallet(claim.claimant)
        work.move(
            Movement(world.random_id(), HOUSE, payee, amount, COMPENSATION, claim.match, memo)
        )


def record_restore(work: UnitOfWork, command: c.RecordRestore) -> None:
    root, new_key = b64encode(command.root).decode(), str(work.keys.signer.verifier)
    work.begin(world.random_id(), StoreRestored(command.old_key, command.size, root, new_key))


def _active(work: UnitOfWork, id: str) -> Staff:
    staff = work.load(Staff, id)
    if staff.revoked:
        raise Refusal("already_revoked", f"That token was revoked at {staff.revoked}.")
    return staff


def _claimant(caller: Caller, named: str | None) -> str:
    if caller.is_staff and named is None:
        raise Invalid("claimant", "An operator must name the player who complains.")
    if not caller.is_staff and named not in (None, caller.id):
        raise Forbidden("not_yours", "Only an operator can open a dispute for somebody else.")
    return named or caller.id
