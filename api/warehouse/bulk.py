"""Inserts many rows at once. DuckDB reads a file of JSON far faster than it takes Python values."""

import glob
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import msgspec

from api.warehouse.database import Connection, literal
from api.warehouse.tables import Table

_ROWS_IN_MEMORY = 2000

_encode_lines = msgspec.json.Encoder().encode_lines


class PendingRows:
    """Rows that wait in files, one for each table, until they are inserted."""

    def __init__(self, scratch: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._files: dict[Table, Path] = {}

    def add(self, table: Table, rows: Iterable[object]) -> None:
        remaining = iter(rows)
        while lines := _encode_lines(islice(remaining, _ROWS_IN_MEMORY)):
            with self._files.setdefault(table, self._folder / table.name).open("ab") as file:
                file.write(lines)

    def insert_into(self, db: Connection) -> None:
        for table, file in self._files.items():
            types = ", ".join(f"{literal(it.name)}: {literal(it.type)}" for it in table.stored)
            db.execute(
                f"INSERT INTO {table.storage} FROM read_ndjson({literal(glob.escape(str(file)))}, "
                f"columns = {{{types}}}, hive_partitioning = false)"
            )
            file.unlink()
        self._folder.rmdir()
