"""The Prometheus metrics at /metrics. With several workers, each figure covers all of them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from flask import Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)

# The variable that names the folder in which prometheus_client keeps each worker's figures.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"ceelo_{name}", about, labels, registry=registry)

        def gauge(
            name: str, about: str, *labels: str, mode: Literal["livemax", "livesum"] = "livemax"
        ) -> Gauge:
            return Gauge(f"ceelo_{name}", about, labels, registry=registry, multiprocess_mode=mode)

        self._commands = counter(
            "commands", "Responses to commands, by route and status.", "route", "status"
        )
        self._reads = counter(
            "reads", "Responses to reads, by route and status.", "route", "status"
        )
        self._latency = Histogram(
            "ceelo_request_seconds",
            "The latency of requests, by route.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self.commits = counter("commits", "Commits. One commit can hold several commands.")
        self.turns = counter("clock_turns", "Turns that the clock played after a deadline.")
        self.conflicts = counter(
            "conflicts",
            "Signs of contention, by kind: a stale If-Match (if_match), a move that came just "
            "before the clock's (deadline), or a commit by another server (other_process).",
            "kind",
        )
        self.refusals = counter(
            "refusals", "Clients that were refused or disconnected, by reason.", "reason"
        )
        self.lag = gauge(
            "projection_lag_events",
            "How many events the projections were behind at their last update.",
        )
        self.broken = gauge(
            "projection_broken", "1 while a projection is failing, else 0.", "projection"
        )
        self.connections = gauge("open_connections", "Open connections.", mode="livesum")
        self.streams = gauge("open_streams", "Open match streams.", mode="livesum")
        self.listeners = gauge(
            "open_listeners", "Open sockets and waiting long polls.", mode="livesum"
        )
        self.skew = gauge(
            "clock_skew_seconds", "How far the log's time is from this machine's clock."
        )
        self.witness_size = gauge(
            "witness_size", "The number of events that each witness has cosigned.", "witness"
        )
        self.witness_status = gauge(
            "witness_status",
            "1 for the current status of each witness, and 0 for its other statuses.",
            "witness",
            "status",
        )
        self.webhook_attempts = counter(
            "webhook_attempts",
            "Requests to each webhook, by outcome: accepted or failed.",
            "webhook",
            "outcome",
        )
        self.webhook_status = gauge(
            "webhook_status",
            "1 for the current status of each webhook, and 0 for its other statuses.",
            "webhook",
            "status",
        )
        self.webhook_lag = gauge(
            "webhook_lag_events",
            "How many events of the log each webhook has not yet delivered or passed over.",
            "webhook",
        )
        # Looking a series up by its labels is slow, so each is cached.
        self._series: dict[tuple[bool, str, int], tuple[Counter, Histogram]] = {}

    def request(self, method: str, route: str, status: int, seconds: float) -> None:
        is_command = method == "POST"
        key = is_command, route, status
        if key not in self._series:
            counter = self._commands if is_command else self._reads
            self._series[key] = counter.labels(route, status), self._latency.labels(route)
        count, latency = self._series[key]
        count.inc()
        latency.observe(seconds)
        if status == 412:
            self.conflicts.labels("if_match").inc()

    def render(self) -> Response:
        registry = self._registry
        if SHARED_FOLDER in os.environ:
            _drop_gauges_of_dead_workers(Path(os.environ[SHARED_FOLDER]))
            registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def _drop_gauges_of_dead_workers(folder: Path) -> None:
    for pid in {int(file.stem.rpartition("_")[2]) for file in folder.glob("gauge_live*.db")}:
        try:
            os.kill(pid, 0)
        except OSError:
            with suppress(FileNotFoundError):  # Another worker may have come first.
                multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]
