"""A TCP proxy that puts a network's delay between a server and its database."""

import multiprocessing
import select
import socket
import time
from collections import deque
from contextlib import suppress


class DelayProxy:
    """Delays all traffic by `seconds` in each direction, in a process of its own."""

    def __init__(self, port, seconds):
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        arguments = self._listener, port, seconds
        self._process = multiprocessing.Process(target=_forward, args=arguments, daemon=True)

    def __enter__(self):
        self._process.start()
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()
        self._listener.close()

    def before(self, url):
        """Returns the URL that reaches the same database through this proxy."""
        return url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")


def _forward(listener, port, seconds):
    """Uses `select`, because the other ways to wait round a timeout up to a whole millisecond."""
    other_end = {}
    in_transit = deque()  # Each entry is the time when it is due, its destination and its bytes.
    while True:
        timeout = max(0, in_transit[0][0] - time.perf_counter()) if in_transit else None
        for source in select.select([listener, *other_end], [], [], timeout)[0]:
            if source is listener:
                client, database = (
                    listener.accept()[0],
                    socket.create_connection(("127.0.0.1", port)),
                )
                other_end |= {client: database, database: client}
                for end in (client, database):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                continue
            data = b""
            with suppress(OSError):
                data = source.recv(2**18)
            in_transit.append((time.perf_counter() + seconds, other_end[source], data))
            if not data:
                del other_end[source]
        while in_transit and in_transit[0][0] <= time.perf_counter():
            _, destination, data = in_transit.popleft()
            with suppress(OSError):
                if data:
                    destination.sendall(data)
                else:
                    destination.shutdown(socket.SHUT_WR)
