"""The routes of one audit list: its pages in JSON, and its whole exports."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from flask import Response
from marshmallow import Schema

from api.http.exports import download
from api.http.pagination import INTEGER_KEY, page_of
from api.http.responses import Reply
from api.http.routing import Call, RouteOptions, Routes
from api.schemas import audit_replies, queries
from api.schemas.builders import Field, page
from ceelo_es.application.callers import STAFF
from ceelo_es.application.reader import Reader
from projections.engine.projection import Projection
from projections.engine.view import View
from projections.queries import Filters, PageQuery, Record
from projections.reports import csv_format, hledger_format, provenance
from projections.reports.export import Export
from projections.reports.names import with_names


class _Format(NamedTuple):
    extension: str
    media_type: str
    title: str
    description: str


class _Header(NamedTuple):
    name: str
    description: str


_FORMATS = {
    "csv": _Format(
        "csv",
        "text/csv",
        "CSV",
        "The file is UTF-8 with a byte order mark. Dice are written as `4 5 6` and odds as `17 to "
        "1`, so that a spreadsheet does not convert them. A name or memo gets a leading "
        "apostrophe if a spreadsheet could mistake it for a formula, number, date, time, currency "
        "amount or boolean, or if it already begins with an apostrophe. Remove one leading "
        "apostrophe to get the original text.",
    ),
    "hledger": _Format(
        "journal",
        "text/plain",
        "an hledger journal",
        "The journal is always in chronological order. It asserts each balance after each "
        "movement, unless a filter other than `since` and `until` leaves rows out. Names and "
        "memos are in comments, as JSON strings in ASCII, so hledger can read the file in any "
        "locale.",
    ),
}
_ABOUT_STREAMING = (
    "The export is streamed, and has no events from after the request began. It is compressed with "
    "gzip if the request accepts that. If the server fails or stops during the download, the last "
    "line begins with `EXPORT CUT SHORT`."
)

# An export has no place for these fields of a JSON page, so every response has them as headers.
_HEADER_BY_FIELD = {
    "size": _Header(
        "Ceelo-Log-Size", "The number of events in the log that the report is computed from."
    ),
    "root": _Header(
        "Ceelo-Log-Root", "The root hash of the log at the size in `Ceelo-Log-Size`, in base64."
    ),
    "provisional": _Header(
        "Ceelo-Provisional",
        "The value is `true` if later events can still fall in the period, so that the amounts "
        "may change. Otherwise it is `false`.",
    ),
}
PROVENANCE_HEADERS = [header.name for header in _HEADER_BY_FIELD.values()]


@dataclass(frozen=True)
class AuditList:
    name: str
    projection: Projection
    page_query: PageQuery
    row: type[Schema]
    filters: type[Schema]
    # The columns that hold a player, an account or an actor. Each gets a name column beside it.
    parties: Sequence[str]
    cursor_key: Any = INTEGER_KEY
    formats: Sequence[str] = ("csv",)
    # The CSV columns, if their order is not that of the row's fields.
    csv_columns: Sequence[str] = ()
    # A summary is computed whole for each page, so all its pages use the first page's log size.
    # It also says whether it is provisional.
    is_summary: bool = False
    # Raises Invalid if the filters do not suit the log. It runs before an export's status is sent.
    check_filters: Callable[[View, Filters], object] = lambda *_: None

    @property
    def query(self) -> type[Schema]:
        return queries.with_log_size(self.filters)

    def add_routes(self, routes: Routes, operation: str, description: str) -> None:
        path = f"/v1/audit/{self.name}"
        extra_fields = dict(audit_replies.PROVENANCE)
        if self.is_summary:
            extra_fields["provisional"] = audit_replies.PROVISIONAL
        read = partial(routes.read, who=STAFF, headers=describe_headers(extra_fields))

        about_exports = " ".join(
            f"To get the whole list as {_FORMATS[it].title}, use `GET "
            f"{path}.{_FORMATS[it].extension}` or add `?format={it}`."
            for it in self.formats
        )
        view = _view_function(self._list, operation, f"{description}\n\n{about_exports}")
        reply = page(self.row, **extra_fields, **self.extra_page_fields())
        read(path, reply, **self.page_options())(view)

        for format in self.formats:
            extension, media_type, title, about_format = _FORMATS[format]
            view = _view_function(
                partial(self._export, format=format),
                f"export_{self.name}_{extension}",
                f"Export the {self.name} as {title}.\n\n"
                f"The export has all the rows of `GET {path}`, and takes the same filters.\n\n"
                f"{about_format}\n\n{_ABOUT_STREAMING}",
            )
            read(f"{path}.{extension}", None, query=self.query, media=[media_type])(view)

    def as_csv(self, export: Export, filters: Filters, names: Reader | None) -> Iterator[str]:
        """Yields the list as CSV. Without `names`, the name columns are empty."""
        columns = self.csv_columns or self.row().fields
        return csv_format.as_csv(columns, self._pages(export, filters, names))

    # A list whose pages do more overrides the next three methods.

    def extra_page_fields(self) -> dict[str, Field]:
        return {}

    def page_options(self) -> RouteOptions:
        return {"query": queries.paged(self.query, self.formats)}

    def read_page(self, call: Call) -> Record:
        return page_of(
            call,
            self.projection,
            self.page_query,
            partial(self._with_names, call.services.reader),
            key=self.cursor_key,
            pinned=self.is_summary,
            extra_fields=self._provenance_query(call),
        )

    def _list(self, call: Call) -> Reply | Response:
        call.services.require_log(call.query.get("log"))
        if (format := call.query.get("format", "json")) != "json":
            return self._export(call, format)
        body = self.read_page(call)
        return Reply(body, headers=provenance_headers(body))

    def _export(self, call: Call, format: str) -> Response:
        filters, names = call.query, call.services.reader
        provenance_query = self._provenance_query(call)
        export = Export(call.services.projections, self.projection, filters.get("size"))
        headers = provenance_headers(export.read(provenance_query))
        export.read(lambda view: self.check_filters(view, filters))
        if format == "hledger":
            filters.pop("order", None)  # Balance assertions hold only in chronological order.
            pages = self._pages(export, filters, names)
            chunks, filename = hledger_format.as_journal(export, filters, pages), "ceelo.journal"
        else:
            chunks, filename = self.as_csv(export, filters, names), f"ceelo-{self.name}.csv"
        response = download(call.request, chunks, _FORMATS[format].media_type, filename)
        response.headers.extend(headers)
        return response

    def _provenance_query(self, call: Call) -> Callable[[View], Record]:
        # The time is read before the view opens, so the view has every event up to that time.
        now = call.services.store.time.now_micros()

        def query(view: View) -> Record:
            fields = provenance.size_and_root(view, call.query)
            if self.is_summary:
                fields["provisional"] = provenance.is_provisional(view, call.query, now)
            return fields

        return query

    def _pages(
        self, export: Export, filters: Filters, names: Reader | None
    ) -> Iterator[list[Record]]:
        pages = export.pages(self.page_query, filters, self.is_summary)
        return (self._with_names(names, rows) for rows in pages)

    def _with_names(self, names: Reader | None, rows: list[Record]) -> list[Record]:
        return with_names(names, rows, *self.parties)


def describe_headers(fields: Iterable[str]) -> dict[str, str]:
    """Returns the name and description of the header that repeats each of these fields."""
    return dict(_HEADER_BY_FIELD[field] for field in fields)


def provenance_headers(fields: Record) -> list[tuple[str, str]]:
    return [
        (header.name, json.dumps(fields[field]).strip('"'))
        for field, header in _HEADER_BY_FIELD.items()
        if field in fields
    ]


def _view_function(
    function: Callable[[Call], Any], name: str, description: str
) -> Callable[[Call], Any]:
    """Wraps a function with the name and docstring from which OpenAPI describes its route."""

    def view(call: Call) -> Any:
        return function(call)

    view.__name__, view.__doc__ = name, description
    return view
