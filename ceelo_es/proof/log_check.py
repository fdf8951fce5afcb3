"""Checks a whole log in one pass: its order, every match and tournament, and the books."""

import sqlite3
from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec import Struct, field

from ceelo_es import limits
from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.admin.rotation import KeyRotated
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.match.dealer import Step
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import is_well_formed
from ceelo_es.domain.tournament.events import TournamentCreated
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.books import Books
from ceelo_es.proof.brackets import Brackets
from ceelo_es.proof.closing_check import ClosingCheck, ClosingState
from ceelo_es.proof.dispute_check import DisputeCheck
from ceelo_es.proof.key_history import KeyHistory
from ceelo_es.proof.match_check import MatchCheck, split_command
from ceelo_es.proof.parallel_match_check import ParallelMatchCheck
from ceelo_es.proof.referee import RefereeState
from ceelo_es.proof.restorations import Restorations
from ceelo_es.proof.signers import Signatures
from ceelo_es.proof.streams import Streams
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import VerifierKey

_ABOUT_KEYS = frozenset((MatchCreated, TournamentCreated, KeyRotated, StoreRestored))

T = TypeVar("T")


class VerifierState(Struct):
    """Everything that a LogCheck needs to resume later, apart from its database.

    Monitors save this state. After any change to it or to its parts, raise `_STATE_VERSION` in
    monitor/mirror.py.
    """

    time: str = ""
    command: str | None = None  # This is the id of the last command that was checked.
    matches: int = 0
    throws: int = 0  # Only the throws of finished matches are counted here.
    books: Books = field(default_factory=Books)
    restorations: Restorations = field(default_factory=Restorations)
    unfinished: dict[str, RefereeState] = {}
    signatures: Signatures = field(default_factory=Signatures)
    brackets: Brackets = field(default_factory=Brackets)
    keys: KeyHistory = field(default_factory=KeyHistory)
    closings: ClosingState = field(default_factory=ClosingState)


class LogCheck:
    """Raises Damaged at the first fault.

    Its memory grows with the number of players and of unfinished matches, and not with the log.
    """

    def __init__(
        self,
        db: sqlite3.Connection | None = None,
        state: VerifierState | None = None,
        workers: int = 0,
    ) -> None:
        """Data that grows with the log goes to `db`, which is a temporary file by default.

        With `workers`, that many processes check the matches. The caller must then read the log
        through `read_ahead`, and can neither resume from a state nor take a snapshot.
        """
        assert not (workers and state)
        self._db = db or sqlite3.connect("")
        self._streams, self._disputes = Streams(self._db), DisputeCheck(self._db)
        state = state or VerifierState()
        self._time = state.time
        self._books, self.restorations = state.books, state.restorations
        self._matches = (
            ParallelMatchCheck(workers)
            if workers
            else MatchCheck(state.matches, state.throws, state.unfinished)
        )
        self._signatures, self._brackets = state.signatures, state.brackets
        self.keys = state.keys
        self._closings = ClosingCheck(self._db, state.closings)
        self._command: list[AnyEvent] = []
        self._last_command = state.command

    def close(self) -> None:
        self.stop_workers()
        self._db.close()

    def read_ahead(self, items: Iterable[T], leaf_of: Callable[[T], bytes]) -> Iterable[T]:
        """Returns the same items, one for each event. Any workers see each item first."""
        if isinstance(self._matches, ParallelMatchCheck):
            return self._matches.read_ahead(items, leaf_of)
        return items

    def stop_workers(self) -> None:
        """Spares the workers the rest of the log, if the caller reads on after a fault."""
        if isinstance(self._matches, ParallelMatchCheck):
            self._matches.close()

    def matches_in_play(self) -> list[Match]:
        """Returns the unfinished matches, as of the last command that was checked."""
        return self._matches.in_play()

    def add(self, event: AnyEvent, before: Frontier) -> None:
        """Takes the log's next event. `before` is the tree of all the events before it."""
        if self._command and event.command != self._command[0].command:
            self._end_command()
        elif not self._command and event.command == self._last_command:
            raise Damaged(
                f"{describe(event)} continues a command that had already ended at an earlier "
                "checkpoint."
            )
        time_before = self._time
        if event.time != time_before:
            if self._command or event.time < time_before or not is_well_formed(event.time):
                raise Damaged(
                    f"{describe(event)} has a timestamp that is malformed or out of order."
                )
            self._time = event.time
        if event.version == 1:
            self._streams.begin(event)
        if type(event.data) in _ABOUT_KEYS:
            self._follow_keys(event, before, time_before)
        if len(self._command) == limits.COMMAND_EVENTS:
            raise Unusable(
                f"A command in the log has over {limits.COMMAND_EVENTS:,} events, which is more "
                "than Ceelo ever writes or can check."
            )
        self._command.append(event)
        self._closings.add_tree(before)

    def finish(self, key: VerifierKey) -> list[str]:
        """Checks the last command, and returns what was checked."""
        self._end_command()
        matches, checked, waiting = self._matches.totals()
        return [
            f"{counted(matches, 'match follows', 'matches follow')} the rules "
            f"({counted(len(self.matches_in_play()), 'is', 'are')} unfinished)",
            f"{counted(checked, 'throw follows', 'throws follow')} from the seeds: recomputing "
            f"the dice gives the recorded values{_unchecked_throws(waiting)}",
            *self._signatures.lines(),
            *self._brackets.lines(),
            f"the books balance ({counted(self._books.movements, 'cash movement')}, "
            f"{counted(len(self._books.wallets), 'wallet')}): every debit has an equal credit, no "
            "wallet is overdrawn, and every match that ended paid out all its cash",
            *self._closings.lines(),
            *self.restorations.finish(),
            *self.keys.finish(key),
            *self._books.notices.lines(),
        ]

    def snapshot(self) -> VerifierState:
        """Returns the state to resume from. Call `finish` first, and commit the database after."""
        self._streams.flush()
        assert isinstance(self._matches, MatchCheck)
        matches, throws, unfinished = self._matches.snapshot()
        return VerifierState(
            self._time,
            self._last_command,
            matches,
            throws,
            self._books,
            self.restorations,
            unfinished,
            self._signatures,
            self._brackets,
            self.keys,
            self._closings.snapshot(),
        )

    def _follow_keys(self, event: AnyEvent, before: Frontier, time_before: str) -> None:
        match data := event.data:
            case MatchCreated() | TournamentCreated():
                self.keys.use_dice_key(event)
            case KeyRotated():
                self.keys.add_rotation(event)
            case StoreRestored():
                self.keys.change_signing_key(event, data.old_key, data.new_key)
                self.keys.retire_dice_keys()
                self.restorations.add_restore(event, before, time_before)

    def _end_command(self) -> None:
        if not self._command:
            return
        moves, others = split_command(self._command)
        for event in others:
            self._streams.advance(event)
        self.restorations.follow(self._command, self._unfinished_ids)
        steps: list[Step] = []
        for events in moves:
            steps += self._check_match(events)
        self._brackets.follow(steps, others)
        moved = self._books.follow(steps, others, self._disputes)
        self._closings.follow(self._time, others, moved)
        self._last_command, self._command = self._command[0].command, []

    def _check_match(self, events: list[AnyEvent]) -> list[Step]:
        match, steps = self._matches.follow(events)
        if match.options.sealed:
            self._signatures.count(events)
        if match.is_over:
            self._brackets.ended(match)
            self._books.notices.add_ended_match(match)
        return steps

    def _unfinished_ids(self) -> set[str]:
        return {match.id for match in self.matches_in_play()}.union(self._brackets.unfinished)


def _unchecked_throws(count: int) -> str:
    if not count:
        return ""
    return f" ({count:,} more cannot be checked until the round in play ends and reveals its seed)"
