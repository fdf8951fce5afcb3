"""The backup file: gzipped JSON Lines, the same from either engine, ending in its own hash."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ceelo_es import atomic_files
from ceelo_es.errors import Damaged, TooNew, Unusable
from ceelo_es.store import cosignatures
from ceelo_es.store.intact import intact_leaves
from ceelo_es.store.keys import Keys
from ceelo_es.store.store import Store

FORMAT = 2  # which adds cosignatures. A store that has had no witness is written in format 1
_MOST_LINE_BYTES = 16 * 1024 * 1024

_Whole = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_SOME = msgspec.Meta(min_length=1)


class Heading(msgspec.Struct, tag="ceelo-backup"):
    format: int
    keys: dict[str, str]


class Leaves(msgspec.Struct, tag="events"):
    leaves: Annotated[list[str], _SOME]


class NameRows(msgspec.Struct, tag="names"):
    rows: Annotated[list[tuple[str, _Whole, _Whole, str, str, str, str | None, str, _Whole]], _SOME]


class ReceiptRows(msgspec.Struct, tag="receipts"):
    rows: Annotated[list[tuple[bytes, bytes, _Whole, str]], _SOME]


class CheckpointRows(msgspec.Struct, tag="checkpoints"):
    rows: Annotated[list[tuple[_Whole, str]], _SOME]


class CosignatureRows(msgspec.Struct, tag="cosignatures"):
    rows: Annotated[list[tuple[str, str, _Whole, str]], _SOME]


class Ending(msgspec.Struct, tag="end"):
    sha256: str


Rows = NameRows | ReceiptRows | CheckpointRows | CosignatureRows
Part = Heading | Leaves | Rows
_read_line = msgspec.json.Decoder(Part | Ending).decode


def write_backup(store: Store, keys: Keys, path: Path) -> int:
    """Copies one snapshot of the store, and tells how many events it holds."""
    digest, events = sha256(), 0
    if path.exists() and not _is_replaceable(path):
        raise Unusable(f"{path} exists and is not an earlier backup. Choose another name.")
    try:
        with (
            atomic_files.replacing(path) as file,
            gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed,
            store.db.snapshot(),
        ):
            for part in _parts(store, keys):
                line = msgspec.json.encode(part) + b"\n"
                digest.update(line)
                packed.write(line)
                events += len(part.leaves) if isinstance(part, Leaves) else 0
            packed.write(msgspec.json.encode(Ending(digest.hexdigest())) + b"\n")
    except Damaged as damage:
        raise Damaged(f"{damage.detail} No backup was written. Run `ceelo audit`.") from None
    except OSError as error:
        raise Unusable(f"Cannot write {path}: {error.strerror}.") from None
    return events


def _is_replaceable(path: Path) -> bool:
    with suppress(Unusable):
        return path.is_file() and (not path.stat().st_size or bool(next(read_backup(path))))
    return False


def _parts(store: Store, keys: Keys) -> Iterator[Part]:
    has_witnesses = store.cosignatures.exist()
    yield Heading(FORMAT if has_witnesses else 1, keys.texts())
    for leaves in intact_leaves(store):
        # One that is not UTF-8 has changed, so its checkpoint is about to fail.
        yield Leaves([leaf.decode(errors="replace") for leaf in leaves])
    pages: Callable[[str, str], Iterator[Any]] = store.db.pages
    yield from map(NameRows, pages("names", "player, version"))
    yield from map(ReceiptRows, pages("receipts", "key"))
    yield from map(CheckpointRows, pages("checkpoints", "size"))
    if has_witnesses:
        yield from map(CosignatureRows, pages(cosignatures.TABLE, "origin, witness, size"))


def read_backup(path: Path) -> Iterator[Part]:
    """The parts in order, from the Heading. Only one that is read to its end is known whole."""
    digest = sha256()
    try:
        with gzip.open(path) as packed:
            for number, line in enumerate(iter(lambda: packed.readline(_MOST_LINE_BYTES), b"")):
                part = _read_line(line)
                if isinstance(part, Heading) != (number == 0):
                    break
                if isinstance(part, Heading) and not 1 <= part.format <= FORMAT:
                    raise TooNew(f"format {part.format} of a backup")
                if isinstance(part, Heading):
                    Keys.from_texts(part.keys)
                if isinstance(part, Ending):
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
