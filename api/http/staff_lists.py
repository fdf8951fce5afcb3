"""An auditor's list: its pages in JSON, and a route for each whole export."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from flask import Response
from marshmallow import Schema

from api import showing
from api.http import exports
from api.http.paging import COUNTED, KeyTypes, Listing, page_of
from api.http.routing import Call, Routes
from api.schemas import queries
from api.schemas.shapes import page
from api.showing import Json
from ceelo_es.cash import accounts
from ceelo_es.following.projection import Projection
from ceelo_es.service.callers import STAFF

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

    def declare(self, routes: Routes, operation: str, about: str) -> None:
        path = f"/v1/audit/{self.name}"
        others = " ".join(
            f"`{path}.{_EXPORTS[format][0]}` gives the whole list, and so does `?format={format}`."
            for format in self.formats
        )
        query = queries.paged(self.filters, self.formats)
        answer = _named(self._answer, operation, f"{about}\n\n{others}")
        routes.read(path, page(self.row), STAFF, query=query)(answer)
        for format in self.formats:
            ending, media = _EXPORTS[format]
            export = partial(self._export, format=format)
            named = _named(export, f"export_{self.name}_{ending}", f"The whole list, as {format}.")
            routes.read(f"{path}.{ending}", None, STAFF, query=self.filters, media=[media])(named)

    def _answer(self, call: Call) -> Json | Response:
        if (format := call.query.get("format", "json")) != "json":
            return self._export(call, format)
        show = partial(self._with_names, call)
        return page_of(
            call, self.projection, self.listing, show, key=self.key, pinned=self.is_report
        )

    def _export(self, call: Call, format: str) -> Response:
        if format == "hledger":
            call.query.pop("order", None)  # its assertions hold only oldest first
        export = exports.Export(call.wiring.followers, self.projection)
        found = export.pages(self.listing, call.query, self.is_report)
        pages: Iterator[list[Json]] = (self._with_names(call, rows) for rows in found)
        media = _EXPORTS[format][1]
        if format == "hledger":
            journal = exports.as_journal(export, call.query, pages)
            return exports.download(journal, media, "ceelo.journal")
        columns = list(self.row().fields)
        if "by_kind" in columns:  # a column for each kind, so that a spreadsheet can add them up
            first_new = accounts.KINDS.index(accounts.REVERSAL)  # old columns keep their places
            kinds = (*accounts.KINDS[:first_new], "closing", *accounts.KINDS[first_new:])
            columns[columns.index("by_kind") :] = kinds
            zeros = dict.fromkeys(accounts.KINDS, 0)
            pages = ([line | zeros | line["by_kind"] for line in rows] for rows in pages)
        return exports.download(exports.as_csv(columns, pages), media, f"ceelo-{self.name}.csv")

    def _with_names(self, call: Call, rows: list[Json]) -> list[Json]:
        return showing.with_names(call.wiring.service, rows, *self.parties)


def _named(function: Callable[[Call], Any], name: str, about: str) -> Callable[[Call], Any]:
    """A route takes its operation's id and its description from its function."""

    def route(call: Call) -> Any:
        return function(call)

    route.__name__, route.__doc__ = name, about
    return route
