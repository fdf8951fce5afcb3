"""Runs the benchmark's default parts, those named, or `all`. Exits 1 if a target is missed."""

import os
import platform
import sqlite3
import sys
import tempfile
from pathlib import Path

import pytest

from tests.bench import (
    commands,
    crowd,
    engines,
    growth,
    measuring,
    postgres,
    socket_play,
    sockets,
    stalls,
    stores,
    warehouse,
    watching,
    webhooks,
)
from tests.support.tools import ROOT

OTHER_PARTS = {
    "peer": socket_play.against_the_peer,
    "postgres": postgres.servers,
    "capacity": postgres.capacity,
    "emmett": postgres.against_emmett,
    "crowd": crowd.crowd,
    "disk": engines.disk,
    "checks": engines.checks,
    "sealed": commands.sealed,
    "wallet": growth.long_wallet,
    "memory": commands.memory,
    "watchers": commands.watchers,
    "sockets": sockets.sockets,
    "webhooks": webhooks.webhooks,
    "stalls": stalls.stalls,
    "witnesses": watching.witnesses,
    "limits": commands.limits,
}
PARTS = ("baseline", "history", "monitor", "warehouse", *OTHER_PARTS)
DEFAULT_PARTS = ("baseline", "peer", "postgres", "capacity", "emmett", "sealed")


def main(chosen):
    if chosen == ["all"]:
        chosen = PARTS
    if not set(chosen) <= set(PARTS):
        sys.exit(f"Give `all`, or some of these parts: {', '.join(PARTS)}.")
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, {versions}\n")
    print("| measure | figures | result | target |\n|---|---|---|---|", flush=True)
    # The stores must be on a disk, and the system's temporary folder may be in memory.
    (ROOT / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as name:
        folder = Path(name)
        os.environ["XDG_STATE_HOME"] = str(folder / "state")
        if {"baseline", "history"} & set(chosen):
            fold_baseline = commands.against_the_baseline(folder)
        if {"history", "monitor", "warehouse"} & set(chosen):
            locations = stores.small_and_large(folder)
        # "history" goes last, because it adds accounts to the small store only.
        if "monitor" in chosen:
            watching.monitor(locations)
        if "warehouse" in chosen:
            warehouse.warehouse(locations)
        if "history" in chosen:
            growth.history(locations, fold_baseline)
        for part in (part for part in OTHER_PARTS if part in chosen):
            try:
                OTHER_PARTS[part](folder)
            except pytest.skip.Exception as skipped:
                measuring.report(part, f"skipped: {skipped}")
    sys.exit(f"\nMissed: {'; '.join(measuring.missed)}" if measuring.missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or DEFAULT_PARTS)
