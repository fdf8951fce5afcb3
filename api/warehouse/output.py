"""Writes the result of a query in each format of `ceelo query`."""

import codecs
import csv
import io
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import IO, Any

import msgspec
from rich.cells import cell_len

from api.warehouse.query import Answer
from ceelo_es.cli.output import without_controls
from projections.reports.spreadsheets import as_text

_PAGE_ROWS = 1000
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NUMBER_TYPE = re.compile(r".*int|integer|uinteger|decimal|float|double")

_encode = msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode


def write_table(answer: Answer, out: IO[bytes]) -> None:
    """Aligns the columns to fit the first page of rows. No value is ever cut off."""
    pages = (
        [[without_controls(_as_text(it)) for it in row] for row in page] for page in _pages(answer)
    )
    header, first_page = list(map(without_controls, answer.rows.columns)), next(pages, [])
    widths = [max(map(cell_len, column)) for column in zip(header, *first_page, strict=True)]
    are_numbers = [_NUMBER_TYPE.fullmatch(kind.id) for kind in answer.rows.types]

    def line(cells: Sequence[str]) -> str:
        padded = []
        for cell, width, is_number in zip(cells, widths, are_numbers, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if is_number else cell + padding)
        return "  ".join(padded).rstrip(" ") + "\n"

    for page in chain([[header, ["-" * width for width in widths], *first_page]], pages):
        out.write("".join(map(line, page)).encode())


def write_csv(answer: Answer, out: IO[bytes]) -> None:
    pages = _pages(answer)
    first_page = next(pages, [])
    out.write(codecs.BOM_UTF8)  # Excel reads a file as UTF-8 only if it starts with this.
    for page in chain([[answer.rows.columns, *first_page]], pages):
        text = io.StringIO()
        csv.writer(text).writerows(map(_as_csv_cell, row) for row in page)
        out.write(text.getvalue().encode())


def write_json(answer: Answer, out: IO[bytes]) -> None:
    """Writes an array with one object on each line."""
    columns = answer.rows.project("*").columns  # This gives repeated names a suffix.
    are_json = [str(kind) == "JSON" for kind in answer.rows.types]
    separator = b"[\n"
    for row in chain.from_iterable(_pages(answer)):
        values = (
            msgspec.Raw(value) if is_json and value is not None else _with_api_times(value)
            for value, is_json in zip(row, are_json, strict=True)
        )
        out.write(separator + _encode(dict(zip(columns, values, strict=True))))
        separator = b",\n"
    out.write(b"[]\n" if separator == b"[\n" else b"\n]\n")


def write_parquet(answer: Answer, out: IO[bytes]) -> None:
    path = answer.scratch / "result.parquet"
    answer.rows.to_parquet(str(path))
    with path.open("rb") as file:
        shutil.copyfileobj(file, out)


WRITERS: dict[str, Callable[[Answer, IO[bytes]], None]] = {
    "table": write_table,
    "csv": write_csv,
    "json": write_json,
    "parquet": write_parquet,
}


def _pages(answer: Answer) -> Iterator[list[Sequence[Any]]]:
    while page := answer.rows.fetchmany(_PAGE_ROWS):
        yield list(page)


def _with_api_times(value: object) -> object:
    """Writes each time as the API does. Every time in a warehouse is in UTC."""
    match value:
        case datetime():
            return value.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"
        case list() | tuple():
            return list(map(_with_api_times, value))
        case dict():
            return {str(key): _with_api_times(member) for key, member in value.items()}
    return value


def _as_text(value: object) -> str:
    match value := _with_api_times(value):
        case None:
            return ""
        case list() if value and all(type(item) is int for item in value):
            return " ".join(map(str, value))  # These are dice, as the API's CSV has them.
        case bool() | list() | dict():
            return _encode(value).decode()
    return str(value)


def _as_csv_cell(value: object) -> str:
    """A query can put anyone's words in any column, so every text but an id is guarded."""
    if isinstance(value, str) and not _ID.fullmatch(value):
        return as_text(value)
    return _as_text(value)
