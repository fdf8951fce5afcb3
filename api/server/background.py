"""Runs the work that no request starts: the projections, the processes and housekeeping.

Each job has a thread of its own, so that a slow or a broken one holds up no other.
"""

import logging
import threading
from collections.abc import Callable
from functools import partial

from api.app import App
from api.webhooks.gauges import WebhookGauges
from api.webhooks.process import POLL_SECONDS, WebhookProcess
from ceelo_es import system
from ceelo_es.application.processes.failure_log import FailureLog
from ceelo_es.application.processes.process import Process
from ceelo_es.tlog.witness_protocol import STATUSES

_EVERY_SECONDS = 0.5
_LOG_EVERY_SECONDS = 0.1
_MIN_LOGGED_SKEW_SECONDS = 2

_log = logging.getLogger("ceelo")


class Background:
    def __init__(self, app: App) -> None:
        self._app, self._services, self._metrics = app, app.services, app.dispatcher.metrics
        self._webhooks = WebhookProcess(app.services, app.broadcaster.feeds, self._metrics)
        self._webhook_gauges = WebhookGauges(app.services, self._metrics)
        self._stopped = threading.Event()
        self._failures = FailureLog()
        self._logged_skew = 0.0
        self._counted_conflicts = 0

    def start(self) -> None:
        self._repeat("writing the request log", _LOG_EVERY_SECONDS, self._app.dispatcher.log.write)
        self._repeat("updating the projections", _EVERY_SECONDS, self._update_projections)
        self._repeat("cleaning up", _EVERY_SECONDS, self._tidy)
        self._repeat("checking the store", _EVERY_SECONDS, self._check_store)
        self._repeat("polling the log for webhooks", POLL_SECONDS, self._webhooks.poll)
        for process in (*self._services.processes, self._webhooks):
            self._repeat(process.name, process.every_seconds, partial(self._tick, process))

    def stop(self) -> None:
        """Signs a last checkpoint, which covers every command that was acknowledged."""
        self._stopped.set()
        self._failures.attempt(self._services.notary.name, self._services.notary.tick)
        self._failures.attempt(self._services.access_log.name, self._services.access_log.save)
        self._failures.attempt(self._webhooks.name, self._webhooks.stop)
        self._app.dispatcher.log.write()

    def _repeat(self, name: str, every_seconds: float, work: Callable[[], object]) -> None:
        def run() -> None:
            while not self._stopped.wait(every_seconds):
                self._failures.attempt(name, work)

        threading.Thread(target=run, name=name, daemon=True).start()

    def _update_projections(self) -> None:
        runner = self._services.projections
        self._metrics.lag.set(runner.keep_up())
        broken = runner.broken()
        for projection in runner.projections:
            self._metrics.broken.labels(projection.name).set(projection.name in broken)
            self._failures.report(f"the projection {projection.name}", broken.get(projection.name))

    def _tick(self, process: Process) -> None:
        result = process.tick()
        if process is self._services.clock:
            self._metrics.turns.inc(result.taken)
            self._metrics.conflicts.labels("deadline").inc(result.lost)

    def _tidy(self) -> None:
        self._sample_metrics()
        store = self._services.store
        store.continuity.check()  # An outdated server must not delete anything.
        store.receipts.expire(store.time.now_micros())
        store.refused_moves.expire(store.time.now_micros())
        store.scrubber.scrub()

    def _sample_metrics(self) -> None:
        metrics, services = self._metrics, self._services
        metrics.streams.set(self._app.broadcaster.watchers.open)
        metrics.listeners.set(self._app.broadcaster.listeners.open)
        metrics.skew.set(services.store.time.skew_seconds())
        conflicts = services.bus.writer.conflicts
        metrics.conflicts.labels("other_process").inc(conflicts - self._counted_conflicts)
        self._counted_conflicts = conflicts
        for witness in services.witnesses.standings():
            metrics.witness_size.labels(witness.name).set(witness.size)
            for status in STATUSES:
                metrics.witness_status.labels(witness.name, status).set(status == witness.status)
        self._webhook_gauges.sample()

    def _check_store(self) -> None:
        store = self._services.store
        self._services.keyring.follow(store.continuity.check())
        skew = store.time.skew_seconds()
        if abs(skew - self._logged_skew) > _MIN_LOGGED_SKEW_SECONDS:
            self._logged_skew = skew
            _log.warning(
                "the log's time is %.0f s %s this machine's clock; deadlines use log time",
                skew,
                "behind" if store.time.now_micros() < system.now_micros() else "ahead of",
            )
