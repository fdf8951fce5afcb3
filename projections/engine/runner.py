"""The runner, which keeps the projections up to date and gives readers consistent views.

Projections at the same position share a batch and a transaction. If one of them fails, the
transaction is rolled back and the others apply the batch without it. The failed projection stays at
its position, and is retried periodically.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import msgspec

from ceelo_es import limits, system
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Damaged, Unavailable
from ceelo_es.progress import Progress, ignore_progress
from ceelo_es.store.database import BadStatement, Database
from ceelo_es.store.integrity import intact_leaves
from ceelo_es.store.sqlite import Corrupt
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import leaf_hash
from projections.engine import positions
from projections.engine.batch import Batch, BatchReader
from projections.engine.faults import Faults, ProjectionBroken, cause_of
from projections.engine.positions import Position
from projections.engine.projection import Projection
from projections.engine.view import View

_LEASE_MICROS = 10 * SECOND
_RESET_TIMEOUT_SECONDS = 60
_CATCH_UP_TIMEOUT_SECONDS = 600

_log = logging.getLogger("ceelo")

Positions = dict[str, Position]


class ProjectionRunner:
    def __init__(
        self,
        store: Store,
        projections: Sequence[Projection],
        tree: Projection,
        scratch: Database | None = None,
    ) -> None:
        """Creates a runner for the store's projections database.

        `tree` is the one projection whose table any query may read, so each view catches it up too.
        With `scratch`, the runner builds throwaway copies in that database, without indexes.
        """
        self.store = store
        self.projections = projections
        self._tree = tree
        self.db = scratch or store.location.views_database()
        self._creates_indexes = scratch is None
        self._reader = BatchReader(store)
        self._faults = Faults()

    def close(self) -> None:
        self.db.close()

    # Building and rebuilding.

    def prepare(self, progress: Progress = ignore_progress) -> None:
        """Rebuilds any missing or outdated projections, and catches up. Call it at start-up."""

        def build() -> None:
            if len(self.usable()) < len(self.projections):
                with self.db.write(_RESET_TIMEOUT_SECONDS):
                    usable = self.usable()
                    if unusable := [it for it in self.projections if it not in usable]:
                        self.reset(unusable)
                        self.store.drop_snapshots()
            self.catch_up(self.store.head(), progress)

        self._retry_if_corrupt(build)

    def rebuild(self, progress: Progress = ignore_progress) -> int:
        """Drops and rebuilds every projection, and returns how many events were applied."""
        try:
            for _ in intact_leaves(self.store):
                pass
        except Damaged as damage:
            advice = "The projections were not changed. Run `ceelo audit`."
            raise Damaged(f"{damage.detail} {advice}") from None
        self.store.drop_snapshots()

        def build() -> None:
            self.reset(self.projections)
            self.catch_up(self.store.head(), progress)

        self._retry_if_corrupt(build)
        return max(position.size for position in positions.read(self.db).values())

    def _retry_if_corrupt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Corrupt as damage:
            self._delete_file_or_raise(damage)
            work()

    def _delete_file_or_raise(self, damage: Corrupt) -> None:
        if damage.database is not self.db:
            raise damage  # The corrupt file holds the log, which cannot be rebuilt.
        _log.warning(
            "%s. The file has only projections, so it is being deleted and rebuilt",
            damage.extra["cause"],
        )
        damage.database.delete_files()

    def reset(self, projections: Sequence[Projection]) -> None:
        """Empties the projections' tables, and takes a lease on rebuilding them."""
        with self.db.write(_RESET_TIMEOUT_SECONDS):
            self.store.meta()  # This refuses a store that a newer version has upgraded.
            positions.check_room(self.db, projections)
            lease = system.now_micros() + _LEASE_MICROS
            fresh = {it.name: Position(it.schema_version, lease=lease) for it in projections}
            positions.recreate_table(self.db, positions.read_if_any(self.db) | fresh)
            for projection in projections:
                self._faults.clear(projection.name)
                for table in projection.tables:
                    self.db.define(f"DROP TABLE IF EXISTS {table.name}")
                    self.db.define(table.definition())
            self._reader = BatchReader(self.store)

    def usable(self) -> list[Projection]:
        """Returns the projections that need no rebuild.

        Those have the current schema version, and their last event is still in the store,
        unchanged.
        """
        saved = positions.read_if_any(self.db)
        leaves = self.store.leaves(list({position.notification for position in saved.values()}))

        def is_usable(projection: Projection) -> bool:
            position = _position_of(projection, saved)
            if position is None or position.size == 0:
                return position is not None
            leaf = leaves.get(position.notification)
            return isinstance(leaf, bytes) and leaf_hash(leaf) == position.last_hash

        return [projection for projection in self.projections if is_usable(projection)]

    # Catching up.

    def catch_up(
        self,
        head: int,
        progress: Progress = ignore_progress,
        wanted: Sequence[Projection] | None = None,
        timeout_seconds: float = _CATCH_UP_TIMEOUT_SECONDS,
    ) -> None:
        """Applies batches up to `head`, however long that takes. A broken projection stays behind.

        The timeout applies to each wait for the write lock.
        """
        wanted = self.projections if wanted is None else wanted
        while wanted and self._behind(wanted, positions.read(self.db), head):
            progress(self._apply_next_batch(wanted, head, timeout_seconds), head)

    def keep_up(self) -> int:
        """Catches up in the background, and returns how far behind the slowest projection was."""
        try:
            return self._keep_up()
        except Corrupt as damage:
            self._delete_file_or_raise(damage)
        except BadStatement:
            pass  # The positions table is missing, because its file was deleted.
        self.prepare()
        return 0

    def _keep_up(self) -> int:
        head, saved, now = self.store.head(), positions.read(self.db), system.now_micros()
        # An unexpired lease belongs to another process, which is rebuilding the projection. A lease
        # that ends too far ahead was taken with a wrong clock, and is ignored.
        unleased = [
            it
            for it in self.projections
            if it.name in saved and not now <= saved[it.name].lease <= now + 2 * _LEASE_MICROS
        ]
        if self._behind(unleased, saved, head):
            self.catch_up(head, wanted=unleased)
        return max(0, head - min((it.notification for it in saved.values()), default=0))

    def _behind(
        self, wanted: Sequence[Projection], saved: Positions, head: int
    ) -> list[Projection]:
        """Returns the projections that have work to do, except those that are waiting to retry."""
        behind = []
        for projection in wanted:
            position = _position_of(projection, saved)
            if position and (position.notification < head or position.lease):
                fault = self._faults.at(projection.name, position)
                if fault is None or fault.retry_after <= time.monotonic():
                    behind.append(projection)
        return behind

    def _apply_next_batch(
        self, wanted: Sequence[Projection], head: int, timeout_seconds: float
    ) -> int:
        """Advances the slowest of `wanted` by one batch, and returns the last notification id."""
        try:
            # Reading the positions under the write lock ensures that no event is applied twice.
            with self.db.write(timeout_seconds):
                saved = positions.read(self.db)
                behind = self._behind(wanted, saved, head)
                if not behind:
                    return head
                start = min((saved[it.name] for it in behind), key=lambda it: it.notification)
                # Other projections at this position share the batch, unless they are being rebuilt.
                together = [
                    it
                    for it in self._behind(self.projections, saved, head)
                    if saved[it.name].notification == start.notification
                    and (it in behind or not saved[it.name].lease)
                ]
                with self._faults.recording(together[0].name, saved[together[0].name]):
                    batch = self._read_batch(start, saved, head)
                moved = {it.name: self._apply(it, saved[it.name], batch, head) for it in together}
                with self.db.pipelining():  # This travels with the commit.
                    positions.save(self.db, moved)
        except ProjectionBroken:
            return start.notification
        return moved[together[0].name].notification

    def _read_batch(self, start: Position, saved: Positions, head: int) -> Batch | None:
        """The batch ends where the next projection is, so that they share the later batches."""
        if start.notification >= head:
            return None
        ahead = (it.notification for it in saved.values() if it.notification > start.notification)
        return self._reader.read(start.notification, start.size, min((head, *ahead)))

    def _apply(
        self, projection: Projection, position: Position, batch: Batch | None, head: int
    ) -> Position:
        with self._faults.recording(projection.name, position):
            if batch:
                if batch.apply_errors and not projection.skips_apply_errors:
                    raise next(iter(batch.apply_errors.values()))
                with self.db.pipelining():
                    projection.project(self.db, batch)
                self.db.flush()  # An error must be raised here, to count against this projection.
                last = batch.events[-1]
                position = position._replace(
                    notification=last.notification,
                    size=last.position + 1,
                    last_hash=leaf_hash(last.leaf),
                )
            if not position.lease:
                return position
            if position.notification < head:
                return position._replace(lease=system.now_micros() + _LEASE_MICROS)
            # The rebuild is complete. Creating the indexes now is faster than maintaining them
            # throughout.
            for table in projection.tables if self._creates_indexes else ():
                for statement in table.index_definitions(self.db):
                    self.db.define(statement)
            return position._replace(lease=0)

    # Faults.

    def broken(self) -> dict[str, ProjectionBroken]:
        """Returns, by name, the projections that failed in this process and have not advanced."""
        saved = positions.read(self.db) if self._faults else {}
        errors = {it.name: self._read_error(it, saved) for it in self.projections}
        return {name: it for name, it in errors.items() if isinstance(it, ProjectionBroken)}

    def _read_error(self, projection: Projection, saved: Positions) -> Unavailable | None:
        position = _position_of(projection, saved)
        if position and (fault := self._faults.at(projection.name, position)):
            return ProjectionBroken(projection.name, fault.is_log_damaged, fault.cause)
        return _rebuilding_error(projection) if position is None or position.lease else None

    # Reading.

    @contextmanager
    def view(self, projection: Projection, size: int | None = None) -> Iterator[View]:
        """Opens a view that covers every acknowledged command, or only the first `size` events."""
        try:
            with self._view(projection, size) as view:
                yield view
        except Corrupt as damage:
            self._delete_file_or_raise(damage)
            raise _rebuilding_error(projection) from damage

    @contextmanager
    def _view(self, projection: Projection, size: int | None) -> Iterator[View]:
        head, deadline = self.store.head(), time.monotonic() + limits.STORE_WAIT_SECONDS
        while True:
            with self.db.snapshot():
                saved = positions.read(self.db)
                built = [it for it in (projection, self._tree) if not _is_rebuilding(it, saved)]
                # The tree must cover at least as many events as the projection.
                if projection in built:
                    head = max(head, saved[projection.name].notification)
                if projection not in built or not self._behind(built, saved, head):
                    if read_error := self._read_error(projection, saved):
                        raise read_error
                    available = saved[projection.name].size
                    size = available if size is None else min(size, available)
                    try:
                        yield View(self.db, self.store, size, self._read_error(self._tree, saved))
                    except (BadStatement, msgspec.DecodeError) as error:
                        raise ProjectionBroken(projection.name, False, cause_of(error)) from error
                    return
            if time.monotonic() > deadline:
                raise _rebuilding_error(projection)
            self._apply_next_batch(built, head, deadline - time.monotonic())


def _position_of(projection: Projection, saved: Positions) -> Position | None:
    """Returns the saved position, unless it is for another schema version."""
    position = saved.get(projection.name)
    return position if position and position.schema_version == projection.schema_version else None


def _is_rebuilding(projection: Projection, saved: Positions) -> bool:
    position = _position_of(projection, saved)
    return position is None or position.lease > 0


def _rebuilding_error(projection: Projection) -> Unavailable:
    detail = f"The projection {projection.name!r} is being rebuilt. Commands still work."
    return Unavailable("rebuilding", detail, projection=projection.name)
