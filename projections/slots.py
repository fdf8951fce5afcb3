"""Primary keys for tables in which one event can produce several rows.

Each such row is a *leg* of its event. A *slot* packs the event's position and the leg's number into
one integer, so that rows sort in the order of the log.
"""

from collections.abc import Sequence

from ceelo_es import limits
from ceelo_es.store.database import Row
from projections.engine.view import View
from projections.queries import Condition, Filters, Paging, period, select

_MAX_LEGS = limits.SEATS

# A cursor holds a position and a leg rather than a slot, so that it survives a change of _MAX_LEGS.
Key = tuple[int, int]


def slot_of(position: int, leg: int = 0) -> int:
    if not 0 <= leg < _MAX_LEGS:
        raise ValueError(f"the event at position {position} makes more than {_MAX_LEGS} rows")
    return position * _MAX_LEGS + leg


def position_of(slot: int) -> int:
    return slot // _MAX_LEGS


def page(
    view: View,
    table: str,
    filters: Filters,
    paging: Paging,
    where: Sequence[Condition],
    either: Sequence[Condition],
) -> list[tuple[Key, Row]]:
    """Returns one page of the table's rows in the filters' period, each with its cursor key."""
    start, end = map(slot_of, period(view, filters))
    if paging.after is not None:
        position, leg = paging.after
        # The cursor comes from a client, so its leg may be out of range.
        paging = paging._replace(after=slot_of(position, min(leg, _MAX_LEGS - 1)))
    rows = select(view, f"* FROM {table}", "slot", (start, end), paging, where, either)
    return [(divmod(row[0], _MAX_LEGS), row) for row in rows]
