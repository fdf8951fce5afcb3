"""The warehouse's tables and their columns."""

import re
from collections.abc import Iterator

from api.warehouse.columns import Column, is_a_name
from api.warehouse.tables import TABLES, UPDATES
from docs.generator.markdown import table


def generate() -> Iterator[str]:
    for name, it in {**{it.name: it for it in TABLES}, "coverage": UPDATES}.items():
        yield f"### `{name}`"
        yield it.description
        yield table(("Column", "Type", "Meaning"), map(_row, it.columns))


def _row(column: Column) -> tuple[str, str, str]:
    # A struct's members are the fields of the API's reply, and would crowd the page.
    kind = re.sub(r"\(.*\)", "", column.type)
    meaning = "The current name. It is unsigned." if is_a_name(column) else column.description
    return f"`{column.name}`", f"`{kind}`", meaning
