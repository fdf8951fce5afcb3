"""What ties a report to the signed log: how many events it covers, and their Merkle root."""

from base64 import b64encode

from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Invalid
from projections import events
from projections.engine.view import View
from projections.queries import Filters, Record
from projections.tree import hashes_of


def size_and_root(view: View, filters: Filters) -> Record:
    """Returns the view's `size` and `root`, after validating any `size` filter.

    While the tree is broken the result is empty, so that the ledger can still be read. A `size`
    filter needs the tree, and fails.
    """
    check_size(view, filters)
    if view.tree_error:
        return {}
    (root,) = hashes_of(view.db, [(0, view.size)])
    return {"size": view.size, "root": b64encode(root).decode()}


def is_provisional(view: View, filters: Filters, now_micros: int) -> bool:
    """Returns whether events after those in the view can still fall in the filters' period."""
    until = filters["as_of"] + 1 if "as_of" in filters else filters.get("until")
    if until is None:
        return True
    following = [to_micros(from_leaf(leaf).time) for _, leaf in events.leaves_at(view, [view.size])]
    return bool(min(following, default=now_micros) < until)


def check_size(view: View, filters: Filters) -> None:
    """Refuses a `size` filter that the log never had: one past its end, or inside a command."""
    if (size := filters.get("size")) is None:
        return
    view.require_tree()
    if size > view.size:
        raise Invalid("size", f"Must be at most {view.size}, the size of the log.")
    commands = [from_leaf(leaf).command for _, leaf in events.leaves_at(view, [size - 1, size])]
    if len(commands) == 2 and commands[0] == commands[1]:
        raise Invalid(
            "size",
            "Must be a size at which a command ends, such as the size of any checkpoint. The "
            f"events at positions {size - 1} and {size} belong to the same command.",
        )
