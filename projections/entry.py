"""What a projection is, and what it is fed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from ceelo_es.events import AnyEvent
from ceelo_es.match.state import Match
from ceelo_es.store.database import Database


class Entry(Struct, gc=False):
    """An event with its place in the log."""

    position: int
    micros: int
    notification: int
    leaf: bytes
    event: AnyEvent
    match: Match | None  # just before the event, if it is a match's


class Feed(NamedTuple):
    """Whole commands, in the order of the log."""

    entries: list[Entry]
    matches: dict[str, Match]  # each match that they touch, as they leave it
    by_type: dict[type, list[Entry]]

    def of(self, *types: type) -> list[Entry]:
        found = [entry for kind in types for entry in self.by_type.get(kind, ())]
        return sorted(found, key=lambda entry: entry.position) if len(types) > 1 else found


class Table(NamedTuple):
    name: str
    columns: str
    key: str
    indexes: Sequence[str] = ()

    def definition(self) -> str:
        # A table keyed by one integer is keyed by SQLite's rowid, which is its fastest kind.
        by_rowid = f"{self.key} INTEGER" in self.columns
        ending = "" if by_rowid else " WITHOUT ROWID"
        return f"CREATE TABLE {self.name} ({self.columns}, PRIMARY KEY ({self.key})){ending}"

    def index_definitions(self) -> list[str]:
        return [
            f"CREATE INDEX IF NOT EXISTS {self.name}_{number} ON {self.name} ({columns})"
            for number, columns in enumerate(self.indexes)
        ]


class Projection(NamedTuple):
    tables: Sequence[Table]
    project: Callable[[Database, Feed], None]
