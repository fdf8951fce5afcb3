"""What goes on with no request: following the log, the reactors, streams and feeds.

Each has a thread of its own, so that none that is slow or broken holds up another.
"""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from api.bootstrap import Services
from api.server.metrics import Metrics
from ceelo_es.application.processes.process import Process
from ceelo_es.errors import CeeloError

_FOLLOW_SECONDS = 0.5
_TIDY_SECONDS = 0.5
_SKEW_SECONDS = 2  # a smaller change is not worth a line
_POLL_SECONDS = 0.05  # for events that another process wrote
# A crowd hears of events in larger, rarer chunks, so that telling it never crowds out commands.
_PAUSE_SECONDS_PER_WATCHER = 0.0004
# The same for feeds, which rest four times as long as their last telling took.
_LEAST_FEED_PAUSE_SECONDS, _MOST_FEED_PAUSE_SECONDS = 0.01, 0.05
_FEED_POLL_SECONDS = 0.03  # after that pause, for events that another process wrote

_log = logging.getLogger("ceelo")


class Background:
    def __init__(self, services: Services, metrics: Metrics) -> None:
        self._services = services
        self._metrics = metrics
        self._stop = threading.Event()
        self._stream_news = threading.Event()
        self._feed_news = threading.Event()
        self._troubles: dict[str, str] = {}
        self._skew_told = 0.0

    def start(self) -> None:
        self._repeat("following the log", _FOLLOW_SECONDS, self._follow)
        self._repeat("tidying", _TIDY_SECONDS, self._tidy)
        self._repeat("taking commands", _TIDY_SECONDS, self._watch_the_store)
        for process in self._services.processes:
            self._repeat(process.name, process.every_seconds, partial(self._react, process))
        threading.Thread(target=self._tell_streams, name="streams", daemon=True).start()
        threading.Thread(target=self._tell_feeds, name="feeds", daemon=True).start()

    def committed(self) -> None:
        self._metrics.commits.inc()
        self._stir()

    def sign_soon(self) -> None:
        """In case a stuck client keeps the server from the last signing, in `stop`."""
        notary = self._services.notary
        self._repeat(notary.name, _FOLLOW_SECONDS, notary.tick)

    def stop(self) -> None:
        self._stop.set()
        self._attempt(self._services.notary.name, self._services.notary.tick)

    def _repeat(self, name: str, every_seconds: float, work: Callable[[], object]) -> None:
        def run() -> None:
            while not self._stop.wait(every_seconds):
                self._attempt(name, work)

        threading.Thread(target=run, name=name, daemon=True).start()

    def _tell_streams(self) -> None:
        hub = self._services.hub
        while not self._stop.wait(min(1, hub.watchers * _PAUSE_SECONDS_PER_WATCHER)):
            hub.awake.wait()
            self._stream_news.wait(_POLL_SECONDS)
            self._stream_news.clear()
            self._attempt("feeding streams", hub.pulse)

    def _tell_feeds(self) -> None:
        pause = 0.0
        while not self._stop.wait(max(_LEAST_FEED_PAUSE_SECONDS, pause)):
            self._services.news.awake.wait()
            self._feed_news.wait(_FEED_POLL_SECONDS)
            self._feed_news.clear()
            started = time.monotonic()
            self._attempt("telling feeds", self._services.news.pulse)
            pause = min(_MOST_FEED_PAUSE_SECONDS, 4 * (time.monotonic() - started))

    def _stir(self) -> None:
        if self._services.hub.awake.is_set():
            self._stream_news.set()
        if self._services.news.awake.is_set():
            self._feed_news.set()

    def _follow(self) -> None:
        followers = self._services.projections
        self._metrics.lag.set(followers.keep_up())
        broken = followers.broken()
        for projection in followers.projections:
            self._metrics.broken.labels(projection.name).set(projection.name in broken)
            self._note(f"the projection {projection.name}", broken.get(projection.name))

    def _react(self, process: Process) -> None:
        steps = process.tick()
        if process is self._services.clock:
            self._metrics.turns.inc(steps.taken)
            self._metrics.conflicts.labels("deadline").inc(steps.lost)
        if steps.taken:
            self._stir()

    def _tidy(self) -> None:
        self._metrics.sample(self._services)
        store = self._services.store
        store.receipts.expire(store.time.now_micros())
        store.names.scrub()

    def _watch_the_store(self) -> None:
        store = self._services.store
        store.continuity.check()
        skew = store.time.skew_seconds()
        if abs(skew - self._skew_told) > _SKEW_SECONDS:
            self._skew_told = skew
            _log.warning(
                "the log's time is %.0f s ahead of this machine's clock. Deadlines go by the log's",
                skew,
            )

    def _attempt(self, name: str, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:
            self._note(name, error)
        else:
            self._note(name, None)

    def _note(self, name: str, error: Exception | None) -> None:
        """A failure is logged once, and again when it is over."""
        if error is None:
            if self._troubles.pop(name, None) is not None:
                _log.warning("%s has resumed", name)
            return
        ours = isinstance(error, CeeloError)
        said = f"{error} {getattr(error, 'extra', {}).get('cause', '')}".strip()
        if self._troubles.get(name) != said:
            _log.error("%s has stopped: %s", name, said, exc_info=None if ours else error)
        self._troubles[name] = said
