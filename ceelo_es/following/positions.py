"""How far each follower has come. It is saved in the same transaction as the follower's rows."""

from collections.abc import Mapping
from typing import NamedTuple

from ceelo_es.following.projection import SqlTable
from ceelo_es.store.database import Database

_TABLE = SqlTable(
    "followers",
    "name TEXT, shape INTEGER, notification INTEGER, size INTEGER, last_hash BLOB, lease INTEGER",
    "name",
)
# Version 1.0 kept one position for all, here. Where this exists, that version wrote the tables.
_SHARED_POSITION = "progress"


class Position(NamedTuple):
    shape: int
    notification: int = 0  # of the last event followed
    size: int = 0  # how many events that makes
    last_hash: bytes = b""  # of that event's leaf
    # 0 when whole. Else a rebuild is under way, and anyone may take it over after this time.
    lease: int = 0


def read(db: Database) -> dict[str, Position]:
    return {name: Position(*rest) for name, *rest in db.rows(f"SELECT * FROM {_TABLE.name}")}


def read_if_any(db: Database) -> dict[str, Position]:
    tables = db.tables()
    return read(db) if _TABLE.name in tables and _SHARED_POSITION not in tables else {}


def save(db: Database, positions: Mapping[str, Position]) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in Position._fields)
    rows = [(name, *position) for name, position in positions.items()]
    db.insert(_TABLE.name, rows, f"ON CONFLICT (name) DO UPDATE SET {updates}")


def begin_again(db: Database, positions: Mapping[str, Position]) -> None:
    """Do this before dropping a follower's tables.

    Every reader reads this table first, so dropping it waits for them all, and on PostgreSQL
    none is left to find a follower's new, empty tables under its old position.
    """
    for name in (_SHARED_POSITION, _TABLE.name):
        db.define(f"DROP TABLE IF EXISTS {name}")
    db.define(_TABLE.definition())
    save(db, positions)
