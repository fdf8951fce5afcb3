"""The monitor's own export of the log, which grows by what is new and is never read again.

`log.jsonl` has room in its first line for the next checkpoint. `checked.sqlite` says how much of
it has passed, and has what the checks need in order to go on. New lines count once that is
committed, so after a kill the rest are cut off. It can be made again from `log.jsonl`.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import IO

import msgspec

from ceelo_es import __version__, atomic_files
from ceelo_es.domain.catalog import APPLY_ERRORS, from_leaf
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof import formats
from ceelo_es.proof.exports import check_root, in_order
from ceelo_es.proof.formats import ExportHeading, Leaf, LogExport
from ceelo_es.proof.log_check import LogCheck, VerifierState
from ceelo_es.tlog import merkle
from ceelo_es.tlog.consistency import Proof
from ceelo_es.tlog.notes import Checkpoint, VerifierKey
from ceelo_es.tlog.policy import Policy

LOG_FILE = "log.jsonl"
CHECKED_FILE = "checked.sqlite"
# Raise the number with any change to what a check remembers, and the copy is checked afresh.
_EDITION = f"{__version__}/3"
_SPARE_HEADING_BYTES = 16 * 1024  # enough for every cosignature that a policy can have

_as_line = msgspec.json.Encoder().encode_lines
_read_leaf = msgspec.json.Decoder(Leaf).decode


class _Checked(msgspec.Struct):
    edition: str = _EDITION
    checkpoint: str | None = None
    peaks: list[bytes] = []
    heading_bytes: int = 0
    length: int = 0  # of the file
    last_line: bytes = b""  # to know the file by
    so_far: VerifierState = msgspec.field(default_factory=VerifierState)


class Fetched:
    """New leaves, in a file that has no name, so that a kill leaves nothing of it."""

    def __init__(self, folder: Path, tree: merkle.Frontier, leaves: Iterable[bytes]) -> None:
        self.file: IO[bytes] = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.tree, self.last_line = tree, b""
        try:
            for leaf in leaves:
                self.last_line = _as_line([Leaf(tree.size, leaf)])
                self.file.write(self.last_line)
                tree.append(leaf)
        except BaseException:
            self.close()
            raise

    def leaves(self) -> Iterator[bytes]:
        self.file.seek(0)
        return (_read_leaf(line).leaf for line in self.file)

    def copy_to(self, file: IO[bytes]) -> None:
        self.file.seek(0)
        shutil.copyfileobj(self.file, file)

    def close(self) -> None:
        self.file.close()


class Mirror:
    """Open it, and add to it at most once: `check`, and then `keep`."""

    _db: sqlite3.Connection
    _checked: _Checked
    _check: LogCheck

    def __init__(self, folder: Path, policy: Policy) -> None:
        self.path, self._folder = folder / LOG_FILE, folder
        if not self._resume():
            self._begin_again()
            if self.path.exists():
                self._adopt(policy)

    @property
    def checkpoint(self) -> Checkpoint | None:
        text = self._checked.checkpoint
        return None if text is None else Checkpoint.parse(text)

    @property
    def size(self) -> int:
        return self.checkpoint.size if self.checkpoint else 0

    def close(self) -> None:
        self._db.close()

    def fetch(self, leaves: Iterable[Leaf]) -> Fetched:
        return Fetched(self._folder, self._tree(), in_order(leaves, self.size))

    def check(self, new: Fetched, key: VerifierKey, kept: Checkpoint | None = None) -> list[str]:
        """Runs every check of `verify` on the new leaves. Tells what holds of the whole log."""
        tree = self._tree()
        for leaf in new.leaves():
            self._check.add(from_leaf(leaf), tree)
            tree.append(leaf)
        checked = self._check.finish(key)
        if kept:
            self._check.restorations.check_signed_after(kept)
        return checked

    def keep(self, new: Fetched, signed: Checkpoint) -> None:
        old = self._checked
        if len(_heading(signed)) <= old.heading_bytes:
            room = old.heading_bytes
            with self.path.open("ab") as file:
                new.copy_to(file)
                _sync(file)
        else:
            room = len(_heading(signed)) + _SPARE_HEADING_BYTES
            with atomic_files.replacing(self.path) as whole:
                self.write_with(new, signed, whole, room)
        length, last_line = self.path.stat().st_size, new.last_line or old.last_line
        self._checked = _Checked(
            _EDITION, signed.text, new.tree.peaks, room, length, last_line, self._check.so_far()
        )
        self._db.execute("REPLACE INTO checked VALUES (1, ?)", [msgspec.json.encode(self._checked)])
        self._db.commit()
        self._repair_file()

    def write_with(self, new: Fetched, signed: Checkpoint, file: IO[bytes], room: int = 0) -> None:
        """A whole export, of this copy and the new leaves."""
        file.write(_heading(signed, room))
        if self._checked.length:
            with self.path.open("rb") as old:
                old.seek(self._checked.heading_bytes)
                shutil.copyfileobj(old, file)
        new.copy_to(file)

    def consistency(self, old: int, size: int) -> Proof | None:
        """As a server would give it. It reads the whole copy."""
        if size > self.size:
            return None
        path = merkle.consistency_path(old, size)
        wanted, tree = {peak for span in path for peak in merkle.peaks(span)}, merkle.Frontier()
        found: dict[merkle.Span, bytes] = {}
        for line in self._export().leaves:
            found |= {span: hash for span, hash in tree.grow(line.leaf) if span in wanted}
        if found.keys() != wanted:
            return None
        return Proof(old, size, [merkle.hash_of(span, found.__getitem__) for span in path])

    def _tree(self) -> merkle.Frontier:
        return merkle.Frontier(self.size, self._checked.peaks)

    def _export(self) -> LogExport:
        found = formats.read(self.path)
        if not isinstance(found, LogExport):
            raise Unusable(f"{self.path} is a bundle.")
        return found

    def _resume(self) -> bool:
        """False if the record of the checks is missing, of another version, or of another file."""
        self._db = sqlite3.connect(self._folder / CHECKED_FILE)
        with suppress(sqlite3.DatabaseError, OSError, Unusable, Damaged, *APPLY_ERRORS):
            (saved,) = self._db.execute("SELECT state FROM checked").fetchone()
            checked = self._checked = msgspec.json.decode(saved, type=_Checked)
            if checked.edition == _EDITION and self._is_of_this_file(checked):
                self._check = LogCheck(self._db, checked.so_far)
                self._repair_file()
                return True
        return False

    def _is_of_this_file(self, checked: _Checked) -> bool:
        with self.path.open("rb") as file:
            heading = file.readline(checked.heading_bytes + 1)
            file.seek(checked.length - len(checked.last_line))
            ending = file.read(len(checked.last_line))
        return (len(heading), ending) == (checked.heading_bytes, checked.last_line)

    def _repair_file(self) -> None:
        """Makes the file say what is committed."""
        signed, checked = self.checkpoint, self._checked
        assert signed
        heading = _heading(signed, checked.heading_bytes)
        with self.path.open("r+b") as file:
            if (file.read(len(heading)), self.path.stat().st_size) != (heading, checked.length):
                file.truncate(checked.length)
                file.seek(0)
                file.write(heading)
                _sync(file)

    def _begin_again(self) -> None:
        self._db.close()
        for ending in ("-journal", ""):
            (self._folder / (CHECKED_FILE + ending)).unlink(missing_ok=True)
        self._db = sqlite3.connect(self._folder / CHECKED_FILE)
        self._db.execute("CREATE TABLE checked (id INTEGER PRIMARY KEY, state)")
        self._checked, self._check = _Checked(), LogCheck(self._db)

    def _adopt(self, policy: Policy) -> None:
        """Checks all of an export that is already there. A kill may have left more at its end."""
        try:
            export = self._export()
            signed = formats.checkpoint_of(export)
            key = policy.key_of(signed)
            with closing(self.fetch(islice(export.leaves, signed.size))) as found:
                check_root(found.tree, signed)
                self.check(found, key)
                self.keep(found, signed)
        except (Damaged, Unusable) as fault:
            self.close()
            raise Unusable(
                f"{self.path} cannot be carried on. {fault.detail} Move it away, and the whole "
                "log is fetched again."
            ) from None


def _heading(signed: Checkpoint, room: int = 0) -> bytes:
    return msgspec.json.encode(ExportHeading.of(signed)).ljust(room - 1) + b"\n"


def _sync(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())
