"""A poor network between a browser and the tests' own server."""

import re
import socket
import threading
import time
from contextlib import suppress

_REQUEST = re.compile(rb"(GET|POST) (\S+) HTTP/1\.1\r\n")

# What can become of a request.
LOST = "it never reaches the server, and the connection breaks"
REPLY_CUT = "the server acts, and the connection breaks"
REPLY_SWALLOWED = "the server acts, and nothing comes back"
REPLY_HALVED = "the connection breaks half way through the reply"


class Network:
    def __init__(self, port):
        self.passes_sockets = True
        self.is_silent = False  # all is swallowed, and no connection breaks
        self.delay_seconds = 0  # of the replies to commands
        self.requests = []  # as "GET /path?query"
        self._fates, self._open, self._lock = [], set(), threading.Lock()
        self._server, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def spoil(self, pattern, fate, times=float("inf")):
        """Gives this fate to the requests in which the pattern is found."""
        self._fates.append([re.compile(pattern), fate, times])

    def mend(self):
        self._fates, self.is_silent, self.delay_seconds = [], False, 0

    def seen(self, pattern):
        return [request for request in self.requests if re.search(pattern, request)]

    def close(self):
        for end in (self._listener, *self._open):
            _break(end)

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                try:
                    far = socket.create_connection(("127.0.0.1", self._server))
                except OSError:
                    _break(near)
                    continue
                self._open |= {near, far}
                latest = {"request": "", "fate": None, "dead": False}
                for way in (self._out, self._back):
                    work = (way, near, far, latest)
                    threading.Thread(target=self._run, args=work, daemon=True).start()

    def _run(self, way, near, far, latest):
        with suppress(OSError):
            way(near, far, latest)
        _break(far)
        if not (latest["dead"] and way == self._back):
            _break(near)

    def _out(self, near, far, latest):
        while data := near.recv(65536):
            if begun := _REQUEST.match(data):
                request = b" ".join(begun.groups()).decode()
                self.requests.append(request)
                latest.update(request=request, fate=self._fate_of(request))
                if not self.passes_sockets:
                    data = re.sub(rb"(?im)^(Upgrade|Connection): .*\r\n", b"", data)
            if latest["fate"] == LOST:
                return
            latest["dead"] |= self.is_silent
            if not latest["dead"]:
                far.sendall(data)

    def _back(self, near, far, latest):
        while data := far.recv(65536):
            if latest["fate"] == REPLY_HALVED:
                near.sendall(data[: -max(1, len(data.partition(b"\r\n\r\n")[2]) // 2)])
            if latest["fate"] in (REPLY_CUT, REPLY_HALVED):
                return
            if latest["request"].startswith("POST"):
                time.sleep(self.delay_seconds)
            latest["dead"] |= self.is_silent or latest["fate"] == REPLY_SWALLOWED
            if not latest["dead"]:
                near.sendall(data)

    def _fate_of(self, request):
        with self._lock:
            for rule in self._fates:
                if rule[2] > 0 and rule[0].search(request):
                    rule[2] -= 1
                    return rule[1]
        return None


def _break(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
