"""Reads one match's stream over many connections, on one thread."""

import re
import selectors
import socket
import time

from tests.support.tools import allow_many_connections


class Watchers:
    def __init__(self, server, match, count, headers=""):
        allow_many_connections()
        self._selector, self._received = selectors.DefaultSelector(), {}
        # HTTP/1.0 has no chunked encoding, so the frames need no decoding.
        request = f"GET /v1/matches/{match['id']}/stream HTTP/1.0\r\nHost: x\r\n{headers}\r\n"
        for _ in range(count):
            connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
            connection.sendall(request.encode())
            self._received[connection] = bytearray(connection.recv(65536))
            self._selector.register(connection, selectors.EVENT_READ)

    def statuses(self):
        return [int(received.split()[1]) for received in self._received.values()]

    def listen(self, until=None, seconds=120):
        """Reads until each stream closes or sends version `until`. Returns each one's versions."""
        mark, deadline = b"id: %d\n" % (until or 0), time.monotonic() + seconds
        open_ = (key.fileobj for key in self._selector.get_map().values())
        waiting = {connection for connection in open_ if mark not in self._received[connection]}
        while waiting:
            assert time.monotonic() < deadline, f"{len(waiting)} watchers are still waiting"
            for key, _ in self._selector.select(1):
                received, more = self._received[key.fileobj], key.fileobj.recv(1 << 20)
                received += more
                if not more:
                    self._selector.unregister(key.fileobj)
                if not more or mark in received[-len(more) - len(mark) :]:
                    waiting.discard(key.fileobj)
        return [list(map(int, re.findall(rb"\nid: (\d+)\n", it))) for it in self._received.values()]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._selector.close()
        for connection in self._received:
            connection.close()
