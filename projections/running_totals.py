"""Totals of the ledger from the start of the log to any position, such as the volume so far.

A *mark* holds the totals at one position, so a query reads one mark and the few ledger rows after
it. A period's figures are the totals at its end minus those at its start.
"""

from collections import Counter, deque

import msgspec

from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.accounts import HOUSE
from ceelo_es.store.database import Database, Row
from projections.engine.projection import SqlTable
from projections.slots import slot_of

MARKS = SqlTable("total_marks", "position INTEGER, totals BLOB", "position")
_GAP = 256


def add_marks(db: Database, size: int) -> None:
    """Adds the marks that are due once the ledger covers `size` events."""
    last = db.value("SELECT MAX(position) FROM total_marks") or 0
    if not (due := range(last + _GAP, size + 1, _GAP)):
        return
    totals, marks = _mark_before(db, last)[1], []
    movements = deque(_movements(db, last, due[-1]))
    for position in due:
        while movements and movements[0][0] < slot_of(position):
            _add_movement(totals, *movements.popleft()[1:])
        marks.append((position, msgspec.msgpack.encode(dict(totals), order="sorted")))
    db.insert("total_marks", marks)


def totals_before(db: Database, position: int) -> Counter[str]:
    """Returns the totals just before the event at `position`, by the name of the figure."""
    start, totals = _mark_before(db, position)
    for _, *movement in _movements(db, start, position):
        _add_movement(totals, *movement)
    return totals


def _mark_before(db: Database, position: int) -> tuple[int, Counter[str]]:
    """Returns the position and the totals of the last mark that is not after `position`."""
    sql = "SELECT position, totals FROM total_marks WHERE position <= ? ORDER BY position DESC"
    for start, totals in db.rows(f"{sql} LIMIT 1", (position,)):
        return start, Counter(msgspec.msgpack.decode(totals))
    return 0, Counter()


def _movements(db: Database, start: int, end: int) -> list[Row]:
    sql = "SELECT slot, payer, payee, kind, amount FROM ledger WHERE slot >= ? AND slot < ?"
    return db.rows(f"{sql} ORDER BY slot", (slot_of(start), slot_of(end)))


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
