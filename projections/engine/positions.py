"""How far each follower has come. It is saved in the same transaction as the follower's rows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ceelo_es.store.database import Database
from ceelo_es.store.migrations import shared_position
from projections.engine.projection import Projection, SqlTable

_TABLE = SqlTable(
    "followers",
    "name TEXT, shape INTEGER, notification INTEGER, size INTEGER, last_hash BLOB, lease INTEGER",
    "name",
)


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
    return read(db) if _has_positions(db) and not shared_position.is_in_use(db) else {}


def check_room(db: Database, projections: Sequence[Projection]) -> None:
    """Refuses to go on if a name that they need is that of something which Ceelo did not make."""
    own = shared_position.old_tables(db)
    if _has_positions(db):  # for when a dump has left out the comments that mark them as ours
        shapes = {name: position.shape for name, position in read(db).items()}
        followed = (it for it in projections if shapes.get(it.name) == it.schema_version)
        own += [_TABLE.name, *(table.name for it in followed for table in it.tables)]
    tables = (_TABLE, *(table for it in projections for table in it.tables))
    needed = [name for table in tables for name in (table.name, *table.index_names())]
    db.check_names_free(needed, own)


def save(db: Database, positions: Mapping[str, Position]) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in Position._fields)
    rows = [(name, *position) for name, position in positions.items()]
    db.insert(_TABLE.name, rows, f"ON CONFLICT (name) DO UPDATE SET {updates}")


def begin_again(db: Database, positions: Mapping[str, Position]) -> None:
    """Do this before dropping a follower's tables.

    Every reader reads this table first, so dropping it waits for them all, and on PostgreSQL
    none is left to find a follower's new, empty tables under its old position.
    """
    shared_position.drop_old_tables(db)
    db.define(f"DROP TABLE IF EXISTS {_TABLE.name}")
    db.define(_TABLE.definition())
    save(db, positions)


def _has_positions(db: Database) -> bool:
    return db.columns(_TABLE.name) == ["name", *Position._fields]
