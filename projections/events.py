"""The log's own events, found by the tree's table."""

from ceelo_es.errors import Damaged
from ceelo_es.following.view import View
from projections.queries import Filters, Paging, equal, period, select


def leaves(view: View, filters: Filters, paging: Paging) -> list[tuple[int, bytes]]:
    """The position and the leaf of each event that the filters choose."""
    where = equal(filters, "stream", "actor", "type")
    source = "position, notification FROM log"
    rows = select(view, source, "position", period(view, filters), paging, where)
    found = view.store.leaves([id for _, id in rows])
    if len(found) < len(rows):
        raise Damaged("An event is gone from the store. Run `ceelo audit`.")
    return [(position, found[id]) for position, id in rows]
