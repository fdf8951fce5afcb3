"""Reads a server's log over HTTP. Responses are checked for their form, but not yet verified."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import msgspec

from ceelo_es import bounded_http, limits
from ceelo_es.bounded_http import BadResponse, BoundedResponse, Bounds
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Unusable
from ceelo_es.proof import json_stream
from ceelo_es.proof.formats import FORMAT, PART_FORMAT, ExportHeading, Leaf
from ceelo_es.tlog.consistency import Proof
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.untrusted_server import ErrorResponse, UntrustedServer, decode

_SHORT_BOUNDS = Bounds(limits.SHORT_REPLY_SECONDS, limits.SHORT_REPLY_BYTES)
_PAGE_BOUNDS = Bounds(limits.SHORT_REPLY_SECONDS, limits.PAGE_ROWS * 16 * 1024)
_CUT_SHORT = json_stream.CUT_SHORT.encode()


class _Hashes(msgspec.Struct):
    proof: list[bytes]


class _Handovers(msgspec.Struct):
    handovers: list[str]


class _Named(msgspec.Struct):
    id: str
    name: str


class _PlayerPage(msgspec.Struct):
    items: list[_Named]
    next: str | None


class RemoteLog:
    def __init__(self, url: str, token: str | None = None, max_bytes: int = 0) -> None:
        """`max_bytes` limits the size of one export."""
        self._server = UntrustedServer(url, token)
        self._export_bounds = Bounds(limits.EXPORT_SECONDS, max_bytes, limits.EXPORT_BYTES_A_SECOND)

    @property
    def has_token(self) -> bool:
        return self._server.has_token

    def checkpoint(self, witnessed: bool = False) -> Checkpoint:
        with self._get("log/checkpoint", "witnessed=true" if witnessed else "") as response:
            return _parse_checkpoint(response.read().decode(errors="replace"))

    def consistency(self, old: int, size: int) -> Proof | None:
        """Returns the proof, or None if the server says that its log is too short."""
        try:
            with self._get("log/consistency", f"from={old}&to={size}") as response:
                return Proof(old, size, decode(response.read(), _Hashes, "a proof").proof)
        except ErrorResponse as error:
            if error.status == 422:
                return None
            raise

    def handovers(self) -> list[str]:
        """Returns the notes of the log's key rotations. A server of version 1.1 has none."""
        try:
            with self._get("log/handovers", "") as response:
                return decode(response.read(), _Handovers, "a list of handovers").handovers
        except ErrorResponse as error:
            if error.status == 404:
                return []
            raise

    def names(self, cursor: str | None) -> tuple[dict[str, str], str | None]:
        """Returns a page of the players' names by id, and the next cursor. Nothing signs a name."""
        query = urlencode({"limit": limits.PAGE_ROWS} | ({"cursor": cursor} if cursor else {}))
        with self._get("players", query, _PAGE_BOUNDS, with_token=True) as response:
            page = decode(response.read(), _PlayerPage, "a list of players")
        return {player.id: player.name for player in page.items}, page.next

    @contextmanager
    def export(self, start: int, witnessed: bool) -> Iterator[tuple[Checkpoint, Iterator[Leaf]]]:
        """Yields a checkpoint, and the leaves from position `start` up to its size."""
        query = f"from={start}&witnessed=true" if witnessed else f"from={start}"
        with self._get("audit/log", query, self._export_bounds, with_token=True) as response:
            lines = _split_lines(response.chunks())
            heading = decode(next(lines, b""), ExportHeading, "an export")
            if heading.format > PART_FORMAT:
                raise BadResponse(
                    "The export has a newer format. This version of Ceelo may be too old."
                )
            if (heading.format, heading.start) != (PART_FORMAT if start else FORMAT, start):
                raise BadResponse(f"The export does not begin at position {start}.")
            signed = _parse_checkpoint(heading.checkpoint)
            yield signed, _decode_leaves(lines, start, signed.size)

    @contextmanager
    def _get(
        self, path: str, query: str, bounds: Bounds | None = None, with_token: bool = False
    ) -> Iterator[BoundedResponse]:
        try:
            with self._server.get(path, query, bounds or _SHORT_BOUNDS, with_token) as response:
                yield response
        except ErrorResponse as error:
            # A retry would not help, so this is not a BadResponse.
            if with_token and error.status in (401, 403):
                raise Unusable(
                    f"The server refuses the token, which must be an auditor's ({error.summary})."
                ) from None
            raise
        except bounded_http.TooLarge as error:
            if bounds is self._export_bounds:
                error.detail += " If the log has really grown that much, raise --most-megabytes."
            raise


def _parse_checkpoint(text: str) -> Checkpoint:
    try:
        return Checkpoint.parse(text)
    except Unusable:
        raise BadResponse(
            f"The response is not a checkpoint: it begins with {text[:60]!r}."
        ) from None


def _split_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *complete, rest = (rest + chunk).split(b"\n")
        yield from filter(None, complete)
        if len(rest) > limits.SHORT_REPLY_BYTES:
            raise BadResponse(f"A line of the response is over {limits.SHORT_REPLY_BYTES:,} bytes.")
    if rest:
        yield rest


def _decode_leaves(lines: Iterator[bytes], start: int, size: int) -> Iterator[Leaf]:
    for position in range(start, size):
        line = next(lines, _CUT_SHORT)
        if line.startswith(_CUT_SHORT):
            raise BadResponse(f"The export stops at position {position} of {size}.")
        leaf = decode(line, Leaf, "an export")
        if leaf.index != position:
            raise BadResponse(f"The export lacks the event at position {position}.")
        yield leaf
    if next(lines, None):
        raise BadResponse(f"The export has more than the {n_events(size)} of its checkpoint.")
