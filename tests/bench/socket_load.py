"""Generates load by playing matches on clubs' sockets. Each match has one command in flight."""

import os
import selectors
import socket
import time

import msgspec
from websockets.frames import Opcode
from websockets.protocol import CLIENT, Protocol

from tests.bench.load import whole_matches
from tests.support.sockets import bare_socket, frame


class _Message(msgspec.Struct):
    """A page of the feed, or a heartbeat, has no `ref`."""

    ref: int | None = None
    status: int = 0
    body: msgspec.Raw = msgspec.Raw()


_read = msgspec.json.Decoder(_Message).decode


class PlayingSocket:
    """Sends commands and reads their responses. It reads its feed too, and discards it."""

    def __init__(self, server, who):
        self.socket = bare_socket(server, token=who.token)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = Protocol(CLIENT, max_size=None)

    def post(self, ref, path, text, **more):
        body, key = msgspec.json.decode(text), os.urandom(16).hex()
        self.socket.sendall(frame(ref=ref, post=path, body=body, key=key, **more))

    def replies(self):
        received = self.socket.recv(2**18)
        assert received, "the server closed the socket"
        self._protocol.receive_data(received)
        for pong in self._protocol.data_to_send():
            self.socket.sendall(pong)
        frames = self._protocol.events_received()
        messages = [_read(it.data) for it in frames if it.opcode is Opcode.TEXT]
        replies = [message for message in messages if message.ref is not None]
        assert all(it.status < 300 for it in replies), [bytes(it.body) for it in replies]
        return replies


class _Studio(PlayingSocket):
    """One club's socket. A command's `ref` is the number of its table."""

    def __init__(self, server, club, tables):
        self.scripts = [
            whole_matches([server.member(club) for _ in range(2)], []) for _ in range(tables)
        ]
        super().__init__(server, club)

    def send(self, table, last_reply):
        path, member, text = self.scripts[table].send(last_reply)
        self.post(table, path, text, player=member.id)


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
