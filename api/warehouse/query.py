"""Runs a user's SQL on a warehouse. The SQL can change nothing, and can open no other file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from api.warehouse.database import Connection, Coverage, open_warehouse
from ceelo_es.cli.output import without_controls
from ceelo_es.errors import Unusable


class Reading(NamedTuple):
    db: Connection
    coverage: Coverage
    scratch: Path  # This is the only folder in which DuckDB may write.


@contextmanager
def reading(file: Path) -> Iterator[Reading]:
    """Opens a warehouse for a user's SQL, and words the errors of that SQL."""
    with (
        tempfile.TemporaryDirectory(prefix="ceelo-query-") as scratch,
        open_warehouse(file, Path(scratch)) as (db, coverage),
    ):
        db.execute("SET enable_external_access = false; SET lock_configuration = true")
        try:
            yield Reading(db, coverage, Path(scratch))
        except duckdb.PermissionException:
            raise Unusable(
                "A query can only read the warehouse. It cannot use other files or extensions."
            ) from None
        except duckdb.Error as error:
            # The message can quote a value, such as a name.
            message = "\n".join(map(without_controls, str(error).split("\n")))
            raise Unusable(f"The query failed. {message}") from None
