"""What every account held at any position.

A mark holds all the balances at one position, so a question reads one mark and the ledger rows
since. The gap to the next mark grows with the accounts, which keeps the marks' share small.
"""

from collections import defaultdict

import msgspec

from ceelo_es.store.database import Database
from projections.engine.projection import SqlTable
from projections.slots import slot_of

MARKS = SqlTable("balance_marks", "position INTEGER, next INTEGER, balances BLOB", "position")
_LEAST_GAP = 1024
_GAP_PER_ACCOUNT = 8


def add_marks(db: Database, size: int) -> None:
    """Those that are due once the ledger covers `size` events."""
    due = db.value("SELECT next FROM balance_marks ORDER BY position DESC LIMIT 1") or _LEAST_GAP
    while due <= size:
        held = balances_before(db, due)
        following = due + max(_LEAST_GAP, _GAP_PER_ACCOUNT * len(held))
        db.insert("balance_marks", [(due, following, msgspec.msgpack.encode(held, order="sorted"))])
        due = following


def balances_before(db: Database, position: int) -> dict[str, int]:
    """The accounts that were not at zero just before the event at `position`."""
    start, held = 0, defaultdict[str, int](int)
    sql = "SELECT position, balances FROM balance_marks WHERE position <= ? ORDER BY position DESC"
    for mark in db.rows(f"{sql} LIMIT 1", (position,)):
        start = mark[0]
        held.update(msgspec.msgpack.decode(mark[1]))
    sql = "SELECT source, target, amount FROM ledger WHERE slot >= ? AND slot < ?"
    for source, target, amount in db.rows(sql, (slot_of(start), slot_of(position))):
        held[source] -= amount
        held[target] += amount
    return {account: balance for account, balance in held.items() if balance}
