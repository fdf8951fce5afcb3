"""The commands on players and their wallets."""

from ceelo_es import world
from ceelo_es.cash import accounts
from ceelo_es.cash.accounts import HOUSE, wallet
from ceelo_es.cash.movements import Movement
from ceelo_es.cash.nicknames import Nickname
from ceelo_es.cash.player import (
    Player,
    PlayerRegistered,
    PlayerRenamed,
    SuspensionChanged,
    TokenReplaced,
)
from ceelo_es.errors import Invalid
from ceelo_es.match.commands import Leave
from ceelo_es.match.state import Match
from ceelo_es.service.change import Change
from ceelo_es.store.keys import digest_of
from ceelo_es.store.names import name_digest, new_salt


def register(change: Change, name: Nickname, starting_cash: int) -> None:
    id = world.random_id()
    change.stamp = change.stamp.by(id)
    digest = _name(change, id, 1, name, forget=False)
    change.begin(id, PlayerRegistered(digest, new_token_digest(change, id)))
    if starting_cash:
        pay_from_house(change, id, starting_cash, accounts.STARTING_CASH)


def rename(change: Change, id: str, name: Nickname, forget: bool) -> None:
    player = change.load(Player, id)
    digest = _name(change, id, player.version + 1, name, forget)
    change.record(player, PlayerRenamed(digest, forget))


def replace_token(change: Change, id: str) -> None:
    change.record(change.load(Player, id), TokenReplaced(new_token_digest(change, id)))


def set_suspension(change: Change, id: str, suspended: bool, memo: str) -> None:
    player = change.load(Player, id)
    change.record(player, SuspensionChanged(suspended, memo))
    for match_id, _ in player.buy_ins if suspended else ():
        match = change.load(Match, match_id)
        if not any(seat.left for seat in match.seats if seat.player == id):
            change.play(match, Leave(id))


def transfer(change: Change, payer: str, payee: str, amount: int, memo: str | None) -> None:
    if payee == payer:
        raise Invalid("to", "Must be another player: you cannot pay yourself.")
    change.load(Player, payee)
    _move(change, wallet(payer), wallet(payee), amount, accounts.TRANSFER, memo)


def top_up(change: Change, id: str, level: int) -> None:
    due = change.load(Player, id).top_up_due(level, change.stamp.time)
    pay_from_house(change, id, due, accounts.TOP_UP)


def pay_from_house(
    change: Change,
    id: str,
    amount: int,
    kind: str,
    memo: str | None = None,
    match: str | None = None,
) -> None:
    change.move(Movement(world.random_id(), HOUSE, wallet(id), amount, kind, match, memo))


def reclaim(change: Change, id: str, amount: int, memo: str) -> None:
    _move(change, wallet(id), HOUSE, amount, accounts.RECLAIM, memo)


def new_token_digest(change: Change, holder: str) -> str:
    return digest_of(change.keys.token_for(holder, change.stamp.command))


def _move(
    change: Change, source: str, target: str, amount: int, kind: str, memo: str | None
) -> None:
    change.move(Movement(world.random_id(), source, target, amount, kind, memo=memo))


def _name(change: Change, id: str, version: int, name: Nickname, forget: bool) -> str:
    batch, salt = change.batch, new_salt()
    batch.store.names.check_free(name, id)

    def write() -> None:
        batch.store.names.give(id, version, name, salt, forget)
        batch.renamed(id)
        batch.scrub |= forget

    change.on_success.append(write)
    return name_digest(salt, name.shown)
