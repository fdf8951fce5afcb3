"""Reports that the server is turning clients away."""

import logging
import time

from api.http.metrics import Metrics
from ceelo_es.application.processes.clock import Clock

_LOG_EVERY_SECONDS = 10

_log = logging.getLogger("ceelo")


class Overload:
    """Counts every refusal, and logs each reason at most once in 10 seconds."""

    def __init__(self, metrics: Metrics, clock: Clock) -> None:
        self._metrics = metrics
        self._clock = clock
        self._quiet_until: dict[str, float] = {}

    def report(self, reason: str, message: str) -> None:
        """Reports a refusal that the client caused. Deadlines run on, or anyone could halt them."""
        self._metrics.refusals.labels(reason).inc()
        now = time.monotonic()
        if now >= self._quiet_until.get(reason, now):
            self._quiet_until[reason] = now + _LOG_EVERY_SECONDS
            _log.warning(message)

    def at_capacity(self, reason: str, cause: str) -> None:
        """Reports a refusal of a client that did no wrong, and who may have a turn to play."""
        self._clock.hold_deadlines()
        self.report(reason, f"at capacity, so refusing clients and holding deadlines: {cause}")

    def queues_are_full(self) -> None:
        self.at_capacity("queues_full", "too many requests are waiting")
