"""Replaces the projection tables of version 1.0, which kept one position for all projections.

Projections are derived from the log, so these tables are dropped and rebuilt, not converted.
"""

from ceelo_es.store.database import Database

_POSITION_TABLE = "progress"
_POSITION_COLUMNS = ["shape", "notification", "size", "lease"]
_PROJECTION_TABLES = (
    *("log", "matches", "seatings", "ledger", "holdings", "balance_marks"),
    *("settlements", "side_bets", "results", "totals", "throws", "disputes"),
)


def is_in_use(db: Database) -> bool:
    """Returns whether version 1.0 was the last to write the projections."""
    return db.columns(_POSITION_TABLE) == _POSITION_COLUMNS


def old_tables(db: Database) -> list[str]:
    """Returns the tables that version 1.0 made here, which lack the comment that marks ours."""
    return [_POSITION_TABLE, *_PROJECTION_TABLES] if is_in_use(db) else []


def drop_old_tables(db: Database) -> None:
    """Drops the tables of version 1.0, if there are any. The caller holds the write lock."""
    for table in old_tables(db):
        db.define(f"DROP TABLE IF EXISTS {table}")
