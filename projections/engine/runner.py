"""Keeps each projection up with the log, and gives readers a whole view of one, or none.

Followers at the same position share a batch and a transaction. When one fails, that is rolled back
and the others take the batch without it. It stays where it is, and is tried again now and then.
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
from ceelo_es.store.intact import intact_leaves
from ceelo_es.store.sqlite import Corrupt
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import leaf_hash
from projections.engine import positions
from projections.engine.batch import Batch, BatchReader
from projections.engine.faults import Broken, Faults, cause_of
from projections.engine.positions import Position
from projections.engine.projection import Projection
from projections.engine.view import View

_LEASE_MICROS = 10 * SECOND
_RESET_SECONDS = 60
_CATCH_UP_SECONDS = 600

_log = logging.getLogger("ceelo")

Positions = dict[str, Position]


class ProjectionRunner:
    def __init__(
        self,
        store: Store,
        projections: Sequence[Projection],
        tree: Projection,
        db: Database | None = None,
    ) -> None:
        """Given a `db`, it makes a scratch copy there, which has no indexes."""
        self.store = store
        self.projections = projections
        self._tree = tree
        self.db = db or store.location.views_database()
        self._indexed = db is None
        self._reader = BatchReader(store)
        self._faults = Faults()

    def close(self) -> None:
        self.db.close()

    # Starting again.

    def prepare(self, progress: Progress = ignore_progress) -> None:
        """At start-up: rebuilds those that it must, and catches up."""

        def begin() -> None:
            if len(self.usable()) < len(self.projections):
                with self.db.write(_RESET_SECONDS):
                    usable = self.usable()
                    if unusable := [it for it in self.projections if it not in usable]:
                        self.reset(unusable)
                        self.store.drop_snapshots()
            self.catch_up(self.store.head(), progress)

        self._in_a_sound_file(begin)

    def rebuild(self, progress: Progress = ignore_progress) -> int:
        """Drops every projection and makes it again. Tells how many events that took."""
        try:
            for _ in intact_leaves(self.store):
                pass
        except Damaged as damage:
            kept = "The projections are left as they were. Run `ceelo audit`."
            raise Damaged(f"{damage.detail} {kept}") from None
        self.store.drop_snapshots()

        def begin() -> None:
            self.reset(self.projections)
            self.catch_up(self.store.head(), progress)

        self._in_a_sound_file(begin)
        return max(position.size for position in positions.read(self.db).values())

    def _in_a_sound_file(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Corrupt as damage:
            self._discard_or_raise(damage)
            work()

    def _discard_or_raise(self, damage: Corrupt) -> None:
        if damage.database is not self.db:
            raise damage  # it is the log's file, which nothing can make again
        _log.warning("%s. It is only a cache, and is made again", damage.extra["cause"])
        damage.database.delete_files()

    def reset(self, projections: Sequence[Projection]) -> None:
        with self.db.write(_RESET_SECONDS):
            positions.check_room(self.db, projections)
            lease = system.now_micros() + _LEASE_MICROS
            fresh = {it.name: Position(it.schema_version, lease=lease) for it in projections}
            positions.begin_again(self.db, positions.read_if_any(self.db) | fresh)
            for projection in projections:
                self._faults.forget(projection.name)
                for table in projection.tables:
                    self.db.define(f"DROP TABLE IF EXISTS {table.name}")
                    self.db.define(table.definition())
            self._reader = BatchReader(self.store)

    def usable(self) -> list[Projection]:
        """Those that have today's shape, and end on an event that the store still has."""
        saved = positions.read_if_any(self.db)
        leaves = self.store.leaves(list({position.notification for position in saved.values()}))

        def is_usable(projection: Projection) -> bool:
            position = _position_of(projection, saved)
            if position is None or position.size == 0:
                return position is not None
            leaf = leaves.get(position.notification)
            return isinstance(leaf, bytes) and leaf_hash(leaf) == position.last_hash

        return [projection for projection in self.projections if is_usable(projection)]

    # Following.

    def catch_up(
        self,
        head: int,
        progress: Progress = ignore_progress,
        wanted: Sequence[Projection] | None = None,
        timeout_seconds: float = _CATCH_UP_SECONDS,
    ) -> None:
        """Follows to `head` however long it takes. A broken projection stays behind."""
        wanted = self.projections if wanted is None else wanted
        while wanted and self._behind(wanted, positions.read(self.db), head):
            progress(self._take_batch(wanted, head, timeout_seconds), head)

    def keep_up(self) -> int:
        """The background's share. Tells how far behind the hindmost was."""
        try:
            return self._keep_up()
        except Corrupt as damage:
            self._discard_or_raise(damage)
        except BadStatement:
            pass  # there are no positions: their file was discarded or deleted
        self.prepare()
        return 0

    def _keep_up(self) -> int:
        head, saved, now = self.store.head(), positions.read(self.db), system.now_micros()
        # A lease that is running is another process's, which is rebuilding. One that ends too
        # far ahead was taken by a wrong clock.
        free = [
            it
            for it in self.projections
            if it.name in saved and not now <= saved[it.name].lease <= now + 2 * _LEASE_MICROS
        ]
        if self._behind(free, saved, head):
            self.catch_up(head, wanted=free)
        return max(0, head - min((it.notification for it in saved.values()), default=0))

    def _behind(
        self, wanted: Sequence[Projection], saved: Positions, head: int
    ) -> list[Projection]:
        """Those that have work to do, and are not resting after a fault."""
        found = []
        for projection in wanted:
            position = _position_of(projection, saved)
            if position and (position.notification < head or position.lease):
                fault = self._faults.at(projection.name, position)
                if fault is None or fault.retry_after <= time.monotonic():
                    found.append(projection)
        return found

    def _take_batch(self, wanted: Sequence[Projection], head: int, timeout_seconds: float) -> int:
        """Moves the hindmost of `wanted` on, with all that stand beside it, and tells how far."""
        try:
            # The positions are read under the write lock, so no event counts twice.
            with self.db.write(timeout_seconds):
                saved = positions.read(self.db)
                behind = self._behind(wanted, saved, head)
                if not behind:
                    return head
                start = min((saved[it.name] for it in behind), key=lambda it: it.notification)
                together = [
                    it
                    for it in self._behind(self.projections, saved, head)
                    if saved[it.name].notification == start.notification
                    and (it in behind or not saved[it.name].lease)
                ]
                with self._faults.noting(together[0].name, saved[together[0].name]):
                    batch = self._next_batch(start, saved, head)
                moved = {it.name: self._follow(it, saved[it.name], batch, head) for it in together}
                positions.save(self.db, moved)
        except Broken:
            return start.notification
        return moved[together[0].name].notification

    def _next_batch(self, start: Position, saved: Positions, head: int) -> Batch | None:
        """It stops at the next follower, so that one that was behind joins the others."""
        if start.notification >= head:
            return None
        ahead = (it.notification for it in saved.values() if it.notification > start.notification)
        return self._reader.read(start.notification, start.size, min((head, *ahead)))

    def _follow(
        self, projection: Projection, position: Position, batch: Batch | None, head: int
    ) -> Position:
        with self._faults.noting(projection.name, position):
            if batch:
                if batch.apply_errors and not projection.skips_apply_errors:
                    raise next(iter(batch.apply_errors.values()))
                projection.project(self.db, batch)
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
            # Sorting once is quicker than keeping the indexes in order all the way.
            for table in projection.tables if self._indexed else ():
                for statement in table.index_definitions(self.db):
                    self.db.define(statement)
            return position._replace(lease=0)

    # Faults.

    def broken(self) -> dict[str, Broken]:
        """By name, those that this process has seen fail and that have not moved since."""
        saved = positions.read(self.db) if self._faults else {}
        troubles = {it.name: self._trouble(it, saved) for it in self.projections}
        return {name: it for name, it in troubles.items() if isinstance(it, Broken)}

    def _trouble(self, projection: Projection, saved: Positions) -> Unavailable | None:
        position = _position_of(projection, saved)
        if position and (fault := self._faults.at(projection.name, position)):
            return Broken(projection.name, fault.damage, fault.cause)
        return _rebuilding(projection) if position is None or position.lease else None

    # Reading.

    @contextmanager
    def view(self, projection: Projection, size: int | None = None) -> Iterator[View]:
        """A view that shows every acknowledged command, or only the first `size` events."""
        try:
            with self._view(projection, size) as view:
                yield view
        except Corrupt as damage:
            self._discard_or_raise(damage)
            raise _rebuilding(projection) from damage

    @contextmanager
    def _view(self, projection: Projection, size: int | None) -> Iterator[View]:
        head, deadline = self.store.head(), time.monotonic() + limits.STORE_WAIT_SECONDS
        while True:
            with self.db.snapshot():
                saved = positions.read(self.db)
                whole = [it for it in (projection, self._tree) if not _is_rebuilding(it, saved)]
                if projection in whole:  # the tree must reach as far as it does
                    head = max(head, saved[projection.name].notification)
                if projection not in whole or not self._behind(whole, saved, head):
                    if trouble := self._trouble(projection, saved):
                        raise trouble
                    reach = saved[projection.name].size
                    size = reach if size is None else min(size, reach)
                    try:
                        yield View(self.db, self.store, size, self._trouble(self._tree, saved))
                    except (BadStatement, msgspec.DecodeError) as error:
                        raise Broken(projection.name, False, cause_of(error)) from error
                    return
            if time.monotonic() > deadline:
                raise _rebuilding(projection)
            self._take_batch(whole, head, deadline - time.monotonic())


def _position_of(projection: Projection, saved: Positions) -> Position | None:
    position = saved.get(projection.name)
    return position if position and position.shape == projection.schema_version else None


def _is_rebuilding(projection: Projection, saved: Positions) -> bool:
    position = _position_of(projection, saved)
    return position is None or position.lease > 0


def _rebuilding(projection: Projection) -> Unavailable:
    detail = f"The projection {projection.name!r} is being rebuilt. Commands still work."
    return Unavailable("rebuilding", detail, projection=projection.name)
