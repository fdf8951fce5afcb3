"""Delivers new events to every subscription of this process, and ends those whose token ends.

One thread reads the end of the log while anybody is subscribed. The subscriptions themselves live
on the event loop, so a waiting client costs no thread and no query.
"""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from api.bootstrap import Services
from api.http.routing import Call
from api.http.scheduler import Scheduler
from api.http.scope import RequestScope
from api.live.feeds import FeedItem, Feeds
from api.live.frames import Frame, read_frames
from api.live.subscription import Source, StoredItems, Subscription, T
from api.live.tail import Tail, Update
from ceelo_es.application.callers import HAVE_A_FEED, Caller, visible
from ceelo_es.application.processes.failure_log import FailureLog
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import CeeloError, Invalid, NotFound, Refusal, Unauthorized, Unavailable
from ceelo_es.store.keys import KeysOutdated

_POLL_SECONDS = 0.03  # Polling finds the events that other processes wrote.
# The thread rests in proportion to its last read, within these bounds. A busy server
# therefore sends fewer and larger pages.
_MIN_REST_SECONDS, _MAX_REST_SECONDS = 0.01, 0.1
_REST_PER_SECOND_OF_WORK = 8
# A crowd of watchers is woken a few at a time, so that a command never waits behind all of it.
_WATCHERS_PER_WAKE, _WAKE_INTERVAL_SECONDS = 8, 0.003
_WHOLE_LOG = "log"  # No feed's owner has this id.


class _Index(dict[str, set[Subscription[Any]]]):
    """Subscriptions by an id. An empty id is not indexed."""

    def add(self, id: str, subscription: Subscription[Any]) -> None:
        if id:
            self.setdefault(id, set()).add(subscription)

    def remove(self, id: str, subscription: Subscription[Any]) -> None:
        if id:
            self[id].remove(subscription)
            if not self[id]:
                del self[id]


class _Channel:
    """The subscriptions of one kind, and the limit on how many a caller may hold."""

    def __init__(self, check_limit: Callable[[int], None]) -> None:
        self.check_limit = check_limit
        self.by_topic = _Index()
        self.open_by_caller: Counter[str] = Counter()
        self.open = 0


class Broadcaster:
    def __init__(self, services: Services, scheduler: Scheduler) -> None:
        self.feeds = Feeds(services)
        self.listeners = _Channel(services.rate_limits.listener)
        self.watchers = _Channel(services.rate_limits.stream)
        self._services, self._scheduler = services, scheduler
        self._by_token_holder = _Index()
        self._watchers_to_wake: dict[Subscription[Any], None] = {}  # This is an ordered set.
        self._tail: Tail | None = None
        self._has_subscribers = threading.Event()
        self._has_new_commit = threading.Event()
        self._is_stopped = threading.Event()

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._run, name="broadcaster", daemon=True).start()

    def stop(self) -> None:
        self._is_stopped.set()
        self._has_subscribers.set()

    def notify_commit(self) -> None:
        """Saves the wait for the next poll."""
        if self._has_subscribers.is_set():
            self._has_new_commit.set()

    # Subscribing, on the event loop.

    async def read_feed(
        self, scope: RequestScope, owner: str, after: int | None, limit: int
    ) -> StoredItems[FeedItem]:
        """Reads one page for a client that does not want to wait."""
        read = partial(self.feeds.read, owner, limit, after)
        return await self._scheduler.run_in_thread(scope, "read", read)

    async def follow_feed(
        self, scope: RequestScope, caller: Caller, after: int | None, page_items: int
    ) -> Subscription[FeedItem]:
        """A caller who has no feed gets no items, but still learns when their token ends."""
        source = Source[FeedItem]("", lambda _: StoredItems(-1, [], False), "read")
        if caller.role in HAVE_A_FEED:
            source = Source(caller.id, partial(self.feeds.read, caller.id, page_items), "read")
        return await self._subscribe(self.listeners, scope, caller, source, after)

    async def follow_log(
        self, call: Call, read_after: Callable[[int | None], StoredItems[T]]
    ) -> Subscription[T]:
        """Subscribers to the log have their own filters, so each reads every update itself."""
        source = Source(_WHOLE_LOG, read_after, "audit")
        return await self._subscribe(self.listeners, call.scope, call.caller, source, None)

    async def watch_match(self, call: Call, after: int) -> Subscription[Frame] | None:
        """Returns None if the match has ended, and the client has all of it."""
        services, invite = self._services, call.query.get("invite")

        def load_if_visible() -> Match:
            found = services.store.load(Match, call.id)
            return visible(found, call.caller, invite, services.keyring.refresh)

        match = await self._scheduler.run_in_thread(call.scope, "read", load_if_visible)
        if match.is_over and after >= match.version:
            return None
        if not 0 <= after <= match.version:
            raise Invalid("Last-Event-ID", f"Must be a version from 0 to {match.version}.")
        source = Source(match.id, partial(read_frames, services, match.id), "stream")
        if invite:
            source = source._replace(check_access=load_if_visible)
        return await self._subscribe(self.watchers, call.scope, call.caller, source, after)

    async def _subscribe(
        self,
        channel: _Channel,
        scope: RequestScope,
        caller: Caller,
        source: Source[T],
        after: int | None,
    ) -> Subscription[T]:
        counted_as, token_holder = caller.id or scope.source, caller.club or caller.id
        channel.check_limit(channel.open_by_caller[counted_as])

        def unsubscribe(subscription: Subscription[T]) -> None:
            channel.open -= 1
            channel.open_by_caller[counted_as] -= 1
            if not channel.open_by_caller[counted_as]:
                del channel.open_by_caller[counted_as]
            channel.by_topic.remove(source.topic, subscription)
            self._by_token_holder.remove(token_holder, subscription)

        bus = self._services.bus
        subscription = Subscription(bus, self._scheduler, scope, caller, source, unsubscribe)
        channel.open += 1
        channel.open_by_caller[counted_as] += 1
        channel.by_topic.add(source.topic, subscription)
        self._by_token_holder.add(token_holder, subscription)
        self._has_subscribers.set()
        try:
            await subscription.catch_up(after)
        except BaseException:
            subscription.close()
            raise
        return subscription

    # Reading the log, on the broadcaster's thread.

    def poll(self) -> None:
        self._has_subscribers.clear()  # First, so that a subscription made just now sets it again.
        if not (self._by_token_holder or self.watchers.by_topic):
            self._tail = None
            return
        self._has_subscribers.set()
        if self._tail is None:
            self._tail = Tail(self._services, self.feeds)
            # Whatever came before the tail's start is in the store.
            self._loop.call_soon_threadsafe(self._make_all_catch_up)
        try:
            for update in self._tail.read(self.listeners.by_topic, self.watchers.by_topic):
                self._loop.call_soon_threadsafe(self._deliver, update, self._find_ended(update))
        except Unavailable:
            raise  # The same batch is tried again when the store is back.
        except Exception:
            self._tail = None  # Each subscriber that needs the bad event then gets its error.
            raise

    def _run(self) -> None:
        failures, rest = FailureLog(), _MIN_REST_SECONDS
        while self._has_subscribers.wait() and not self._is_stopped.wait(rest):
            self._has_new_commit.wait(_POLL_SECONDS)
            self._has_new_commit.clear()
            started = time.monotonic()
            failures.attempt("broadcasting", self.poll)
            rest = _REST_PER_SECOND_OF_WORK * (time.monotonic() - started)
            rest = min(_MAX_REST_SECONDS, max(_MIN_REST_SECONDS, rest))

    def _find_ended(self, update: Update) -> dict[Subscription[Any], CeeloError]:
        """A subscription may hold the new token already, so each one's is checked in the store."""
        suspects = [self._by_token_holder.get(holder, set()) for holder in update.changed_tokens]
        if update.ends_invites:
            suspects += list(self.watchers.by_topic.values())
        ended: dict[Subscription[Any], CeeloError] = {}
        for subscription in set[Subscription[Any]]().union(*suspects):
            try:
                subscription.check_access()
            except (Unauthorized, NotFound, Refusal, KeysOutdated) as error:
                ended[subscription] = error
        return ended

    # Delivering, on the event loop.

    def _deliver(self, update: Update, ended: dict[Subscription[Any], CeeloError]) -> None:
        for subscription, error in ended.items():
            subscription.end(error)
        for owner, items in {**update.feeds, _WHOLE_LOG: None}.items():
            for listener in self.listeners.by_topic.get(owner, ()):
                listener.push(items)
                listener.wake()
        is_waking = bool(self._watchers_to_wake)
        for match, frames in update.matches.items():
            for watcher in self.watchers.by_topic.get(match, ()):
                watcher.push(frames)
                self._watchers_to_wake[watcher] = None
        if not is_waking:
            self._wake_some_watchers()

    def _wake_some_watchers(self) -> None:
        for watcher in list(islice(self._watchers_to_wake, _WATCHERS_PER_WAKE)):
            del self._watchers_to_wake[watcher]
            watcher.wake()
        if self._watchers_to_wake:
            self._loop.call_later(_WAKE_INTERVAL_SECONDS, self._wake_some_watchers)

    def _make_all_catch_up(self) -> None:
        for index in (self._by_token_holder, self.watchers.by_topic):
            for subscription in set().union(*index.values()):
                subscription.push(None)
                subscription.wake()
