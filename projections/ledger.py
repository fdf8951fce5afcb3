"""Every movement of cash, as a row with a source, a target and an amount.

Because each row has both sides, the ledger always balances.
"""

from collections.abc import Iterable, Sequence

from ceelo_es.application.commands import Debit
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.ledger.accounts import owner_of
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashDebited
from ceelo_es.domain.texts import LoggedText
from ceelo_es.domain.times import from_micros
from ceelo_es.store.database import Database, Row
from projections import balances, running_totals, slots
from projections.engine.batch import Batch, RecordedEvent
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Condition, Filters, Page, Paging, Record, between, equal, unindexed

# In a row of a tournament's pool, `match` holds the tournament's id, so one index serves both.
_ROWS = SqlTable(
    "ledger",
    "slot INTEGER, id TEXT, time INTEGER, actor TEXT, source TEXT, target TEXT, amount INTEGER, "
    "kind TEXT, match TEXT, version INTEGER, memo TEXT, payer TEXT, payee TEXT, "
    "source_balance INTEGER, target_balance INTEGER, reverses TEXT",
    "slot",
    ("payer, slot", "payee, slot", "match, slot", "kind, slot"),
)
# The current balance of every account that is not at zero.
_HOLDINGS = SqlTable("holdings", "account TEXT, balance INTEGER", "account")
# Finds transfers and reversals by id. `version` is a transfer's version in its payer's stream.
_BY_ID = SqlTable("ledger_transfers", "id TEXT, slot INTEGER, version INTEGER", "id")
# A movement, with its event and its number among that event's movements.
Move = tuple[RecordedEvent, int, Movement]
CASH_EVENTS = (
    CashDebited,
    CashCredited,
    TransferReversed,
    *movements.MOVES_TABLE_CASH,
    *movements.MOVES_POOL_CASH,
)


def _movements_of(recorded: RecordedEvent) -> list[Movement]:
    """Returns the movements that an event records.

    Movements to and from tables and pools come only from those streams' events. The matching wallet
    events are ignored here, so that reconciliation can use them as an independent check.
    """
    if recorded.match is not None:
        return movements.at_table(recorded.match, recorded.event)
    data = recorded.event.data
    if isinstance(data, movements.MOVES_POOL_CASH):
        return movements.of_pool(recorded.event)
    if type(data) is TransferReversed:
        return [movements.of_reversal(data)]
    if data.kind in accounts.HOUSE_KINDS or (
        data.kind == accounts.TRANSFER and type(data) is CashDebited
    ):
        return [movements.of_wallet(recorded.event)]
    return []


def moves_in(cash_events: Iterable[RecordedEvent]) -> list[Move]:
    return [
        (recorded, leg, move)
        for recorded in cash_events
        for leg, move in enumerate(_movements_of(recorded))
        if move.amount
    ]


def rows_of(moves: Iterable[Move], holdings: dict[str, int]) -> list[Row]:
    """Returns a row for each movement, and applies it to `holdings`, the accounts' balances."""
    rows: list[Row] = []
    for recorded, leg, move in moves:
        holdings[move.source] -= move.amount
        holdings[move.target] += move.amount
        rows.append(
            (
                slots.slot_of(recorded.position, leg),
                move.id,
                recorded.micros,
                recorded.event.actor,
                move.source,
                move.target,
                move.amount,
                move.kind,
                recorded.event.stream if move.kind in accounts.POOL_KINDS else move.match,
                recorded.event.version if recorded.match else None,
                move.memo,
                move.payer,
                move.payee,
                holdings[move.source],
                holdings[move.target],
                recorded.event.data.transfer if move.kind == accounts.REVERSAL else None,
            )
        )
    return rows


def _project(db: Database, batch: Batch) -> None:
    moves = moves_in(batch.of(*CASH_EVENTS))
    holdings = dict.fromkeys((end for _, _, m in moves for end in (m.source, m.target)), 0)
    before = db.rows_among("SELECT account, balance FROM holdings WHERE account IN", list(holdings))
    holdings.update((account, balance) for account, balance in before)
    db.insert("ledger", rows_of(moves, holdings))
    by_id = [
        (move.id, slots.slot_of(recorded.position), recorded.event.version)
        for recorded, _, move in moves
        if move.kind in accounts.BETWEEN_WALLETS
    ]
    db.insert("ledger_transfers", by_id)
    db.run_among("DELETE FROM holdings WHERE account IN", [a for a, _ in before if not holdings[a]])
    db.insert(
        "holdings",
        [holding for holding in holdings.items() if holding[1]],
        "ON CONFLICT (account) DO UPDATE SET balance = excluded.balance",
    )
    size = batch.events[-1].position + 1
    balances.add_marks(db, size)
    running_totals.add_marks(db, size)


LEDGER = Projection(
    "ledger",
    [_ROWS, _HOLDINGS, _BY_ID, balances.MARKS, running_totals.MARKS],
    _project,
    schema_version=3,
)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    where, either = _conditions(filters)
    rows = slots.page(view, "ledger", filters, paging, where, either)
    records = _with_memos(view, [to_record(row) for _, row in rows])
    return [(key, record) for (key, _), record in zip(rows, records, strict=True)]


def between_wallets(view: View, id: str) -> Record | None:
    """Returns the row of a transfer or a reversal, by its id."""
    sql = "SELECT ledger.* FROM ledger_transfers it JOIN ledger USING (slot) WHERE it.id = ?"
    records = _with_memos(view, [to_record(row) for row in view.db.rows(sql, (id,))])
    return records[0] if records else None


def parties_of(view: View, transfers: Sequence[str]) -> dict[str, list[str]]:
    """Returns the payer and the payee of each transfer, by its id."""
    sql = "SELECT it.id, payer, payee FROM ledger_transfers it JOIN ledger USING (slot)"
    rows = view.db.rows_among(f"{sql} WHERE it.id IN", transfers)
    return {id: parties for id, *parties in rows}


def debit_of(view: View, transfer: str) -> Debit | None:
    """Returns where in its payer's stream a transfer is recorded."""
    sql = (
        "SELECT payer, it.version FROM ledger_transfers it JOIN ledger USING (slot) WHERE it.id = ?"
    )
    return next(map(Debit._make, view.db.rows(sql, (transfer,))), None)


def _conditions(filters: Filters) -> tuple[list[Condition], list[Condition]]:
    """Returns the `where` and `either` conditions for `select`.

    Only the most selective filter may use an index. The order is match, account, player, kind.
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
    # If `player` is given, `with` is the other side of that player and not of the account.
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


def _with_memos(view: View, records: list[Record]) -> list[Record]:
    """The table holds each memo as the log does, so an erasure changes no row."""
    with_memo = [it for it in records if it["memo"]]
    memos = [LoggedText(it["actor"], it["time"], it["memo"]) for it in with_memo]
    shown = view.store.texts.read(memos)
    for record, memo in zip(with_memo, memos, strict=True):
        record["memo"] = shown[memo]
    return records


def to_record(row: Row) -> Record:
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
