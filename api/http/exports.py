"""Whole lists, streamed up to one fixed position with no transaction open between pages."""

import csv
import io
import json
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import msgspec
from flask import Request, Response

from api.http.pagination import Listing
from api.schemas.serializers import Json
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.times import from_micros
from ceelo_es.errors import CeeloError, Unavailable
from projections.balances import balances_before
from projections.engine.faults import Broken
from projections.engine.projection import Projection
from projections.engine.runner import ProjectionRunner
from projections.engine.view import View
from projections.queries import Filters, Paging, period
from projections.reports.spreadsheets import as_text

_PAGE_ROWS = 400
_ALL_ROWS = 2**40
_TRIES = 120
_GZIP_LEVEL = 1  # the quickest, since the server's time is the players'
# A key of the WSGI environ: the export's `Packer`, for a server that must end it early.
PACKER = "ceelo.packer"

T = TypeVar("T")


class Export:
    def __init__(
        self, followers: ProjectionRunner, projection: Projection, size: int | None = None
    ) -> None:
        self._view = partial(followers.view, projection)
        with self._view(size) as view:
            self.size = view.size

    def read(self, question: Callable[[View], T]) -> T:
        """The status has been sent by now, so a rebuild or an outage is waited out."""
        for _ in range(_TRIES):
            try:
                with self._view(self.size) as view:
                    return question(view)
            except Broken:
                raise
            except Unavailable:
                time.sleep(0.5)
        raise Unavailable("store_unavailable", "The store could not be read for too long.")

    def pages(
        self, listing: Listing, filters: Filters, report: bool = False, after: object = None
    ) -> Iterator[list[Any]]:
        """A report is worked out whole for any page of it, so it is asked for only once."""
        paging = Paging(
            _ALL_ROWS if report else _PAGE_ROWS, after, filters.get("order") == "newest"
        )
        while True:
            keyed = self.read(lambda view: listing(view, filters, paging))  # noqa: B023
            for start in range(0, len(keyed), _PAGE_ROWS):
                yield [row for _, row in keyed[start : start + _PAGE_ROWS]]
            if len(keyed) < paging.limit:
                return
            paging = paging._replace(after=keyed[-1][0])


class Packer:
    """Makes the bytes of an export, in gzip or as they are."""

    def __init__(self, gzip: bool = False) -> None:
        self._gzip = zlib.compressobj(_GZIP_LEVEL, wbits=16 + zlib.MAX_WBITS) if gzip else None
        self._has_ended = False

    def pack(self, chunk: str | bytes, is_last: bool = False) -> bytes:
        if self._has_ended:  # a server that stops just then would call a whole export cut short
            return b""
        raw, self._has_ended = chunk.encode() if isinstance(chunk, str) else chunk, is_last
        if self._gzip is None:
            return raw
        flush = zlib.Z_FINISH if is_last else zlib.Z_SYNC_FLUSH
        return self._gzip.compress(raw) + self._gzip.flush(flush)

    def cut_short(self, why: str) -> bytes:
        """The last line of an export that failed after its status was sent. No reader takes it."""
        return self.pack(f"\nEXPORT CUT SHORT, FETCH IT AGAIN: {why}\n", is_last=True)


def download(
    asked: Request, chunks: Iterable[str | bytes], media_type: str, filename: str
) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="{filename}"',
        "Vary": "Accept-Encoding",
    }
    if gzip := asked.accept_encodings.quality("gzip") > 0:
        headers["Content-Encoding"] = "gzip"
    packer = asked.environ[PACKER] = Packer(gzip)

    def packed() -> Iterator[bytes]:
        try:
            yield from map(packer.pack, chunks)
        except CeeloError as error:
            yield packer.cut_short(error.detail)
        else:
            yield packer.pack(b"", is_last=True)

    return Response(packed(), mimetype=media_type, headers=headers)


def as_csv(columns: Sequence[str], pages: Iterable[list[Json]]) -> Iterator[str]:
    # The byte-order mark makes Excel read UTF-8.
    yield "\ufeff" + ",".join(columns) + "\r\n"
    for rows in pages:
        lines = io.StringIO()
        csv.writer(lines).writerows([_cell(c, row.get(c)) for c in columns] for row in rows)
        yield lines.getvalue()


def _cell(column: str, value: object) -> object:
    if isinstance(value, str):
        if column == "odds":
            return value.replace("/", " to ")  # 17/1 would become a date
        by_users = column == "memo" or column.endswith("name")
        return as_text(value) if by_users else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return " ".join(map(str, value))  # 4-5-6 would become a date
    if isinstance(value, msgspec.Struct):
        return msgspec.json.encode(value).decode()
    return value


def as_journal(export: Export, filters: Filters, pages: Iterable[list[Json]]) -> Iterator[str]:
    """An hledger journal. Balances are asserted unless a filter other than time leaves rows out."""
    whole = not filters.keys() & {"account", "player", "with", "match", "kind"}
    yield f"; The Ceelo ledger over the first {n_events(export.size)}.\ncommodity 1. CC\n"
    if whole and "since" in filters:
        held = export.read(lambda view: balances_before(view.db, period(view, filters)[0]))
        if held:
            yield f"\n{from_micros(filters['since'])[:10]} opening balances\n"
            yield "".join(f"    {account}  {held[account]} CC\n" for account in sorted(held))
    for rows in pages:
        yield "".join(_transaction(row, whole) for row in rows)


def _transaction(row: Json, asserted: bool) -> str:
    text = f"\n{row['time'][:10]} ({row['position']}) {row['kind']}  ; id:{row['id']}\n"
    if row["reverses"]:
        text += f"    ; reverses {row['reverses']}\n"
    for label in ("from_name", "to_name", "memo"):
        if row[label]:
            # In ASCII, which hledger reads in any locale, and with no colon to begin a tag.
            quoted = json.dumps(row[label]).replace(":", "\\u003a")
            text += f"    ; {label.removesuffix('_name')} {quoted}\n"
    for side, sign in (("to", ""), ("from", "-")):
        assertion = f" = {row[f'{side}_balance']} CC" if asserted else ""
        text += f"    {row[side]}  {sign}{row['amount']} CC{assertion}\n"
    return text
