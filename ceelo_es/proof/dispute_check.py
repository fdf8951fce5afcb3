"""Checks each reversal against its transfer, and who performed each action on a dispute."""

import sqlite3

from ceelo_es.domain.catalog import describe
from ceelo_es.domain.disputes import dispute as d
from ceelo_es.domain.disputes.casework import casework_id
from ceelo_es.domain.events import AnyEvent, Event
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed, reversal_id
from ceelo_es.errors import Damaged


class DisputeCheck:
    """Keeps all transfers and disputes in SQLite, since any of them can come up years later."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for table in (
            "transfers (id PRIMARY KEY, payer, payee, amount)",
            "disputes (id PRIMARY KEY, claimant, is_open)",
        ):
            db.execute(f"CREATE TABLE IF NOT EXISTS {table} WITHOUT ROWID")

    def add_transfer(self, event: AnyEvent, transfer: Movement) -> None:
        if self._find_transfer(transfer.id):
            raise Damaged(f"{describe(event)} has the id of an earlier transfer.")
        row = (transfer.id, transfer.payer, transfer.payee, str(transfer.amount))
        self._db.execute("INSERT INTO transfers VALUES (?, ?, ?, ?)", row)

    def check_reversal(self, event: Event[TransferReversed], by_operator: bool) -> None:
        reversal = event.data
        if not by_operator:
            raise Damaged(f"{describe(event)} was not made by an operator.")
        # A stream cannot begin twice, so a transfer cannot be reversed twice.
        if (event.stream, event.version) != (reversal_id(reversal.transfer), 1):
            raise Damaged(
                f"{describe(event)} is a second reversal of its transfer, or has the wrong id."
            )
        if self._find_transfer(reversal.transfer) != (
            reversal.payer,
            reversal.payee,
            str(reversal.amount),
        ):
            raise Damaged(f"{describe(event)} matches no earlier transfer.")

    def open(self, event: Event[d.Claim]) -> None:
        claim = event.data
        if isinstance(claim, d.ComplaintOpened) and claim.transfer is not None:
            parties = (self._find_transfer(claim.transfer) or ())[:2]
            if claim.claimant not in parties:
                raise Damaged(
                    f"{describe(event)} disputes a transfer that the claimant neither paid nor "
                    "received."
                )
        self._db.execute("INSERT INTO disputes VALUES (?, ?, 1)", (event.stream, claim.claimant))

    def follow(self, event: AnyEvent, by_operator: bool) -> str:
        """Checks a note, a ruling or a reopening. Returns the dispute's claimant."""
        sql = "SELECT claimant, is_open FROM disputes WHERE id = ?"
        claimant, is_open = self._db.execute(sql, (event.stream,)).fetchone() or (None, None)
        match event.data:
            case d.DisputeNoted():
                if is_open is None or not (by_operator or event.actor == claimant):
                    raise Damaged(
                        f"{describe(event)} is not a note on a dispute by its claimant or an "
                        "operator."
                    )
                return str(claimant)
            case d.DisputeRuled() if not (by_operator and is_open == 1):
                raise Damaged(
                    f"{describe(event)} is not a ruling by an operator on an open dispute."
                )
            case d.DisputeReopened() if not (by_operator and is_open == 0):
                raise Damaged(
                    f"{describe(event)} is not a reopening by an operator of a dispute that has a "
                    "ruling."
                )
        self._db.execute("UPDATE disputes SET is_open = 1 - is_open WHERE id = ?", (event.stream,))
        return str(claimant)

    def check_casework(self, event: AnyEvent, by_operator: bool) -> None:
        dispute = event.data.dispute
        exists = self._db.execute("SELECT 1 FROM disputes WHERE id = ?", (dispute,)).fetchone()
        if not (by_operator and exists and event.stream == casework_id(dispute)):
            raise Damaged(f"{describe(event)} is not an operator's work on a dispute.")

    def _find_transfer(self, id: str) -> tuple[str, ...] | None:
        sql = "SELECT payer, payee, amount FROM transfers WHERE id = ?"
        found: tuple[str, ...] | None = self._db.execute(sql, (id,)).fetchone()
        return found
