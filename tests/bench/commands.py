"""Measures commands over HTTP: against the baseline, in sealed matches, and with watchers."""

import multiprocessing
import os
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from statistics import mean, median
from uuid import UUID

from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from tests.bench import baseline, load
from tests.bench.measuring import interleaved, paired, report, seconds_of, serving
from tests.support.server import Server
from tests.support.tools import ROOT
from tests.support.watchers import Watchers

SECONDS, REPEATS = 4, 5
_WITH_AN_EMPTY_ROUTE = """
from api.cli import main
from api.routes.health import routes
routes.add_url_rule("/empty", "empty", lambda: "\\n")
main()"""


@contextmanager
def _serving_the_baseline(folder):
    env = {**os.environ, "BASELINE_STORE": str(folder / "baseline.sqlite")}
    server = Server(Location(folder / "unused"), env=env, cwd=ROOT)
    gunicorn = f"-m gunicorn --workers 1 --threads 8 --bind 127.0.0.1:{server.port}"
    server.command = [sys.executable, *gunicorn.split()]
    server.arguments = ["tests.bench.baseline:create_app()"]
    try:
        yield server.run()
    finally:
        server.kill()


def _medians(runs):
    return load.Run(*map(median, zip(*runs, strict=True)))


def against_the_baseline(folder):
    """Returns a function that measures the baseline's folding rate, which other targets use."""
    location, ours, theirs = Location(folder / "commands"), [], []
    with serving(location) as ceelo, _serving_the_baseline(folder) as tutorial:
        turns = [
            (
                load.play([tutorial], 8, SECONDS, theirs, proves=False),
                load.play([ceelo], 8, SECONDS, ours),
                load.play([ceelo], 64, SECONDS),
            )
            for _ in range(REPEATS)
        ]
    base, at_8, at_64 = map(_medians, zip(*turns, strict=True))
    for measure, one, other, target in (
        ("commands a second at 8 tables, against the baseline", at_8, base, "≥ 5.5"),
        ("the same at 64 tables, against 8", at_64, at_8, "≥ 1"),
    ):
        figures = f"{one.per_second:,.0f} / {other.per_second:,.0f}"
        report(measure, figures, one.per_second / other.per_second, target)
    figures = f"{at_8.p99_ms:.1f} / {base.p99_ms:.1f} ms"
    report("p99 at 8 tables, against the baseline", figures, at_8.p99_ms / base.p99_ms, "< 1")

    def fold_ours():
        with closing(Store.existing(location)) as store:  # A new store has nothing cached.
            return _events_a_second(store.find, ours[:1000])

    def fold_theirs():
        with closing(baseline.open_application(str(folder / "baseline.sqlite"))) as game:
            return _events_a_second(game.repository.get, [*map(UUID, theirs)])

    figures, ratio = paired(21, fold_ours, fold_theirs)
    report("events folded a second, against the baseline", figures, ratio, "≥ 5")
    return fold_theirs


def sealed(folder):
    def rate(is_sealed):
        script = partial(load.street_matches, sealed=is_sealed)
        return lambda: load.play([server], 8, 2, script=script).per_second

    with serving(Location(folder / "sealed")) as server:
        measure = "commands a second in sealed `street` matches, against plain ones"
        report(measure, *paired(11, rate(True), rate(False)), "≥ 0.5")


def _events_a_second(fold, ids):
    started = time.perf_counter()
    return sum(fold(id).version for id in ids) / (time.perf_counter() - started)


def limits(folder):
    def empty_requests(user):
        while True:
            yield "/empty", user, ""

    command = [sys.executable, "-c", _WITH_AN_EMPTY_ROUTE]
    with (
        serving(Location(folder / "empty"), command=command) as server,
        closing(sqlite3.connect(folder / "disk.sqlite", isolation_level=None)) as db,
    ):
        user = server.register()
        db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE t (x)")
        empty, commits = interleaved(
            3,
            lambda: load.drive([server], [empty_requests(user) for _ in range(8)], 2).per_second,
            lambda: (
                2000 / seconds_of(lambda: db.executemany("INSERT INTO t VALUES (?)", "x" * 2000))
            ),
        )
    report("limit: a read of an empty Flask route", f"{empty:,.0f} a second")
    report("limit: the disk's durable commits", f"{commits:,.0f} a second")


def memory(folder):
    with serving(Location(folder / "memory")) as server:
        done, held = 0, []
        for goal in (50_000, 75_000, 100_000):
            while done < goal:
                done += load.play([server], 8, 3).commands
            held.append(server.megabytes())
    figures = ", ".join(f"{it:.0f}" for it in held) + " MB at 50, 75 and 100 thousand"
    report("memory after 100,000 commands", figures, held[-1], "< 200", " MB")
    report("its growth over the second half", "", held[-1] / held[0], "≤ 1.1")


def _watch(server, match, pipe):
    with Watchers(server, match, 1000) as crowd:
        crowd.listen(match["version"])
        pipe.send("ready")
        pipe.send({tuple(versions) for versions in crowd.listen()})


def watchers(folder):
    def timed_play(match):
        waits = []
        while match["turn"]:
            time.sleep(0.03)
            started = time.perf_counter()
            match = server.step(match, users)
            waits.append(time.perf_counter() - started)
        return waits, match

    quiet, watched, held = [], [], 0
    with serving(Location(folder / "watchers")) as server:
        users = server.players(8)
        for _ in range(3):
            quiet += timed_play(server.start(users, rounds=7))[0]
            match, (near, far) = server.start(users, rounds=7), multiprocessing.Pipe()
            crowd = multiprocessing.Process(target=_watch, args=(server, match, far))
            crowd.start()
            near.recv()
            waits, match = timed_play(match)
            watched, held = watched + waits, max(held, server.megabytes())
            assert near.recv() == {tuple(range(1, match["version"] + 1))}
            crowd.join()
    figures = f"{mean(watched) * 1000:.2f} / {mean(quiet) * 1000:.2f} ms"
    ratio = mean(watched) / mean(quiet)
    report("a command's mean time with 1,000 watchers, against none", figures, ratio, "< 2")
    report("memory with 1,000 watchers", "", held, "< 300", " MB")
