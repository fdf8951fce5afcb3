"""HTTP requests to an untrusted server, with limits on the response's size and duration.

httpx only limits the wait for each read, which a server defeats by sending a byte now and then. It
also decompresses gzip without a limit. So a watchdog thread closes the connection at a deadline,
and this module does the decompression.
"""

import socket
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

import httpx

from ceelo_es import __version__, network
from ceelo_es.errors import Unusable

_CHUNK_BYTES = 64 * 1024
_TICK_SECONDS = 0.1
_HEADERS = {"User-Agent": f"ceelo/{__version__}", "Accept-Encoding": "gzip"}


class BadResponse(Unusable):
    """The response is unusable. A retry may succeed."""


class NoResponse(BadResponse):
    """The connection failed, or it ended before the response did."""


class TooSlow(NoResponse):
    """The request timed out."""


class TooLarge(BadResponse):
    """The response is over its size limit."""


class Bounds(NamedTuple):
    # The timeout for connecting, for the whole exchange after that, and for any one read.
    seconds: float
    bytes: int  # The maximum size of the body, after decompression.
    # If this is set, each such number of bytes received extends the timeout by one second.
    bytes_per_second: int | None = None


class BoundedResponse:
    """A response whose body is read within the bounds."""

    def __init__(self, response: httpx.Response, bounds: Bounds, watchdog: "_Watchdog") -> None:
        self.status = response.status_code
        self.retry_after = network.retry_after_seconds(response.headers.get("Retry-After"))
        self._response, self._bounds, self._watchdog = response, bounds, watchdog

    def read(self, max_bytes: int | None = None) -> bytes:
        return b"".join(self.chunks(max_bytes))

    def chunks(self, max_bytes: int | None = None) -> Iterator[bytes]:
        max_bytes = max_bytes or self._bounds.bytes
        rate, count = self._bounds.bytes_per_second, 0
        for chunk in self._decompressed_chunks():
            if (count := count + len(chunk)) > max_bytes:
                raise TooLarge(f"The response is over {max_bytes:,} bytes.")
            if rate:
                self._watchdog.seconds += len(chunk) / rate
            yield chunk
        # Without a Content-Length, a body that the watchdog cut off would look complete.
        if self._watchdog.has_fired:
            raise httpx.ReadTimeout("cut")

    def _decompressed_chunks(self) -> Iterator[bytes]:
        """Decompresses the body in small chunks, so that a gzip bomb cannot fill the memory."""
        encoding = self._response.headers.get("Content-Encoding", "identity").lower()
        if encoding == "identity":
            yield from self._response.iter_raw()
            return
        if encoding != "gzip":
            raise BadResponse(
                f"The response has the Content-Encoding {encoding[:40]!r}, which was not requested."
            )
        gzip = zlib.decompressobj(16 + zlib.MAX_WBITS)
        try:
            for compressed in self._response.iter_raw():
                while chunk := gzip.decompress(compressed, _CHUNK_BYTES):
                    yield chunk
                    compressed = gzip.unconsumed_tail
                if gzip.eof:
                    return
        except zlib.error:
            raise BadResponse(
                "The response claims to be gzip, but cannot be decompressed."
            ) from None
        raise httpx.ReadError("the response was cut off")


class Session:
    """Sends requests to one URL, one at a time, and keeps the connection open between them."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._client: httpx.Client | None = None
        self._watchdog = _Watchdog()

    def close(self) -> None:
        if self._client:
            self._client.close()

    @contextmanager
    def request(
        self, bounds: Bounds, headers: Mapping[str, str] | None = None, body: bytes | None = None
    ) -> Iterator[BoundedResponse]:
        """Sends a GET, or a POST if there is a body. Redirects are not followed.

        Error messages do not name the server, so the caller should say which request failed.
        """
        watchdog = self._watchdog
        with watchdog.timing(bounds.seconds):
            try:
                self._client = self._client or network.http_client(self._url, headers=_HEADERS)
                with self._client.stream(
                    "GET" if body is None else "POST",
                    self._url,
                    headers=headers,
                    content=body,
                    timeout=bounds.seconds,
                    extensions={"trace": watchdog.trace},
                ) as response:
                    yield BoundedResponse(response, bounds, watchdog)
            except (*network.REQUEST_ERRORS, httpx.InvalidURL, UnicodeError) as error:
                if watchdog.has_fired or isinstance(error, httpx.TimeoutException):
                    raise TooSlow(
                        f"The request timed out: the limit is {_describe_timeout(bounds)}."
                    ) from None
                cause = repr(str(error)[:200] or type(error).__name__)[1:-1]
                raise NoResponse(f"No complete response was received ({cause}).") from None


@contextmanager
def request(
    url: str, bounds: Bounds, headers: Mapping[str, str] | None = None, body: bytes | None = None
) -> Iterator[BoundedResponse]:
    """Sends one request, on a connection of its own."""
    with closing(Session(url)) as session, session.request(bounds, headers, body) as response:
        yield response


def _describe_timeout(bounds: Bounds) -> str:
    rate = bounds.bytes_per_second
    more = f", and 1 s more for each {rate:,} bytes" if rate else ""
    return f"{bounds.seconds:g} s{more}"


class _Watchdog:
    """Shuts down the socket of a session's current request when its time is up.

    Starting a thread costs more than a short request, so one thread serves a whole run of requests.
    It ends at the first tick that finds none in progress.
    """

    def __init__(self) -> None:
        self.seconds = 0.0  # The time counts from the moment of connecting. A reader may extend it.
        self.has_fired = False
        self._last_socket: socket.socket | None = None
        self._lock = threading.Lock()  # It guards the next three.
        self._watched: socket.socket | None = None
        self._waited_seconds = 0.0
        self._is_running = False

    @contextmanager
    def timing(self, seconds: float) -> Iterator[None]:
        self.seconds, self.has_fired = seconds, False
        try:
            yield
        finally:
            self._watch(None)

    def trace(self, event: str, details: dict[str, Any]) -> None:
        """Starts the timer when httpx has connected, or begins to send on a kept connection."""
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            self._last_socket = details["return_value"].get_extra_info("socket")
        is_reusing = event.endswith(".send_request_headers.started") and not self._watched
        if event.endswith(".connect_tcp.complete") or is_reusing:
            self._watch(self._last_socket)

    def _watch(self, connection: socket.socket | None) -> None:
        """Keeps a duplicate of the socket, because TLS replaces the original object."""
        with self._lock:
            if self._watched:
                self._watched.close()
            self._watched = connection and socket.socket(fileno=socket.dup(connection.fileno()))
            # A running thread is part of the way through a tick, so that tick does not count.
            self._waited_seconds = -_TICK_SECONDS if self._is_running else 0
            if connection and not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        never_set = threading.Event()
        while not never_set.wait(_TICK_SECONDS):
            with self._lock:
                if not self._watched:
                    self._is_running = False
                    return
                self._waited_seconds += _TICK_SECONDS
                if self._waited_seconds >= self.seconds:
                    self.has_fired = True
                    with suppress(OSError):
                        self._watched.shutdown(socket.SHUT_RDWR)
