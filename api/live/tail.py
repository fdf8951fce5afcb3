"""Reads the end of the log, and encodes what the subscribers need of it."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from typing import NamedTuple

from api.bootstrap import Services
from api.live.feeds import FeedItem, Feeds
from api.live.frames import Frame, encode_frames
from api.live.subscription import MAX_BUFFERED_ITEMS
from ceelo_es.domain.admin.rotation import TOKEN, KeyRotated
from ceelo_es.domain.admin.staff import StaffRevoked, StaffTokenEnded, StaffTokenReplaced
from ceelo_es.domain.players.events import PlayerDeleted, SessionEnded, TokenEnded, TokenReplaced
from ceelo_es.errors import Unavailable
from projections import feed
from projections.engine.batch import Batch, BatchReader, RecordedEvent
from projections.feed_events import FeedEvent
from projections.tree import TREE, notification_at

_TOKEN_CHANGES = (
    *(TokenReplaced, TokenEnded, SessionEnded, PlayerDeleted),
    *(StaffTokenReplaced, StaffTokenEnded, StaffRevoked),
)


class Update(NamedTuple):
    """What one batch of the log means for the subscribers.

    None stands for items that were not encoded, which each subscriber must read from the store.
    """

    feeds: dict[str, list[FeedItem] | None]
    matches: dict[str, list[Frame] | None]
    changed_tokens: set[str]  # The ids of their holders.
    ends_invites: bool


class Tail:
    """Begins at the log's present end. Only one thread may use it."""

    def __init__(self, services: Services, feeds: Feeds) -> None:
        self._services, self._feeds, self._store = services, feeds, services.store
        self._reader = BatchReader(self._store)
        self._notification = self._store.head()
        # Only feeds need positions. They come from a projection, which streams can do without.
        self._position: int | None = None

    def read(self, owners: Collection[str], matches: Container[str]) -> Iterator[Update]:
        """Costs one query if nothing has happened, however many are subscribed."""
        head = self._store.head()
        while self._notification < head:
            position = self._position
            if position is None and owners:
                position = self._find_position()
            batch = self._reader.read(self._notification, position or 0, head)
            can_encode_feeds = position is not None and not batch.apply_errors
            tokens = batch.of(*_TOKEN_CHANGES)
            yield Update(
                self._feed_items(batch, owners) if can_encode_feeds else dict.fromkeys(owners),
                self._frames(batch, matches),
                {it.event.stream for it in tokens},
                any(it.event.data.key == TOKEN for it in batch.of(KeyRotated)),
            )
            self._notification = batch.events[-1].notification
            self._position = None if position is None else position + len(batch.events)

    def _find_position(self) -> int | None:
        """Returns the position of the next event, or None while the tree cannot be read."""
        try:
            with self._services.projections.view(TREE) as view:
                size, last = view.size, notification_at(view.db, view.size - 1)
        except Unavailable:
            return None
        return size - sum(1 for _ in self._store.scan(last, after=self._notification))

    def _feed_items(self, batch: Batch, owners: Container[str]) -> dict[str, list[FeedItem] | None]:
        due: dict[str, list[RecordedEvent]] = defaultdict(list)
        for recorded, its_owners in feed.owners(batch):
            for owner in its_owners:
                if owner in owners:
                    due[owner].append(recorded)
        short = {
            owner: events for owner, events in due.items() if len(events) <= MAX_BUFFERED_ITEMS
        }
        distinct = {it.position: it for events in short.values() for it in events}
        events = [FeedEvent(it.position, it.event, it.match) for it in distinct.values()]
        items = {item.cursor: item for item in self._feeds.encode(events, batch.matches)}
        encoded = {owner: [items[it.position] for it in its] for owner, its in short.items()}
        return {owner: encoded.get(owner) for owner in due}

    def _frames(self, batch: Batch, matches: Container[str]) -> dict[str, list[Frame] | None]:
        due: dict[str, list[RecordedEvent]] = defaultdict(list)
        for recorded in batch.events:
            if recorded.event.stream in matches:
                due[recorded.event.stream].append(recorded)
        frames: dict[str, list[Frame] | None] = dict.fromkeys(due)
        for id, its in due.items():
            if len(its) <= MAX_BUFFERED_ITEMS and id not in batch.apply_errors:
                events = [it.event for it in its]
                frames[id] = list(encode_frames(self._services, its[0].match, events))
        return frames
