"""Ways in which one caller, within the default limits, could stall the rest.

Each takes a server on the store of `big_match`, and how long to keep it up.
"""

import json
import multiprocessing
import selectors
import socket
import time
from collections import Counter
from contextlib import ExitStack, suppress
from typing import NamedTuple

from tests.support.client import mover
from tests.support.sockets import bare_socket, frame, frame_header, upgraded
from tests.support.tools import allow_many_connections

# The busy caller has a loopback address of their own. Bystanders come from 127.0.0.1.
BUSY_ADDRESS = "127.0.0.2"


def connect(server, source=BUSY_ADDRESS):
    return socket.create_connection(("127.0.0.1", server.port), 60, (source, 0))


def request(method, path, who=None, body=None, **headers):
    text = "" if body is None else json.dumps(body)
    lines = [f"{method} {path} HTTP/1.1", "Host: x", f"Content-Length: {len(text)}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    lines += [f"Authorization: Bearer {who.token}"] if who else []
    return "\r\n".join([*lines, "", text]).encode()


class Burst:
    """Requests that are sent at once, each on a connection of its own."""

    def __init__(self, server, requests):
        allow_many_connections()
        self.connections = [connect(server) for _ in requests]
        for connection, text in zip(self.connections, requests, strict=True):
            with suppress(ConnectionError):  # The server may have refused the connection.
                connection.sendall(text)

    def statuses(self):
        """It reads no more of each reply than that."""
        found = {}
        with selectors.DefaultSelector() as selector:
            for connection in self.connections:
                selector.register(connection, selectors.EVENT_READ)
            while len(found) < len(self.connections):
                ready = selector.select(120)
                assert ready, "some requests were never answered"
                for key, _ in ready:
                    found[key.fileobj] = int(key.fileobj.recv(12)[9:])
                    selector.unregister(key.fileobj)
        return [found[connection] for connection in self.connections]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for connection in self.connections:
            connection.close()


def _again_and_again(server, requests, seconds):
    told, end = Counter(), time.monotonic() + seconds
    while time.monotonic() < end:
        with Burst(server, requests) as burst:
            told.update(burst.statuses())
        time.sleep(0.5)
    return told


def _never_read(server, requests, seconds):
    with Burst(server, requests) as burst:
        told = Counter(burst.statuses())
        time.sleep(seconds)
    return told


def unread_streams(server, store, seconds):
    return _never_read(server, [request("GET", f"/v1/matches/{store.big}/stream")] * 50, seconds)


def unread_sockets(server, store, seconds):
    """Each asks for all of a long feed, and for the big match as well."""
    with ExitStack() as opened:
        for _ in range(50):
            line = opened.enter_context(bare_socket(server, token=store.players[0].token, after=-1))
            line.sendall(frame(watch=store.big))
        time.sleep(seconds)
    return Counter()


def whole_feeds(server, store, seconds):
    pages = [
        request("GET", f"/v1/me/feed?after={n}000&limit=1000", store.players[0])
        for n in range(1, 13)
    ]
    return _again_and_again(server, pages, seconds)


def unread_exports(server, store, seconds):
    paths = ("log", "events.csv", "ledger.csv", "ledger.journal") * 3
    exports = [request("GET", f"/v1/audit/{path}", store.auditor) for path in paths]
    return _never_read(server, exports, seconds)


def unread_replays(server, store, seconds):
    return _never_read(server, [request("GET", f"/v1/matches/{store.big}/replay")] * 24, seconds)


def refused_disputes(server, store, seconds):
    claim = {"match": store.big, "round": 1, "reason": "Why?"}
    disputes = [request("POST", "/v1/disputes", store.outsider, claim)] * 64
    return _again_and_again(server, disputes, seconds)


def repeated_keys(server, store, seconds):
    match = server.state({"id": store.big})
    turn, who = match["turn"], mover(match, store.players)
    path, body = f"/v1/matches/{store.big}/{turn['action']}", {"amount": turn["min"]}
    server.post(path, who, body, Idempotency_Key="once").ok()
    repeats = [request("POST", path, who, body, Idempotency_Key="once")] * 32
    return _again_and_again(server, repeats, seconds)


def rematches(server, store, seconds):
    asking = [request("POST", f"/v1/matches/{store.rematched}/rematch", store.players[0])] * 32
    return _again_and_again(server, asking, seconds)


def abandoned_replays(server, store, seconds):
    end, replays = time.monotonic() + seconds, [request("GET", f"/v1/matches/{store.big}/replay")]
    while time.monotonic() < end:
        with Burst(server, replays * 24):
            time.sleep(0.5)
    return Counter()


def scrubbing(server, store, seconds):
    path, version = f"/v1/matches/{store.big}/replay", server.state({"id": store.big})["version"]
    steps = [request("GET", f"{path}?round=0&version={n}") for n in range(1, version, 500)]
    known = [request("GET", path, If_None_Match=f'"{version}"')] * 12
    hidden = [request("GET", f"/v1/matches/{store.private}/replay")] * 12
    return _again_and_again(server, steps + known + hidden, seconds)


def polled_frames(server, store, seconds):
    path, version = f"/v1/matches/{store.big}/frames", server.state({"id": store.big})["version"]
    late = [request("GET", f"{path}?after={version - n}") for n in range(1, 25)]
    return _again_and_again(server, late, seconds)


def pages_of_disputes(server, store, seconds):
    told, end = Counter(), time.monotonic() + seconds
    while time.monotonic() < end:
        page = server.get("/v1/disputes", store.auditor)
        told[page.status] += 1
        assert page.body.count(b'"evidence":') == 100
    return told


def many_commands(server, store, seconds):
    payment = {"to": store.outsider.id, "amount": 1}
    payments = [request("POST", "/v1/transfers", who, payment) for who in store.bettors[:7]]
    with Burst(server, payments * 1000) as burst:
        return Counter(burst.statuses())


def unfinished_messages(server, store, seconds):
    """Anonymous sockets each begin a message and never end it: some huge, some within the limit."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with ExitStack() as opened:
            for size in [60 * 2**20] * 33 + [120 * 1024] * 200:
                line = opened.enter_context(upgraded(connect(server)))
                with suppress(ConnectionError):
                    line.sendall(frame_header(size) + bytes(min(size - 1, 4 * 2**20)))
            time.sleep(1)
    return Counter()


def silent_connections(server, store, seconds):
    """One address opens more connections than the server keeps, and sends nothing on them."""
    with Burst(server, [b""] * 5000):
        time.sleep(seconds)
    return Counter()


def _open_tables(server, host, options, then, seconds):
    told, end = Counter(), time.monotonic() + seconds
    while time.monotonic() < end:
        made = server.post("/v1/matches", host, options)
        told[made.status] += 1
        if made.status == 201:
            for action in then:
                server.act(made.json["match"], action, host)
        else:
            time.sleep(0.1)
    return told


def bot_tables(server, store, seconds):
    options = {"rules": "street", "seats": 8, "bots": 7, "rounds": 100, "buy_in": 1000}
    return _open_tables(server, store.outsider, options | {"turn_seconds": 1}, ["start"], seconds)


def bot_pots_left(server, store, seconds):
    options = {"rules": "pot", "seats": 8, "bots": 7, "rounds": 100, "stake": 1}
    return _open_tables(server, store.outsider, options, ["start", "leave"], seconds)


class Witnessed(NamedTuple):
    """What a bystander met meanwhile."""

    told: Counter  # the statuses that the busy caller got
    statuses: Counter
    commands: list[float]  # the seconds of each
    reads: list[float]
    grew_megabytes: float


def beside(crowding, server, store, seconds):
    """A bystander pays, and reads their wallet, ledger and the server's health, to its end."""
    ada, ben = store.bystanders
    paths = ["/v1/me", f"/v1/players/{ada.id}/ledger?order=newest&limit=10", "/healthz"]
    for path in paths * 3:
        server.pay(ada, ben, 1).ok(), server.get(path, ada).ok()
    before = server.megabytes()
    statuses, commands, reads = Counter(), [], []

    def timed(waits, ask, *arguments):
        started = time.perf_counter()
        statuses[ask(*arguments).status] += 1
        waits.append(time.perf_counter() - started)

    near, far = multiprocessing.Pipe()
    context = multiprocessing.get_context("fork")
    other = context.Process(target=lambda: far.send(crowding(server, store, seconds)))
    other.start()
    far.close()
    end = time.monotonic() + seconds
    try:
        while other.is_alive() or time.monotonic() < end:
            timed(commands, server.pay, ada, ben, 1)
            timed(reads, server.get, paths[len(reads) % len(paths)], ada)
            time.sleep(0.1 if len(reads) > 400 else 0.02)  # within their own rate limit
        return Witnessed(near.recv(), statuses, commands, reads, server.peak_megabytes() - before)
    finally:
        with suppress(ProcessLookupError):
            other.kill()
