"""Queries for the log's own events, which use the tree's table as their index."""

from collections.abc import Sequence

from ceelo_es.domain.admin import staff
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.disputes import casework, dispute
from ceelo_es.domain.events import STAFF_PREFIX, AnyEvent, EventData
from ceelo_es.domain.players import evolve as player
from ceelo_es.errors import Damaged, Invalid
from ceelo_es.store.database import Row
from projections.engine.origins import Origins
from projections.engine.view import View
from projections.queries import Condition, Filters, Paging, equal, period, select


def leaves(view: View, filters: Filters, paging: Paging) -> list[tuple[int, bytes]]:
    """Returns the position and leaf of each event on the page."""
    return _leaves(view, filters, paging, equal(filters, "stream", "actor", "type"))


def require_position(view: View, after: int) -> None:
    """Refuses a client's position that is past the end of the log."""
    if after > (last := view.size - 1):
        raise Invalid("after", f"Must be at most {last}, the position of the last event.")


def of_stream(
    view: View, stream: str, kind: type[EventData], paging: Paging, filters: Filters | None = None
) -> list[AnyEvent]:
    """Returns a stream's events of one type, optionally within the period of `filters`.

    The query uses the index on type. For a rare type, that reads far fewer rows than a busy stream
    has.
    """
    where = equal({"type": kind.__name__, "stream": stream}, "type", "stream")
    return [from_leaf(leaf) for _, leaf in _leaves(view, filters or {}, paging, where)]


def leaves_at(view: View, positions: Sequence[int]) -> list[tuple[int, bytes]]:
    view.require_tree()
    sql = "SELECT position, notification FROM log WHERE position IN"
    return _load_leaves(view, sorted(view.db.rows_among(sql, positions)))


def stream_and_version_at(view: View, position: int) -> tuple[str, int] | None:
    for _, leaf in leaves_at(view, [position]):
        event = from_leaf(leaf)
        return event.stream, event.version
    return None


def about(event: AnyEvent, origins: Origins) -> str | None:
    """Returns the single party whom an event concerns, if any, in the format of an actor."""
    kind = type(event.data)
    if kind in player.EVOLVERS:
        return event.stream
    if kind in dispute.EVOLVERS:
        return origins.claimant_of(event.stream)
    if kind in casework.EVOLVERS:
        return origins.claimant_of(event.data.dispute)
    if kind in staff.EVOLVERS:
        return STAFF_PREFIX + origins.name_of_staff(event.stream)
    return getattr(event.data, "player", None)


def _leaves(
    view: View, filters: Filters, paging: Paging, where: list[Condition]
) -> list[tuple[int, bytes]]:
    source = "position, notification FROM log"
    start, end = period(view, filters)
    span = max(start, filters.get("after", -1) + 1), end
    rows = select(view, source, "position", span, paging, where)
    return _load_leaves(view, rows)


def _load_leaves(view: View, rows: list[Row]) -> list[tuple[int, bytes]]:
    stored = view.store.leaves([id for _, id in rows])
    if len(stored) < len(rows):
        raise Damaged("An event is missing from the store. Run `ceelo audit`.")
    return [(position, stored[id]) for position, id in rows]
