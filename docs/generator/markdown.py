"""Small helpers for writing Markdown."""

import json
from collections.abc import Iterable, Sequence


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Returns a table, or an empty string if there are no rows."""
    body = [_row(row) for row in rows]
    return "\n".join([_row(headers), "|---" * len(headers) + "|", *body]) if body else ""


def one_line(text: str) -> str:
    return " ".join(text.split())


def json_value(value: object) -> str:
    """Formats a value as a client would send it."""
    return f"`{json.dumps(value)}`"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", r"\|") for cell in cells) + " |"
