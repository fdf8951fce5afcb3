"""A TCP proxy that imitates an unreliable network between a browser and the tests' server."""

import re
import socket
import threading
import time
from contextlib import suppress

_REQUEST = re.compile(rb"(GET|POST) (\S+) HTTP/1\.1\r\n")

# These are the ways in which a request can fail.
LOST = "it never reaches the server, and the connection breaks"
REPLY_CUT = "the server acts, and the connection breaks"
REPLY_SWALLOWED = "the server acts, and nothing comes back"
REPLY_HALVED = "the connection breaks half way through the reply"


class Network:
    def __init__(self, port):
        self.passes_sockets = True
        self.is_silent = False  # While this is set, all data is dropped but no connection breaks.
        self.delay_seconds = 0  # This delays only the replies to commands.
        self.requests = []  # Each has the form "GET /path?query".
        self._fates, self._open, self._lock = [], set(), threading.Lock()
        self._server, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def spoil(self, pattern, fate, times=float("inf")):
        """Makes the next `times` requests that match the pattern fail in the way `fate` says."""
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
            while browser := self._listener.accept()[0]:
                try:
                    server = socket.create_connection(("127.0.0.1", self._server))
                except OSError:
                    _break(browser)
                    continue
                self._open |= {browser, server}
                latest = {"request": "", "fate": None, "dead": False}
                for way in (self._forward_requests, self._forward_replies):
                    work = (way, browser, server, latest)
                    threading.Thread(target=self._run, args=work, daemon=True).start()

    def _run(self, way, browser, server, latest):
        with suppress(OSError):
            way(browser, server, latest)
        _break(server)
        if not (latest["dead"] and way == self._forward_replies):
            _break(browser)

    def _forward_requests(self, browser, server, latest):
        while data := browser.recv(65536):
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
                server.sendall(data)

    def _forward_replies(self, browser, server, latest):
        while data := server.recv(65536):
            if latest["fate"] == REPLY_HALVED:
                browser.sendall(data[: -max(1, len(data.partition(b"\r\n\r\n")[2]) // 2)])
            if latest["fate"] in (REPLY_CUT, REPLY_HALVED):
                return
            # A reply may arrive in several pieces, and only its first is delayed.
            if latest["request"].startswith("POST") and data.startswith(b"HTTP/1.1 "):
                time.sleep(self.delay_seconds)
            latest["dead"] |= self.is_silent or latest["fate"] == REPLY_SWALLOWED
            if not latest["dead"]:
                browser.sendall(data)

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
