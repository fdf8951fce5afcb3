"""The feeds of those who are waiting. One reading of the log's tail serves them all."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from api.feed.items import Happening, Item, items_of
from ceelo_es.application.reader import Reader
from ceelo_es.domain.admin.staff import StaffRevoked, StaffTokenReplaced
from ceelo_es.domain.players.player import TokenReplaced
from projections import feed
from projections.engine.batch import Batch, BatchReader, RecordedEvent
from projections.engine.runner import ProjectionRunner
from projections.tree import TREE, notification_at

_MOST_ITEMS_HELD = 1_000  # for one listener. Past that it reads them from the projection


class Listener:
    """One socket or long poll. It misses nothing that is committed after `listen` returns."""

    def __init__(self, news: "News", owner: str, caller: str) -> None:
        self.owner, self.caller = owner, caller
        self.doubted = False  # the owner's token was replaced or revoked
        self.wake: Callable[[], object] = lambda: None
        self._news = news
        self._items: list[Item] | None = []  # None once some were dropped
        self._lock = threading.Lock()

    def take(self, after: int) -> list[Item] | None:
        """All that came past that position, or None if they must be read from the projection."""
        with self._lock:
            items, self._items = self._items, []
        return items and [item for item in items if item.position > after]

    def give(self, items: list[Item] | None) -> None:
        with self._lock:
            held = self._items
            if items is None or held is None or len(held) + len(items) > _MOST_ITEMS_HELD:
                self._items = None
            else:
                held += items

    def close(self) -> None:
        self._news.leave(self)


class News:
    def __init__(self, followers: ProjectionRunner) -> None:
        self.on_news: Callable[[Collection[Listener]], object] = lambda listeners: None
        self.awake = threading.Event()  # set while somebody listens, so that it needs its pulse
        self._followers, self._store = followers, followers.store
        self._reader = BatchReader(self._store)
        self._listeners: dict[str, set[Listener]] = {}  # by owner
        self._open_by_caller: Counter[str] = Counter()
        # The last event that was read, and the position of the next. None while nobody listens.
        self._reached: tuple[int, int] | None = None
        self._lock = threading.Lock()

    @property
    def listeners(self) -> int:
        with self._lock:
            return self._open_by_caller.total()

    def listen(self, owner: str, caller: str, admit: Callable[[int], None]) -> Listener:
        """With no `owner` it hears nothing, and only counts towards the caller's limit."""
        listener = Listener(self, owner, caller)
        with self._lock:
            admit(self._open_by_caller[caller])
            self._open_by_caller[caller] += 1
            self._listeners.setdefault(owner, set()).add(listener)
        try:
            if owner and not self.awake.is_set():
                self._wake_up()
        except BaseException:
            listener.close()
            raise
        return listener

    def leave(self, listener: Listener) -> None:
        with self._lock:
            self._open_by_caller[listener.caller] -= 1
            if not self._open_by_caller[listener.caller]:
                del self._open_by_caller[listener.caller]
            self._listeners[listener.owner].remove(listener)
            if not self._listeners[listener.owner]:
                del self._listeners[listener.owner]

    def pulse(self) -> None:
        """One query tells whether anything has happened. Only one thread may call it."""
        with self._lock:
            if self._listeners.keys() <= {""}:  # nobody, or only sockets with no token
                self._reached = None
                self.awake.clear()
            if self._reached is None:
                return
            notification, position = self._reached
        head = self._store.head()
        while notification < head:
            batch = self._reader.read(notification, position, head)
            self._tell(batch)
            last = batch.events[-1]
            notification, position = self._reached = last.notification, last.position + 1

    def _wake_up(self) -> None:
        with self._followers.view(TREE) as view:
            reached = notification_at(view.db, view.size - 1), view.size
        with self._lock:
            self._reached = self._reached or reached
            self.awake.set()

    def _tell(self, batch: Batch) -> None:
        doubted = {
            it.event.stream for it in batch.of(TokenReplaced, StaffTokenReplaced, StaffRevoked)
        }
        heard = {} if batch.apply_errors else self._items(batch)
        with self._lock:
            owners = self._listeners if batch.apply_errors else doubted.union(heard)
            told = [listener for owner in owners for listener in self._listeners.get(owner, ())]
        for listener in told:
            if listener.owner in doubted:
                listener.doubted = True  # first, so that no later event gets out
            # After a misfit it asks the projection, which says what is wrong.
            listener.give(None if batch.apply_errors else heard.get(listener.owner, []))
        if told:
            self.on_news(told)

    def _items(self, batch: Batch) -> dict[str, list[Item] | None]:
        """By owner, for those who listen. None for one who has too many, which are not rendered."""
        due: dict[str, list[RecordedEvent]] = defaultdict(list)
        for logged, owners in feed.owners(batch):
            for owner in owners:
                if owner in self._listeners:
                    due[owner].append(logged)
        few = {owner: events for owner, events in due.items() if len(events) <= _MOST_ITEMS_HELD}
        wanted = {it.position: it for events in few.values() for it in events}
        happenings = [Happening(it.position, it.event, it.match) for it in wanted.values()]
        items = items_of(Reader(self._store), batch.origins, happenings, batch.matches)
        at = {item.position: item for item in items}
        rendered = {owner: [at[it.position] for it in events] for owner, events in few.items()}
        return {owner: rendered.get(owner) for owner in due}
