"""An HTTP server on the loopback interface, whose responses a test supplies."""

import contextlib
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_FORWARDED_HEADERS = ("Authorization", "Ceelo-Player", "Idempotency-Key", "If-Match")


class StubServer:
    def __init__(self, answer, keep_alive=False):
        self.answer, self.port, self._server = answer, 0, None
        self._keep_alive = keep_alive
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        """Starts the server. After a `stop`, it uses the same port again."""
        stub_server, stopped = self, threading.Event()

        class Request(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1" if stub_server._keep_alive else "HTTP/1.0"
            disable_nagle_algorithm = True

            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self.stopped = stopped
                with contextlib.suppress(OSError):  # The client may disconnect first.
                    stub_server.answer(self)

            def do_POST(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        self._server, self._stopped = (
            ThreadingHTTPServer(("127.0.0.1", self.port), Request),
            stopped,
        )
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        if server := self._server:
            self._server = None
            self._stopped.set()
            server.shutdown()
            server.server_close()


def reply(request, status, body=b"", headers=None):
    request.send_response(status)
    for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
        request.send_header(name, value)
    request.end_headers()
    request.wfile.write(body)


def passing_to(api, edit=lambda path, body: body):
    """Returns a handler that proxies requests to `api`, and passes each body through `edit`."""

    def answer(request):
        headers = {
            name: value for name, value in request.headers.items() if name in _FORWARDED_HEADERS
        }
        response = api.send(request.command, request.path, headers, request.body or None)
        kind = {"Content-Type": response.headers.get("Content-Type", "")}
        reply(request, response.status, edit(request.path, response.body), kind)

    return answer


# The handlers below misbehave in ways that a client must survive.


def _endless(first, again, pause=0):
    def answer(request):
        request.wfile.write(first)
        while not request.stopped.wait(pause):
            request.wfile.write(again)

    return answer


def _gzip_bomb(request):
    gzip = zlib.compressobj(9, wbits=31)
    first, again = (gzip.compress(bytes(2**20)) + gzip.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    _endless(_OK + b"Content-Encoding: gzip\r\n\r\n" + first, again * 64)(request)


_OK = b"HTTP/1.1 200 OK\r\n"
_CHUNKED = _OK + b"Transfer-Encoding: chunked\r\n\r\n"
SLOW = {
    "silent": _endless(b"", b"", 0.02),
    "headers by the byte": _endless(_OK + b"X: ", b"x", 0.02),
    "a body by the byte": _endless(_OK + b"\r\n", b" ", 0.02),
    "a chunk's size by the byte": _endless(_CHUNKED + b"1;", b"x", 0.02),
    "endless 100s": _endless(b"", b"HTTP/1.1 100 Continue\r\n\r\n", 0.001),
    "gzip of nothing": _endless(
        _OK + b"Content-Encoding: gzip\r\n\r\n\x1f\x8b\x08" + bytes(7), b"\0\0\0\xff\xff", 0.001
    ),
}
HUGE = {"endless": _endless(_OK + b"\r\n", b"x" * 65536), "a gzip bomb": _gzip_bomb}
MALFORMED = {
    "a page": lambda request: reply(request, 200, b"<html>\x1b[2J\xff"),
    "empty": lambda request: reply(request, 200),
    "nested": lambda request: reply(request, 200, b"[" * 50_000),
    "false gzip": lambda request: reply(request, 200, b"plain", {"Content-Encoding": "gzip"}),
    "brotli": lambda request: reply(request, 200, b"plain", {"Content-Encoding": "br"}),
    "a proxy's 422": lambda request: reply(request, 422, b"<html>"),
    "a redirect": lambda request: reply(request, 302, b"", {"Location": "/elsewhere"}),
}
BROKEN = {
    "not HTTP": lambda request: request.wfile.write(b"SSH-2.0\x1b[2J\r\n\r\n"),
    "cut off": lambda request: reply(request, 200, b"ceelo/", {"Content-Length": "500"}),
    "endless headers": _endless(_OK, b"X: y\r\n" * 1000),
    "a 500": lambda request: reply(request, 500, b"\x1b[2J"),
}
