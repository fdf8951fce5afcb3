"""The backup file. It is gzipped JSON Lines, is the same for both engines, and ends in its hash."""

import gzip
import zlib
from collections.abc import Iterator
from hashlib import sha256
from typing import IO, Annotated, Any, NamedTuple

import msgspec

from ceelo_es.errors import Damaged, TooNew, Unusable
from ceelo_es.store import cosignatures, refused_moves, staff_reads, webhooks
from ceelo_es.store.checkpoints import parse_note
from ceelo_es.store.integrity import leaves_matching
from ceelo_es.store.keys import Keys
from ceelo_es.store.migrations import text_encoding
from ceelo_es.store.store import Store

# Format 2 added cosignatures. Format 3 added text, identities, refused moves, the access log,
# webhooks, and the earlier keys in a key file.
FORMAT = 3
_MAX_LINE_BYTES = 16 * 1024 * 1024

_Natural = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_NOT_EMPTY = msgspec.Meta(min_length=1)
_StaffRead = tuple[
    _Natural, _Natural, str, str, str, str, str, str, str, str, _Natural, _Natural, _Natural
]
_Position = Annotated[int, msgspec.Meta(ge=-1, le=2**62)]
_Webhook = tuple[str, str, str | None, str, _Position, str, str, _Natural, _Natural, _Natural]


class Header(msgspec.Struct, tag="ceelo-backup"):
    format: int
    keys: dict[str, str]


class Leaves(msgspec.Struct, tag="events"):
    leaves: Annotated[list[str], _NOT_EMPTY]


class NameRows(msgspec.Struct, tag="names"):
    rows: Annotated[
        list[tuple[str, _Natural, _Natural, str, str, str, str | None, str, _Natural]], _NOT_EMPTY
    ]


class TextRows(msgspec.Struct, tag="user_texts"):
    rows: Annotated[list[tuple[str, str, str, str]], _NOT_EMPTY]


class ErasureRows(msgspec.Struct, tag="erased_texts"):
    rows: Annotated[list[tuple[str, _Natural]], _NOT_EMPTY]


class IdentityRows(msgspec.Struct, tag="linked_identities"):
    rows: Annotated[
        list[tuple[bytes, str | None, str | None, _Natural | None, _Natural]], _NOT_EMPTY
    ]


class ReceiptRows(msgspec.Struct, tag="receipts"):
    rows: Annotated[list[tuple[bytes, bytes, _Natural, str]], _NOT_EMPTY]


class RefusedMoveRows(msgspec.Struct, tag=refused_moves.TABLE):
    rows: Annotated[list[refused_moves.RefusedMove], _NOT_EMPTY]


class CheckpointRows(msgspec.Struct, tag="checkpoints"):
    rows: Annotated[list[tuple[_Natural, str]], _NOT_EMPTY]


class CosignatureRows(msgspec.Struct, tag="cosignatures"):
    rows: Annotated[list[tuple[str, str, _Natural, str]], _NOT_EMPTY]


class AccessRows(msgspec.Struct, tag=staff_reads.TABLE):
    rows: Annotated[list[_StaffRead], _NOT_EMPTY]


class WebhookRows(msgspec.Struct, tag=webhooks.TABLE):
    rows: Annotated[list[_Webhook], _NOT_EMPTY]


class Trailer(msgspec.Struct, tag="end"):
    sha256: str


AccountRows = NameRows | TextRows | ErasureRows | IdentityRows
ProofRows = CheckpointRows | CosignatureRows
Rows = AccountRows | ProofRows | ReceiptRows | RefusedMoveRows | AccessRows | WebhookRows
Part = Header | Leaves | Rows
_decode_line = msgspec.json.Decoder(Part | Trailer).decode


def write_backup(store: Store, file: IO[bytes]) -> int:
    """Copies one snapshot of the store, and returns the number of events in it."""
    digest, events = sha256(), 0
    try:
        with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed, store.db.snapshot():
            for part in _read_parts(store):
                line = msgspec.json.encode(part) + b"\n"
                digest.update(line)
                packed.write(line)
                events += len(part.leaves) if isinstance(part, Leaves) else 0
            packed.write(msgspec.json.encode(Trailer(digest.hexdigest())) + b"\n")
    except Damaged as damage:
        raise Damaged(f"{damage.detail} No backup was made. Run `ceelo audit`.") from None
    return events


def _read_parts(store: Store) -> Iterator[Part]:
    decode = text_encoding.begin_reading(store.db)

    def pages(table: str, key: str) -> Iterator[Any]:
        for rows in store.db.pages(table, key):
            yield [tuple(map(decode, row)) for row in rows]

    # The keys are chosen in the snapshot, so a rotation cannot come between them and the log.
    yield Header(FORMAT, store.own_keys().without_retired().texts())
    signed = parse_note(decode(store.checkpoints.latest_note()))
    for leaves in leaves_matching(store, signed):
        # A leaf that is not UTF-8 has been altered, so the check of the root is about to fail.
        yield Leaves([leaf.decode(errors="replace") for leaf in leaves])
    yield from map(NameRows, pages("names", "player, version"))
    if store.texts.exist():
        erased = set(store.texts.pending_authors())
        for rows in pages("user_texts", "digest"):
            if kept := [row for row in rows if row[1] not in erased]:
                yield TextRows(kept)
        yield from map(ErasureRows, pages("erased_texts", "id"))
        yield from map(IdentityRows, pages("linked_identities", "fingerprint"))
    yield from map(ReceiptRows, pages("receipts", "key"))
    if store.db.columns(refused_moves.TABLE):  # Versions 1.0 and 1.1 did not have the table.
        yield from map(RefusedMoveRows, pages(refused_moves.TABLE, refused_moves.KEY))
    yield from map(CheckpointRows, pages("checkpoints", "size"))
    if store.cosignatures.exist():
        yield from map(CosignatureRows, pages(cosignatures.TABLE, "origin, witness, size"))
    if store.staff_reads.exist():
        yield from map(AccessRows, pages(staff_reads.TABLE, staff_reads.KEY))
    if store.webhooks.exist():
        yield from map(WebhookRows, pages(webhooks.TABLE, "id"))


class BackupReader(NamedTuple):
    """An open backup, which can be read any number of times."""

    file: IO[bytes]
    name: str

    def parts(self) -> Iterator[Part]:
        """Yields the parts, Header first. The hash is checked only after the last one."""
        digest = sha256()
        try:
            self.file.seek(0)
            with gzip.GzipFile(fileobj=self.file, mode="rb") as packed:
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
            raise Unusable(f"Cannot read {self.name}: {error.strerror}.") from None
        raise Unusable(
            f"{self.name} is damaged, cut off or not a Ceelo backup. Nothing was written."
        )
