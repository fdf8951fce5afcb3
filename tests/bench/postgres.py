"""Measures commands on PostgreSQL: across a network, on several servers, and against Emmett."""

import subprocess
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from ceelo_es.store.location import Location
from projections.registry import projection_runner
from tests.bench import load
from tests.bench.delay_proxy import DelayProxy
from tests.bench.measuring import paired, report, seconds_of, serving
from tests.support.postgres import Cluster
from tests.support.server import Server
from tests.support.split_tables import SplitTables, commit, open_buses, round_trips_of_groups
from tests.support.tools import need

EMMETT = Path(__file__).with_name("emmett")
TABLES, SECONDS, REPEATS = 64, 2, 7
DELAY_SECONDS = 0.001
SERVERS = 8
# The servers take turns at the projections, and each finds this many commands to apply.
COMMANDS_PER_BATCH = 1280


def servers(folder):
    """Compares two servers with one, and a distant database with a local one."""

    def rate(*servers):
        return lambda: load.play(servers, TABLES, SECONDS, split=True).per_second

    with (
        Cluster(durable=True) as cluster,
        DelayProxy(cluster.port, DELAY_SECONDS) as network,
        ExitStack() as running,
    ):

        def start(name, count, route=str):
            """An idle server still follows its log, so each setup has a store of its own."""
            location = Location(folder / f"pg-{name}", route(cluster.new_database()))
            return rate(*(running.enter_context(serving(location)) for _ in range(count)))

        near, two_near = start("near", 1), start("two-near", 2)
        far, two_far = start("far", 1, network.before), start("two-far", 2, network.before)
        for what, one, other, target in (
            ("two servers against one", two_near, near, "≥ 0.85"),
            ("two servers against one, database 1 ms away", two_far, far, "≥ 0.9"),
            ("one server, database 1 ms away against local", far, near, "≥ 0.8"),
        ):
            report(f"commands a second on PostgreSQL: {what}", *paired(REPEATS, one, other), target)


def capacity(folder):
    """Measures the work that servers cannot share out, because each part has one lock.

    Two cores cannot run eight busy servers, so their buses take turns in this process.
    """
    with Cluster(durable=True) as cluster:
        for count in (1, 2, SERVERS):
            trips = round_trips_of_groups(cluster, folder, count, TABLES * count, turns=40)
            measure = f"most round trips under the lock for a group, with {count} server(s)"
            report(measure, f"median {median(trips):.0f}", max(trips), "≤ 4", "")
        with (
            serving(Location(folder / "whole", cluster.new_database())) as server,
            open_buses(Location(folder / "parts", cluster.new_database()), SERVERS) as buses,
        ):
            parts = _SerialParts(buses)
            turns = [
                (load.play([server], TABLES, SECONDS).per_second, *parts.rates())
                for _ in range(REPEATS)
            ]
    whole = median(turn[0] for turn in turns)
    for column, part, target in ((1, "write lock", "≥ 3"), (2, "projections", "≥ 4")):
        measure = f"commands a second that the {part} could take from 8 servers, against one server"
        figures = f"{median(turn[column] for turn in turns):,.0f} / {whole:,.0f}"
        report(measure, figures, median(turn[column] / turn[0] for turn in turns), target)


class _SerialParts:
    """Times the commits and the projections of servers that each have 64 split tables."""

    def __init__(self, buses):
        self._tables = SplitTables(buses, TABLES * len(buses))
        self._runners = {bus: projection_runner(bus.store) for bus in buses}
        self._runners[buses[0]].prepare()
        self.rates()  # This fills the caches.

    def rates(self):
        """Returns the commands per second of the write lock alone, and of the projections alone."""
        commands, committing, projecting = 0, 0.0, 0.0
        for runner in self._runners.values():
            goal = commands + COMMANDS_PER_BATCH
            while commands < goal:
                bus, envelopes = self._tables.next_group()
                started = time.perf_counter()
                results = commit(bus, envelopes)
                committing += time.perf_counter() - started
                self._tables.deliver(results)
                commands += len(results)
            projecting += seconds_of(runner.keep_up)
        return commands / committing, commands / projecting


def against_emmett(folder):
    subprocess.run([need("npm"), "ci", "--silent", "--ignore-scripts"], cwd=EMMETT, check=True)
    with (
        Cluster(durable=True) as cluster,
        serving(Location(folder / "against-emmett", cluster.new_database())) as ceelo,
        _serving_emmett(folder, cluster.new_database()) as emmett,
    ):

        def rate(server, tables):
            return load.play([server], tables, SECONDS, proves=server is ceelo).per_second

        load.play([emmett], 8, 5, proves=False)  # This warms up Node's JIT compiler.
        for tables, target in ((8, "≥ 2"), (TABLES, "≥ 3")):
            sides = (partial(rate, server, tables) for server in (ceelo, emmett))
            measure = f"commands a second on PostgreSQL at {tables} tables, against Emmett"
            report(measure, *paired(REPEATS, *sides), target)


@contextmanager
def _serving_emmett(folder, url):
    server = Server(Location(folder / "unused"), command=[need("node")], cwd=EMMETT)
    server.arguments = ["server.js", str(server.port), url]
    try:
        yield server.run()
    finally:
        server.kill()
