"""A TCP proxy for PostgreSQL, which counts round trips, stalls, or drops a commit's reply."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, port):
        self.loses_a_commits_reply = False  # This resets itself after one reply.
        self.round_trips = 0
        self._awaiting_reply = set()  # These are the clients' sockets.
        self.flowing = threading.Event()
        self.flowing.set()
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self._listener.close()

    def before(self, url):
        """Returns the URL that reaches the same database through this proxy."""
        return url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                database = socket.create_connection(("127.0.0.1", self._port))
                for end in (client, database):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for ends in ((client, database, False), (database, client, True)):
                    threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _forward(self, source, target, from_database):
        with suppress(OSError), source:
            while data := source.recv(65536):
                if from_database and self.loses_a_commits_reply and b"COMMIT\0" in data:
                    self.loses_a_commits_reply = False
                    break
                if from_database:
                    self._awaiting_reply.discard(target)
                elif source not in self._awaiting_reply:
                    self._awaiting_reply.add(source)
                    self.round_trips += 1
                self.flowing.wait()
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)
