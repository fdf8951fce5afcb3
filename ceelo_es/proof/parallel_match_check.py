"""Checks the matches of a log in worker processes, one batch of events ahead of the other checks.

Every worker reads the whole log, and runs the rules on its own share of the matches. It reports how
many moves have passed, where a *move* is one command's events in one match. The main process only
applies those moves, which is far cheaper. It raises a worker's fault when it reaches the move at
fault, so the findings and their order are the same as with no workers.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar
from zlib import crc32

from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match.decide import Decision
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.proof.match_check import MatchCheck, MatchTotals, split_command
from ceelo_es.workers import Worker

# The main process could not keep up with more workers.
_MAX_WORKERS = 4
_BATCH_EVENTS = 2000
_BATCH_BYTES = 2 * 1024 * 1024

T = TypeVar("T")


@dataclass
class _Batch(Generic[T]):
    items: list[T] = field(default_factory=list)
    leaves: list[bytes] = field(default_factory=list)
    is_last: bool = False
    # This is raised only after the items, because a fault in one of them comes first.
    read_error: Exception | None = None


class _Report(NamedTuple):
    passed_moves: int = 0  # The count is from the start of the log, and includes other shares.
    fault: Exception | None = None  # This is why the next move cannot pass.
    totals: MatchTotals = MatchTotals()


class ParallelMatchCheck:
    """Stands in for a MatchCheck, on a whole log that is read through `read_ahead`."""

    def __init__(self, workers: int) -> None:
        self._shares = min(workers, _MAX_WORKERS)
        self._workers: list[Worker[[list[bytes], bool], _Report]] = []
        self._reports = [_Report()]
        self._limit = _Report()  # This is the report with the fewest passed moves.
        self._applied_moves = 0
        self._in_play: dict[str, Match] = {}

    def close(self) -> None:
        """Stops the workers. `read_ahead` still yields the rest of the log."""
        while self._workers:
            self._workers.pop().close()

    def read_ahead(self, items: Iterable[T], leaf_of: Callable[[T], bytes]) -> Iterator[T]:
        """Yields each item once the workers have seen it. Meanwhile they check the next batch."""
        for share in range(self._shares):
            self._workers.append(Worker(_Share(share, self._shares).check))
        seen = None
        for batch in _read_batches(items, leaf_of):
            if seen:
                self._collect_reports()
            for worker in self._workers:
                worker.submit(batch.leaves, batch.is_last)
            if seen:
                yield from seen.items
            seen = batch
        self._collect_reports()
        self.close()
        yield from batch.items
        if batch.read_error:
            raise batch.read_error

    def follow(self, events: list[AnyEvent]) -> Decision:
        """Applies the log's next move, unless it failed in a worker."""
        if self._applied_moves == self._limit.passed_moves:
            raise self._limit.fault or AssertionError("no worker has checked this move")
        self._applied_moves += 1
        match, steps = self._in_play.get(events[0].stream), []
        for event in events:
            after = evolve(match, event)
            steps.append((match or after, event))
            match = after
        if after.is_over:
            self._in_play.pop(after.id, None)
        else:
            self._in_play[after.id] = after
        return after, steps

    def in_play(self) -> list[Match]:
        return list(self._in_play.values())

    def totals(self) -> MatchTotals:
        return MatchTotals(*map(sum, zip(*(it.totals for it in self._reports), strict=True)))

    def _collect_reports(self) -> None:
        if self._workers:
            self._reports = [worker.result() for worker in self._workers]
            self._limit = min(self._reports, key=attrgetter("passed_moves"))
        if self._limit.fault:
            self.close()


def _read_batches(items: Iterable[T], leaf_of: Callable[[T], bytes]) -> Iterator[_Batch[T]]:
    """Yields at least one batch. Only the last can be empty."""
    batch, size = _Batch[T](), 0
    try:
        for item in items:
            batch.items.append(item)
            batch.leaves.append(leaf := leaf_of(item))
            size += len(leaf)
            if len(batch.items) == _BATCH_EVENTS or size >= _BATCH_BYTES:
                yield batch
                batch, size = _Batch[T](), 0
    except Exception as error:
        batch.read_error = error
    batch.is_last = True
    yield batch


class _Share:
    """One worker's share of the matches."""

    def __init__(self, number: int, shares: int) -> None:
        self._number, self._shares = number, shares
        self._matches = MatchCheck()
        self._command: list[AnyEvent] = []
        self._passed_moves = 0

    def check(self, leaves: list[bytes], is_last: bool) -> _Report:
        try:
            for event in map(from_leaf, leaves):
                if self._command and event.command != self._command[0].command:
                    self._end_command()
                self._command.append(event)
            if is_last:
                self._end_command()
                return _Report(self._passed_moves, totals=self._matches.totals())
        except Exception as fault:
            return _Report(self._passed_moves, fault)
        return _Report(self._passed_moves)

    def _end_command(self) -> None:
        moves, _ = split_command(self._command)
        for events in moves:
            if crc32(events[0].stream.encode()) % self._shares == self._number:
                self._matches.follow(events)
            self._passed_moves += 1
        self._command = []
