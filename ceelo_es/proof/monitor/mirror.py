"""The monitor's own export of the log. Each poll checks and appends only the new events.

The first line of `log.jsonl` is padded, so that a new checkpoint can overwrite it in place.
`checked.sqlite` records how much of the file has passed, and the state that the checks resume from.
New lines count only once that record is committed, so after a crash the others are truncated. The
record can always be rebuilt from `log.jsonl`.
"""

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
from ceelo_es.bounded_http import BadResponse
from ceelo_es.domain.catalog import APPLY_ERRORS, from_leaf
from ceelo_es.errors import CeeloError, Damaged, Unusable
from ceelo_es.proof import formats
from ceelo_es.proof.exports import check_root, leaves_in_order
from ceelo_es.proof.formats import ExportHeading, Leaf, LogExport
from ceelo_es.proof.log_check import LogCheck, VerifierState
from ceelo_es.proof.monitor.follower import Follower
from ceelo_es.proof.monitor.known_keys import KnownKeys
from ceelo_es.tlog import merkle
from ceelo_es.tlog.consistency import Proof
from ceelo_es.tlog.notes import Checkpoint, VerifierKey

LOG_FILE = "log.jsonl"
CHECKED_FILE = "checked.sqlite"
# Raise the number after any change to the saved state. Monitors then recheck their mirrors.
_STATE_VERSION = f"{__version__}/9"
_LINES_PER_WRITE = 100
_SPARE_HEADING_BYTES = 16 * 1024  # This fits every cosignature that a policy can ask for.

_encode_lines = msgspec.json.Encoder().encode_lines


class _Record(msgspec.Struct):
    """The record in `checked.sqlite` of how much of the export has passed."""

    # Every version must be able to read this field, so its name does not change.
    edition: str = _STATE_VERSION
    checkpoint: str | None = None
    handovers: list[str] = []
    peaks: list[bytes] = []
    heading_bytes: int = 0
    length: int = 0  # This is the size of the file in bytes.
    last_line: bytes = b""  # The last line shows whether the file has been replaced.
    verifier_state: VerifierState = msgspec.field(default_factory=VerifierState)


class NewLeaves:
    """Downloaded leaves. They wait in an unnamed temporary file, which a crash removes."""

    def __init__(self, folder: Path, tree: merkle.Frontier, leaves: Iterable[bytes]) -> None:
        self.file: IO[bytes] = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.tree, self.last_line = tree, b""
        lines = self._add_to_tree(leaves)
        try:
            while batch := list(islice(lines, _LINES_PER_WRITE)):
                self.file.write(_encode_lines(batch))
                self.last_line = _encode_lines(batch[-1:])
        except BaseException:
            self.close()
            raise

    def _add_to_tree(self, leaves: Iterable[bytes]) -> Iterator[Leaf]:
        for index, leaf in enumerate(leaves, self.tree.size):
            self.tree.append(leaf)
            yield Leaf(index, leaf)

    def copy_to(self, file: IO[bytes]) -> None:
        self.file.seek(0)
        shutil.copyfileobj(self.file, file)

    def close(self) -> None:
        self.file.close()


class Mirror:
    """An open mirror. Extend it at most once, by calling `fetch`, `check` and then `append`."""

    _db: sqlite3.Connection
    _record: _Record
    _check: LogCheck

    def __init__(self, folder: Path, keys: KnownKeys, follower: Follower | None = None) -> None:
        self.path, self._folder, self._keys = folder / LOG_FILE, folder, keys
        self._follower = follower
        self._first_error: CeeloError | None = None
        if not self._resume():
            self._reset()
            if self.path.exists():
                self._recheck()

    @property
    def checkpoint(self) -> Checkpoint | None:
        text = self._record.checkpoint
        return None if text is None else Checkpoint.parse(text)

    @property
    def size(self) -> int:
        return self.checkpoint.size if self.checkpoint else 0

    @property
    def first_fault(self) -> str:
        """The first fault that `fetch` found in the events, if any. It is unproved."""
        return self._first_error.detail if isinstance(self._first_error, Damaged) else ""

    def close(self) -> None:
        self._db.close()

    def fetch(self, leaves: Iterable[Leaf], size: int) -> NewLeaves:
        """Reads the leaves that claim to grow the log to `size`, and checks each as it arrives.

        An event is unproved until the caller has compared the root, so `check` raises its error.
        """
        tree = self._tree()

        def checked_leaves() -> Iterator[bytes]:
            for leaf in leaves_in_order(leaves, self.size):
                try:
                    if self._first_error is None:
                        self._check.add(from_leaf(leaf), tree)
                        if self._follower:
                            self._follower.add(leaf)
                except CeeloError as error:
                    self._first_error = error
                yield leaf

        if self._follower:
            self._follower.begin(self.size, size, self._check.matches_in_play())
        return NewLeaves(self._folder, tree, checked_leaves())

    def check(self, key: VerifierKey, saved_checkpoint: Checkpoint | None = None) -> list[str]:
        """Completes every check of `verify`. Returns the results for the whole log."""
        if self._first_error:
            raise self._first_error
        checked = self._check.finish(key)
        if saved_checkpoint:
            self._check.restorations.check_signed_after(saved_checkpoint)
        return checked

    def append(self, new: NewLeaves, signed: Checkpoint) -> None:
        """Writes the new leaves to disk, commits the record, and then updates the first line."""
        if self._follower:
            self._follower.commit(signed)
        old, needed_bytes = self._record, len(_encode_heading(signed, self._keys.notes))
        if needed_bytes <= old.heading_bytes:
            heading_bytes = old.heading_bytes
            with self.path.open("ab") as file:
                new.copy_to(file)
                _sync(file)
        else:
            heading_bytes = needed_bytes + _SPARE_HEADING_BYTES
            with atomic_files.replacing(self.path) as whole:
                self.write_export(new, signed, whole, heading_bytes)
        length, last_line = self.path.stat().st_size, new.last_line or old.last_line
        self._record = _Record(
            _STATE_VERSION,
            signed.text,
            self._keys.notes,
            new.tree.peaks,
            heading_bytes,
            length,
            last_line,
            self._check.snapshot(),
        )
        self._db.execute("REPLACE INTO checked VALUES (1, ?)", [msgspec.json.encode(self._record)])
        self._db.commit()
        self._repair_file()

    def write_export(
        self, new: NewLeaves, signed: Checkpoint, file: IO[bytes], heading_bytes: int = 0
    ) -> None:
        """Writes a complete export that holds the mirror's leaves and the new ones."""
        file.write(_encode_heading(signed, self._keys.notes, heading_bytes))
        if self._record.length:
            with self.path.open("rb") as old:
                old.seek(self._record.heading_bytes)
                shutil.copyfileobj(old, file)
        new.copy_to(file)

    def consistency(self, old: int, size: int) -> Proof | None:
        """Computes a consistency proof as a server would. This reads the whole mirror."""
        if size > self.size:
            return None
        path = merkle.consistency_path(old, size)
        wanted, tree = {peak for span in path for peak in merkle.peaks(span)}, merkle.Frontier()
        found: dict[merkle.Span, bytes] = {}
        for line in self._read_export().leaves:
            found |= {span: hash for span, hash in tree.grow(line.leaf) if span in wanted}
        if found.keys() != wanted:
            return None
        return Proof(old, size, [merkle.hash_of(span, found.__getitem__) for span in path])

    def _tree(self) -> merkle.Frontier:
        return merkle.Frontier(self.size, self._record.peaks)

    def _read_export(self) -> LogExport:
        found = formats.read(self.path)
        if not isinstance(found, LogExport):
            raise Unusable(f"{self.path} is a match bundle, not a log export.")
        return found

    def _resume(self) -> bool:
        """Loads the record. Returns False if it is missing, outdated or about another file.

        A follower that is behind the record needs the checks to run again too.
        """
        self._db = sqlite3.connect(self._folder / CHECKED_FILE)
        with suppress(sqlite3.DatabaseError, OSError, Unusable, Damaged, *APPLY_ERRORS):
            (saved,) = self._db.execute("SELECT state FROM checked").fetchone()
            record = self._record = msgspec.json.decode(saved, type=_Record)
            if self._follower and self._follower.size < self.size:
                return False
            if record.edition == _STATE_VERSION and self._matches_file(record):
                self._check = LogCheck(self._db, record.verifier_state)
                self._repair_file()
                return True
        return False

    def _matches_file(self, record: _Record) -> bool:
        with self.path.open("rb") as file:
            heading = file.readline(record.heading_bytes + 1)
            file.seek(record.length - len(record.last_line))
            ending = file.read(len(record.last_line))
        return (len(heading), ending) == (record.heading_bytes, record.last_line)

    def _repair_file(self) -> None:
        """Makes the file's first line and length agree with the committed record."""
        signed, record = self.checkpoint, self._record
        assert signed
        heading = _encode_heading(signed, record.handovers, record.heading_bytes)
        with self.path.open("r+b") as file:
            if (file.read(len(heading)), self.path.stat().st_size) != (heading, record.length):
                file.truncate(record.length)
                file.seek(0)
                file.write(heading)
                _sync(file)

    def _reset(self) -> None:
        self._db.close()
        for ending in ("-journal", ""):
            (self._folder / (CHECKED_FILE + ending)).unlink(missing_ok=True)
        self._db = sqlite3.connect(self._folder / CHECKED_FILE)
        self._db.execute("CREATE TABLE checked (id INTEGER PRIMARY KEY, state)")
        self._record, self._check = _Record(), LogCheck(self._db)

    def _recheck(self) -> None:
        """Checks an existing export from its start.

        A crash may have left extra lines at its end.
        """
        try:
            export = self._read_export()
            signed = formats.checkpoint_of(export)
            self._keys.learn_key_of(signed)
            key = self._keys.all.key_of(signed)
            with closing(self.fetch(islice(export.leaves, signed.size), signed.size)) as leaves:
                check_root(leaves.tree, signed)
                self.check(key)
                self.append(leaves, signed)
        except (Damaged, Unusable) as error:
            self.close()
            if isinstance(error, BadResponse):
                raise
            raise Unusable(
                f"The monitor cannot continue from {self.path}. {error.detail} Move that file "
                "away, and the monitor will download the whole log again."
            ) from None


def _encode_heading(signed: Checkpoint, handovers: list[str], heading_bytes: int = 0) -> bytes:
    return msgspec.json.encode(ExportHeading.of(signed, handovers)).ljust(heading_bytes - 1) + b"\n"


def _sync(file: IO[bytes]) -> None:
    file.flush()
    atomic_files.sync(file.fileno())
