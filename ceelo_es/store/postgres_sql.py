"""Turns the SQL that Ceelo writes for both engines into PostgreSQL's."""

from collections.abc import Sequence
from functools import lru_cache
from types import NoneType

import msgspec
from psycopg.abc import Transformer

from ceelo_es.store.database import Row

_DECODINGS: dict[type, str] = {
    bytes: "decode({}, 'base64')",
    str: "{}",
    float: "{}::float8",
    int: "{}::bigint",
}


@lru_cache(maxsize=512)
def with_numbered_placeholders(sql: str) -> bytes:
    """Replaces each `?` with $1, $2 and so on."""
    first, *others = sql.split("?")
    return "".join([first, *(f"${n}{part}" for n, part in enumerate(others, 1))]).encode()


def with_literals(sql: str, parameters: Sequence[object], quoting: Transformer) -> bytes:
    """Replaces each `?` with its value, as the driver quotes it."""
    first, *others = sql.encode().split(b"?")
    literals = (b"NULL" if it is None else quoting.as_literal(it) for it in parameters)
    return first + b"".join(it + part for it, part in zip(literals, others, strict=True))


def select_rows(rows: Sequence[Row]) -> tuple[str, list[str]]:
    """Returns a SELECT that produces these rows, and its parameters."""
    values, source, arrays = _as_source(rows)
    return f"SELECT {', '.join(values)} FROM {source}", arrays


def for_each_row(sql: str, parameter_rows: Sequence[Row]) -> tuple[str, list[str]]:
    """Returns a SELECT that runs `sql` once for each row of parameters, and its parameters."""
    values, source, arrays = _as_source(parameter_rows)
    first, *others = sql.split("?")
    query = first + "".join(value + part for value, part in zip(values, others, strict=True))
    return f"SELECT found.* FROM {source}, LATERAL ({query}) found", arrays


def _as_source(rows: Sequence[Row]) -> tuple[list[str], str, list[str]]:
    """Returns an expression for each column, the FROM item that they read, and its parameters.

    Each column travels as one JSON array. That takes far less of this process's time than a
    parameter for each value, or than the driver's own arrays.
    """
    columns = list(zip(*rows, strict=True))
    names = [f"c{number}" for number in range(len(columns))]
    values = [_decoding(column).format(name) for column, name in zip(columns, names, strict=True)]
    functions = ", ".join(["json_array_elements_text(?)"] * len(columns))
    arrays = [msgspec.json.encode(column).decode() for column in columns]
    return values, f"ROWS FROM ({functions}) sent({', '.join(names)})", arrays


def _decoding(column: Sequence[object]) -> str:
    """Returns the SQL that turns the JSON text of the column's values back into their type."""
    kinds = set(map(type, column)) - {NoneType}
    if kinds == {int, float}:
        return _DECODINGS[float]
    if len(kinds) > 1:
        raise TypeError(f"a column has values of several types: {kinds}")
    return _DECODINGS[kinds.pop()] if kinds else "NULL"
