"""The statement of any earlier period, from the verifier's own record of the movements.

It works backwards from the current balances, so its cost grows only with the movements since the
period began. It shares none of its sums with the server's statement.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from ceelo_es.domain.ledger.accounts import party_of
from ceelo_es.domain.ledger.closing import Figure
from ceelo_es.domain.ledger.movements import Movement

_PAYMENTS_PER_ROW = 1024

# A payment is a movement between two parties: the time, the log's size at the end of its command,
# the payer, the payee, the kind and the amount.
_Payment = tuple[str, int, str, str, str, int]
_decode_row = msgspec.json.Decoder(list[_Payment]).decode


class Statement(NamedTuple):
    figures: list[Figure]
    min_size: int  # A shorter log lacks one of the payments before the period's end.


class PastStatements:
    def __init__(self, db: sqlite3.Connection, balances: dict[str, int]) -> None:
        """`balances` has each party's cash in all their accounts, and is kept up to date."""
        self._db, self._balances = db, balances
        self._unsaved: list[_Payment] = []
        db.execute("CREATE TABLE IF NOT EXISTS payments (number INTEGER PRIMARY KEY, payments)")

    def add(self, movements: Iterable[Movement], time: str, size: int) -> None:
        """Takes the movements of one command, with its time and the log's size after it."""
        balances = self._balances
        for move in movements:
            payer, payee = party_of(move.payer), party_of(move.payee)
            if payer != payee:
                balances[payer] = balances.get(payer, 0) - move.amount
                balances[payee] = balances.get(payee, 0) + move.amount
                self._unsaved.append((time, size, payer, payee, move.kind, move.amount))
        if len(self._unsaved) >= _PAYMENTS_PER_ROW:
            self.flush()

    def flush(self) -> None:
        if self._unsaved:
            row = (msgspec.json.encode(self._unsaved),)
            self._db.execute("INSERT INTO payments (payments) VALUES (?)", row)
            self._unsaved.clear()

    def statement(self, since: str, until: str) -> Statement:
        amounts: Counter[tuple[str, str]] = Counter()
        for party, balance in self._balances.items():
            amounts[party, "opening"] = amounts[party, "closing"] = balance
        min_size = 0
        for time, size, payer, payee, kind, amount in self._newest_first():
            if time < until:
                min_size = max(min_size, size)
            if time < since:
                break
            for party, change in ((payer, -amount), (payee, amount)):
                amounts[party, "opening"] -= change
                if time < until:
                    amounts[party, kind] += change
                else:
                    amounts[party, "closing"] -= change
        return Statement([(*key, amount) for key, amount in amounts.items()], min_size)

    def _newest_first(self) -> Iterator[_Payment]:
        self.flush()
        for (row,) in self._db.execute("SELECT payments FROM payments ORDER BY number DESC"):
            yield from reversed(_decode_row(row))
