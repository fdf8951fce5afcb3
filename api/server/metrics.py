"""Prometheus metrics, at /metrics. With several workers they are added up across all."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from flask import Flask, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)

from api.app import ROUTE
from api.bootstrap import Services
from api.server.wsgi import Environ
from ceelo_es.tlog.witness_protocol import STATUSES

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_Over = Literal["livemax", "livesum"]  # how the workers' figures make one


class Metrics:
    def __init__(self, app: Flask) -> None:
        own = self._registry = CollectorRegistry()

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"ceelo_{name}", about, labels, registry=own)

        def gauge(name: str, about: str, *labels: str, over: _Over = "livemax") -> Gauge:
            return Gauge(f"ceelo_{name}", about, labels, registry=own, multiprocess_mode=over)

        self._commands = counter("commands", "Commands answered.", "route", "status")
        self._reads = counter("reads", "Other requests answered.", "route", "status")
        self.commits = counter("commits", "Groups of commands that shared one commit.")
        self.turns = counter("clock_turns", "Turns that the clock took.")
        self.conflicts = counter("conflicts", "Times that somebody else wrote first.", "kind")
        self._latency = Histogram(
            "ceelo_request_seconds", "Time to the reply.", ["route"], buckets=_BUCKETS, registry=own
        )
        self.lag = gauge(
            "projection_lag_events", "Events that the projections were behind at the last look."
        )
        self.broken = gauge("projection_broken", "1 while a projection cannot go on.", "projection")
        self._streams = gauge("open_streams", "Open match streams.", over="livesum")
        self._listeners = gauge(
            "open_listeners", "Open sockets and waiting long polls.", over="livesum"
        )
        self._skew = gauge(
            "clock_skew_seconds", "How far the log's time is ahead of the wall clock."
        )
        self._witness_size = gauge("witness_size", "Events that a witness has cosigned.", "witness")
        self._witness_status = gauge(
            "witness_status", "1 for how a witness stands, else 0.", "witness", "status"
        )
        self._writer_conflicts = 0
        self._series: dict[tuple[bool, str, int], tuple[Counter, Histogram]] = {}
        app.add_url_rule("/metrics", "metrics", self._page)

    def request(self, environ: Environ, status: int, seconds: float) -> None:
        key = command, route, _ = (
            environ["REQUEST_METHOD"] == "POST",
            environ.get(ROUTE, ""),
            status,
        )
        if key not in self._series:
            counted = self._commands if command else self._reads
            self._series[key] = counted.labels(route, status), self._latency.labels(route)
        count, latency = self._series[key]
        count.inc()
        latency.observe(seconds)
        if status == 412:
            self.conflicts.labels("if_match").inc()

    def sample(self, services: Services) -> None:
        self._streams.set(services.hub.watchers)
        self._listeners.set(services.news.listeners)
        self._skew.set(services.store.time.skew_seconds())
        seen, self._writer_conflicts = self._writer_conflicts, services.bus.writer.conflicts
        self.conflicts.labels("other_process").inc(self._writer_conflicts - seen)
        for witness in services.witnesses.standings():
            self._witness_size.labels(witness.name).set(witness.size)
            for status in STATUSES:
                self._witness_status.labels(witness.name, status).set(status == witness.status)

    def _page(self) -> Response:
        registry = self._registry
        if SHARED_FOLDER in os.environ:
            _forget_dead_workers(Path(os.environ[SHARED_FOLDER]))
            registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def _forget_dead_workers(folder: Path) -> None:
    """Their gauges, that is. What they counted stays."""
    for pid in {int(file.stem.rpartition("_")[2]) for file in folder.glob("gauge_live*.db")}:
        try:
            os.kill(pid, 0)
        except OSError:
            with suppress(FileNotFoundError):  # another worker came first
                multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]
