"""Compares commands on the socket with the same game on boardgame.io, which runs in memory."""

import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ceelo_es.store.location import Location
from tests.bench.measuring import paired, report, serving
from tests.support.tools import eventually, free_port, is_listened_on, need

PEER = Path(__file__).with_name("peer")
SECONDS, REPEATS = 4, 7


def rate(kind, port, tables, seconds=SECONDS):
    command = [need("node"), "drive.js", kind, *map(str, (port, tables, seconds))]
    return float(subprocess.check_output(command, cwd=PEER, timeout=seconds + 60))


@contextmanager
def serving_the_peer():
    node, port = need("node"), free_port()
    subprocess.run([need("npm"), "ci", "--silent", "--ignore-scripts"], cwd=PEER, check=True)
    peer = subprocess.Popen([node, "server.js", str(port)], cwd=PEER, stdout=subprocess.DEVNULL)
    try:
        eventually(lambda: is_listened_on(port))
        yield port
    finally:
        peer.kill()
        peer.wait()


def against_the_peer(folder):
    with serving_the_peer() as peer, serving(Location(folder / "peer")) as ceelo:
        sides = ("ceelo", ceelo.port), ("boardgame", peer)
        for side in sides:  # This warms up Node's JIT compiler.
            rate(*side, 8)
        for tables in (64, 8):
            figures, ratio = paired(REPEATS, *(partial(rate, *it, tables) for it in sides))
            measure = f"commands a second on the socket at {tables} tables, against boardgame.io"
            report(measure, figures, ratio)
