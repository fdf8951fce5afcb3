"""What sockets cost: a thousand that are idle, and one that never reads."""

import multiprocessing
import selectors
import threading
import time
from contextlib import contextmanager
from statistics import mean, median

from ceelo_es.domain.times import to_micros
from ceelo_es.store.location import Location
from tests.bench.measuring import p99_ms, report, serving
from tests.support.sockets import Socket, bare_socket
from tests.support.tools import allow_many_connections

IDLE, TURNS, PAYMENTS = 1000, 5, 200


def _idle(server, crowd, pipe):
    allow_many_connections()
    with selectors.DefaultSelector() as selector:
        for who in crowd:
            selector.register(bare_socket(server, token=who.token), selectors.EVENT_READ)
        pipe.send("ready")
        while not pipe.poll(0.2):
            for key, _ in selector.select(0):
                assert key.fileobj.recv(4096).endswith(b'{"beat":true}')


@contextmanager
def _idle_sockets(server, crowd):
    near, far = multiprocessing.Pipe()
    holder = multiprocessing.Process(target=_idle, args=(server, crowd, far))
    holder.start()
    near.recv()
    yield
    near.send("done")
    holder.join()
    assert holder.exitcode == 0


def _timed_payments(server, payer, payee):
    waits = []
    for _ in range(PAYMENTS):
        time.sleep(0.03)
        started = time.perf_counter()
        server.pay(payer, payee, 1).ok()
        waits.append(time.perf_counter() - started)
    return mean(waits)


def _delays_of_news(server, listening_at, payer, payee):
    """From each event's own time, which is taken just before its commit, to its arrival."""
    delays = []
    with Socket(listening_at, payee) as line:
        paying = threading.Thread(target=_timed_payments, args=(server, payer, payee))
        paying.start()
        while len(delays) < PAYMENTS:
            line.hear()
            now = time.time()
            fresh = line.items[len(delays) :]
            delays += [now - to_micros(item["event"]["time"]) / 1e6 for item in fresh]
        paying.join()
    return delays


def sockets(folder):
    location = Location(folder / "sockets")
    with serving(location) as server:
        ada, ben, *crowd = server.players(IDLE + 2)
        turns, here, there, held = [], [], [], 0
        for _ in range(TURNS):
            quiet = _timed_payments(server, ada, ben)
            with _idle_sockets(server, crowd):
                turns.append((_timed_payments(server, ada, ben), quiet))
                here += _delays_of_news(server, server, ada, ben)
                held = max(held, server.megabytes())
            time.sleep(1)  # for the server to close them
        with _idle_sockets(server, crowd), serving(location) as other:
            for _ in range(TURNS):
                there += _delays_of_news(other, server, ada, ben)
    for delays, where in ((here, "its own server"), (there, "another server")):
        measure = f"p99 of news from {where}, beside 1,000 idle sockets"
        report(measure, f"median {median(delays) * 1000:.0f} ms", p99_ms(delays), "≤ 100", " ms")
    busy, quiet = map(median, zip(*turns, strict=True))
    measure = "a command's mean time with 1,000 idle sockets, against none"
    ratio = median(with_them / without for with_them, without in turns)
    report(measure, f"{busy * 1000:.2f} / {quiet * 1000:.2f} ms", ratio, "< 1.3")
    report("memory with 1,000 idle sockets", "", held, "< 150", " MB")
    _never_read(folder)


def _never_read(folder):
    """Two servers get the same events. On one, their player has a socket and does not read it."""

    def flood(server, who):
        match = server.create(who, "pot", seats=8, bots=7, rounds=100, auto_start=True)
        return server.act(match, "leave", who).ok()["match"]["version"]

    with serving(Location(folder / "unread")) as server, serving(Location(folder / "none")) as twin:
        deaf, same = server.register(), twin.register()
        with bare_socket(server, token=deaf.token):
            events = 0
            while events < 200_000:
                events += flood(server, deaf)
                flood(twin, same)
            more = server.peak_megabytes() - twin.peak_megabytes()
            dropped = "ceelo_open_listeners 0" in server.get("/metrics").text
    measure = "peak memory with a socket that never reads, against none"
    report(measure, f"{events:,} events; dropped: {dropped}", more, "< 30", " MB", dropped)
