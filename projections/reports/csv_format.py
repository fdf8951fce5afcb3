"""Formatting a list as CSV that a spreadsheet opens without changing any value."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from ceelo_es.domain.ledger import accounts
from projections.queries import Record
from projections.reports.spreadsheets import as_text

_USER_TEXT = ("memo", "reason", "note", "says")  # So is every column of names.
_BYTE_ORDER_MARK = "\ufeff"  # Excel reads a file as UTF-8 only if it starts with this.


def as_csv(fields: Iterable[str], pages: Iterable[list[Record]]) -> Iterator[str]:
    """Yields the header line, and then one chunk of text for each page."""
    columns = list(fields)
    if "by_kind" in columns:
        # A statement gets a column for each kind of movement, so that a spreadsheet can sum them.
        index = columns.index("by_kind")
        columns[index : index + 1] = accounts.KINDS
        pages = map(_with_kind_columns, pages)
    yield _BYTE_ORDER_MARK + ",".join(columns) + "\r\n"
    for rows in pages:
        yield _lines(columns, rows)


def _with_kind_columns(rows: list[Record]) -> list[Record]:
    zeros = dict.fromkeys(accounts.KINDS, 0)
    return [row | zeros | row["by_kind"] for row in rows]


def _lines(columns: Sequence[str], rows: list[Record]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(it, row.get(it)) for it in columns] for row in rows)
    return text.getvalue()


def _cell(column: str, value: object) -> object:
    if isinstance(value, str):
        if column == "odds":
            return value.replace("/", " to ")  # A spreadsheet would read 17/1 as a date.
        is_user_text = column in _USER_TEXT or column.endswith("name")
        return as_text(value) if is_user_text else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return " ".join(map(str, value))  # A spreadsheet would read 4-5-6 as a date.
    if isinstance(value, msgspec.Struct):
        return msgspec.json.encode(value).decode()
    return value
