"""Bundles and log exports: their shapes, and reading one from a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from ceelo_es.errors import TooNew, Unusable
from ceelo_es.proof import files
from ceelo_es.tlog.notes import Checkpoint

FORMAT = 1
PART_FORMAT = 2  # an export from a later position, which no verifier may take for a whole one

T = TypeVar("T")


class Leaf(msgspec.Struct):
    index: int
    leaf: bytes


_read_leaves = msgspec.json.Decoder(Leaf).decode_lines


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
    """Its leaves are read as they are asked for."""

    checkpoint: str
    leaves: Iterator[Leaf]


def checkpoint_of(file: Bundle | LogExport | Checkpoint) -> Checkpoint:
    if isinstance(file, Checkpoint):
        return file
    return Checkpoint.parse(files.tidy_note(file.checkpoint))


def read(path: Path) -> Bundle | LogExport:
    values = files.json_values(path, _read_leaves)
    return _bundle_or_export(path, next(values, None), values)


def read_any(path: Path) -> Bundle | LogExport | Checkpoint:
    values = files.checkpoint_or_json_values(path, _read_leaves)
    first = next(values, None)
    return first if isinstance(first, Checkpoint) else _bundle_or_export(path, first, values)


def shaped(value: object, shape: type[T], complaint: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except ValueError as error:
        raise Unusable(f"{complaint}: {error}.") from None


def _bundle_or_export(path: Path, first: Any, rest: Iterator[Any]) -> Bundle | LogExport:
    _check_format(path, first)
    if "entries" not in first and "match" not in first:
        complaint = f"{path} is not a log export"
        heading = shaped(first, ExportHeading, complaint)
        leaves = (it if type(it) is Leaf else shaped(it, Leaf, complaint) for it in rest)
        return LogExport(heading.checkpoint, leaves)
    bundle = shaped(first, Bundle, f"{path} is not a bundle")
    if any(True for _ in rest):
        raise Unusable(f"{path} holds more than one bundle. Check each from a file of its own.")
    return bundle


def _check_format(path: Path, first: Any) -> None:
    if first is None:
        raise Unusable(f"{path} is empty.")
    if isinstance(first, dict) and "status" in first and "code" in first:
        said = f"{first['status']!r}, {first.get('detail')!r}"[:300]
        raise Unusable(f"{path} is an error reply ({said}), not a bundle. Fetch it again.")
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
