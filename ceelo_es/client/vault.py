"""The private file that stores players' secrets, and their last signature in each sealed match."""

import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click
import msgspec

from ceelo_es.domain.match.seals import is_32_bytes
from ceelo_es.errors import Unusable

_MAX_MATCHES = 100_000
_RECORDS_BETWEEN_PRUNINGS = 1_000
_WAIT_SECONDS = 30
_APPLICATION_ID = int.from_bytes(b"CeeS")
_TABLES = (
    "CREATE TABLE secrets (player TEXT PRIMARY KEY, secret TEXT NOT NULL)",
    "CREATE TABLE signed (player TEXT, match TEXT, last BLOB NOT NULL, UNIQUE (player, match))",
)


class Signed(msgspec.Struct, frozen=True):
    """The terms of the last thing that a player signed in one match."""

    digest: str
    # These are the other seats' chains. They are None while the seats can still change.
    chains: tuple[str, ...] | None
    round: int
    action: str
    terms: str


class Vault:
    """An SQLite file that threads and processes may share. It is created on first use."""

    def __init__(self, path: Path | None) -> None:
        self.path = (path or Path(click.get_app_dir("ceelo")) / "vault.sqlite").absolute()

    def secret_of(self, player: str) -> str | None:
        if not self.path.exists():
            return None
        with self._transaction() as db:
            return _read_secret(db, player)

    def keep_secret(self, player: str, secret: str | None = None) -> str:
        """Returns the player's secret. If they have none, it stores `secret` or a random one."""
        with self._transaction() as db:
            row = (player, secret or secrets.token_hex(32))
            db.execute("INSERT OR IGNORE INTO secrets VALUES (?, ?)", row)
            return str(_read_secret(db, player))

    def last_signed(self, player: str, match: str) -> Signed | None:
        if not self.path.exists():
            return None
        with self._transaction() as db:
            return _read_last_signed(db, player, match)

    def record(
        self, player: str, match: str, signed: Signed, check: Callable[[Signed, Signed], None]
    ) -> None:
        """Saves `signed` durably.

        `check` first gets the last record and this one, and may raise.
        """
        with self._transaction() as db:
            if last := _read_last_signed(db, player, match):
                check(last, signed)
            row = (player, match, msgspec.json.encode(signed))
            newest = db.execute("REPLACE INTO signed VALUES (?, ?, ?)", row).lastrowid or 0
            if newest % _RECORDS_BETWEEN_PRUNINGS == 0:
                latest = "SELECT rowid FROM signed ORDER BY rowid DESC LIMIT 1 OFFSET ?"
                db.execute(f"DELETE FROM signed WHERE rowid <= ({latest})", (_MAX_MATCHES,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            with closing(
                sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            ) as db:
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute("PRAGMA fullfsync = ON")  # Without this, macOS only asks the drive.
                db.execute("BEGIN IMMEDIATE")
                _ensure_schema(db)
                yield db
                db.execute("COMMIT")
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise Unusable(f"Cannot use {self.path} as a vault: {cause}.") from None


def _ensure_schema(db: sqlite3.Connection) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID:
        return
    if db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise sqlite3.DatabaseError("it is another program's database")
    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    for table in _TABLES:
        db.execute(table)


def _read_secret(db: sqlite3.Connection, player: str) -> str | None:
    for (secret,) in db.execute("SELECT secret FROM secrets WHERE player = ?", (player,)):
        if not is_32_bytes(str(secret)):
            raise sqlite3.DatabaseError("a secret in it is damaged")
        return str(secret)
    return None


def _read_last_signed(db: sqlite3.Connection, player: str, match: str) -> Signed | None:
    sql = "SELECT last FROM signed WHERE player = ? AND match = ?"
    row = db.execute(sql, (player, match)).fetchone()
    return msgspec.json.decode(row[0], type=Signed) if row else None
