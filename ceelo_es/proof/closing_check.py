"""Checks each closing of a period: its auditor, its root, and the digest of its statement."""

import sqlite3
from base64 import b64encode
from collections.abc import Collection, Sequence

from msgspec import Struct

from ceelo_es.domain.admin.staff import AUDITOR, StaffAppointed, StaffRevoked
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import STAFF_PREFIX, AnyEvent, Event
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.domain.ledger.closing import PeriodClosed, closings_id, digest_of_figures
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.times import is_well_formed
from ceelo_es.errors import Damaged
from ceelo_es.proof.past_roots import PastRoots
from ceelo_es.proof.past_statements import PastStatements
from ceelo_es.tlog.merkle import Frontier


class ClosingState(Struct):
    """What the check keeps in memory. What grows with the log is in its database."""

    closings: int = 0
    auditors: dict[str, str] = {}  # This maps each active auditor's id to their actor.
    balances: dict[str, int] = {}


class ClosingCheck:
    """A closing may be about any earlier period, so this keeps a compact history on disk."""

    def __init__(self, db: sqlite3.Connection, state: ClosingState) -> None:
        self._state = state
        self._roots, self._statements = PastRoots(db), PastStatements(db, state.balances)
        self._position = 0  # This is the position of the latest event.

    def add_tree(self, before: Frontier) -> None:
        """Call this for each event, with the tree of all the events before it."""
        self._roots.add(before)
        self._position = before.size

    def follow(self, time: str, others: Sequence[AnyEvent], moved: Collection[Movement]) -> None:
        """Checks the latest command, given its events outside matches and its movements."""
        if moved:
            self._statements.add(moved, time, self._position + 1)
        for event in others:
            kind = type(event.data)
            if kind is PeriodClosed:
                self._check_auditor_and_period(event)
                self._check_root_and_digest(event)
                self._state.closings += 1
            elif kind is StaffAppointed and event.data.role == AUDITOR:
                self._state.auditors[event.stream] = STAFF_PREFIX + event.data.name
            elif kind is StaffRevoked:
                self._state.auditors.pop(event.stream, None)

    def lines(self) -> list[str]:
        if not self._state.closings:
            return []
        closings = counted(
            self._state.closings, "closing of a period has", "closings of periods have"
        )
        return [f"{closings} the root and the digest of the statement that this log gives"]

    def snapshot(self) -> ClosingState:
        self._roots.flush()
        self._statements.flush()
        return self._state

    def _check_auditor_and_period(self, event: Event[PeriodClosed]) -> None:
        closed = event.data
        is_by_auditor = self._state.auditors.get(closed.auditor) == event.actor
        if not is_by_auditor or event.stream != closings_id(closed.auditor):
            raise Damaged(f"{describe(event)} was not made by the auditor whom it names.")
        are_times = is_well_formed(closed.since) and is_well_formed(closed.until)
        if not (are_times and closed.since < closed.until <= event.time):
            raise Damaged(f"{describe(event)} closes a period that is malformed or has not ended.")

    def _check_root_and_digest(self, event: Event[PeriodClosed]) -> None:
        closed = event.data
        statement = self._statements.statement(closed.since, closed.until)
        if not statement.min_size <= closed.size <= self._position:
            raise Damaged(
                f"{describe(event)} has a size that leaves out cash of its period, or that the log "
                "had not reached."
            )
        if closed.root != b64encode(self._roots.root_at(closed.size)).decode():
            raise Damaged(
                f"{describe(event)} has a root that is not that of the log's first "
                f"{n_events(closed.size)}."
            )
        if closed.digest != digest_of_figures(statement.figures):
            raise Damaged(
                f"{describe(event)} has a digest that is not that of its period's statement."
            )
