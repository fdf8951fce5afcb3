"""Inserts many rows at once. DuckDB reads a file of JSON far faster than it takes Python values."""

import glob
from collections.abc import Iterable
from pathlib import Path

import msgspec

from api.warehouse.database import Connection, literal
from api.warehouse.tables import Table

_encode_lines = msgspec.json.Encoder().encode_lines


class RowFile:
    """The rows that are waiting to be inserted into one table."""

    def __init__(self, table: Table, folder: Path) -> None:
        self._table, self._path = table, folder / f"{table.name}.jsonl"

    def add(self, rows: Iterable[object]) -> None:
        if lines := _encode_lines(rows):
            with self._path.open("ab") as file:
                file.write(lines)

    def insert_into(self, db: Connection) -> None:
        if not self._path.exists():
            return
        table = self._table
        types = ", ".join(f"{literal(it.name)}: {literal(it.type)}" for it in table.stored)
        path = literal(glob.escape(str(self._path)))
        source = f"read_ndjson({path}, columns = {{{types}}}, hive_partitioning = false)"
        db.execute(f"INSERT INTO {table.storage} FROM {source}")
        self._path.unlink()
