"""Reads the text files that users hand to a command: bundles, exports, keys and policies."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import webencodings

from ceelo_es.errors import Unusable

_CHUNK_BYTES = 64 * 1024
_START_CHARACTERS = 64 * 1024


def read_chunks(path: Path, errors: str = "strict") -> Iterator[str]:
    """Streams a file's text. The file is opened once and never rewound, so it may be a pipe."""
    try:
        with path.open("rb") as file:
            yield from decode_chunks(file, str(path), errors)
    except OSError as error:
        raise Unusable(f"Cannot read {path}: {error.strerror}.") from None


def decode_chunks(file: IO[bytes], name: str, errors: str = "strict") -> Iterator[str]:
    """Follows the WHATWG Encoding Standard: UTF-8, unless a byte order mark says UTF-16."""
    try:
        raw_chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
        chunks, _ = webencodings.iter_decode(raw_chunks, "utf-8", errors)
        for chunk in chunks:
            if "\0" in chunk:
                raise _not_text(name)
            yield chunk
    except UnicodeError:
        raise _not_text(name) from None


def read_start(path: Path) -> str:
    """Reads a file that should be short, such as a key. A long one is cut, to bound memory."""
    return join_start(read_chunks(path))


def join_start(chunks: Iterable[str], max_characters: int = _START_CHARACTERS) -> str:
    """Joins chunks up to the limit, and discards the rest of the text."""
    text = ""
    for chunk in chunks:
        text += chunk
        if len(text) >= max_characters:
            break
    return text[:max_characters]


def _not_text(name: str) -> Unusable:
    return Unusable(
        f"{name} is not text in UTF-8 or in UTF-16 with a byte order mark, or it is cut off. Save "
        "it as UTF-8. If it is compressed with gzip, decompress it, or use curl --compressed."
    )
