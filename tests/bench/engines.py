"""Measures a whole store: its bytes on disk, and the checks of its log."""

import sqlite3
import subprocess
from contextlib import closing
from functools import partial

from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from tests.bench import load
from tests.bench.measuring import interleaved, report, seconds_of, serving
from tests.support.server import CEELO
from tests.support.tools import flags_of

# These make about 300,000 events, so the time to start Python counts for little.
MATCHES = 3_000


def disk(folder):
    """Reports how much disk space play over HTTP takes."""
    location = Location(folder / "disk")
    with serving(location) as server:
        load.play([server], 64, 30)
    _report_bytes_per_event("of play over HTTP", location)


def checks(folder):
    """Times `ceelo audit` and `ceelo verify` on one simulated history."""
    location, export = Location(folder / "checked"), folder / "export.jsonl"
    _run_ceelo("simulate", "--matches", MATCHES, *flags_of(location))
    with serving(location) as server:
        export.write_bytes(server.get("/v1/audit/log", server.auditor).body)
        key = server.get("/v1/log/key").text
    _run_ceelo("rebuild", *flags_of(location))
    _report_bytes_per_event("of simulated matches", location)

    def rate(*arguments):
        return lambda: _count_events(location) / seconds_of(partial(_run_ceelo, *arguments))

    audited, verified = interleaved(
        3, rate("audit", *flags_of(location)), rate("verify", export, "--key", key)
    )
    report("`ceelo audit`", f"{audited:,.0f} events a second")
    report("`ceelo verify` of an export", f"{verified:,.0f} events a second")


def _run_ceelo(*arguments):
    subprocess.run([*CEELO, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def _count_events(location):
    with closing(Store.existing(location)) as store:
        return store.head()


def _report_bytes_per_event(of_what, location):
    """The store must be closed, so that all of its data is in its two main files."""
    total = 0
    for file in (location.events_file, location.views_file):
        with closing(sqlite3.connect(file)) as db:
            sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            total += db.execute(sql).fetchone()[0]
    report(f"bytes on disk for each event {of_what}", f"{total / _count_events(location):,.0f}")
