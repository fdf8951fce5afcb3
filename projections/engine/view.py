"""One projection's tables, as they stood at one position of the log."""

from dataclasses import dataclass

from ceelo_es.errors import Unavailable
from ceelo_es.store.database import Database
from ceelo_es.store.store import Store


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
