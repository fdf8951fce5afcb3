"""Totals of the ledger from the start of the log to any position, such as the volume so far.

A *mark* holds the totals at one position, so a query reads one mark and the few ledger rows after
it. A period's figures are the totals at its end minus those at its start.
"""

from collections import Counter

import msgspec

from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.accounts import HOUSE
from ceelo_es.store.database import Database
from projections.engine.projection import SqlTable
from projections.slots import slot_of

MARKS = SqlTable("total_marks", "position INTEGER, totals BLOB", "position")
_GAP = 256


def add_marks(db: Database, size: int) -> None:
    """Adds the marks that are due once the ledger covers `size` events."""
    last = db.value("SELECT MAX(position) FROM total_marks") or 0
    for position in range(last + _GAP, size + 1, _GAP):
        totals = msgspec.msgpack.encode(dict(totals_before(db, position)), order="sorted")
        db.insert("total_marks", [(position, totals)])


def totals_before(db: Database, position: int) -> Counter[str]:
    """Returns the totals just before the event at `position`, by the name of the figure."""
    start, totals = 0, Counter[str]()
    sql = "SELECT position, totals FROM total_marks WHERE position <= ? ORDER BY position DESC"
    for mark in db.rows(f"{sql} LIMIT 1", (position,)):
        start, totals = mark[0], Counter(msgspec.msgpack.decode(mark[1]))
    sql = "SELECT payer, payee, kind, amount FROM ledger WHERE slot >= ? AND slot < ?"
    for row in db.rows(sql, (slot_of(start), slot_of(position))):
        _add_movement(totals, *row)
    return totals


def _add_movement(totals: Counter[str], payer: str, payee: str, kind: str, amount: int) -> None:
    """Cash that only moves between one owner's accounts, such as a buy-in, counts nowhere."""
    if kind == accounts.CONTEST:
        totals["volume"] += amount
        totals["bots_result"] += amount * (is_bot(payee) - is_bot(payer))
    elif kind == accounts.SIDE_BET and HOUSE in (payer, payee):
        totals["volume"] += amount
        totals["side_bets_result"] += amount if payee == HOUSE else -amount
    elif kind == accounts.TRANSFER:
        totals["transfers"] += amount
    elif kind in accounts.POOL_KINDS:
        totals["in_pools"] += amount if kind == accounts.ENTRY_FEE else -amount
    elif kind in accounts.HOUSE_KINDS:
        totals[kind] += amount
