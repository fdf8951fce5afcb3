"""The balance of every account at any position in the log.

A *mark* is a snapshot of all balances at one position, so a query reads one mark and the ledger
rows after it. The gap between marks grows with the number of accounts, which keeps the marks small
compared with the ledger.
"""

from collections import defaultdict

import msgspec

from ceelo_es.store.database import Database
from projections.engine.projection import SqlTable
from projections.slots import slot_of

MARKS = SqlTable("balance_marks", "position INTEGER, next INTEGER, balances BLOB", "position")
_MIN_GAP = 1024
_GAP_PER_ACCOUNT = 8


def add_marks(db: Database, size: int) -> None:
    """Adds the marks that are due once the ledger covers `size` events."""
    due = db.value("SELECT next FROM balance_marks ORDER BY position DESC LIMIT 1") or _MIN_GAP
    while due <= size:
        balances = balances_before(db, due)
        next_due = due + max(_MIN_GAP, _GAP_PER_ACCOUNT * len(balances))
        db.insert(
            "balance_marks", [(due, next_due, msgspec.msgpack.encode(balances, order="sorted"))]
        )
        due = next_due


def balances_before(db: Database, position: int) -> dict[str, int]:
    """Returns the non-zero balances just before the event at `position`."""
    start, balances = 0, defaultdict[str, int](int)
    sql = "SELECT position, balances FROM balance_marks WHERE position <= ? ORDER BY position DESC"
    for mark in db.rows(f"{sql} LIMIT 1", (position,)):
        start = mark[0]
        balances.update(msgspec.msgpack.decode(mark[1]))
    sql = "SELECT source, target, amount FROM ledger WHERE slot >= ? AND slot < ?"
    for source, target, amount in db.rows(sql, (slot_of(start), slot_of(position))):
        balances[source] -= amount
        balances[target] += amount
    return {account: balance for account, balance in balances.items() if balance}
