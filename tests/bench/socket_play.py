"""Measures commands on the socket: one socket against many, and against boardgame.io."""

import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ceelo_es.store.location import Location
from tests.bench import socket_load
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


def one_socket_against_many(folder):
    """Each socket has a club of its own, so that both sides send every event in one feed."""
    with serving(Location(folder / "studios")) as server:
        clubs = [server.staff("club", "Studio") for _ in range(64)]
        one = partial(socket_load.play, server, clubs[:1], 64, 2)
        many = partial(socket_load.play, server, clubs, 1, 2)
        measure = "commands a second on one socket with 64 in flight, against 64 sockets"
        report(measure, *paired(REPEATS, one, many), "≥ 0.8")


def against_the_peer(folder):
    one_socket_against_many(folder)  # This goes first, since the rest is skipped without Node.js.
    with serving_the_peer() as peer, serving(Location(folder / "peer")) as ceelo:
        sides = ("ceelo", ceelo.port), ("boardgame", peer)
        for side in sides:  # This warms up Node's JIT compiler.
            rate(*side, 8)
        for tables, target in ((64, "≥ 0.55"), (8, None)):
            figures, ratio = paired(REPEATS, *(partial(rate, *it, tables) for it in sides))
            measure = f"commands a second on the socket at {tables} tables, against boardgame.io"
            report(measure, figures, ratio, target)
