"""Measures `ceelo warehouse` and the queries of the SQL guide, at 1,000,000 events."""

import random
import shutil
import subprocess
from functools import partial

from tests.bench.measuring import compare, interleaved, peak_megabytes, report, seconds_of, serving
from tests.bench.watching import NEW_EVENTS, add_events
from tests.support.forks import key_of
from tests.support.server import CEELO
from tests.support.warehouse import questions

TRANSFERS = 2_000


def warehouse(locations):
    with serving(locations[0]) as small, serving(locations[1]) as large:
        _first_loads(small, large)
        _updates(small, large)
        for server in (small, large):  # Later parts compare the two stores, so both get these.
            _add_transfers(server)
        _queries(large)
        for server in (small, large):
            shutil.rmtree(_folder(server))


def _folder(server):
    return server.location.data.with_suffix(".warehouse")


def _file(server):
    return _folder(server) / "audit.duckdb"


def _from_url(server):
    return "--url", server.url, "--token", server.auditor.token


def _load(server, source):
    """Returns the peak memory of one run of `ceelo warehouse`."""
    return peak_megabytes("warehouse", _file(server), "--key", key_of(server), *source)


def _download_export(server):
    path, connection = server.location.data.with_suffix(".jsonl"), server.connect()
    headers = {"Authorization": f"Bearer {server.auditor.token}"}
    connection.request("GET", "/v1/audit/log", headers=headers)
    with path.open("wb") as file:
        shutil.copyfileobj(connection.getresponse(), file)
    return path


def _first_loads(small, large):
    export, peaks = _download_export(large), {}

    def first_load(server, source):
        shutil.rmtree(_folder(server), ignore_errors=True)
        _folder(server).mkdir()
        return seconds_of(lambda: peaks.update({server: _load(server, source)}))

    downloaded, verified, from_export, from_server = interleaved(
        3,
        partial(seconds_of, partial(_download_export, large)),
        partial(seconds_of, partial(peak_megabytes, "verify", export, "--key", key_of(large))),
        partial(first_load, large, ("--log", export)),
        partial(first_load, large, _from_url(large)),
    )
    export.unlink()
    measure = "a warehouse's first load from an export, against `verify`"
    compare(measure, (verified, from_export), "≤ 1.5", "s")
    measure = "the same from the server, against a download and `verify`"
    compare(measure, (downloaded + verified, from_server), "≤ 1.5", "s")
    first_load(small, _from_url(small))
    compare("1M against 100k: a first load's memory", (peaks[small], peaks[large]), "≤ 1.5", "MB")
    state = sum(it.stat().st_size for it in _folder(large).glob("*.state/*"))
    sizes = f"{_file(large).stat().st_size / 2**20:.0f} MB, and {state / 2**20:.0f} MB of state"
    report("a warehouse on disk at 1M", sizes)


def _updates(small, large):
    def update_time(server):
        add_events(server)
        return seconds_of(partial(_load, server, _from_url(server)))

    at_100k, at_1m = interleaved(5, partial(update_time, small), partial(update_time, large))
    measure = f"an update of a warehouse with {NEW_EVENTS:,} events, at 1M"
    report(measure, f"{at_100k:.2f} s at 100k", at_1m, "< 3", " s")


def _add_transfers(server):
    """The history's own transfers are too small for the question about circles."""
    players, rng = server.players(24), random.Random(0)
    for _ in range(TRANSFERS):
        server.pay(*rng.sample(players, 2), rng.randint(100, 300)).ok()


def _queries(server):
    _load(server, _from_url(server))
    for number, sql in enumerate(questions(), 1):
        ask = partial(subprocess.check_output, [*CEELO, "query", _file(server), sql])
        rows = len(ask().splitlines()) - 2
        (seconds,) = interleaved(5, partial(seconds_of, ask))
        report(f"question {number} of the SQL guide, at 1M", f"{rows:,} rows", seconds, "< 1", " s")
