"""Checks a whole log in one pass: its order, every match and tournament, and the books."""

import re
import sqlite3
from itertools import chain

from msgspec import Struct, field

from ceelo_es import limits
from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.match.dealer import Step
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.books import Books
from ceelo_es.proof.brackets import Brackets
from ceelo_es.proof.dispute_check import DisputeCheck
from ceelo_es.proof.referee import Referee, RefereeState
from ceelo_es.proof.restorations import Restorations
from ceelo_es.proof.signers import Signatures
from ceelo_es.proof.streams import Streams
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import VerifierKey

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


class VerifierState(Struct):
    """With its database, all that a check needs in order to go on later."""

    time: str = ""
    command: str | None = None  # the last
    matches: int = 0
    throws: int = 0  # of the matches that have ended
    books: Books = field(default_factory=Books)
    restorations: Restorations = field(default_factory=Restorations)
    unfinished: dict[str, RefereeState] = {}
    signatures: Signatures = field(default_factory=Signatures)
    brackets: Brackets = field(default_factory=Brackets)


class LogCheck:
    """Raises Damaged at the first fault. Memory follows players and what is unfinished."""

    def __init__(
        self, db: sqlite3.Connection | None = None, so_far: VerifierState | None = None
    ) -> None:
        """What grows with the log goes to `db`, or else to a temporary file."""
        self._db = db or sqlite3.connect("")
        self._streams, self._desk = Streams(self._db), DisputeCheck(self._db)
        so_far = so_far or VerifierState()
        self._time, self._matches, self._throws = so_far.time, so_far.matches, so_far.throws
        self._books, self.restorations = so_far.books, so_far.restorations
        self._referees = {id: Referee.resumed(it) for id, it in so_far.unfinished.items()}
        self._signatures, self._brackets = so_far.signatures, so_far.brackets
        self._command: list[AnyEvent] = []
        self._last_command = so_far.command

    def close(self) -> None:
        self._db.close()

    def add(self, event: AnyEvent, before: Frontier) -> None:
        """`before` is the tree of the events so far."""
        if self._command and event.command != self._command[0].command:
            self._end_command()
        elif not self._command and event.command == self._last_command:
            raise Damaged(f"{describe(event)} goes on with a command that a checkpoint had ended.")
        time_before = self._time
        if event.time != time_before:
            if self._command or event.time < time_before or not _TIME.fullmatch(event.time):
                raise Damaged(f"{describe(event)} has a time that is out of order.")
            self._time = event.time
        if event.version == 1:
            self._streams.begin(event)
        if type(event.data) is StoreRestored:
            self.restorations.begins(event, before, time_before)
        if len(self._command) == limits.COMMAND_EVENTS:
            raise Unusable(f"A command has over {limits.COMMAND_EVENTS} events, as none can.")
        self._command.append(event)

    def finish(self, key: VerifierKey) -> list[str]:
        """Checks the last command, and tells what was checked."""
        self._end_command()
        unfinished = self._referees.values()
        checked = self._throws + sum(referee.checked_throws for referee in unfinished)
        waiting = sum(referee.unchecked_throws for referee in unfinished)
        return [
            f"{counted(self._matches, 'match follows', 'matches follow')} the rules "
            f"({counted(len(unfinished), 'is', 'are')} unfinished)",
            f"{counted(checked, 'throw follows', 'throws follow')} from the seeds "
            f"({counted(waiting, 'waits for its', 'wait for their')} round's seed)",
            *self._signatures.lines(),
            *self._brackets.lines(),
            f"the books balance: {counted(self._books.movements, 'movement')} of cash, "
            f"{counted(len(self._books.wallets), 'wallet')}, and every closed table at zero",
            *self.restorations.finish(key),
            *self._books.notices.lines(),
        ]

    def so_far(self) -> VerifierState:
        """After `finish`. The caller commits the database."""
        self._streams.flush()
        unfinished = {id: referee.paused() for id, referee in self._referees.items()}
        return VerifierState(
            self._time,
            self._last_command,
            self._matches,
            self._throws,
            self._books,
            self.restorations,
            unfinished,
            self._signatures,
            self._brackets,
        )

    def _end_command(self) -> None:
        if not self._command:
            return
        by_match: dict[str, list[AnyEvent]] = {}
        others: list[AnyEvent] = []
        for event in self._command:
            if isinstance(event.data, MatchEventData):
                by_match.setdefault(event.stream, []).append(event)
            else:
                self._streams.advance(event)
                others.append(event)
        self.restorations.follow(self._command, chain(self._referees, self._brackets.unfinished))
        played = [step for match, events in by_match.items() for step in self._play(match, events)]
        self._brackets.follow(played, others)
        self._books.follow(played, others, self._desk)
        self._last_command, self._command = self._command[0].command, []

    def _play(self, match: str, events: list[AnyEvent]) -> list[Step]:
        referee = self._referees.get(match)
        if referee is None:
            referee = self._referees[match] = Referee()
            self._matches += 1
        steps = referee.follow(events)
        if referee.findings:
            raise Damaged(str(referee.findings[0]))
        if referee.match and referee.match.options.sealed:
            self._signatures.count(events)
        if referee.match and referee.match.is_over:
            self._brackets.ended(referee.match)
            self._throws += self._referees.pop(match).checked_throws
        return steps
