"""Requests to a party who is not trusted: no reply can be endless, huge or slow for long.

httpx limits only the wait for each read, which a byte now and then defeats, and unpacks gzip with
no limit. So a watchdog cuts the connection at a deadline, and the unpacking is done here.
"""

import re
import socket
import ssl
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

import httpx

from ceelo_es import __version__
from ceelo_es.errors import Unusable

_PIECE_BYTES = 64 * 1024
_HOST = re.compile(rb"[\w.:-]+")


class BadAnswer(Unusable):
    """Another try may go better."""


class NoAnswer(BadAnswer):
    pass


class TooSlow(NoAnswer):
    pass


class TooLarge(BadAnswer):
    pass


class Bounds(NamedTuple):
    seconds: float  # to connect, for the whole exchange after that, and for any silence in it
    bytes: int  # unpacked
    bytes_a_second: int | None = None  # each so many that arrive earn one more second


class Answer:
    def __init__(self, response: httpx.Response, bounds: Bounds, watchdog: "_Watchdog") -> None:
        self.status = response.status_code
        self._response, self._bounds, self._watchdog = response, bounds, watchdog

    def whole(self, most_bytes: int | None = None) -> bytes:
        return b"".join(self.pieces(most_bytes))

    def pieces(self, most_bytes: int | None = None) -> Iterator[bytes]:
        most, rate, count = most_bytes or self._bounds.bytes, self._bounds.bytes_a_second, 0
        for piece in self._unpacked():
            if (count := count + len(piece)) > most:
                raise TooLarge(f"Its reply is over {most} bytes.")
            if rate:
                self._watchdog.seconds += len(piece) / rate
            yield piece
        if self._watchdog.has_cut:  # which ends a reply of no stated length as if it were whole
            raise httpx.ReadTimeout("cut")

    def _unpacked(self) -> Iterator[bytes]:
        encoding = self._response.headers.get("Content-Encoding", "identity").lower()
        if encoding == "identity":
            yield from self._response.iter_raw()
            return
        if encoding != "gzip":
            raise BadAnswer(f"Its reply is packed as {encoding[:40]!r}, which was not asked for.")
        gzip = zlib.decompressobj(16 + zlib.MAX_WBITS)
        try:
            for packed in self._response.iter_raw():
                while piece := gzip.decompress(packed, _PIECE_BYTES):
                    yield piece
                    packed = gzip.unconsumed_tail
                if gzip.eof:
                    return
        except zlib.error:
            raise BadAnswer("Its reply is not the gzip that it claims to be.") from None
        raise httpx.ReadError("the reply was cut off")


def is_address(url: str) -> bool:
    try:
        address = httpx.URL(url)
        has_host = bool(_HOST.fullmatch(address.raw_host)) and 0 < (address.port or 80) < 2**16
    except (httpx.InvalidURL, ValueError):
        return False
    return address.scheme in ("http", "https") and has_host and not {"?", "#"} & set(url)


@contextmanager
def request(
    url: str, bounds: Bounds, headers: Mapping[str, str] | None = None, body: bytes | None = None
) -> Iterator[Answer]:
    """A POST if it has a body. No redirect is followed. Its errors call the other party "it"."""
    ours = {"User-Agent": f"ceelo/{__version__}", "Accept-Encoding": "gzip", **(headers or {})}
    with closing(_Watchdog(bounds.seconds)) as watchdog:
        try:
            with (
                httpx.Client(verify=_certificates(), timeout=bounds.seconds) as client,
                client.stream(
                    "GET" if body is None else "POST",
                    url,
                    headers=ours,
                    content=body,
                    extensions={"trace": watchdog.trace},
                ) as response,
            ):
                yield Answer(response, bounds, watchdog)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            if watchdog.has_cut or isinstance(error, httpx.TimeoutException):
                raise TooSlow(f"It is too slow: it may take {_allowance(bounds)}.") from None
            cause = repr(str(error)[:200] or type(error).__name__)[1:-1]
            raise NoAnswer(f"No whole reply came from it ({cause}).") from None


def _allowance(bounds: Bounds) -> str:
    more = f", and 1 s more for each {bounds.bytes_a_second} bytes" if bounds.bytes_a_second else ""
    return f"{bounds.seconds:g} s{more}"


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class _Watchdog:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds  # from the connection on
        self.has_cut = False
        self._done = threading.Event()

    def trace(self, event: str, details: dict[str, Any]) -> None:
        """httpx tells it of each step. It takes a copy of the socket, which TLS will replace."""
        if event.endswith(".connect_tcp.complete"):
            connection = details["return_value"].get_extra_info("socket").dup()
            threading.Thread(target=self._watch, args=(connection,), daemon=True).start()

    def close(self) -> None:
        self._done.set()

    def _watch(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            waited = 0.0
            while (allowed := self.seconds) > waited:
                if self._done.wait(allowed - waited):
                    return
                waited = allowed
            self.has_cut = True
            connection.shutdown(socket.SHUT_RDWR)
