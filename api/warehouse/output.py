"""Writes the result of a query in each format of `ceelo query`."""

import codecs
import csv
import io
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import IO, Any, NamedTuple

import msgspec
from duckdb import DuckDBPyRelation, StatementType
from rich.cells import cell_len

from api.warehouse.query import Reading
from ceelo_es.cli.output import without_controls
from ceelo_es.errors import Unusable
from projections.reports.spreadsheets import as_text

_PAGE_ROWS = 1000
_WRITES = (StatementType.INSERT, StatementType.UPDATE, StatementType.DELETE)
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NUMBER_TYPE = re.compile(r"[A-Z]*INT(EGER)?|DECIMAL\(.*\)|FLOAT|DOUBLE")

_encode = msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode


class _Result(NamedTuple):
    columns: list[str]
    types: list[str]
    pages: Iterator[list[tuple[Any, ...]]]


def write_result(opened: Reading, sql: str, format: str, out: IO[bytes]) -> None:
    """Runs the SQL, and writes the result of its last statement."""
    db = opened.db
    statements = db.extract_statements(sql)
    if not statements:
        raise Unusable("The SQL is empty. `SHOW TABLES` lists the tables.")
    # DuckDB refuses these too, but its message would blame the tables for being views.
    if any(statement.type in _WRITES for statement in statements):
        raise Unusable("The warehouse is read-only. The SQL cannot insert, update or delete rows.")
    if format == "parquet":
        _write_parquet(opened, sql, out)
        return
    description = db.execute(sql).description
    result = _Result(
        [name for name, *_ in description],
        [str(kind) for _, kind, *_ in description],
        iter(lambda: db.fetchmany(_PAGE_ROWS), []),
    )
    {"table": _write_table, "csv": _write_csv, "json": _write_json}[format](result, out)


def _write_parquet(opened: Reading, sql: str, out: IO[bytes]) -> None:
    path = opened.scratch / "result.parquet"
    rows: DuckDBPyRelation | None = opened.db.sql(sql)
    if rows is None:
        raise Unusable("The SQL has no result. End it with a query, such as SELECT.")
    rows.to_parquet(str(path))
    with path.open("rb") as file:
        shutil.copyfileobj(file, out)


def _write_table(result: _Result, out: IO[bytes]) -> None:
    """Aligns the columns to fit the first page of rows. No value is ever cut off."""
    pages = (
        [[without_controls(_as_text(it)) for it in row] for row in page] for page in result.pages
    )
    header, first_page = list(map(without_controls, result.columns)), next(pages, [])
    widths = [max(map(cell_len, column)) for column in zip(header, *first_page, strict=True)]
    are_numbers = [_NUMBER_TYPE.fullmatch(kind) for kind in result.types]

    def line(cells: Sequence[str]) -> str:
        padded = []
        for cell, width, is_number in zip(cells, widths, are_numbers, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if is_number else cell + padding)
        return "  ".join(padded).rstrip(" ") + "\n"

    for page in chain([[header, ["-" * width for width in widths], *first_page]], pages):
        out.write("".join(map(line, page)).encode())


def _write_csv(result: _Result, out: IO[bytes]) -> None:
    out.write(codecs.BOM_UTF8)  # Excel reads a file as UTF-8 only if it starts with this.
    for page in chain([[tuple(result.columns)]], result.pages):
        text = io.StringIO()
        csv.writer(text).writerows(map(_as_csv_cell, row) for row in page)
        out.write(text.getvalue().encode())


def _write_json(result: _Result, out: IO[bytes]) -> None:
    """Writes an array with one object on each line."""
    for name, count in Counter(result.columns).items():
        if count > 1:
            raise Unusable(f"JSON cannot have two columns called {name!r}. Rename one with AS.")
    are_json = [kind == "JSON" for kind in result.types]
    separator = b"[\n"
    for row in chain.from_iterable(result.pages):
        values = (
            msgspec.Raw(value) if is_json and value is not None else _with_api_times(value)
            for value, is_json in zip(row, are_json, strict=True)
        )
        out.write(separator + _encode(dict(zip(result.columns, values, strict=True))))
        separator = b",\n"
    out.write(b"[]\n" if separator == b"[\n" else b"\n]\n")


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
