"""Handlers for the commands on disputes."""

from ceelo_es import limits, system
from ceelo_es.application import commands as c
from ceelo_es.application.callers import OPERATORS, Caller
from ceelo_es.application.handlers.wallets import compensation_for, load_transfer
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin.staff import OPERATOR, Staff
from ceelo_es.domain.disputes import dispute as d
from ceelo_es.domain.disputes.casework import (
    Casework,
    DisputeAssigned,
    InternalNoteAdded,
    casework_id,
    casework_or_empty,
)
from ceelo_es.domain.disputes.dispute import Dispute
from ceelo_es.domain.disputes.docket import ComplaintDocketed, Docket, docket_id
from ceelo_es.domain.ledger.accounts import COMPENSATION, HOUSE, wallet
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import reversal_id
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.errors import Forbidden, Invalid, NotFound, Refusal


def dispute_match(work: UnitOfWork, command: c.DisputeMatch) -> None:
    claimant = _resolve_claimant(work, command)
    match = work.load(Match, command.match)
    # A guest who never got a seat can complain of that, but played in no round.
    involved = (
        match.everyone() if command.round is None else {*match.people(), *match.all_bettors()}
    )
    if claimant not in involved:
        if work.caller.is_staff:
            raise Invalid("claimant", "Must be a player of that match, or a bettor on it.")
        if match.options.private:
            raise NotFound("match", match.id)
        raise Forbidden("not_your_match", "Only its players and bettors can dispute a match.")
    if command.round and command.round > match.round:
        raise Invalid("round", f"Must be a round that has begun; the latest is {match.round}.")
    reason = work.store_text(command.reason, claimant)
    if command.round:
        _open_dispute(work, d.DisputeOpened(match.id, command.round, claimant, reason))
    else:
        _open_dispute(work, d.ComplaintOpened.of(d.MATCH, claimant, reason, match=match.id))


def dispute_tournament(work: UnitOfWork, command: c.DisputeTournament) -> None:
    claimant = _resolve_claimant(work, command)
    tournament = work.load(Tournament, command.tournament)
    if claimant not in (tournament.host, *tournament.entrants, *tournament.withdrawn):
        if work.caller.is_staff:
            raise Invalid("claimant", "Must have hosted or entered that tournament.")
        raise Forbidden("not_entered", "Only its host and entrants can dispute a tournament.")
    reason = work.store_text(command.reason, claimant)
    claim = d.ComplaintOpened.of(d.TOURNAMENT, claimant, reason, tournament=tournament.id)
    _open_dispute(work, claim)


def dispute_transfer(work: UnitOfWork, command: c.DisputeTransfer) -> None:
    claimant = _resolve_claimant(work, command)
    transfer = load_transfer(work, command.transfer, command.debit)
    if claimant not in (transfer.payer, transfer.payee):
        if work.caller.is_staff:
            raise Invalid("claimant", "Must be the payer or the payee of that transfer.")
        raise NotFound("transfer", transfer.id)
    reason = work.store_text(command.reason, claimant)
    _open_dispute(work, d.ComplaintOpened.of(d.TRANSFER, claimant, reason, transfer=transfer.id))


def dispute_period(work: UnitOfWork, command: c.DisputePeriod) -> None:
    claimant, about, partner = _resolve_claimant(work, command), command.about, command.partner
    if about == claimant:
        raise Invalid(
            "about", "Must be another player. To dispute your own account, omit this field."
        )
    if partner in (claimant, about) and partner:
        raise Invalid(
            "with", "Must be a third player: neither the claimant nor the player in `about`."
        )
    subject, period = d.PLAYER if about else d.SELF, (command.since, command.until)
    reason = work.store_text(command.reason, claimant)
    claim = d.ComplaintOpened(subject, claimant, reason, None, about, partner, *period)
    for player in claim.accused:
        work.load(Player, player)
    _open_dispute(work, claim)


def add_note(work: UnitOfWork, command: c.AddNote) -> None:
    dispute = _load_dispute(work, command.dispute)
    if command.internal:
        work.caller.require(OPERATORS)
        casework = _load_casework(work, dispute)
        casework.check_note()
        work.record(casework, InternalNoteAdded(dispute.id, work.store_text(command.note)))
    else:
        dispute.check_note(work.metadata.actor)
        work.record(dispute, d.DisputeNoted(work.store_text(command.note)))


def assign(work: UnitOfWork, command: c.Assign) -> None:
    dispute, name = _load_dispute(work, command.dispute), None
    if command.assignee:
        staff = work.find(command.assignee)
        if not isinstance(staff, Staff) or staff.role != OPERATOR or staff.revoked:
            raise Invalid("assignee", "Must be the id of an operator whose token is not revoked.")
        name = staff.name
    casework = _load_casework(work, dispute)
    casework.check_assignment()
    work.record(casework, DisputeAssigned(dispute.id, command.assignee, name))


def rule(work: UnitOfWork, command: c.Rule) -> None:
    dispute = _load_dispute(work, command.dispute)
    ruling = d.DisputeRuled(command.decision, work.store_text(command.note), command.compensation)
    dispute.check_ruling(ruling)
    if amount := ruling.compensation:
        work.house.check_payout("compensation", amount)
        if dispute.transfer and not command.even_if_repaid:
            _check_not_repaid(work, load_transfer(work, dispute.transfer, command.debit))
    work.record(dispute, ruling)
    if amount:
        payee, memo = wallet(work.load_active(dispute.claim.claimant).id), f"dispute {dispute.id}"
        work.move(
            Movement(system.random_id(), HOUSE, payee, amount, COMPENSATION, dispute.match, memo)
        )


def reopen(work: UnitOfWork, command: c.Reopen) -> None:
    dispute = _load_dispute(work, command.dispute)
    dispute.check_reopening()
    work.record(dispute, d.DisputeReopened(work.store_text(command.note)))
    _add_to_docket(work, dispute.id, dispute.claim)


def readable(dispute: Dispute, caller: Caller) -> Dispute:
    """Returns the dispute if the caller is its claimant or staff.

    Everyone else gets `NotFound`, including the players whom it accuses.
    """
    if not caller.is_staff and dispute.claim.claimant != caller.id:
        raise NotFound("dispute", dispute.id)
    return dispute


def _load_dispute(work: UnitOfWork, id: str) -> Dispute:
    """Loads a dispute, and puts it in the result. Staff get its casework too."""
    dispute = readable(work.load(Dispute, id), work.caller)
    work.show(dispute)
    if work.caller.is_staff and (casework := _load_casework(work, dispute)).version:
        work.show(casework)
    return dispute


def _load_casework(work: UnitOfWork, dispute: Dispute) -> Casework:
    return casework_or_empty(dispute.id, work.find(casework_id(dispute.id)))


def _check_not_repaid(work: UnitOfWork, transfer: Movement) -> None:
    override = "To pay compensation all the same, send `even_if_repaid`."
    if work.find(reversal_id(transfer.id)):
        detail = f"That transfer was reversed, which returned {transfer.amount:,}. {override}"
        raise Refusal("already_reversed", detail, paid=transfer.amount)
    if paid := compensation_for(work, transfer):
        detail = f"A ruling has already paid {paid:,} to that transfer's payer or payee. {override}"
        raise Refusal("already_compensated", detail, paid=paid)


def _resolve_claimant(work: UnitOfWork, command: c.OpenDispute) -> str:
    """Returns the claimant's id: the caller, or the player whom an operator names."""
    caller, named = work.caller, command.claimant
    if caller.is_staff and named is None:
        raise Invalid(
            "claimant", "An operator must name the player for whom the dispute is opened."
        )
    if not caller.is_staff and named not in (None, caller.id):
        raise Forbidden("not_yours", "Only an operator can open a dispute for somebody else.")
    return work.load_active(named or caller.id).id


def _open_dispute(work: UnitOfWork, claim: d.Claim) -> None:
    id = d.unique_id(claim) or system.random_id()
    if work.find(id):
        detail = (
            f"This player has already disputed this {claim.subject}. Add a note to that dispute."
        )
        raise Refusal("already_disputed", detail, dispute=id)
    work.start_stream(id, claim)
    _add_to_docket(work, id, claim)


def _add_to_docket(work: UnitOfWork, id: str, claim: d.Claim) -> None:
    """Adds a dispute to its claimant's docket, and enforces their limit on open disputes.

    Staff may exceed the limit. The docket then keeps only the newest disputes, to stay short.
    """
    stream = docket_id(claim.claimant)
    docket = work.find(stream)
    listed = docket.disputes if isinstance(docket, Docket) else ()
    still_open = tuple(
        other for other in listed if other != id and work.load(Dispute, other).status == d.OPEN
    )
    maximum = limits.OPEN_DISPUTES
    if len(still_open) >= maximum and not work.caller.is_staff:
        raise Refusal(
            "limit_reached",
            f"A player can have at most {maximum} open disputes. Add a note to one of them.",
        )
    work.append(stream, ComplaintDocketed(claim.claimant, id, still_open[-maximum:]))
