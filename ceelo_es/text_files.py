"""Reading the files that people hand us, however an editor or a shell saved them."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ceelo_es.errors import Unusable

_CHUNK_CHARACTERS = 1 << 16
_GZIP = b"\x1f\x8b"
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    try:
        with path.open("rb") as raw:
            if raw.peek(2).startswith(_GZIP):
                raise Unusable(f"{path} is packed with gzip. Unpack it, or use curl --compressed.")
            yield io.TextIOWrapper(raw, _encoding(raw.peek(4)), errors)
    except OSError as error:
        raise Unusable(f"Cannot read {path}: {error.strerror}.") from None
    except MemoryError:
        raise Unusable(f"{path} is too large for the memory that is free.") from None
    except UnicodeError:
        raise Unusable(f"{path} is not text in UTF-8 or UTF-16, or it is cut off.") from None


def _encoding(start: bytes) -> str:
    for bom, encoding in _BOMS:
        if start.startswith(bom):
            return encoding
    if b"\0" in start[:2]:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def read_small(path: Path) -> str:
    with open_text(path) as text:
        return text.read(_CHUNK_CHARACTERS)


def read_octets(path: Path, most: int) -> str:
    """A whole file in which bytes that are not UTF-8, as in a comment, do no harm."""
    with open_text(path, "surrogateescape") as text:
        whole = text.read(most + 1)
    if len(whole) > most:
        raise Unusable(f"{path} is too large: it may have {most} bytes.")
    return whole
