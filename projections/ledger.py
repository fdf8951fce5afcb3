"""Every movement of cash as a row of from, to and amount, so that it cannot fail to balance."""

from typing import Any

from ceelo_es.application.commands import Debit
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.ledger.accounts import owner_of
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashDebited
from ceelo_es.domain.times import from_micros
from ceelo_es.store.database import Database, Row
from projections import balances, slots
from projections.engine.batch import Batch, RecordedEvent
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import (
    Condition,
    Filters,
    Page,
    Paging,
    between,
    equal,
    unindexed,
)

# In a pool's row `match` is the tournament, so that one index finds the rows of either.
_ROWS = SqlTable(
    "ledger",
    "slot INTEGER, id TEXT, time INTEGER, actor TEXT, source TEXT, target TEXT, amount INTEGER, "
    "kind TEXT, match TEXT, version INTEGER, memo TEXT, payer TEXT, payee TEXT, "
    "source_balance INTEGER, target_balance INTEGER, reverses TEXT",
    "slot",
    ("payer, slot", "payee, slot", "match, slot", "kind, slot"),
)
# The accounts that are not at zero now.
_HOLDINGS = SqlTable("holdings", "account TEXT, balance INTEGER", "account")
# Transfers and reversals by their ids. `version` is that of a transfer on its payer's stream.
_BY_ID = SqlTable("ledger_transfers", "id TEXT, slot INTEGER, version INTEGER", "id")
_MOVING = (
    CashDebited,
    CashCredited,
    TransferReversed,
    *movements.MOVES_TABLE_CASH,
    *movements.MOVES_POOL_CASH,
)


def _moved_by(logged: RecordedEvent) -> list[Movement]:
    """Cash at tables and in pools is read from their events alone; the wallets' are the check."""
    if logged.match is not None:
        return movements.at_table(logged.match, logged.event)
    fact = logged.event.data
    if isinstance(fact, movements.MOVES_POOL_CASH):
        return movements.of_pool(logged.event)
    if type(fact) is TransferReversed:
        return [movements.of_reversal(fact)]
    if fact.kind in accounts.HOUSE_KINDS or (
        fact.kind == accounts.TRANSFER and type(fact) is CashDebited
    ):
        return [movements.of_wallet(logged.event)]
    return []


def _project(db: Database, batch: Batch) -> None:
    moves = [
        (logged, leg, move)
        for logged in batch.of(*_MOVING)
        for leg, move in enumerate(_moved_by(logged))
        if move.amount
    ]
    held = dict.fromkeys((end for _, _, m in moves for end in (m.source, m.target)), 0)
    before = db.rows_among("SELECT account, balance FROM holdings WHERE account IN", list(held))
    held.update((account, balance) for account, balance in before)
    rows = []
    for logged, leg, move in moves:
        held[move.source] -= move.amount
        held[move.target] += move.amount
        rows.append(
            (
                slots.slot_of(logged.position, leg),
                move.id,
                logged.micros,
                logged.event.actor,
                move.source,
                move.target,
                move.amount,
                move.kind,
                logged.event.stream if move.kind in accounts.POOL_KINDS else move.match,
                logged.event.version if logged.match else None,
                move.memo,
                move.payer,
                move.payee,
                held[move.source],
                held[move.target],
                logged.event.data.transfer if move.kind == accounts.REVERSAL else None,
            )
        )
    db.insert("ledger", rows)
    by_id = [
        (move.id, slots.slot_of(logged.position), logged.event.version)
        for logged, _, move in moves
        if move.kind in accounts.BETWEEN_WALLETS
    ]
    db.insert("ledger_transfers", by_id)
    db.run_among("DELETE FROM holdings WHERE account IN", [a for a, _ in before if not held[a]])
    db.insert(
        "holdings",
        [holding for holding in held.items() if holding[1]],
        "ON CONFLICT (account) DO UPDATE SET balance = excluded.balance",
    )
    balances.add_marks(db, batch.events[-1].position + 1)


LEDGER = Projection(
    "ledger", [_ROWS, _HOLDINGS, _BY_ID, balances.MARKS], _project, schema_version=2
)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    where, either = _conditions(filters)
    found = slots.page(view, "ledger", filters, paging, where, either)
    return [(key, _shown(row)) for key, row in found]


def between_wallets(view: View, id: str) -> dict[str, Any] | None:
    """The row of a transfer or a reversal."""
    sql = "SELECT ledger.* FROM ledger_transfers it JOIN ledger USING (slot) WHERE it.id = ?"
    return next(map(_shown, view.db.rows(sql, (id,))), None)


def debit_of(view: View, transfer: str) -> Debit | None:
    sql = (
        "SELECT payer, it.version FROM ledger_transfers it JOIN ledger USING (slot) WHERE it.id = ?"
    )
    return next(map(Debit._make, view.db.rows(sql, (transfer,))), None)


def _conditions(filters: Filters) -> tuple[list[Condition], list[Condition]]:
    """Those that must all hold, and those of which either must.

    Only the narrowest filter may use an index: the match, else the account, the player, the kind.
    """
    account = filters.get("account")
    match = filters.get("match") or (
        account and (accounts.match_of(account) or accounts.tournament_of(account))
    )
    where = equal({"match": match}, "match")
    if account:
        either = _account_pays_or_is_paid(account, filters, indexed=not match)
        if filters.get("player"):
            where.append(_any_of(between("payer", "payee", filters, indexed=False)))
    else:
        either = between("payer", "payee", filters, indexed=not match)
    where += equal(filters, "kind", indexed=not (where or either))
    return where, either


def _account_pays_or_is_paid(account: str, filters: Filters, indexed: bool) -> list[Condition]:
    # Beside a `player`, `with` is that player's other side, and not the account's.
    other_party = None if filters.get("player") else filters.get("with")
    ways: list[Condition] = []
    for end, owner, other in (("source", "payer", "payee"), ("target", "payee", "payer")):
        sql = f"{owner if indexed else unindexed(owner)} = ? AND {end} = ?"
        values = [owner_of(account), account]
        if other_party:
            sql, values = f"{sql} AND {unindexed(other)} = ?", [*values, other_party]
        ways.append((sql, values))
    return ways


def _any_of(conditions: list[Condition]) -> Condition:
    sql = " OR ".join(sql for sql, _ in conditions)
    return f"({sql})", [value for _, values in conditions for value in values]


def _shown(row: Row) -> dict[str, Any]:
    slot, id, time, actor, source, target, amount, kind, match, version, memo, *_ = row
    return {
        "id": id,
        "position": slots.position_of(slot),
        "time": from_micros(time),
        "actor": actor,
        "from": source,
        "to": target,
        "amount": amount,
        "kind": kind,
        "match": None if kind in accounts.POOL_KINDS else match,
        "version": version,
        "memo": memo,
        "from_balance": row[-3],
        "to_balance": row[-2],
        "reverses": row[-1],
    }
