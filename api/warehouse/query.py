"""Runs a user's SQL on a warehouse. The SQL can change nothing, and can open no other file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from api.warehouse.database import Coverage, open_warehouse
from ceelo_es.cli.output import without_controls
from ceelo_es.errors import Unusable


class Answer(NamedTuple):
    rows: duckdb.DuckDBPyRelation
    coverage: Coverage
    scratch: Path  # This is the only folder in which DuckDB may write.


@contextmanager
def run_query(file: Path, sql: str) -> Iterator[Answer]:
    """Yields the result of the last statement. DuckDB computes its rows as they are read."""
    with (
        tempfile.TemporaryDirectory(prefix="ceelo-query-") as scratch,
        open_warehouse(file, Path(scratch)) as (db, coverage),
    ):
        db.execute("SET enable_external_access = false; SET lock_configuration = true")
        try:
            rows: duckdb.DuckDBPyRelation | None = db.sql(sql)
            if rows is None:
                raise Unusable("The SQL has no result. End it with a query, such as SELECT.")
            yield Answer(rows, coverage, Path(scratch))
        except duckdb.PermissionException:
            raise Unusable(
                "A query can only read the warehouse. It cannot use other files or extensions."
            ) from None
        except duckdb.Error as error:
            # The message can quote a value, such as a name.
            message = "\n".join(map(without_controls, str(error).split("\n")))
            raise Unusable(f"The query failed. {message}") from None
