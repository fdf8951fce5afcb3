"""The backup file. It is gzipped JSON Lines, is the same for both engines, and ends in its hash."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ceelo_es import atomic_files
from ceelo_es.errors import Damaged, TooNew, Unusable
from ceelo_es.store import cosignatures
from ceelo_es.store.checkpoints import parse_note
from ceelo_es.store.integrity import leaves_matching
from ceelo_es.store.keys import Keys
from ceelo_es.store.migrations import text_encoding
from ceelo_es.store.store import Store

# Format 2 adds cosignatures. A store that has never had a witness is written in format 1.
FORMAT = 2
_MAX_LINE_BYTES = 16 * 1024 * 1024

_Natural = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_NOT_EMPTY = msgspec.Meta(min_length=1)


class Header(msgspec.Struct, tag="ceelo-backup"):
    format: int
    keys: dict[str, str]


class Leaves(msgspec.Struct, tag="events"):
    leaves: Annotated[list[str], _NOT_EMPTY]


class NameRows(msgspec.Struct, tag="names"):
    rows: Annotated[
        list[tuple[str, _Natural, _Natural, str, str, str, str | None, str, _Natural]], _NOT_EMPTY
    ]


class ReceiptRows(msgspec.Struct, tag="receipts"):
    rows: Annotated[list[tuple[bytes, bytes, _Natural, str]], _NOT_EMPTY]


class CheckpointRows(msgspec.Struct, tag="checkpoints"):
    rows: Annotated[list[tuple[_Natural, str]], _NOT_EMPTY]


class CosignatureRows(msgspec.Struct, tag="cosignatures"):
    rows: Annotated[list[tuple[str, str, _Natural, str]], _NOT_EMPTY]


class Trailer(msgspec.Struct, tag="end"):
    sha256: str


Rows = NameRows | ReceiptRows | CheckpointRows | CosignatureRows
Part = Header | Leaves | Rows
_decode_line = msgspec.json.Decoder(Part | Trailer).decode


def write_backup(store: Store, keys: Keys, path: Path) -> int:
    """Copies one snapshot of the store, and returns the number of events in it."""
    digest, events = sha256(), 0
    if path.exists() and not _is_replaceable(path):
        raise Unusable(f"{path} exists and is not an earlier backup. Choose another name.")
    try:
        with (
            atomic_files.replacing(path) as file,
            gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed,
            store.db.snapshot(),
        ):
            for part in _read_parts(store, keys):
                line = msgspec.json.encode(part) + b"\n"
                digest.update(line)
                packed.write(line)
                events += len(part.leaves) if isinstance(part, Leaves) else 0
            packed.write(msgspec.json.encode(Trailer(digest.hexdigest())) + b"\n")
    except Damaged as damage:
        raise Damaged(f"{damage.detail} No backup was written. Run `ceelo audit`.") from None
    except OSError as error:
        raise Unusable(f"Cannot write {path}: {error.strerror}.") from None
    return events


def _is_replaceable(path: Path) -> bool:
    """Returns whether the file is empty or an earlier backup."""
    with suppress(Unusable):
        return path.is_file() and (not path.stat().st_size or bool(next(read_backup(path))))
    return False


def _read_parts(store: Store, keys: Keys) -> Iterator[Part]:
    decode = text_encoding.begin_reading(store.db)

    def pages(table: str, key: str) -> Iterator[Any]:
        for rows in store.db.pages(table, key):
            yield [tuple(map(decode, row)) for row in rows]

    has_witnesses = store.cosignatures.exist()
    yield Header(FORMAT if has_witnesses else 1, keys.texts())
    signed = parse_note(decode(store.checkpoints.latest_note()))
    for leaves in leaves_matching(store, signed):
        # A leaf that is not UTF-8 has been altered, so the check of the root is about to fail.
        yield Leaves([leaf.decode(errors="replace") for leaf in leaves])
    yield from map(NameRows, pages("names", "player, version"))
    yield from map(ReceiptRows, pages("receipts", "key"))
    yield from map(CheckpointRows, pages("checkpoints", "size"))
    if has_witnesses:
        yield from map(CosignatureRows, pages(cosignatures.TABLE, "origin, witness, size"))


def read_backup(path: Path) -> Iterator[Part]:
    """Yields the parts, starting with the Header. The hash is checked only after the last one."""
    digest = sha256()
    try:
        with gzip.open(path) as packed:
            for number, line in enumerate(iter(lambda: packed.readline(_MAX_LINE_BYTES), b"")):
                part = _decode_line(line)
                if isinstance(part, Header) != (number == 0):
                    break
                if isinstance(part, Header) and not 1 <= part.format <= FORMAT:
                    raise TooNew(f"format {part.format} of a backup")
                if isinstance(part, Header):
                    Keys.from_texts(part.keys)
                if isinstance(part, Trailer):
                    if part.sha256 == digest.hexdigest() and not packed.read(1):
                        return
                    break
                digest.update(line)
                yield part
    except (gzip.BadGzipFile, EOFError, zlib.error, KeyError, ValueError, RecursionError):
        pass
    except OSError as error:
        raise Unusable(f"Cannot read {path}: {error.strerror}.") from None
    raise Unusable(f"{path} is damaged, cut off or not a Ceelo backup. Nothing was written.")
