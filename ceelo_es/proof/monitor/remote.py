"""Reads a server's log over HTTP. Responses are checked for their form, but not yet verified."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from ceelo_es import bounded_http, limits, network
from ceelo_es.bounded_http import BadResponse, BoundedResponse, Bounds
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Unusable
from ceelo_es.proof import json_stream
from ceelo_es.proof.formats import FORMAT, PART_FORMAT, ExportHeading, Leaf
from ceelo_es.tlog.consistency import Proof
from ceelo_es.tlog.notes import Checkpoint

_SHORT_BOUNDS = Bounds(limits.SHORT_REPLY_SECONDS, limits.SHORT_REPLY_BYTES)
_PAGE_BOUNDS = Bounds(limits.SHORT_REPLY_SECONDS, limits.PAGE_ROWS * 16 * 1024)
_CUT_SHORT = json_stream.CUT_SHORT.encode()

T = TypeVar("T")


class _Problem(msgspec.Struct):
    code: str
    detail: str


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


class _NoSuchRoute(BadResponse):
    """The server responded with 404."""


class _OutOfRange(BadResponse):
    """The server responded with 422: its log does not have the requested size."""


class RemoteLog:
    def __init__(self, url: str, token: str | None = None, max_bytes: int = 0) -> None:
        """`max_bytes` limits the size of one export."""
        if not network.is_address(url):
            raise Unusable(
                "The server's URL must have a scheme and a host, like https://dice.example.org."
            )
        if token is not None and not re.fullmatch(r"[\w.-]+", token, re.ASCII):
            raise Unusable(
                "That is not a token. A token has only letters, digits, `.`, `-` and `_`."
            )
        self._url, self._token = url.rstrip("/"), token
        self._export_bounds = Bounds(limits.EXPORT_SECONDS, max_bytes, limits.EXPORT_BYTES_A_SECOND)

    @property
    def has_token(self) -> bool:
        return self._token is not None

    def checkpoint(self, witnessed: bool = False) -> Checkpoint:
        with self._get("log/checkpoint", "witnessed=true" if witnessed else "") as response:
            return _parse_checkpoint(response.read().decode(errors="replace"))

    def consistency(self, old: int, size: int) -> Proof | None:
        """Returns the proof, or None if the server says that its log is too short."""
        try:
            with self._get("log/consistency", f"from={old}&to={size}") as response:
                return Proof(old, size, _decode(response.read(), _Hashes, "a proof").proof)
        except _OutOfRange:
            return None

    def handovers(self) -> list[str]:
        """Returns the notes of the log's key rotations. A server of version 1.1 has none."""
        try:
            with self._get("log/handovers", "") as response:
                return _decode(response.read(), _Handovers, "a list of handovers").handovers
        except _NoSuchRoute:
            return []

    def names(self, cursor: str | None) -> tuple[dict[str, str], str | None]:
        """Returns a page of the players' names by id, and the next cursor. Nothing signs a name."""
        query = urlencode({"limit": limits.PAGE_ROWS} | ({"cursor": cursor} if cursor else {}))
        with self._get("players", query, _PAGE_BOUNDS, with_token=True) as response:
            page = _decode(response.read(), _PlayerPage, "a list of players")
        return {player.id: player.name for player in page.items}, page.next

    @contextmanager
    def export(self, start: int, witnessed: bool) -> Iterator[tuple[Checkpoint, Iterator[Leaf]]]:
        """Yields a checkpoint, and the leaves from position `start` up to its size."""
        query = f"from={start}&witnessed=true" if witnessed else f"from={start}"
        with self._get("audit/log", query, self._export_bounds, with_token=True) as response:
            lines = _split_lines(response.chunks())
            heading = _decode(next(lines, b""), ExportHeading, "an export")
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
        url = f"{self._url}/v1/{path}?{query}".removesuffix("?")
        headers = {"Authorization": f"Bearer {self._token}"} if with_token else {}
        try:
            with bounded_http.request(url, bounds or _SHORT_BOUNDS, headers) as response:
                if response.status != 200:
                    raise _error_for(response, with_token)
                yield response
        except BadResponse as error:
            error.detail = f"The request for /v1/{path} failed. {error.detail}"
            if bounds is self._export_bounds and isinstance(error, bounded_http.TooLarge):
                error.detail += " If the log has really grown that much, raise --most-megabytes."
            raise


def _error_for(response: BoundedResponse, had_token: bool) -> Unusable:
    status = response.status
    try:
        problem = _decode(response.read(_SHORT_BOUNDS.bytes), _Problem, "a problem")
    except BadResponse:
        if status >= 500 or status == 429:
            return BadResponse(f"A proxy in front of the server answered {status}.")
        hint = "Redirects are not followed. " if 300 <= status < 400 else ""
        return BadResponse(
            f"The server answered {status}, and the response is not from Ceelo. {hint}Check the "
            "URL."
        )
    summary = f"{status} {problem.code[:40]!r}: {problem.detail[:300]!r}"
    if had_token and status in (401, 403):  # A retry would not help, so this is not a BadResponse.
        return Unusable(f"The server refuses the token, which must be an auditor's ({summary}).")
    error_class = {404: _NoSuchRoute, 422: _OutOfRange}.get(status, BadResponse)
    return error_class(f"The server answered {summary}")


def _decode(raw: bytes, target: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(raw, type=target)
    except (ValueError, RecursionError):
        raise BadResponse(
            f"The response is not {what}: it begins with {raw[:60].decode(errors='replace')!r}."
        ) from None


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
        leaf = _decode(line, Leaf, "an export")
        if leaf.index != position:
            raise BadResponse(f"The export lacks the event at position {position}.")
        yield leaf
    if next(lines, None):
        raise BadResponse(f"The export has more than the {n_events(size)} of its checkpoint.")
