"""Generates load by playing matches on clubs' sockets. Each match has one command in flight."""

import os
import selectors
import socket
import time

import msgspec
from websockets.protocol import CLIENT, Protocol

from tests.bench.load import whole_matches
from tests.support.sockets import bare_socket, frame


class _Message(msgspec.Struct):
    """A page of the feed, or a heartbeat, has no `ref`."""

    ref: int | None = None
    status: int = 0
    body: msgspec.Raw = msgspec.Raw()


_read = msgspec.json.Decoder(_Message).decode


class _Studio:
    """One club's socket. A command's `ref` is the number of its table."""

    def __init__(self, server, club, tables):
        self.scripts = [
            whole_matches([server.member(club) for _ in range(2)], []) for _ in range(tables)
        ]
        self.socket = bare_socket(server, token=club.token)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = Protocol(CLIENT, max_size=None)

    def send(self, table, last_reply):
        path, member, text = self.scripts[table].send(last_reply)
        body, key = msgspec.json.decode(text), os.urandom(16).hex()
        self.socket.sendall(frame(ref=table, post=path, body=body, player=member.id, key=key))

    def replies(self):
        received = self.socket.recv(2**18)
        assert received, "the server closed the socket"
        self._protocol.receive_data(received)
        messages = [_read(event.data) for event in self._protocol.events_received()]
        return [message for message in messages if message.ref is not None]


def play(server, clubs, tables_per_club, seconds):
    """Returns the commands a second. The clock stops once the projections have caught up."""
    studios = [_Studio(server, club, tables_per_club) for club in clubs]
    commands, in_flight, started = 0, len(clubs) * tables_per_club, time.perf_counter()
    with selectors.DefaultSelector() as selector:
        for studio in studios:
            selector.register(studio.socket, selectors.EVENT_READ, studio)
            for table in range(tables_per_club):
                studio.send(table, None)
        while in_flight:
            for key, _ in selector.select():
                for reply in key.data.replies():
                    assert reply.status < 300, bytes(reply.body)
                    commands += 1
                    if time.perf_counter() - started < seconds:
                        key.data.send(reply.ref, reply.body)
                    else:
                        in_flight -= 1
    assert server.get("/v1/log/checkpoint").status == 200
    rate = commands / (time.perf_counter() - started)
    for studio in studios:
        studio.socket.close()
    return rate
