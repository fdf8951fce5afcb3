"""Adds the events that the monitor checks to the tables, in one transaction.

While the monitor checks one batch, a thread loads the one before. That thread needs little of the
GIL: a worker process makes the rows of a long load, and DuckDB inserts them.
"""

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
from api.warehouse.row_maker import RowMaker
from api.warehouse.tables import Table
from ceelo_es.domain.catalog import APPLY_ERRORS
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Unusable
from ceelo_es.progress import Progress
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.workers import Worker
from projections.queries import Record

_BATCH_EVENTS = 16_000
# This worker imports much more than one of `verify` does, so it needs more events to pay off.
_MIN_EVENTS_FOR_A_WORKER = 50_000


class Loader:
    """The monitor's `Follower`. If it is not committed, closing `db` discards its work."""

    def __init__(
        self, db: Connection, scratch: Path, published: Checkpoint | None, progress: Progress
    ) -> None:
        """`published` is the checkpoint of the user's file, which `db` may have yet to reach."""
        self._db, self._scratch, self._published, self._progress = db, scratch, published, progress
        coverage = read_coverage(db)
        self.committed = coverage.checkpoint if coverage else None
        self._thread = ThreadPoolExecutor(1)
        self._worker: Worker[[Sequence[bytes], Path, bool], PendingRows] | None = None
        self._position = self._goal = 0
        self._leaves: list[bytes] = []
        self._loading: Future[None] | None = None

    @property
    def size(self) -> int:
        return self.committed.size if self.committed else 0

    @property
    def checkpoint(self) -> Checkpoint | None:
        known = filter(None, (self.committed, self._published))
        return max(known, key=attrgetter("size"), default=None)

    def close(self) -> None:
        self._thread.shutdown()
        self._close_worker()

    def begin(self, start: int, size: int, in_play: list[Match]) -> None:
        self._position, self._goal, self._leaves = start, size, []
        first_events = rows.FirstEvents()
        for event in stored.first_events(self._db, rows.ORIGIN_EVENTS):
            first_events.add(event)
        self._maker = RowMaker(start, in_play, self.size, stored.holdings(self._db), first_events)
        self._close_worker()
        if size - start >= _MIN_EVENTS_FOR_A_WORKER:
            self._worker = Worker(self._maker.make)
        self._db.begin()

    def add(self, leaf: bytes) -> None:
        self._leaves.append(leaf)
        if len(self._leaves) >= _BATCH_EVENTS:
            with _explaining_errors():
                self._start_loading(is_last=False)

    def commit(self, signed: Checkpoint) -> None:
        with _explaining_errors():
            self._start_loading(is_last=True).result()
            if self.committed and signed.size <= self.committed.size:
                self._db.rollback()
                return
            self._drop_outdated_matches()
            pending = PendingRows(self._scratch)
            self._refold(pending, tables.DISPUTES, rows.DISPUTE_EVENTS, rows.of_dispute)
            self._refold(pending, tables.PLAYERS, rows.PLAYER_EVENTS, rows.of_player)
            pending.add(tables.UPDATES, [_coverage_row(signed)])
            pending.insert_into(self._db)
        self._db.commit()
        self.committed = signed

    def _start_loading(self, is_last: bool) -> Future[None]:
        """Waits for the previous batch, and hands the next one to the thread."""
        if self._loading:
            self._loading.result()
        leaves, self._leaves = self._leaves, []
        self._loading = self._thread.submit(self._load, leaves, is_last)
        self._position += len(leaves)
        self._progress(self._position, self._goal)
        return self._loading

    def _load(self, leaves: list[bytes], is_last: bool) -> None:
        if self._worker:
            self._worker.submit(leaves, self._scratch, is_last)
            pending = self._worker.result()
        else:
            pending = self._maker.make(leaves, self._scratch, is_last)
        pending.insert_into(self._db)

    def _close_worker(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    def _drop_outdated_matches(self) -> None:
        """A match that was unfinished at the last update may now have a second, newer row."""
        for table, id in ((tables.SEATS, "match"), (tables.MATCHES, "id")):
            self._db.execute(
                f"DELETE FROM {table.storage} AS it WHERE EXISTS (FROM verified.matches AS newer "
                f"WHERE newer.id = it.{id} AND newer.version > it.version)"
            )

    def _refold(
        self,
        pending: PendingRows,
        table: Table,
        types: Sequence[type],
        row_of: Callable[[Sequence[AnyEvent]], Record],
    ) -> None:
        """Makes a new row for each player or dispute that has a new event of one of these types."""
        changed = stored.changed_ids_sql(types, self.size)
        self._db.execute(f"DELETE FROM {table.storage} WHERE id IN ({changed})")
        pending.add(table, map(row_of, stored.histories(self._db, types, changed)))


def _coverage_row(signed: Checkpoint) -> Record:
    return {
        "origin": signed.origin,
        "size": signed.size,
        "root": b64encode(signed.root).decode(),
        "checkpoint": signed.text,
        "edition": tables.EDITION,
    }


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except (duckdb.InvalidInputException, duckdb.DataError, *APPLY_ERRORS) as error:
        # The verifier accepts some values that no server writes, such as a 13th month.
        raise Unusable(f"An event has a value that fits no column: {str(error)[:300]!r}") from error
