"""Keys for tables in which one event can make several rows, each a `leg` of it."""

from collections.abc import Sequence

from ceelo_es import limits
from ceelo_es.store.database import Row
from projections.engine.view import View
from projections.queries import Condition, Filters, Paging, period, select

LEGS = limits.SEATS  # the most rows of one event

# What a cursor holds of a row: its event's position and its leg. Version 1.0's held a number.
Key = tuple[int, int] | int


def slot_of(position: int, leg: int = 0) -> int:
    if not 0 <= leg < LEGS:
        raise ValueError(f"the event at position {position} makes more than {LEGS} rows")
    return position * LEGS + leg


def position_of(slot: int) -> int:
    return slot // LEGS


def page(
    view: View,
    table: str,
    filters: Filters,
    paging: Paging,
    where: Sequence[Condition],
    either: Sequence[Condition],
    legs_in_version_1: int,
) -> list[tuple[Key, Row]]:
    """Rows of the filters' period, each with its key."""
    start, end = map(slot_of, period(view, filters))
    paging = paging._replace(after=_slot_after(paging.after, legs_in_version_1))
    rows = select(view, f"* FROM {table}", "slot", (start, end), paging, where, either)
    return [(divmod(row[0], LEGS), row) for row in rows]


def _slot_after(key: Key | None, legs_in_version_1: int) -> int | None:
    if key is None:
        return None
    position, leg = divmod(key, legs_in_version_1) if isinstance(key, int) else key
    return slot_of(position, min(leg, LEGS - 1))
