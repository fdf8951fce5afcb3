"""The handlers of the commands on players and their wallets."""

import hmac

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.tournaments import unfinished_tournaments
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.ledger.accounts import HOUSE, wallet
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed, reversal_id
from ceelo_es.domain.ledger.wallet_events import CashDebited
from ceelo_es.domain.match.commands import Leave
from ceelo_es.domain.match.state import OPEN, Match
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
        _check_code(command.code, house.join_code)
    work.metadata = work.metadata.with_actor(id)
    digest = _name(work, id, 1, command.name, forget=False)
    work.begin(id, PlayerRegistered(digest, new_token_digest(work, id), club))
    if house.starting_cash:
        _move(work, HOUSE, wallet(id), house.starting_cash, accounts.STARTING_CASH)
    if house.registrations:
        house.registrations.spend(club or command.address)  # last, so no refusal is counted


def rename(work: UnitOfWork, command: c.Rename) -> None:
    player = work.load(Player, command.player)
    digest = _name(work, player.id, player.version + 1, command.name, command.forget)
    work.record(player, PlayerRenamed(digest, command.forget))


def replace_token(work: UnitOfWork, command: c.ReplaceToken) -> None:
    if not work.caller.is_staff and work.caller.id != command.player:
        raise Forbidden("not_yours", "Only that player and an operator can replace their token.")
    player = work.load(Player, command.player)
    work.record(player, TokenReplaced(new_token_digest(work, player.id), command.memo))


def set_suspension(work: UnitOfWork, command: c.SetSuspension) -> None:
    player = work.load(Player, command.player)
    work.record(player, SuspensionChanged(command.suspended, command.memo))
    for match_id, _ in player.buy_ins if command.suspended else ():
        match = work.load(Match, match_id)
        if not any(seat.left for seat in match.seats if seat.player == player.id):
            work.play(match, Leave(player.id))


def set_ranking(work: UnitOfWork, command: c.SetRanking) -> None:
    work.record(work.load(Player, command.player), RankingChanged(command.ranked, command.memo))


def transfer(work: UnitOfWork, command: c.Transfer) -> None:
    if command.to == work.caller.id:
        raise Invalid("to", "Must be another player: you cannot pay yourself.")
    payer, payee = wallet(work.caller.id), wallet(work.load(Player, command.to).id)
    _move(work, payer, payee, command.amount, accounts.TRANSFER, command.memo)


def reverse(work: UnitOfWork, command: c.Reverse) -> None:
    paid = stored_transfer(work, command.transfer, command.debit)
    if work.find(reversal_id(paid.id)):
        raise Refusal("already_reversed", "That transfer has been reversed.")
    fact = TransferReversed(paid.id, paid.payer, paid.payee, paid.amount, command.memo)
    work.begin(reversal_id(paid.id), fact)  # first, or an older verifier would call the cash false
    work.move(movements.of_reversal(fact))


def top_up(work: UnitOfWork, _: c.TopUp) -> None:
    player = work.load(Player, work.caller.id)
    fees = sum(
        it.options.entry_fee for it in unfinished_tournaments(work, player.id) if it.status == OPEN
    )
    due = player.top_up_due(work.house.top_up, work.metadata.time, fees)
    _move(work, HOUSE, wallet(player.id), due, accounts.TOP_UP)


def grant(work: UnitOfWork, command: c.Grant) -> None:
    _move(work, HOUSE, wallet(command.to), command.amount, accounts.GRANT, command.memo)


def reclaim(work: UnitOfWork, command: c.Reclaim) -> None:
    _move(work, wallet(command.player), HOUSE, command.amount, accounts.RECLAIM, command.memo)


def new_token_digest(work: UnitOfWork, holder: str) -> str:
    return digest_of(work.keys.token_for(holder, work.metadata.command))


def stored_transfer(work: UnitOfWork, id: str, debit: c.Debit | None) -> Movement:
    store = work.transaction.store
    for event in store.stream(debit.payer, debit.version - 1, debit.version) if debit else ():
        fact = event.data
        if type(fact) is CashDebited and (fact.kind, fact.movement) == (accounts.TRANSFER, id):
            return movements.of_wallet(event)
    raise NotFound("transfer", id)


def _check_code(given: str, due: str) -> None:
    if not hmac.compare_digest(digest_of(given.strip()), digest_of(due)):
        said = "That is not this server's join code." if given else "This server has a join code."
        raise Forbidden("join_code_required", f"{said} Ask whoever runs it.")


def _move(
    work: UnitOfWork, source: str, target: str, amount: int, kind: str, memo: str | None = None
) -> None:
    work.move(Movement(system.random_id(), source, target, amount, kind, memo=memo))


def _name(work: UnitOfWork, id: str, version: int, name: Nickname, forget: bool) -> str:
    transaction, salt = work.transaction, new_salt()
    # Whoever has a name may be given it again, though today's rules would refuse it.
    if version == 1 or transaction.names_of([id]).get(id) != name.shown:
        if impersonates_system(name.shown):
            raise Invalid("name", "Must not pass for the house, the clock, a bot or staff.")
        transaction.store.names.check_free(name, id)
    work.on_success.append(lambda: transaction.give_name(id, version, name, salt, forget))
    return name_digest(salt, name.shown)
