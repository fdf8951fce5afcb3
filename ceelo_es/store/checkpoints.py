"""Every checkpoint that was signed, and whether signing is halted.

The latest checkpoint and the halt are both in the database and in the data folder, so an attacker
who can edit only one of those gains nothing. The latest checkpoint is also in the user's state
folder, which shows if an old copy of the whole data folder has been put back.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from ceelo_es import atomic_files
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.store.database import Database
from ceelo_es.store.location import Location
from ceelo_es.tlog.notes import Checkpoint

LATEST_FILE = "checkpoint"
HALT_FILE = "halted"
SCHEMA = ("CREATE TABLE checkpoints (size INTEGER PRIMARY KEY, note TEXT NOT NULL)",)


class Halt(msgspec.Struct, frozen=True):
    reason: str
    # Checkpoints kept elsewhere that the log did not extend. Later audits must pass them too.
    kept: tuple[str, ...] = ()


class Checkpoints:
    def __init__(self, db: Database, location: Location) -> None:
        self._db = db
        self._folder, self._state_folder = location.data, location.state

    def latest(self) -> Checkpoint | None:
        return parse_note(self.latest_note())

    def latest_note(self) -> str | None:
        note: str | None = self._db.value("SELECT note FROM checkpoints ORDER BY size DESC LIMIT 1")
        return note

    def at(self, size: int) -> Checkpoint | None:
        return parse_note(self._db.value("SELECT note FROM checkpoints WHERE size = ?", (size,)))

    def on_file(self) -> Checkpoint | None:
        """Returns the data folder's checkpoint. An unreadable file counts as a missing one."""
        with suppress(Damaged):
            return parse_note(_read_if_any(self._folder / LATEST_FILE))
        return None

    def state_file(self, origin: str) -> Path:
        return self._state_folder / quote(f"{origin.replace('/', '-')}.checkpoint", safe="")

    def all_on_file(self, origin: str) -> set[Checkpoint]:
        """Returns this log's checkpoints from the data folder and from the state folder."""
        found = (self.on_file(), self._in_state_folder(origin))
        return {checkpoint for checkpoint in found if checkpoint and checkpoint.origin == origin}

    def file_is_unreadable(self) -> bool:
        return (self._folder / LATEST_FILE).exists() and self.on_file() is None

    def up_to(self, size: int) -> Iterator[Checkpoint]:
        """Yields the checkpoints of at most `size` events, smallest first."""
        sql = "SELECT size, note FROM checkpoints WHERE size > ? AND size <= ? ORDER BY size"
        after = -1
        while rows := self._db.rows(f"{sql} LIMIT 1000", (after, size)):
            yield from filter(None, (parse_note(note) for _, note in rows))
            after = rows[-1][0]

    def add(self, checkpoint: Checkpoint) -> None:
        self._db.insert("checkpoints", [(checkpoint.size, checkpoint.text)])

    def file(self, checkpoint: Checkpoint) -> None:
        """Writes the checkpoint to the data folder, unless a later one is already there."""
        filed = self.on_file()
        if filed is None or filed.size < checkpoint.size:
            atomic_files.write_text(self._folder / LATEST_FILE, checkpoint.text)

    def file_in_state_folder(self, checkpoint: Checkpoint) -> None:
        """Works like `file`, for the user's state folder."""
        filed = self._in_state_folder(checkpoint.origin)
        if filed is None or filed.size < checkpoint.size:
            self._state_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            atomic_files.write_text(self.state_file(checkpoint.origin), checkpoint.text)

    def halted(self) -> Halt | None:
        text = _read_if_any(self._folder / HALT_FILE) or self._db.value(
            "SELECT value FROM meta WHERE key = 'halt'"
        )
        try:
            return msgspec.json.decode(text, type=Halt) if text else None
        except ValueError:
            return Halt(f"The data folder contains a file named {HALT_FILE!r}.")

    def halt(self, halt: Halt) -> None:
        text = msgspec.json.encode(halt).decode()
        with suppress(OSError):  # An auditor of a PostgreSQL store may have no data folder.
            atomic_files.write_text(self._folder / HALT_FILE, text)
        with self._db.write():
            self._db.run("DELETE FROM meta WHERE key = 'halt'")
            self._db.insert("meta", [("halt", text)])

    def resume(self) -> None:
        with self._db.write():
            self._db.run("DELETE FROM meta WHERE key = 'halt'")
        (self._folder / HALT_FILE).unlink(missing_ok=True)

    def _in_state_folder(self, origin: str) -> Checkpoint | None:
        with suppress(Damaged, OSError):
            return parse_note(_read_if_any(self.state_file(origin)))
        return None


def _read_if_any(path: Path) -> str | None:
    try:
        return path.read_text("utf-8", "replace")
    except FileNotFoundError:
        return None


def parse_note(text: str | None) -> Checkpoint | None:
    try:
        return None if text is None else Checkpoint.parse(text)
    except Unusable:
        raise Damaged("A row of the store's table `checkpoints` cannot be read.") from None
