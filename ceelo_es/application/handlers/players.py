"""Handlers for the commands on players and their wallets."""

import hmac

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.tournaments import put_out_suspended
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.ledger.accounts import HOUSE, wallet
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed, reversal_id
from ceelo_es.domain.ledger.wallet_events import CashDebited
from ceelo_es.domain.match.commands import Leave
from ceelo_es.domain.match.state import OPEN
from ceelo_es.domain.players.nicknames import Nickname
from ceelo_es.domain.players.player import (
    Player,
    PlayerRegistered,
    PlayerRenamed,
    RankingChanged,
    SuspensionChanged,
    TokenReplaced,
)
from ceelo_es.domain.players.quoting import impersonates_system
from ceelo_es.errors import Forbidden, Invalid, NotFound, Refusal
from ceelo_es.store.keys import digest_of
from ceelo_es.store.names import name_digest, new_salt


def register(work: UnitOfWork, command: c.Register) -> None:
    id, house = system.random_id(), work.house
    club = work.caller.id if work.caller.role == CLUB else None
    if house.join_code and not club:
        _check_join_code(command.code, house.join_code)
    work.metadata = work.metadata.with_actor(id)
    digest = _assign_name(work, id, 1, command.name, forget=False)
    token = work.issue_token(id)
    work.start_stream(id, PlayerRegistered(digest, token.digest, club, token.is_derivable))
    if house.starting_cash:
        _move(work, HOUSE, wallet(id), house.starting_cash, accounts.STARTING_CASH)
    if house.registrations:
        # This comes last, so that a refused registration does not count against the limit.
        house.registrations.spend(club or command.address)


def rename(work: UnitOfWork, command: c.Rename) -> None:
    player = work.load(Player, command.player)
    digest = _assign_name(work, player.id, player.version + 1, command.name, command.forget)
    work.record(player, PlayerRenamed(digest, command.forget))


def replace_token(work: UnitOfWork, command: c.ReplaceToken) -> None:
    if not work.caller.is_staff and work.caller.id != command.player:
        raise Forbidden("not_yours", "Only that player and an operator can replace their token.")
    player = work.load(Player, command.player)
    token = work.issue_token(player.id)
    work.record(player, TokenReplaced(token.digest, command.memo, token.is_derivable))


def set_suspension(work: UnitOfWork, command: c.SetSuspension) -> None:
    player = work.load(Player, command.player)
    work.record(player, SuspensionChanged(command.suspended, command.memo))
    if not command.suspended:
        return
    put_out_suspended(work, player.id)
    for match in work.unfinished_matches(player.id):
        if not any(seat.left for seat in match.seats if seat.player == player.id):
            work.play(match, Leave(player.id))


def set_ranking(work: UnitOfWork, command: c.SetRanking) -> None:
    work.record(work.load(Player, command.player), RankingChanged(command.ranked, command.memo))


def transfer(work: UnitOfWork, command: c.Transfer) -> None:
    if command.to == work.caller.id:
        raise Invalid("to", "Must be another player: you cannot pay yourself.")
    payee = work.load(Player, command.to)
    payee.check_not_blocking(work.caller.id, "You cannot pay this player")
    source, target = wallet(work.caller.id), wallet(payee.id)
    _move(work, source, target, command.amount, accounts.TRANSFER, command.memo)


def reverse(work: UnitOfWork, command: c.Reverse) -> None:
    original = load_transfer(work, command.transfer, command.debit)
    if work.find(reversal_id(original.id)):
        raise Refusal("already_reversed", "That transfer has already been reversed.")
    data = TransferReversed(
        original.id, original.payer, original.payee, original.amount, command.memo
    )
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
    _move(work, HOUSE, wallet(command.to), command.amount, accounts.GRANT, command.memo)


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


def _check_join_code(given: str, expected: str) -> None:
    if not hmac.compare_digest(digest_of(given.strip()), digest_of(expected)):
        problem = (
            "That is not this server's join code." if given else "This server requires a join code."
        )
        raise Forbidden("join_code_required", f"{problem} Ask the server's operator for the code.")


def _move(
    work: UnitOfWork, source: str, target: str, amount: int, kind: str, memo: str | None = None
) -> None:
    work.move(Movement(system.random_id(), source, target, amount, kind, memo=memo))


def _assign_name(work: UnitOfWork, id: str, version: int, name: Nickname, forget: bool) -> str:
    """Checks a name, saves it if the command succeeds, and returns its salted digest."""
    transaction, salt = work.transaction, new_salt()
    # A player may be given their current name again, even if the current rules would refuse it.
    if version == 1 or transaction.names_of([id]).get(id) != name.shown:
        if impersonates_system(name.shown):
            raise Invalid(
                "name", "Must not look like the name of the house, the clock, a bot or staff."
            )
        transaction.store.names.check_free(name, id)
    work.on_success.append(lambda: transaction.give_name(id, version, name, salt, forget))
    return name_digest(salt, name.shown)
