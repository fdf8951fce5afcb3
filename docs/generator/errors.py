"""The error codes, from api/schemas/error_codes.py."""

from collections.abc import Iterator

from api.schemas.error_codes import ERROR_CODES
from docs.generator.markdown import table


def generate() -> Iterator[str]:
    rows = [
        (str(status), f"`{code}`", meaning)
        for status, codes in ERROR_CODES.items()
        for code, meaning in codes.items()
    ]
    yield table(("Status", "Code", "Meaning"), rows)
