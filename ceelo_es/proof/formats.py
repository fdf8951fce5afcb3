"""The file formats of bundles and log exports, and how to read them."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from ceelo_es import text_files
from ceelo_es.errors import TooNew, Unusable
from ceelo_es.proof import json_stream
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


class Bundle(msgspec.Struct):
    format: int
    match: str
    checkpoint: str
    entries: list[Entry]


class ExportHeading(msgspec.Struct, omit_defaults=True):
    format: int
    checkpoint: str
    start: int = msgspec.field(default=0, name="from")

    @classmethod
    def of(cls, signed: Checkpoint, start: int = 0) -> "ExportHeading":
        return cls(PART_FORMAT if start else FORMAT, signed.text, start)


class LogExport(NamedTuple):
    """An open export. Its leaves are read lazily, and only once."""

    checkpoint: str
    leaves: Iterator[Leaf]


def checkpoint_of(file: Bundle | LogExport | Checkpoint) -> Checkpoint:
    if isinstance(file, Checkpoint):
        return file
    return parse_saved_checkpoint(file.checkpoint)


def read(path: Path) -> Bundle | LogExport:
    return _read_bundle_or_export(path, text_files.read_chunks(path))


def read_any(path: Path) -> Bundle | LogExport | Checkpoint:
    """Reads a bundle, an export or a bare checkpoint. The file may be a pipe."""
    chunks = text_files.read_chunks(path)
    start = next(chunks, "")
    chunks = chain([start], chunks)
    if start.lstrip()[:1] in ("", "{", "["):
        return _read_bundle_or_export(path, chunks)
    return parse_checkpoint_file(path, text_files.join_start(chunks))


def convert(value: object, target: type[T], error_prefix: str) -> T:
    try:
        return msgspec.convert(value, target)
    except ValueError as error:
        raise Unusable(f"{error_prefix}: {error}.") from None


def _read_bundle_or_export(path: Path, chunks: Iterator[str]) -> Bundle | LogExport:
    values = json_stream.read_values(path, chunks, _decode_leaves)
    first: Any = next(values, None)
    _check_format(path, first)
    if "entries" not in first and "match" not in first:
        prefix = f"{path} is not a log export"
        heading = convert(first, ExportHeading, prefix)
        leaves = (line if type(line) is Leaf else convert(line, Leaf, prefix) for line in values)
        return LogExport(heading.checkpoint, leaves)
    bundle = convert(first, Bundle, f"{path} is not a bundle")
    if any(True for _ in values):
        raise Unusable(f"{path} holds more than one bundle. Check each from a file of its own.")
    return bundle


def _check_format(path: Path, first: Any) -> None:
    if first is None:
        raise Unusable(f"{path} is empty.")
    if isinstance(first, dict) and "status" in first and "code" in first:
        problem = f"{first['status']!r}, {first.get('detail')!r}"[:300]
        raise Unusable(f"{path} is an error reply ({problem}), not a bundle. Fetch it again.")
    if not isinstance(first, dict) or "format" not in first:
        raise Unusable(f"{path} is JSON, but not a bundle or a log export: it has no format.")
    if type(first["format"]) is not int:
        raise Unusable(f"{path} has the format {first['format']!r:.40}, not a whole number.")
    if first["format"] == PART_FORMAT and "from" in first:
        raise Unusable(
            f"{path} is only the log from position {first['from']!r:.40}, which proves nothing "
            "alone. Fetch it without `from`, or let `ceelo monitor` keep a whole export."
        )
    if first["format"] != FORMAT:
        raise TooNew(f"format {first['format']} of a bundle or a log export")
