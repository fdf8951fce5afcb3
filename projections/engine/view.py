"""A consistent snapshot of one projection's tables, at one position in the log."""

from dataclasses import dataclass

from ceelo_es.errors import Unavailable
from ceelo_es.store.database import Database
from ceelo_es.store.store import Store


@dataclass(frozen=True)
class View:
    db: Database
    store: Store
    size: int  # How many events the view covers.
    # The reason why the tree's table cannot be read along with this projection, if there is one.
    tree_error: Unavailable | None = None

    def require_tree(self) -> None:
        """Raises if the tree is broken or being rebuilt. Call it before reading the table `log`."""
        if self.tree_error:
            raise self.tree_error
