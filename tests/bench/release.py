"""Against version 1.0, which is installed from the git history."""

import shutil
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from functools import partial

from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from tests.bench import load
from tests.bench.measuring import paired, report, seconds_of, serving
from tests.support.postgres import Cluster
from tests.support.released import released_ceelo
from tests.support.server import CEELO
from tests.support.tools import flags_of

MATCHES = 3_000  # about 300,000 events, beside which starting Python counts for little


def _rate(tables, *servers):
    return lambda: load.play(servers, tables, 2).per_second


def _events(location):
    with closing(Store.existing(location)) as store:
        return store.head()


def _bytes_an_event(location):
    """Of a store that is closed, so that all of it is in its two files."""
    total = 0
    for file in (location.events_file, location.views_file):
        with closing(sqlite3.connect(file)) as db:
            sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            total += db.execute(sql).fetchone()[0]
    return total / _events(location)


def _report_bytes(of_what, locations):
    ours, theirs = map(_bytes_an_event, locations)
    measure = f"bytes on disk for each event {of_what}, against version 1.0"
    report(measure, f"{ours:,.0f} / {theirs:,.0f}", ours / theirs, "≤ 1")


def commands(folder):
    locations = Location(folder / "today"), Location(folder / "released")
    with serving(locations[0]) as today, serving(locations[1], command=released_ceelo()) as old:
        for tables, target in ((8, "≥ 1.2"), (64, "≥ 1")):
            measure = f"commands a second over HTTP at {tables} tables, against version 1.0"
            report(measure, *paired(15, _rate(tables, today), _rate(tables, old)), target)
    _report_bytes("of play over HTTP", locations)


def postgres(folder):
    with Cluster() as cluster, ExitStack() as stack:
        ours, theirs = (Location(folder / it, cluster.new_database()) for it in ("pg", "pg-1.0"))
        one = stack.enter_context(serving(ours))
        with serving(theirs, command=released_ceelo()) as old:
            measure = "commands a second on PostgreSQL at 64 tables, against version 1.0"
            report(measure, *paired(11, _rate(64, one), _rate(64, old)), "≥ 1.5")
        other = stack.enter_context(serving(ours))
        # An idle server still follows the log, so the one that is alone has a store of its own.
        alone = stack.enter_context(serving(Location(folder / "pg-alone", cluster.new_database())))
        measure = "the same with two servers, against one"
        report(measure, *paired(11, _rate(64, one, other), _rate(64, alone)), "≥ 0.85")


def checks(folder):
    """On one history, which version 1.0 plays, since it could not read today's."""
    programs = CEELO, released_ceelo()
    locations = ours, theirs = Location(folder / "checked"), Location(folder / "checked-1.0")

    def run(program, *arguments):
        subprocess.run([*program, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)

    run(programs[1], "simulate", "--matches", MATCHES, *flags_of(theirs))
    export = folder / "export.jsonl"
    with serving(theirs, command=programs[1]) as server:
        export.write_bytes(server.get("/v1/audit/log", server.auditor).body)
        key = server.get("/v1/log/key").text
    shutil.copytree(theirs.data, ours.data)
    ours.views_file.unlink()
    for program, location in zip(programs, locations, strict=True):
        run(program, "rebuild", *flags_of(location))
    _report_bytes("of simulated matches", locations)

    def rate(program, *arguments):
        return lambda: _events(ours) / seconds_of(partial(run, program, *arguments))

    audits = [rate(it, "audit", *flags_of(at)) for it, at in zip(programs, locations, strict=True)]
    verifies = [rate(it, "verify", export, "--key", key) for it in programs]
    for job, rates in (("`ceelo audit`", audits), ("`ceelo verify` of an export", verifies)):
        report(f"{job} in events a second, against version 1.0", *paired(3, *rates), "≥ 2")
