"""The limits, from the constants, docstrings and headings in ceelo_es/limits.py."""

import inspect
import re
from collections.abc import Iterator

from ceelo_es import limits
from ceelo_es.domain.games.phrases import counted
from docs.generator.markdown import one_line, table

_CONSTANT = re.compile(r'^([A-Z_]+) = .*\n(?:"""((?s:.*?))""")?', re.MULTILINE)
_SIZE_UNITS = {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10}
_TIME_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def generate() -> Iterator[str]:
    for section in inspect.getsource(limits).split("\n## ")[1:]:
        heading, _, source = section.partition("\n")
        yield f"## {heading}"
        rows = [_row(name, docstring) for name, docstring in _CONSTANT.findall(source)]
        yield table(("What is limited", "Limit", "Notes"), rows)


def _row(name: str, docstring: str) -> tuple[str, str, str]:
    if not docstring:
        raise ValueError(f"limits.{name} needs a docstring")
    subject, _, notes = one_line(docstring).partition(". ")
    return subject.removesuffix("."), _format(name, int(getattr(limits, name))), notes


def _format(name: str, value: int) -> str:
    """Formats a value in the unit that the constant's name gives."""
    words = name.split("_")
    if "MEGABYTES" in words:
        return f"{value:,} MiB"
    if "BYTES" in words:
        unit, count = _in_largest_unit(value, _SIZE_UNITS)
        return f"{count} {unit}"
    if "SECONDS" in words:
        unit, count = _in_largest_unit(value, _TIME_UNITS)
        return counted(count, unit)
    if "DAYS" in words:
        return counted(value, "day")
    return f"{value:,}"


def _in_largest_unit(value: int, units: dict[str, int]) -> tuple[str, int]:
    return next((unit, value // size) for unit, size in units.items() if value % size == 0)
