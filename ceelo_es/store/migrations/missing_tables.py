"""Adds the tables that a store may lack."""

from collections.abc import Sequence

from eventsourcing.persistence import AggregateRecorder

from ceelo_es.store import cosignatures, identities, scrubbing, texts
from ceelo_es.store.database import SNAPSHOTS, Database

ACCOUNT_SCHEMA = (*texts.SCHEMA, *identities.SCHEMA)
ACCOUNT_SCHEMA_NAMES = [statement.split()[2] for statement in ACCOUNT_SCHEMA]


def add_account_tables(db: Database) -> None:
    """Creates the tables of text and identities, which versions 1.0 and 1.1 did not have."""
    if texts.Texts(db).exist():
        return
    with db.write():
        if not texts.Texts(db).exist():  # Another server may have just created them.
            db.check_names_free(ACCOUNT_SCHEMA_NAMES)
            for statement in ACCOUNT_SCHEMA:
                db.define(statement)
            for table, columns in scrubbing.ERASABLE_COLUMNS.items():
                db.keep_no_statistics(table, columns)


def add_table(db: Database, schema: Sequence[str]) -> None:
    """Creates a table if it is missing. `schema` creates it, and then its indexes."""
    names = [statement.split()[2] for statement in schema]
    if not db.columns(names[0]):
        with db.write():
            if not db.columns(names[0]):  # Another server may have just created it.
                db.check_names_free(names)
                for statement in schema:
                    db.define(statement)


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
