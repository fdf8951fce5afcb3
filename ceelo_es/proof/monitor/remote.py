"""The server's log, as a stranger reads it. What comes back is well formed, and not yet true."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from ceelo_es import bounded_http, limits
from ceelo_es.bounded_http import Answer, BadAnswer, Bounds
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Unusable
from ceelo_es.proof.formats import FORMAT, PART_FORMAT, ExportHeading, Leaf
from ceelo_es.tlog.consistency import Proof
from ceelo_es.tlog.notes import Checkpoint

_SHORT = Bounds(limits.SHORT_REPLY_SECONDS, limits.SHORT_REPLY_BYTES)
_CUT_SHORT = b"EXPORT CUT SHORT"

T = TypeVar("T")


class _Problem(msgspec.Struct):
    code: str
    detail: str


class _Hashes(msgspec.Struct):
    proof: list[bytes]


class _OutOfRange(BadAnswer):
    """The server's own 422."""


class RemoteLog:
    def __init__(self, url: str, token: str | None = None, most_bytes: int = 0) -> None:
        """`most_bytes` is of one export."""
        if not bounded_http.is_address(url):
            raise Unusable("A server's URL has a scheme and a host, like https://dice.example.org.")
        if token is not None and not re.fullmatch(r"[\w.-]+", token, re.ASCII):
            raise Unusable("That is not a token: one has only letters, digits and . - _")
        self._url, self._token = url.rstrip("/"), token
        self._long = Bounds(limits.EXPORT_SECONDS, most_bytes, limits.EXPORT_BYTES_A_SECOND)

    @property
    def has_token(self) -> bool:
        return self._token is not None

    def checkpoint(self, witnessed: bool = False) -> Checkpoint:
        with self._get("log/checkpoint", "witnessed=true" if witnessed else "") as answer:
            return _checkpoint(answer.whole().decode(errors="replace"))

    def consistency(self, old: int, size: int) -> Proof | None:
        """None if it says that its log is not so long."""
        try:
            with self._get("log/consistency", f"from={old}&to={size}") as answer:
                return Proof(old, size, _read(answer.whole(), _Hashes, "a proof").proof)
        except _OutOfRange:
            return None

    @contextmanager
    def export(self, start: int, witnessed: bool) -> Iterator[tuple[Checkpoint, Iterator[Leaf]]]:
        """A checkpoint, and a leaf for each position from `start` up to its size."""
        query = f"from={start}&witnessed=true" if witnessed else f"from={start}"
        with self._get("audit/log", query, is_export=True) as answer:
            lines = _lines(answer.pieces())
            heading = _read(next(lines, b""), ExportHeading, "an export")
            if heading.format > PART_FORMAT:
                raise BadAnswer("Its export is of a later format. This Ceelo may be too old.")
            if (heading.format, heading.start) != (PART_FORMAT if start else FORMAT, start):
                raise BadAnswer(f"Its export does not begin at position {start}.")
            signed = _checkpoint(heading.checkpoint)
            yield signed, _leaves(lines, start, signed.size)

    @contextmanager
    def _get(self, path: str, query: str, is_export: bool = False) -> Iterator[Answer]:
        url = f"{self._url}/v1/{path}?{query}".removesuffix("?")
        headers = {"Authorization": f"Bearer {self._token}"} if is_export else {}
        try:
            with bounded_http.request(url, self._long if is_export else _SHORT, headers) as answer:
                if answer.status != 200:
                    raise _refusal(answer, is_export)
                yield answer
        except BadAnswer as trouble:
            trouble.detail = f"Asked the server for /v1/{path}. {trouble.detail}"
            if is_export and isinstance(trouble, bounded_http.TooLarge):
                trouble.detail += " If the log has truly grown so much, raise --most-megabytes."
            raise


def _refusal(answer: Answer, had_token: bool) -> Unusable:
    status = answer.status
    try:
        problem = _read(answer.whole(_SHORT.bytes), _Problem, "a problem")
    except BadAnswer:
        hint = "No redirect is followed. " if 300 <= status < 400 else ""
        return BadAnswer(f"It answered {status}, not as Ceelo does. {hint}Check the URL.")
    said = f"{status} {problem.code[:40]!r}: {problem.detail[:300]!r}"
    if had_token and status in (401, 403):  # trying again would not help
        return Unusable(f"The server refuses the token, which must be an auditor's ({said}).")
    return (_OutOfRange if status == 422 else BadAnswer)(f"It answered {said}")


def _read(raw: bytes, shape: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(raw, type=shape)
    except (ValueError, RecursionError):
        raise BadAnswer(
            f"Its reply is not {what}: it has {raw[:60].decode(errors='replace')!r}."
        ) from None


def _checkpoint(text: str) -> Checkpoint:
    try:
        return Checkpoint.parse(text)
    except Unusable:
        raise BadAnswer(f"Its reply is not a checkpoint: it has {text[:60]!r}.") from None


def _lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        *whole, rest = (rest + piece).split(b"\n")
        yield from filter(None, whole)
        if len(rest) > limits.SHORT_REPLY_BYTES:
            raise BadAnswer(f"A line of its reply is over {limits.SHORT_REPLY_BYTES} bytes.")
    if rest:
        yield rest


def _leaves(lines: Iterator[bytes], start: int, size: int) -> Iterator[Leaf]:
    for position in range(start, size):
        line = next(lines, _CUT_SHORT)
        if line.startswith(_CUT_SHORT):
            raise BadAnswer(f"Its export stops at position {position} of {size}.")
        leaf = _read(line, Leaf, "an export")
        if leaf.index != position:
            raise BadAnswer(f"Its export lacks the event at position {position}.")
        yield leaf
    if next(lines, None):
        raise BadAnswer(f"Its export goes on past the {n_events(size)} of its checkpoint.")
