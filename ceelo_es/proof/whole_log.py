"""Checks a whole log in one pass: its order, every match, and the books."""

import re
import sqlite3

from ceelo_es.catalog import describe
from ceelo_es.desk.restoration import StoreRestored
from ceelo_es.errors import Damaged
from ceelo_es.events import AnyEvent
from ceelo_es.games.table import MatchFact
from ceelo_es.match.dealer import Step
from ceelo_es.proof.books import Books
from ceelo_es.proof.merkle import Frontier
from ceelo_es.proof.notes import VerifierKey
from ceelo_es.proof.referee import Referee
from ceelo_es.proof.restorations import Restorations

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


class LogCheck:
    """Raises Damaged at the first fault. Memory follows players and unfinished matches."""

    def __init__(self) -> None:
        self.matches = 0
        self._throws = 0
        self.restorations = Restorations()
        self._books = Books()
        self._referees: dict[str, Referee] = {}
        self._versions: dict[str, int] = {}  # of the streams that are not matches
        self._command: list[AnyEvent] = []
        self._time = ""
        # Ended matches are only needed to catch a second history, so they go to a temporary file.
        self._begun = sqlite3.connect("")
        self._begun.execute("CREATE TABLE streams (id TEXT PRIMARY KEY) WITHOUT ROWID")

    def add(self, event: AnyEvent, before: Frontier) -> None:
        """`before` is the tree of the events so far."""
        if self._command and event.command != self._command[0].command:
            self._end_command()
        if event.time != self._time:
            if self._command or event.time < self._time or not _TIME.fullmatch(event.time):
                raise Damaged(f"{describe(event)} has a time that is out of order.")
            self._time = event.time
        if event.version == 1:
            try:
                self._begun.execute("INSERT INTO streams VALUES (?)", (event.stream,))
            except sqlite3.IntegrityError:
                raise Damaged(f"{describe(event)} begins a second history of it.") from None
        if type(event.data) is StoreRestored:
            self.restorations.begins(event, before)
        self._command.append(event)

    def finish(self, key: VerifierKey) -> list[str]:
        """Checks the last command, and tells what was checked."""
        self._end_command()
        self._begun.close()
        self._books.close()
        unfinished = self._referees.values()
        checked = self._throws + sum(referee.checked_throws for referee in unfinished)
        waiting = sum(referee.unchecked_throws for referee in unfinished)
        return [
            f"{self.matches} matches follow the rules ({len(unfinished)} are unfinished)",
            f"{checked} throws follow from the seeds ({waiting} wait for their round's seed)",
            f"the books balance: {self._books.movements} movements of cash, "
            f"{len(self._books.wallets)} wallets, and every closed table at zero",
            *self.restorations.finish(key),
            *self._books.notices.lines(),
        ]

    def _end_command(self) -> None:
        by_match: dict[str, list[AnyEvent]] = {}
        others: list[AnyEvent] = []
        for event in self._command:
            if isinstance(event.data, MatchFact):
                by_match.setdefault(event.stream, []).append(event)
                continue
            due = self._versions.get(event.stream, 0) + 1
            if event.version != due:
                raise Damaged(f"{describe(event)} stands where version {due} should.")
            self._versions[event.stream] = due
            others.append(event)
        self.restorations.follow(self._command, self._referees.keys())
        played = [step for match, events in by_match.items() for step in self._play(match, events)]
        self._books.follow(played, others)
        self._command = []

    def _play(self, match: str, events: list[AnyEvent]) -> list[Step]:
        referee = self._referees.get(match)
        if referee is None:
            referee = self._referees[match] = Referee()
            self.matches += 1
        steps = referee.follow(events)
        if referee.findings:
            raise Damaged(str(referee.findings[0]))
        if referee.match and referee.match.is_over:
            self._throws += self._referees.pop(match).checked_throws
        return steps
