"""A SOCKS5 proxy on the loopback interface, which leads to one local port whatever it is asked."""

import socket
import threading
from contextlib import suppress


class SocksProxy:
    def __init__(self, port):
        self.connections = 0
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.url = f"socks5://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):  # No login, and then success.
                    client.recv(512)
                    client.sendall(answer)
                self.connections += 1
                server = socket.create_connection(("127.0.0.1", self._port))
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=_forward, args=ends, daemon=True).start()


def _forward(source, target):
    with suppress(OSError), source:
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)
