"""Reading a whole list page by page, as of one fixed position in the log."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from ceelo_es.errors import Unavailable
from projections.engine.faults import ProjectionBroken
from projections.engine.projection import Projection
from projections.engine.runner import ProjectionRunner
from projections.engine.view import View
from projections.queries import Filters, PageQuery, Paging

_PAGE_ROWS = 400
_ALL_ROWS = 2**40
_MAX_ATTEMPTS = 120
_RETRY_SECONDS = 0.5

T = TypeVar("T")


class Export:
    """One projection as of the first `size` events, which by default is the whole log so far.

    No transaction stays open between pages, so a slow download never blocks a rebuild.
    """

    def __init__(
        self, runner: ProjectionRunner, projection: Projection, size: int | None = None
    ) -> None:
        self._view = partial(runner.view, projection)
        with self._view(size) as view:
            self.size = view.size

    def read(self, query: Callable[[View], T]) -> T:
        """Runs a query, and retries it during a rebuild or an outage.

        The download has already begun, so failing would cut it short.
        """
        for _ in range(_MAX_ATTEMPTS):
            try:
                with self._view(self.size) as view:
                    return query(view)
            except ProjectionBroken:
                raise
            except Unavailable:
                time.sleep(_RETRY_SECONDS)
        raise Unavailable("store_unavailable", "The store was unavailable for too long.")

    def pages(
        self, query: PageQuery, filters: Filters, is_summary: bool = False, after: object = None
    ) -> Iterator[list[Any]]:
        """Yields every row of a list, a page at a time.

        Any page of a summary costs as much as all of it, so a summary is queried only once.
        """
        limit = _ALL_ROWS if is_summary else _PAGE_ROWS
        paging = Paging(limit, after, newest_first=filters.get("order") == "newest")
        while True:
            keyed_rows = self.read(lambda view: query(view, filters, paging))  # noqa: B023
            for start in range(0, len(keyed_rows), _PAGE_ROWS):
                yield [row for _, row in keyed_rows[start : start + _PAGE_ROWS]]
            if len(keyed_rows) < limit:
                return
            paging = paging._replace(after=keyed_rows[-1][0])
