"""What goes on with no request: following the log, the clock, signing, and feeding streams."""

import logging
import threading
import time
from collections.abc import Callable

from api.server.metrics import Metrics
from api.site import Site
from ceelo_es import world
from ceelo_es.errors import CeeloError
from projections.clock import Clock

_TICK_SECONDS = 0.5
_SIGN_SECONDS = 3
_EXPIRE_SECONDS = 1
_POLL_SECONDS = 0.05  # for events that another process wrote
# A crowd hears of events in larger, rarer chunks, so that telling it never crowds out commands.
_PAUSE_SECONDS_PER_WATCHER = 0.0004

_log = logging.getLogger("ceelo")


class Background:
    def __init__(self, site: Site, metrics: Metrics) -> None:
        self._site = site
        self._metrics = metrics
        self._clock = Clock(site.service, site.follower)
        self._stop = threading.Event()
        self._news = threading.Event()
        self._signed_head = -1
        self._sign_seconds: float = _SIGN_SECONDS
        self._last_run: dict[str, float] = {}
        self._troubles: dict[str, str] = {}

    def start(self) -> None:
        for work in (self._tick, self._feed_streams):
            threading.Thread(target=work, name=work.__name__, daemon=True).start()

    def committed(self) -> None:
        self._metrics.commits.inc()
        if self._site.hub.open_by_caller:
            self._news.set()

    def sign_soon(self) -> None:
        """In case a stuck client keeps the server from the last signing, in `stop`."""
        self._sign_seconds = 0

    def stop(self) -> None:
        self._stop.set()
        self._attempt("signing", self._sign)

    def _tick(self) -> None:
        while not self._stop.wait(_TICK_SECONDS):
            self._attempt("following the log", self._follow)
            self._attempt("the clock", self._take_turns)
            self._attempt("signing", self._sign, self._sign_seconds)
            self._attempt("expiring receipts", self._expire, _EXPIRE_SECONDS)
            self._metrics.sample(self._site)

    def _feed_streams(self) -> None:
        hub = self._site.hub
        while not self._stop.wait(min(1, hub.watchers * _PAUSE_SECONDS_PER_WATCHER)):
            self._news.wait(_POLL_SECONDS)
            self._news.clear()
            self._attempt("feeding streams", hub.pulse)

    def _follow(self) -> None:
        self._metrics.lag.set(self._site.follower.keep_up())

    def _take_turns(self) -> None:
        taken, lost = self._clock.tick()
        self._metrics.turns.inc(taken)
        self._metrics.conflicts.labels("deadline").inc(lost)
        if taken:
            self._news.set()

    def _sign(self) -> None:
        head = self._site.store.head()
        if head != self._signed_head:
            self._site.notary.checkpoint()
            self._signed_head = head

    def _expire(self) -> None:
        self._site.store.receipts.expire(world.now_micros())

    def _attempt(self, name: str, work: Callable[[], None], every_seconds: float = 0) -> None:
        """A failure is logged once, tried again at the next turn, and logged when it is over."""
        if time.monotonic() < self._last_run.get(name, -every_seconds) + every_seconds:
            return
        self._last_run[name] = time.monotonic()
        try:
            work()
        except Exception as error:
            ours = isinstance(error, CeeloError)
            said = f"{error} {getattr(error, 'extra', {}).get('cause', '')}".strip()
            if self._troubles.get(name) != said:
                _log.error("%s has stopped: %s", name, said, exc_info=not ours)
            self._troubles[name] = said
        else:
            if self._troubles.pop(name, None) is not None:
                _log.warning("%s has resumed", name)
