"""One projection's tables, as they stood at one position of the log."""

from dataclasses import dataclass

from ceelo_es.errors import Unavailable
from ceelo_es.store.database import Database
from ceelo_es.store.store import Store
from projections.tree import first_from


@dataclass(frozen=True)
class View:
    db: Database
    store: Store
    size: int  # the events that it covers
    tree_trouble: Unavailable | None = None  # why the tree's table cannot be read beside them

    def require_tree(self) -> None:
        """Call it before reading the table `log`."""
        if self.tree_trouble:
            raise self.tree_trouble

    def position_at(self, micros: int) -> int:
        """How many events come before this time."""
        self.require_tree()
        found = first_from(self.db, micros)
        return self.size if found is None else min(self.size, found)
