"""Each projection's position in the log, which is saved in the same transaction as its rows."""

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
_VALUE_COLUMNS = ("shape", "notification", "size", "last_hash", "lease")


class Position(NamedTuple):
    schema_version: int  # The column for this field is named `shape`.
    notification: int = 0  # The notification id of the last event that was applied.
    size: int = 0  # How many events have been applied.
    last_hash: bytes = b""  # The leaf hash of the last event, which reveals a replaced log.
    # The lease is 0 unless the projection is being rebuilt. During a rebuild, it is the time after
    # which another process may take the work over.
    lease: int = 0


def read(db: Database) -> dict[str, Position]:
    return {name: Position(*rest) for name, *rest in db.rows(f"SELECT * FROM {_TABLE.name}")}


def read_if_any(db: Database) -> dict[str, Position]:
    """Like `read`, but returns nothing if the table is missing or the layout is outdated."""
    return read(db) if _has_positions(db) and not shared_position.is_in_use(db) else {}


def check_room(db: Database, projections: Sequence[Projection]) -> None:
    """Raises if a table or index name that is needed belongs to another application."""
    own = shared_position.old_tables(db)
    # Comments in the database mark Ceelo's tables, but a dump may have left them out.
    if _has_positions(db):
        versions = {name: position.schema_version for name, position in read(db).items()}
        current = (it for it in projections if versions.get(it.name) == it.schema_version)
        own += [_TABLE.name, *(table.name for it in current for table in it.tables)]
    tables = (_TABLE, *(table for it in projections for table in it.tables))
    needed = [name for table in tables for name in (table.name, *table.index_names())]
    db.check_names_free(needed, own)


def save(db: Database, positions: Mapping[str, Position]) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in _VALUE_COLUMNS)
    rows = [(name, *position) for name, position in positions.items()]
    db.insert(_TABLE.name, rows, f"ON CONFLICT (name) DO UPDATE SET {updates}")


def recreate_table(db: Database, positions: Mapping[str, Position]) -> None:
    """Recreates the table with these positions. Call it before dropping a projection's tables.

    Every reader reads this table first, so dropping it waits for all readers to finish. On
    PostgreSQL, a reader could otherwise see a projection's old position with its new, empty tables.
    """
    shared_position.drop_old_tables(db)
    db.define(f"DROP TABLE IF EXISTS {_TABLE.name}")
    db.define(_TABLE.definition())
    save(db, positions)


def _has_positions(db: Database) -> bool:
    return db.columns(_TABLE.name) == ["name", *_VALUE_COLUMNS]
