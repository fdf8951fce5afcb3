"""The definition of a projection: its tables, and the function that applies a batch to them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ceelo_es.store.database import Database
from projections.engine.batch import Batch


class SqlTable(NamedTuple):
    name: str
    columns: str
    key: str
    # Each index is a list of columns, optionally followed by WHERE and a condition.
    indexes: Sequence[str] = ()

    @property
    def _is_keyed_by_rowid(self) -> bool:
        """SQLite uses a single integer key as the rowid, which makes the fastest kind of table."""
        return f"{self.key} INTEGER" in self.columns

    def definition(self) -> str:
        ending = "" if self._is_keyed_by_rowid else " WITHOUT ROWID"
        return f"CREATE TABLE {self.name} ({self.columns}, PRIMARY KEY ({self.key})){ending}"

    def index_names(self) -> list[str]:
        return [f"{self.name}_{number}" for number in range(len(self.indexes))]

    def index_definitions(self, db: Database) -> Iterator[str]:
        for name, index in zip(self.index_names(), self.indexes, strict=True):
            columns, where, condition = index.partition(" WHERE ")
            if db.indexes_end_in_rowid and self._is_keyed_by_rowid:
                # SQLite appends the rowid to every index, so naming it would store it twice.
                columns = columns.removesuffix(f", {self.key}")
            yield f"CREATE INDEX IF NOT EXISTS {name} ON {self.name} ({columns}){where}{condition}"


@dataclass(frozen=True, eq=False)
class Projection:
    name: str
    tables: Sequence[SqlTable]
    project: Callable[[Database, Batch], None]
    # Increase it with any change to the tables or their rows, so that servers rebuild them.
    schema_version: int = 1
    # If true, a match whose events cannot be applied does not break this projection.
    skips_apply_errors: bool = False
