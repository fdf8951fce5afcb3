"""Feeds every projection from the log, and gives readers a whole view or none."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from eventsourcing.persistence import Notification

from ceelo_es import limits, world
from ceelo_es.catalog import MISFITS, misfit
from ceelo_es.errors import Damaged, Unavailable
from ceelo_es.events import AnyEvent
from ceelo_es.match.evolve import EVOLVERS
from ceelo_es.proof.merkle import leaf_hash
from ceelo_es.store.database import Database
from ceelo_es.store.store import Store
from ceelo_es.times import SECOND, to_micros
from projections import (
    balances,
    dice,
    disputes,
    ledger,
    lobby,
    log,
    scoreboard,
    settlements,
    side_bets,
)
from projections.entry import Entry, Feed
from projections.view import View

# Raise this with any change to a projection, or to the fields of Match or Player.
SHAPE = 1
PROJECTIONS = [
    module.PROJECTION
    for module in (log, lobby, ledger, balances, settlements, side_bets, scoreboard, dice, disputes)
]
TABLES = [table for projection in PROJECTIONS for table in projection.tables]
_BATCH_EVENTS = 4000
_LEASE_MICROS = 10 * SECOND

# Told how far a long job has come, and how far it has to go.
Progress = Callable[[int, int], None]


def quietly(done: int, total: int) -> None:
    pass


class Place(NamedTuple):
    """How far the projections have come."""

    shape: int
    notification: int
    size: int
    # 0 when whole. Else a rebuild is under way, and anyone may take it over after this time.
    lease: int


class Follower:
    def __init__(self, store: Store, db: Database | None = None) -> None:
        self.store = store
        self.db = db or store.location.views_database()

    def place(self) -> Place | None:
        rows = self.db.rows("SELECT shape, notification, size, lease FROM progress")
        return Place(*rows[0]) if rows else None

    def is_usable(self) -> bool:
        """Whether the tables have today's shape, and end on an event that the store still has."""
        place = self.place() if "progress" in self.db.tables() else None
        if place is None or place.shape != SHAPE:
            return False
        if place.size == 0:
            return True
        leaf = self.store.leaves([place.notification]).get(place.notification)
        last = log.hashes_of(self.db, [(place.size - 1, place.size)])[0]
        return isinstance(leaf, bytes) and leaf_hash(leaf) == last

    def prepare(self, progress: Progress = quietly) -> None:
        """At start-up: rebuilds if it must, and catches up."""
        if not self.is_usable():
            with self.db.write(60):
                if not self.is_usable():
                    self.reset()
                    self.store.drop_snapshots()
        self.catch_up(self.store.head(), progress)

    def rebuild(self, progress: Progress = quietly) -> int:
        """Drops every projection and makes it again. Tells how many events that took."""
        self.store.drop_snapshots()
        self.reset()
        return self.catch_up(self.store.head(), progress)

    def reset(self) -> None:
        with self.db.write(60):
            # `progress` first: every reader holds it, so none is left holding another.
            for name in ("progress", *(table.name for table in TABLES)):
                self.db.define(f"DROP TABLE IF EXISTS {name}")
            for table in TABLES:
                self.db.define(table.definition())
            self.db.define(
                "CREATE TABLE progress "
                "(shape INTEGER, notification INTEGER, size INTEGER, lease INTEGER)"
            )
            self.db.insert("progress", [Place(SHAPE, 0, 0, world.now_micros() + _LEASE_MICROS)])

    def catch_up(self, head: int, progress: Progress = quietly, *, index: bool = True) -> int:
        """Follows to `head` however long it takes, and tells the size that it reached."""
        while True:
            place = self.follow(head, index=index, patience_seconds=600)
            progress(place.notification, head)
            if place.notification >= head and not (place.lease and index):
                return place.size

    def follow(
        self,
        head: int,
        *,
        index: bool = True,
        patience_seconds: float = limits.STORE_WAIT_SECONDS,
    ) -> Place:
        """Takes one batch. The place is read under the write lock, so no event counts twice."""
        with self.db.write(patience_seconds):
            place = self.place()
            if place is None or place.shape != SHAPE:
                raise _rebuilding()
            if place.notification < head:
                feed = self._feed(place, head)
                try:
                    for projection in PROJECTIONS:
                        projection.project(self.db, feed)
                except MISFITS as error:
                    where = f"positions {place.size} to {feed.entries[-1].position}"
                    raise Damaged(f"An event among {where} does not fit the others.") from error
                last = feed.entries[-1]
                place = place._replace(notification=last.notification, size=last.position + 1)
            if place.lease and place.notification >= head and index:
                # Sorting once is quicker than keeping the indexes in order all the way.
                for table in TABLES:
                    for statement in table.index_definitions():
                        self.db.define(statement)
                place = place._replace(lease=0)
            elif place.lease:
                place = place._replace(lease=world.now_micros() + _LEASE_MICROS)
            self.db.run("UPDATE progress SET notification = ?, size = ?, lease = ?", place[1:])
        return place

    def keep_up(self) -> int:
        """The background's share. Tells how far behind the projections were."""
        head, place = self.store.head(), self.place()
        if place is None:
            return head
        if place.lease < world.now_micros() and (place.lease or place.notification < head):
            self.catch_up(head)
        return max(0, head - place.notification)

    @contextmanager
    def view(self, size: int | None = None) -> Iterator[View]:
        """A view that shows every acknowledged command, or only the first `size` events."""
        head, deadline = self.store.head(), time.monotonic() + limits.STORE_WAIT_SECONDS
        while True:
            with self.db.snapshot():
                place = self.place()
                if place is None or place.lease or place.shape != SHAPE:
                    raise _rebuilding()
                if place.notification >= head:
                    yield View(self.db, place.size if size is None else min(size, place.size))
                    return
            if time.monotonic() > deadline:
                raise _rebuilding()
            self.follow(head, patience_seconds=deadline - time.monotonic())

    def _feed(self, place: Place, head: int) -> Feed:
        rows, events = self._whole_commands(place.notification, head)
        continued = {e.stream for e in events if type(e.data) in EVOLVERS}
        continued -= {event.stream for event in events if event.version == 1}
        feed = Feed([], lobby.states(self.db, list(continued)), defaultdict(list))
        matches, time, micros = feed.matches, "", 0
        for position, (row, event) in enumerate(zip(rows, events, strict=False), place.size):
            kind, before = type(event.data), None
            try:
                if event.time != time:
                    time, micros = event.time, to_micros(event.time)
                if evolve := EVOLVERS.get(kind):
                    before = matches.get(event.stream)
                    matches[event.stream] = evolve(before, event)
            except MISFITS:
                raise misfit(event) from None
            entry = Entry(position, micros, row.id, row.state, event, before)
            feed.entries.append(entry)
            feed.by_type[kind].append(entry)
        return feed

    def _whole_commands(
        self, after: int, head: int
    ) -> tuple[Sequence[Notification], list[AnyEvent]]:
        limit = _BATCH_EVENTS
        while rows := self.store.after(after, limit, head):
            events = list(map(self.store.mapper.to_domain_event, rows))
            if len(rows) == limit:
                cut = events[-1].command
                while events and events[-1].command == cut:
                    events.pop()
            if events:
                return rows, events
            limit *= 2
        raise Damaged("The end of the log was cut off while it was being read.")


def _rebuilding() -> Unavailable:
    return Unavailable("rebuilding", "The projections are being rebuilt. Commands still work.")
