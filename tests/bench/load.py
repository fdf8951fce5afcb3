"""Generates load by playing matches over HTTP. It shares the machine, so it is kept light."""

import os
import selectors
import socket
import time
from collections import defaultdict
from itertools import cycle, islice
from typing import NamedTuple

import msgspec

from tests.bench.measuring import p99_ms
from tests.support import sealing


class _Turn(msgspec.Struct):
    seat: int


class _Match(msgspec.Struct):
    id: str
    turn: _Turn | None


class _Played(msgspec.Struct):
    match: _Match


_read = msgspec.json.Decoder(_Played).decode


class Run(NamedTuple):
    per_second: float
    p99_ms: float
    commands: int


def whole_matches(users, finished):
    """Yields each request, and is sent its reply's body."""
    while True:
        body = yield "/v1/matches", users[0], '{"rules": "ny", "rounds": 5, "stake": 10}'
        path = f"/v1/matches/{_read(body).match.id}"
        yield f"{path}/join", users[1], '{"seed": "guest"}'
        match = _read((yield f"{path}/start", users[0], '{"seed": "host"}')).match
        while match.turn:
            match = _read((yield f"{path}/roll", users[match.turn.seat], "{}")).match
        finished.append(match.id)


def street_matches(users, finished, sealed):
    """Works like `whole_matches`. The client's signing shares the machine, so it counts too."""

    def send(path, user, body):
        reply = yield path, user, msgspec.json.encode(body).decode()
        return msgspec.json.decode(reply)["match"]

    options = {"rules": "street", "buy_in": 100, "rounds": 10, "sealed": sealed}
    while True:
        match = yield from send("/v1/matches", users[0], options)
        path = f"/v1/matches/{match['id']}"
        for action, user in (("join", users[1]), ("start", users[0])):
            match = yield from send(f"{path}/{action}", user, sealing.sitting(match, user.id, "s"))
        while turn := match["turn"]:
            body = sealing.moving(match, min(1, turn["max"] or 0))
            match = yield from send(f"{path}/{turn['action']}", users[turn["seat"]], body)
        finished.append(match["id"])


class _Table:
    """Has a connection to each of `ports`. Its players take them in turn, and each keeps theirs."""

    def __init__(self, ports, script):
        self.script = script
        self.sockets = [socket.create_connection(("127.0.0.1", port)) for port in ports]
        for each in self.sockets:
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket_of = defaultdict(cycle(self.sockets).__next__)

    def send(self, body):
        path, user, text = self.script.send(body)
        self.received, self.sent = b"", time.perf_counter()
        method = "POST" if text else "GET"
        self.socket = self._socket_of[user.id]
        self.socket.sendall(
            f"{method} {path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {user.token}\r\n"
            f"Idempotency-Key: {os.urandom(16).hex()}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(text)}\r\n\r\n{text}".encode()
        )

    def reply(self):
        """Returns the response body, or None until all of it has arrived."""
        more = self.socket.recv(65536)
        assert more, "the server closed the connection"
        self.received += more
        head, _, body = self.received.partition(b"\r\n\r\n")
        if not body.endswith(b"\n"):
            return None
        assert head[9:11] == b"20", self.received
        return body


def drive(servers, scripts, seconds, settle=lambda: None, split=False):
    """Runs each script on its own connection. The clock stops only after `settle`.

    With `split`, a script's two players are on different servers, as behind a load balancer.
    """
    ports = cycle(server.port for server in servers)
    tables = [_Table(list(islice(ports, 2 if split else 1)), script) for script in scripts]
    waits, started = [], time.perf_counter()
    with selectors.DefaultSelector() as selector:
        for table in tables:
            for each in table.sockets:
                selector.register(each, selectors.EVENT_READ, table)
            table.send(None)
        while selector.get_map():
            for key, _ in selector.select():
                if body := key.data.reply():
                    now = time.perf_counter()
                    waits.append(now - key.data.sent)
                    if now - started < seconds:
                        key.data.send(body)
                    else:
                        for each in key.data.sockets:
                            selector.unregister(each).fileobj.close()
    settle()
    return Run(len(waits) / (time.perf_counter() - started), p99_ms(waits), len(waits))


def play(servers, tables, seconds, finished=None, proves=True, script=whole_matches, split=False):
    """Registers new players for each run, so that long wallets never slow the baseline."""
    finished = [] if finished is None else finished
    scripts = [script(servers[0].players(2), finished) for _ in range(tables)]

    def catch_up():
        assert servers[0].get("/v1/log/checkpoint").status == 200  # It waits for the projections.

    return drive(servers, scripts, seconds, *[catch_up] * proves, split=split)
