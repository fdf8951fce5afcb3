"""Helpers for the queries of all read models: filters, periods and pagination."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ceelo_es.store.database import Row
from projections.engine.view import View
from projections.tree import position_at

# An SQL condition and its parameters.
Condition = tuple[str, Sequence[object]]
# A request's parsed query parameters. Times are in microseconds.
Filters = Mapping[str, Any]
# One item of a list, with the field names that the API uses.
Record = dict[str, Any]


class Paging(NamedTuple):
    """Selects up to `limit` rows after the row whose key is `after`."""

    limit: int
    after: Any = None
    newest_first: bool = False


# Each item comes with its key, from which a cursor can continue.
Page = list[tuple[Any, Record]]
PageQuery = Callable[[View, Filters, Paging], Sequence[tuple[Any, Any]]]


def period(view: View, filters: Filters) -> tuple[int, int]:
    """Returns the range of positions from `since` (inclusive) to `until` (exclusive)."""
    since, until = filters.get("since"), filters.get("until")
    return (
        0 if since is None else position_at(view, since),
        view.size if until is None else position_at(view, until),
    )


def select(
    view: View,
    source: str,
    key: str,
    span: tuple[int, int],
    paging: Paging,
    where: Sequence[Condition] = (),
    either: Sequence[Condition] = (),
) -> list[Row]:
    """Runs `SELECT {source}` for one page within `span`. The first column must be `key`.

    A row must meet all of `where`, and any one of `either`. Each of `either` gets its own query on
    its own index, because with an OR the database would sort every matching row.
    """
    (start, end), newest_first = span, paging.newest_first
    if paging.after is not None and newest_first:
        end = min(end, paging.after)
    elif paging.after is not None:
        start = max(start, paging.after + 1)
    rows_by_key: dict[int, Row] = {}
    for branch in either or [("1 = 1", ())]:
        conditions = [branch, *where, (f"{key} >= ? AND {key} < ?", (start, end))]
        rows = view.db.rows(
            f"SELECT {source} WHERE {' AND '.join(sql for sql, _ in conditions)} "
            f"ORDER BY {key} {'DESC' if newest_first else ''} LIMIT ?",
            [*(value for _, values in conditions for value in values), paging.limit],
        )
        rows_by_key.update((row[0], row) for row in rows)
    return [rows_by_key[key] for key in sorted(rows_by_key, reverse=newest_first)[: paging.limit]]


def equal(filters: Filters, *columns: str, indexed: bool = True) -> list[Condition]:
    """Returns an equality condition for each column that has a filter.

    Only the first condition may use an index. List the most selective column first, because without
    statistics the query planner cannot tell which that is.
    """
    given = [column for column in columns if filters.get(column) is not None]
    return [
        (
            f"{column if indexed and column == given[0] else unindexed(column)} = ?",
            (filters[column],),
        )
        for column in given
    ]


def tagged(table: str, tags: Sequence[str], filters: Filters, *columns: str) -> list[Condition]:
    """Returns the conditions for rows that are joined to a tag `table` on `position = created`.

    Only the first tag uses an index. The other tags and the filters on `columns` narrow its rows.
    """
    return [
        ("tag = ?", tags[:1]),
        *((has_tag(table), (tag,)) for tag in tags[1:]),
        *equal(filters, *columns, indexed=False),
    ]


def has_tag(table: str) -> str:
    """Returns a condition that takes a tag, and holds if the row at `position` has that tag."""
    return f"EXISTS (SELECT 1 FROM {table} also WHERE also.tag = ? AND also.created = position)"


def unindexed(column: str) -> str:
    """Wraps a text column in an expression, which stops the planner from using its index."""
    return f"({column} || '')"


def between(one: str, other: str, filters: Filters, indexed: bool) -> list[Condition]:
    """Returns the two ways in which `player` and `with` can be the parties in two columns."""
    parties = [filters[name] for name in ("player", "with") if filters.get(name) is not None]
    ways: list[Condition] = []
    for first, second in ((one, other), (other, one)) if parties else ():
        columns = (first if indexed else unindexed(first), unindexed(second))
        ways.append((" AND ".join(f"{c} = ?" for c in columns[: len(parties)]), parties))
    return ways


def slice_of(rows: list[dict[str, Any]], paging: Paging) -> Page:
    """Returns one page of a summary that has been computed whole."""
    start = 0 if paging.after is None else max(0, paging.after + 1)
    return list(enumerate(rows[start : start + paging.limit], start))
