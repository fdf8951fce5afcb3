"""Measures the monitor and `report` as the history grows, and play with witnesses."""

import subprocess
from contextlib import ExitStack
from functools import partial

from ceelo_es.store.location import Location
from tests.bench import load
from tests.bench.measuring import (
    compare,
    interleaved,
    paired,
    peak_megabytes,
    report,
    seconds_of,
    serving,
)
from tests.support.forks import key_of, size_of
from tests.support.server import CEELO
from tests.support.stub_server import SLOW
from tests.support.witness import Witness, policy_text

NEW_EVENTS = 1_000


def monitor(locations):
    """Compares the monitor and `report` on the small store and the large one."""
    with serving(locations[0]) as small, serving(locations[1]) as large:
        _monitor_and_report((small, large))


def _monitor_and_report(servers):
    firsts = [seconds_of(partial(_monitor, server)) for server in servers]
    compare("1M against 100k: a monitor's first run", firsts, None, "s")
    times = interleaved(9, *(partial(_monitor_time, server) for server in servers))
    compare(f"1M against 100k: a monitor's run over {NEW_EVENTS:,} new events", times, "≤ 1.5")
    for name in ("ledger", "statement"):
        peaks = [
            peak_megabytes("report", name, _state(it) / "log.jsonl", "--key", key_of(it))
            for it in servers
        ]
        compare(f"1M against 100k: the memory of `report {name}`", peaks, "≤ 1.5", "MB")


def _state(server):
    return server.location.data.with_suffix(".monitor")


def _monitor(server):
    flags = ["--key", key_of(server), "--state", _state(server), "--token", server.auditor.token]
    return subprocess.check_output([*CEELO, "monitor", server.url, *flags], text=True)


def add_events(server):
    """Grows the log by about NEW_EVENTS events, most of them in matches."""
    users, goal = server.players(2), size_of(server) + NEW_EVENTS
    while size_of(server) < goal - 100:
        server.play(users, stake=10, rounds=3)
    while size_of(server) < goal:
        server.pay(*users, 1).ok()


def _monitor_time(server):
    add_events(server)
    return seconds_of(partial(_monitor, server))


def witnesses(folder):
    three = [Witness(name).serve() for name in ("w1", "w2", "w3")]
    (folder / "policy").write_text(policy_text(three, 2))
    with ExitStack() as stack:
        plain = stack.enter_context(serving(Location(folder / "unwitnessed")))
        witnessed = stack.enter_context(
            serving(Location(folder / "witnessed"), "--policy", folder / "policy")
        )
        for witness in three:
            stack.callback(witness.server.stop)
            witness.trust(key_of(witnessed))
        rates = [lambda it=it: load.play([it], 8, 2).per_second for it in (witnessed, plain)]
        measure = "commands a second at 8 tables with {}, against no witnesses"
        report(measure.format("three witnesses"), *paired(11, *rates), "≥ 0.9")
        three[1].instead = SLOW["silent"]
        three[2].server.stop()
        report(
            measure.format("one witness up, one hung and one down"), *paired(11, *rates), "≥ 0.9"
        )
