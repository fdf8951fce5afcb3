"""The file formats of bundles and log exports, and how to read them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from ceelo_es import text_files
from ceelo_es.errors import TooNew, Unusable
from ceelo_es.proof import json_stream
from ceelo_es.tlog import file_kinds
from ceelo_es.tlog.checkpoint_file import parse_checkpoint_file, parse_saved_checkpoint
from ceelo_es.tlog.notes import Checkpoint

FORMAT = 1
# An export that starts after position 0 has its own number, so it never passes for a whole log.
PART_FORMAT = 2

T = TypeVar("T")


class Leaf(msgspec.Struct):
    index: int
    leaf: bytes


_decode_leaves = msgspec.json.Decoder(Leaf).decode_lines


class Entry(Leaf):
    proof: Annotated[list[bytes], msgspec.Meta(description="Hashes.")]


class Bundle(msgspec.Struct, omit_defaults=True):
    format: int
    match: str
    checkpoint: str
    entries: list[Entry]
    handovers: list[str] = []


class ExportHeading(msgspec.Struct, omit_defaults=True):
    format: int
    checkpoint: str
    start: int = msgspec.field(default=0, name="from")
    handovers: list[str] = []

    @classmethod
    def of(cls, signed: Checkpoint, handovers: list[str], start: int = 0) -> "ExportHeading":
        return cls(PART_FORMAT if start else FORMAT, signed.text, start, handovers)


class LogExport(NamedTuple):
    """An open export. Its leaves are read lazily, and only once."""

    checkpoint: str
    leaves: Iterator[Leaf]
    handovers: Sequence[str] = ()


def handovers_of(content: Checkpoint | Bundle | LogExport) -> Sequence[str]:
    return () if isinstance(content, Checkpoint) else content.handovers


def checkpoint_of(file: Bundle | LogExport | Checkpoint) -> Checkpoint:
    if isinstance(file, Checkpoint):
        return file
    return parse_saved_checkpoint(file.checkpoint)


def read(path: Path) -> Bundle | LogExport:
    start, chunks = _peek(path)
    if not _is_json(start):
        _refuse_recognized(path, start, "a log export or a match bundle")
    return _read_bundle_or_export(path, chunks)


def read_any(path: Path) -> Bundle | LogExport | Checkpoint:
    """Reads a bundle, an export or a bare checkpoint. The file may be a pipe."""
    start, chunks = _peek(path)
    if _is_json(start):
        return _read_bundle_or_export(path, chunks)
    if file_kinds.identify(start) != file_kinds.CHECKPOINT:
        _refuse_recognized(path, start, "a checkpoint, a log export or a match bundle")
    return parse_checkpoint_file(path, text_files.join_start(chunks))


def convert(value: object, target: type[T], error_prefix: str) -> T:
    try:
        return msgspec.convert(value, target)
    except ValueError as error:
        raise Unusable(f"{error_prefix}: {error}.") from None


def _peek(path: Path) -> tuple[str, Iterator[str]]:
    """Returns the start of a file's text, and all of its chunks. The file is read only once."""
    chunks = text_files.read_chunks(path)
    start = next(chunks, "")
    return start, chain([start], chunks)


def _is_json(start: str) -> bool:
    return start.lstrip()[:1] in ("", "{", "[")


def _refuse_recognized(path: Path, start: str, expected: str) -> None:
    """Raises Unusable if a file that does not begin as JSON is of a kind that can be named."""
    if kind := file_kinds.identify(start):
        raise Unusable(f"{path} is {kind}. Expected {expected}.")
    if file_kinds.has_export_lines(start):
        raise _no_heading(path)


def _no_heading(path: Path) -> Unusable:
    return Unusable(
        f"{path} is a log export whose first line, with the checkpoint, is missing or damaged. "
        "Download it again."
    )


def _read_bundle_or_export(path: Path, chunks: Iterator[str]) -> Bundle | LogExport:
    values = json_stream.read_values(path, chunks, _decode_leaves)
    first: Any = next(values, None)
    _check_format(path, first, values)
    if "entries" not in first and "match" not in first:
        heading = convert(first, ExportHeading, f"{path} is a log export with a bad first line")
        checkpoint = _checked_checkpoint(path, heading.checkpoint)
        return LogExport(checkpoint, _leaves(path, values), heading.handovers)
    bundle = convert(first, Bundle, f"{path} is a damaged match bundle")
    if any(True for _ in values):
        raise Unusable(f"{path} has more JSON after its bundle. Put each bundle in its own file.")
    _checked_checkpoint(path, bundle.checkpoint)
    return bundle


def _checked_checkpoint(path: Path, text: str) -> str:
    """Returns the text of a file's checkpoint, or raises Unusable if it cannot be parsed."""
    try:
        parse_saved_checkpoint(text)
    except Unusable as error:
        raise Unusable(f"The checkpoint in {path} is damaged. {error.detail}") from None
    return text


def _leaves(path: Path, values: Iterator[Any]) -> Iterator[Leaf]:
    for position, value in enumerate(values):
        if type(value) is not Leaf:
            problem = f"{path} is a log export with a bad line at event position {position}"
            value = convert(value, Leaf, problem)
        yield value


def _check_format(path: Path, first: Any, later: Iterator[Any]) -> None:
    if first is None:
        raise Unusable(f"{path} is empty. If it is a download, the request may have failed.")
    fields = first if isinstance(first, dict) else {}
    if "status" in fields and ("code" in fields or "title" in fields):
        problem = f"{first['status']!r}, {first.get('detail', first.get('title'))!r}"[:300]
        raise Unusable(
            f"{path} is a saved API error response ({problem}). Fix the request, and download "
            "the file again."
        )
    if "format" not in fields:
        if _is_export_line(first) or _next_is_export_line(later):
            raise _no_heading(path)
        raise Unusable(
            f"{path} is JSON with no `format` field. Expected a log export or a match bundle."
        )
    if type(first["format"]) is not int:
        raise Unusable(
            f"{path} has a `format` field of {first['format']!r:.40}, which is not a whole number."
        )
    if first["format"] == PART_FORMAT and "from" in first:
        raise Unusable(
            f"{path} is a partial log export, from position {first['from']!r:.40}, so it cannot "
            "be verified by itself. Download it without `from`, or let `ceelo monitor` keep a "
            "complete export."
        )
    if first["format"] != FORMAT:
        raise TooNew(f"{path}, which has format {first['format']}")


def _is_export_line(value: object) -> bool:
    return type(value) is Leaf or (isinstance(value, dict) and value.keys() == {"index", "leaf"})


def _next_is_export_line(values: Iterator[Any]) -> bool:
    try:
        return _is_export_line(next(values, None))
    except Unusable:
        return False
