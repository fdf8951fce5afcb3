"""Opens DuckDB files, and reads what a warehouse covers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from ceelo_es.errors import Unusable
from ceelo_es.tlog.notes import Checkpoint

Connection = duckdb.DuckDBPyConnection

# By default, DuckDB downloads and loads any extension that a query or a file asks for.
_NO_EXTENSIONS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
# Small row groups bound the memory of a load, and the part of a table that an update rewrites.
# The storage version lets tools with an older DuckDB read the file.
_WRITABLE = "ROW_GROUP_SIZE 16384, STORAGE_VERSION 'v1.2.0'"
# By default, DuckDB keeps all that it writes in memory, and takes more memory for each core.
_BOUNDED_MEMORY = "SET memory_limit = '128MB'; SET threads = 1"


class Coverage(NamedTuple):
    checkpoint: Checkpoint
    edition: str


@contextmanager
def connect(path: Path, scratch: Path, *, read_only: bool = False) -> Iterator[Connection]:
    """Opens a DuckDB file. The folder `scratch` takes whatever does not fit in memory."""
    with duckdb.connect(config={**_NO_EXTENSIONS, "temp_directory": str(scratch)}) as db:
        # With no TYPE, DuckDB would guess one from the file's name or content.
        options = f"TYPE duckdb, {'READ_ONLY' if read_only else _WRITABLE}"
        db.execute(f"ATTACH {literal(str(path.absolute()))} AS warehouse ({options})")
        db.execute("USE warehouse; SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        if not read_only:
            db.execute(_BOUNDED_MEMORY)
        yield db


@contextmanager
def open_warehouse(path: Path, scratch: Path) -> Iterator[tuple[Connection, Coverage]]:
    """Opens a file for reading. Raises Unusable if it is not a warehouse."""
    if not path.exists():
        raise Unusable(f"{path} does not exist. Make it with `ceelo warehouse`.")
    is_open = False
    try:
        with connect(path, scratch, read_only=True) as db:
            coverage, is_open = read_coverage(db), True
            if coverage is None:
                raise Unusable(f"{path} is a DuckDB file, but `ceelo warehouse` did not make it.")
            yield db, coverage
    except duckdb.Error as error:
        if is_open:
            raise
        if "Could not set lock" in str(error):
            raise Unusable(
                f"Another program has {path} open for writing. Close it there, or open it "
                "read-only."
            ) from None
        raise Unusable(f"{path} is not a warehouse, or is damaged. {error}") from None


def read_coverage(db: Connection) -> Coverage | None:
    try:
        row = db.execute("SELECT checkpoint, edition FROM coverage").fetchone()
    except (duckdb.CatalogException, duckdb.BinderException):
        return None
    return Coverage(Checkpoint.parse(row[0]), row[1]) if row else None


def literal(text: str) -> str:
    """Quotes a text for SQL. DuckDB imports pandas, which is slow, to bind any parameter."""
    return "'" + text.replace("'", "''") + "'"
