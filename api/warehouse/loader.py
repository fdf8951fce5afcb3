"""Adds the commands that the monitor checks to the tables, in one transaction."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

import duckdb

from api.warehouse import rows, stored, tables
from api.warehouse.bulk import PendingRows
from api.warehouse.database import Connection, read_coverage
from api.warehouse.tables import Table
from ceelo_es.domain.admin.staff import StaffAppointed
from ceelo_es.domain.catalog import APPLY_ERRORS
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import DiceRolled
from ceelo_es.domain.ledger.closing import PeriodClosed
from ceelo_es.domain.match.dealer import Step
from ceelo_es.domain.match.events import PlayerSeated
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Unusable
from ceelo_es.progress import Progress
from ceelo_es.tlog.notes import Checkpoint
from projections import ledger, settlements
from projections.engine.batch import EventsByType, RecordedEvent
from projections.engine.origins import Origins
from projections.queries import Record

_BATCH_EVENTS = 1000
_EVENTS_IN_AN_INSERT = 16_000


class Loader:
    """The monitor's `Follower`. If it is not committed, closing `db` discards its work."""

    def __init__(
        self, db: Connection, scratch: Path, published: Checkpoint | None, progress: Progress
    ) -> None:
        """`published` is the checkpoint of the user's file, which `db` may have yet to reach."""
        self._db, self._published, self._progress = db, published, progress
        self._scratch, self._pending = scratch, PendingRows(scratch)
        self._thread = ThreadPoolExecutor(1)
        self._inserting: Future[None] | None = None
        coverage = read_coverage(db)
        self.committed = coverage.checkpoint if coverage else None
        # These are the positions of the next event, of the first new one, and of the end.
        self._position = self._start = self._goal = 0
        self._next_insert = 0
        # These three hold the commands that have no rows yet.
        self._events: list[AnyEvent] = []
        self._steps: list[Step] = []
        self._changed: list[Match] = []
        self._holdings: dict[str, int] = {}
        self._first_events = rows.FirstEvents()
        self._origins = Origins(self._first_events)
        # The matches that have changed, and have no new row yet.
        self._matches: dict[str, Match] = {}

    @property
    def size(self) -> int:
        return self.committed.size if self.committed else 0

    @property
    def checkpoint(self) -> Checkpoint | None:
        known = filter(None, (self.committed, self._published))
        return max(known, key=attrgetter("size"), default=None)

    def close(self) -> None:
        self._thread.shutdown()

    def begin(self, start: int, size: int) -> None:
        self._position, self._start, self._goal = start, self.size, size
        self._next_insert = self._start + _EVENTS_IN_AN_INSERT
        self._holdings = stored.holdings(self._db)
        for event in stored.first_events(self._db, rows.ORIGIN_EVENTS):
            self._first_events.add(event)
        self._db.begin()

    def add(self, events: list[AnyEvent], steps: list[Step], matches: list[Match]) -> None:
        if self._position >= self._start:
            self._events += events
            self._steps += steps
            self._changed += matches
        self._position += len(events)
        if len(self._events) >= _BATCH_EVENTS:
            with _refusing_bad_values():
                self._make_rows()
                if self._position >= self._next_insert:
                    self._start_inserting()

    def commit(self, signed: Checkpoint) -> None:
        if self.committed and signed.size <= self.committed.size:
            self._db.rollback()
            return
        with _refusing_bad_values():
            self._make_rows()
            self._add_matches(list(self._matches))
            self._start_inserting().result()
            self._drop_outdated_matches()
            self._refold(tables.DISPUTES, rows.DISPUTE_EVENTS, rows.of_dispute)
            self._refold(tables.PLAYERS, rows.PLAYER_EVENTS, rows.of_player)
            self._pending.add(tables.UPDATES, [_coverage_row(signed)])
            self._start_inserting().result()
        self._db.commit()
        self.committed = signed

    def _take_batch(self) -> EventsByType:
        batch, time, micros = EventsByType(), "", 0
        # The steps are grouped by match, so they may be in another order than their events.
        before = {(event.stream, event.version): match for match, event in self._steps}
        for position, event in enumerate(self._events, self._position - len(self._events)):
            if event.time != time:
                time, micros = event.time, to_micros(event.time)
            match = before.get((event.stream, event.version))
            batch.add(RecordedEvent(position, micros, 0, b"", event, match))
        self._matches.update((match.id, match) for match in self._changed)
        self._events, self._steps, self._changed = [], [], []
        return batch

    def _make_rows(self) -> None:
        batch, add = self._take_batch(), self._pending.add
        for recorded in batch.of(*rows.ORIGIN_EVENTS):
            self._first_events.add(recorded.event)
        add(tables.EVENTS, rows.of_events(batch.events, self._origins))
        add(tables.LEDGER, rows.of_ledger(batch.of(*ledger.CASH_EVENTS), self._holdings))
        add(tables.SETTLEMENTS, rows.of_settlements(batch.of(*settlements.SETTLING_EVENTS)))
        add(tables.THROWS, rows.of_throws(batch.of(DiceRolled)))
        add(tables.CLOSINGS, rows.of_closings(batch.of(PeriodClosed)))
        add(tables.FIXED_NAMES, rows.of_bots(batch.of(PlayerSeated)))
        add(tables.FIXED_NAMES, rows.of_staff(batch.of(StaffAppointed)))
        self._add_matches([id for id, match in self._matches.items() if match.is_over])
        self._progress(self._position, self._goal)

    def _add_matches(self, ids: list[str]) -> None:
        made = [rows.of_match(self._matches.pop(id)) for id in ids]
        self._pending.add(tables.MATCHES, (match for match, _ in made))
        self._pending.add(tables.SEATS, (seat for _, seats in made for seat in seats))

    def _start_inserting(self) -> Future[None]:
        """DuckDB releases the GIL, so it inserts these rows while the next events are checked."""
        if self._inserting:
            self._inserting.result()
        self._inserting = self._thread.submit(self._pending.insert_into, self._db)
        self._pending = PendingRows(self._scratch)
        self._next_insert = self._position + _EVENTS_IN_AN_INSERT
        return self._inserting

    def _drop_outdated_matches(self) -> None:
        """A match that was unfinished at the last update may now have a second, newer row."""
        for table, id in ((tables.SEATS, "match"), (tables.MATCHES, "id")):
            self._db.execute(
                f"DELETE FROM {table.storage} AS it WHERE EXISTS (FROM verified.matches AS newer "
                f"WHERE newer.id = it.{id} AND newer.version > it.version)"
            )

    def _refold(
        self, table: Table, types: Sequence[type], row_of: Callable[[Sequence[AnyEvent]], Record]
    ) -> None:
        """Makes a new row for each player or dispute that has a new event of one of these types."""
        changed = stored.changed_ids_sql(types, self.size)
        self._db.execute(f"DELETE FROM {table.storage} WHERE id IN ({changed})")
        self._pending.add(table, map(row_of, stored.histories(self._db, types, changed)))


def _coverage_row(signed: Checkpoint) -> Record:
    return {
        "origin": signed.origin,
        "size": signed.size,
        "root": b64encode(signed.root).decode(),
        "checkpoint": signed.text,
        "edition": tables.EDITION,
    }


@contextmanager
def _refusing_bad_values() -> Iterator[None]:
    """The verifier accepts some values that no server writes, such as a 13th month."""
    try:
        yield
    except (duckdb.InvalidInputException, duckdb.DataError, *APPLY_ERRORS) as error:
        raise Unusable(f"An event has a value that fits no column: {str(error)[:300]!r}") from error
