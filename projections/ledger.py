"""Every movement of cash as a row of from, to and amount, so that it cannot fail to balance."""

from typing import Any

from ceelo_es.cash import accounts, movements
from ceelo_es.cash.accounts import owner_of
from ceelo_es.cash.movements import Movement
from ceelo_es.cash.player import CashCredited, CashDebited
from ceelo_es.store.database import Database, Row
from ceelo_es.times import from_micros
from projections.entry import Entry, Feed, Projection, Table
from projections.view import Condition, Filters, Page, Paging, View, between, equal, unindexed

# An event makes at most two rows, so a row's `slot` is twice its position, or one more.
SLOTS = 2
LEDGER = Table(
    "ledger",
    "slot INTEGER, id TEXT, time INTEGER, actor TEXT, source TEXT, target TEXT, amount INTEGER, "
    "kind TEXT, match TEXT, version INTEGER, memo TEXT, payer TEXT, payee TEXT, "
    "source_balance INTEGER, target_balance INTEGER",
    "slot",
    ("payer, slot", "payee, slot", "match, slot", "kind, slot"),
)
# The accounts that are not at zero now.
HOLDINGS = Table("holdings", "account TEXT, balance INTEGER", "account")


def _moved_by(entry: Entry) -> list[Movement]:
    """Cash at tables is read from the match's events alone; the wallets' own are the check."""
    if entry.match is not None:
        return movements.at_table(entry.match, entry.event)
    fact = entry.event.data
    if fact.kind in accounts.HOUSE_KINDS or (
        fact.kind == accounts.TRANSFER and type(fact) is CashDebited
    ):
        return [movements.of_wallet(entry.event)]
    return []


def _project(db: Database, feed: Feed) -> None:
    moves = [
        (entry, leg, move)
        for entry in feed.of(CashDebited, CashCredited, *movements.MOVES_TABLE_CASH)
        for leg, move in enumerate(_moved_by(entry))
        if move.amount
    ]
    held = dict.fromkeys((end for _, _, m in moves for end in (m.source, m.target)), 0)
    before = db.rows_among("SELECT account, balance FROM holdings WHERE account IN", list(held))
    held.update((account, balance) for account, balance in before)
    rows = []
    for entry, leg, move in moves:
        held[move.source] -= move.amount
        held[move.target] += move.amount
        rows.append(
            (
                entry.position * SLOTS + leg,
                move.id,
                entry.micros,
                entry.event.actor,
                move.source,
                move.target,
                move.amount,
                move.kind,
                move.match,
                entry.event.version if entry.match else None,
                move.memo,
                owner_of(move.source),
                owner_of(move.target),
                held[move.source],
                held[move.target],
            )
        )
    db.insert("ledger", rows)
    db.run_among("DELETE FROM holdings WHERE account IN", [a for a, _ in before if not held[a]])
    db.insert(
        "holdings",
        [holding for holding in held.items() if holding[1]],
        "ON CONFLICT (account) DO UPDATE SET balance = excluded.balance",
    )


PROJECTION = Projection([LEDGER, HOLDINGS], _project)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    account = filters.get("account")
    match = filters.get("match") or (account and accounts.match_of(account))
    where = equal({"match": match}, "match")
    either = between("payer", "payee", filters, indexed=not match and not account)
    if account:
        if filters.get("player") and either:
            where.append(_any_of(either))
        either = [
            _of_account(account, filters, side, indexed=not match)
            for side in (("source", "payer", "payee"), ("target", "payee", "payer"))
        ]
    if filters.get("kind"):
        where.append((f"{unindexed('kind') if where or either else 'kind'} = ?", [filters["kind"]]))
    start, end = view.period(filters)
    rows = view.select("* FROM ledger", "slot", (start * SLOTS, end * SLOTS), paging, where, either)
    return [(row[0], _shown(row)) for row in rows]


def _of_account(
    account: str, filters: Filters, side: tuple[str, str, str], indexed: bool
) -> Condition:
    end, owner, other = side
    sql = f"{owner if indexed else unindexed(owner)} = ? AND {end} = ?"
    if filters.get("with") and not filters.get("player"):
        return f"{sql} AND {unindexed(other)} = ?", (owner_of(account), account, filters["with"])
    return sql, (owner_of(account), account)


def _any_of(conditions: list[Condition]) -> Condition:
    sql = " OR ".join(sql for sql, _ in conditions)
    return f"({sql})", [value for _, values in conditions for value in values]


def _shown(row: Row) -> dict[str, Any]:
    slot, id, time, actor, source, target, amount, kind, match, version, memo, *_ = row
    return {
        "id": id,
        "position": slot // SLOTS,
        "time": from_micros(time),
        "actor": actor,
        "from": source,
        "to": target,
        "amount": amount,
        "kind": kind,
        "match": match,
        "version": version,
        "memo": memo,
        "from_balance": row[-2],
        "to_balance": row[-1],
    }
