"""An auditor's list: its pages in JSON, and a route for each whole export."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from flask import Response
from marshmallow import Schema

from api.http import exports, stamps
from api.http.pagination import COUNTED, KeyTypes, Listing, page_of
from api.http.responses import Reply
from api.http.routing import Call, Routes
from api.schemas import queries, replies
from api.schemas.builders import page
from api.schemas.serializers import Json
from ceelo_es.application.callers import STAFF
from ceelo_es.application.reader import Reader
from ceelo_es.domain.ledger import accounts
from projections.engine.projection import Projection
from projections.engine.view import View
from projections.queries import Filters
from projections.reports.names import with_names

# By `format`: the ending of the export's own path, and its media type.
_EXPORTS = {"csv": ("csv", "text/csv"), "hledger": ("journal", "text/plain")}


@dataclass(frozen=True)
class StaffList:
    name: str
    projection: Projection
    listing: Listing
    row: type[Schema]
    filters: type[Schema]
    parties: Sequence[str]  # the columns that get a name beside them
    key: KeyTypes = COUNTED
    is_report: bool = False  # worked out whole, and pinned to the log's size at its first page
    formats: Sequence[str] = ("csv",)
    is_stamped: bool = False  # it takes `size`, and `ceelo report` can make it again
    can_be_provisional: bool = False

    @property
    def query(self) -> type[Schema]:
        return queries.stamped(self.filters) if self.is_stamped else self.filters

    def declare(self, routes: Routes, operation: str, about: str) -> None:
        path = f"/v1/audit/{self.name}"
        others = " ".join(
            f"`{path}.{_EXPORTS[format][0]}` gives the whole list, and so does `?format={format}`."
            for format in self.formats
        )
        beside = dict(replies.STAMP) if self.is_stamped else {}
        if self.can_be_provisional:
            beside["provisional"] = replies.PROVISIONAL
        read = partial(routes.read, who=STAFF, headers=stamps.described(beside))
        answer = _named(self._answer, operation, f"{about}\n\n{others}")
        read(path, page(self.row, **beside), query=queries.paged(self.query, self.formats))(answer)
        for format in self.formats:
            ending, media = _EXPORTS[format]
            export = partial(self._export, format=format)
            named = _named(export, f"export_{self.name}_{ending}", f"The whole list, as {format}.")
            read(f"{path}.{ending}", None, query=self.query, media=[media])(named)

    def as_csv(
        self, export: exports.Export, filters: Filters, names: Reader | None
    ) -> Iterator[str]:
        columns, pages = list(self.row().fields), self._pages(export, filters, names)
        if "by_kind" in columns:  # a column for each kind, so that a spreadsheet can add them up
            first_new = accounts.KINDS.index(accounts.REVERSAL)  # old columns keep their places
            kinds = (*accounts.KINDS[:first_new], "closing", *accounts.KINDS[first_new:])
            columns[columns.index("by_kind") :] = kinds
            zeros = dict.fromkeys(accounts.KINDS, 0)
            pages = ([line | zeros | line["by_kind"] for line in rows] for rows in pages)
        return exports.as_csv(columns, pages)

    def _answer(self, call: Call) -> Reply | Response:
        if (format := call.query.get("format", "json")) != "json":
            return self._export(call, format)
        found = page_of(
            call,
            self.projection,
            self.listing,
            partial(self._with_names, call.services.reader),
            key=self.key,
            pinned=self.is_report,
            beside=self._stamper(call),
        )
        return Reply(found, headers=stamps.as_headers(found))

    def _export(self, call: Call, format: str) -> Response:
        filters, names, stamper = call.query, call.services.reader, self._stamper(call)
        export = exports.Export(call.services.projections, self.projection, filters.get("size"))
        stamped = export.read(stamper)
        if format == "hledger":
            filters.pop("order", None)  # its assertions hold only oldest first
            journal = exports.as_journal(export, filters, self._pages(export, filters, names))
            chunks, filename = journal, "ceelo.journal"
        else:
            chunks, filename = self.as_csv(export, filters, names), f"ceelo-{self.name}.csv"
        response = exports.download(call.request, chunks, _EXPORTS[format][1], filename)
        response.headers.extend(stamps.as_headers(stamped))
        return response

    def _stamper(self, call: Call) -> Callable[[View], Json]:
        now = call.services.store.time.now_micros()  # before the view, which then has all until now

        def stamper(view: View) -> Json:
            stamped = stamps.stamp(view, call.query) if self.is_stamped else {}
            if self.can_be_provisional:
                stamped["provisional"] = stamps.is_provisional(view, call.query, now)
            return stamped

        return stamper

    def _pages(
        self, export: exports.Export, filters: Filters, names: Reader | None
    ) -> Iterator[list[Json]]:
        found = export.pages(self.listing, filters, self.is_report)
        return (self._with_names(names, rows) for rows in found)

    def _with_names(self, names: Reader | None, rows: list[Json]) -> list[Json]:
        return with_names(names, rows, *self.parties)


def _named(function: Callable[[Call], Any], name: str, about: str) -> Callable[[Call], Any]:
    """A route takes its operation's id and its description from its function."""

    def route(call: Call) -> Any:
        return function(call)

    route.__name__, route.__doc__ = name, about
    return route
