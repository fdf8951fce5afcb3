"""Handlers for the commands that move cash between wallets and the house."""

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.disputes.dispute import Dispute, dispute_id
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.ledger.accounts import HOUSE, wallet
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed, reversal_id
from ceelo_es.domain.ledger.wallet_events import CashDebited
from ceelo_es.domain.match.state import OPEN
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Invalid, NotFound, Refusal


def transfer(work: UnitOfWork, command: c.Transfer) -> None:
    if command.to == work.caller.id:
        raise Invalid("to", "Must be another player: you cannot pay yourself.")
    payee = work.load_active(command.to)
    payee.check_not_blocking(work.caller.id, "You cannot pay this player")
    source, target = wallet(work.caller.id), wallet(payee.id)
    _move(work, source, target, command.amount, accounts.TRANSFER, command.memo)


def reverse(work: UnitOfWork, command: c.Reverse) -> None:
    original = load_transfer(work, command.transfer, command.debit)
    if work.find(reversal_id(original.id)):
        raise Refusal("already_reversed", "That transfer has already been reversed.")
    if (paid := compensation_for(work, original)) and not command.even_if_compensated:
        raise Refusal(
            "already_compensated",
            f"A ruling has already paid {paid:,} in compensation for that transfer. To reverse it "
            "as well, send `even_if_compensated`.",
            paid=paid,
        )
    for player in (original.payer, original.payee):
        work.load_active(player)
    memo = work.store_text(command.memo)
    data = TransferReversed(original.id, original.payer, original.payee, original.amount, memo)
    # The reversal must precede the wallet events. A verifier that does not know this event type
    # then reports that it is too old, instead of reporting false cash.
    work.start_stream(reversal_id(original.id), data)
    work.move(movements.of_reversal(data))


def top_up(work: UnitOfWork, _: c.TopUp) -> None:
    player = work.load(Player, work.caller.id)
    fees = sum(
        tournament.options.entry_fee
        for tournament in work.unfinished_tournaments(player.id)
        if tournament.status == OPEN
    )
    due = player.top_up_due(work.house.top_up, work.metadata.time, fees)
    _move(work, HOUSE, wallet(player.id), due, accounts.TOP_UP)


def grant(work: UnitOfWork, command: c.Grant) -> None:
    work.house.check_payout("amount", command.amount)
    payee = work.load_active(command.to)
    _move(work, HOUSE, wallet(payee.id), command.amount, accounts.GRANT, command.memo)


def reclaim(work: UnitOfWork, command: c.Reclaim) -> None:
    _move(work, wallet(command.player), HOUSE, command.amount, accounts.RECLAIM, command.memo)


def load_transfer(work: UnitOfWork, id: str, debit: c.Debit | None) -> Movement:
    """Reads a transfer from its payer's stream, and checks that `debit` really points to it."""
    store = work.transaction.store
    for event in store.stream(debit.payer, debit.version - 1, debit.version) if debit else ():
        data = event.data
        if type(data) is CashDebited and (data.kind, data.movement) == (accounts.TRANSFER, id):
            return movements.of_wallet(event)
    raise NotFound("transfer", id)


def compensation_for(work: UnitOfWork, transfer: Movement) -> int:
    """Returns what rulings have paid on the payer's and the payee's disputes of a transfer."""
    found = (work.find(dispute_id(transfer.id, it)) for it in (transfer.payer, transfer.payee))
    return sum(dispute.paid for dispute in found if isinstance(dispute, Dispute))


def _move(
    work: UnitOfWork, source: str, target: str, amount: int, kind: str, memo: str | None = None
) -> None:
    reference = memo and work.store_text(memo)
    work.move(Movement(system.random_id(), source, target, amount, kind, memo=reference))
