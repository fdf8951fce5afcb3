"""What a projection is: tables that can be made again from the log, and how a batch fills them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ceelo_es.following.batch import Batch
from ceelo_es.store.database import Database


class SqlTable(NamedTuple):
    name: str
    columns: str
    key: str
    indexes: Sequence[str] = ()

    def definition(self) -> str:
        # A table keyed by one integer is keyed by SQLite's rowid, which is its fastest kind.
        by_rowid = f"{self.key} INTEGER" in self.columns
        ending = "" if by_rowid else " WITHOUT ROWID"
        return f"CREATE TABLE {self.name} ({self.columns}, PRIMARY KEY ({self.key})){ending}"

    def index_names(self) -> list[str]:
        return [f"{self.name}_{number}" for number in range(len(self.indexes))]

    def index_definitions(self) -> list[str]:
        return [
            f"CREATE INDEX IF NOT EXISTS {name} ON {self.name} ({columns})"
            for name, columns in zip(self.index_names(), self.indexes, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Projection:
    name: str
    tables: Sequence[SqlTable]
    project: Callable[[Database, Batch], None]
    shape: int = 1  # raise it with any change to the tables or their rows, to have them rebuilt
    skips_misfits: bool = False  # it can do without a match whose events do not fit together
