"""Adds the tables that a store may lack."""

from eventsourcing.persistence import AggregateRecorder

from ceelo_es.store import cosignatures
from ceelo_es.store.database import SNAPSHOTS, Database


def add_snapshots_table(db: Database, recorder: AggregateRecorder) -> None:
    """Creates the table if it is missing. Snapshots are only a cache, so it may be dropped."""
    if SNAPSHOTS not in db.tables():
        with db.write():
            db.create_recorder_table(recorder)


def add_cosignatures_table(db: Database) -> None:
    """Creates the table if it is missing. A store gets it together with its first witness."""
    if cosignatures.has_table(db):
        return
    with db.write():
        if not cosignatures.has_table(db):  # Another server may have just created it.
            db.check_names_free([cosignatures.TABLE])
            db.define(cosignatures.SCHEMA)
