"""Reading the files that people hand us, however an editor or a shell saved them."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ceelo_es import limits
from ceelo_es.errors import Unusable
from ceelo_es.tlog.notes import Checkpoint

_CHUNK_CHARACTERS = 1 << 16
_SPACE = re.compile(r"[\s\ufeff]*")
_GZIP = b"\x1f\x8b"
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A signature line's dash, as a Windows shell leaves it after guessing a code page.
_GARBLED_DASHES = ["—".encode().decode(page) for page in ("cp1252", "cp437", "cp850", "latin-1")]

# A quick way to read the values that follow a file's first, where each has a line of its own.
ReadLines = Callable[[str], list[Any]]


@contextmanager
def _text_of(path: Path, errors: str = "strict") -> Iterator[TextIO]:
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
    with _text_of(path) as text:
        return text.read(_CHUNK_CHARACTERS)


def read_octets(path: Path, most: int) -> str:
    """A whole file in which bytes that are not UTF-8, as in a comment, do no harm."""
    with _text_of(path, "surrogateescape") as text:
        whole = text.read(most + 1)
    if len(whole) > most:
        raise Unusable(f"{path} is too large: it may have {most} bytes.")
    return whole


def tidy_note(text: str) -> str:
    """Undoes what saving did to a note. The signature decides whether that was all."""
    for dash in _GARBLED_DASHES:
        text = text.replace(f"\n{dash} ", "\n— ")
    return "\n".join(line.rstrip() for line in text.strip().split("\n")) + "\n"


def read_checkpoint(path: Path) -> Checkpoint:
    return _checkpoint_in(path, read_small(path))


def _checkpoint_in(path: Path, text: str) -> Checkpoint:
    try:
        return Checkpoint.parse(tidy_note(text))
    except Unusable as error:
        raise Unusable(f"{path}: {error.detail}") from None


def json_values(path: Path, read_lines: ReadLines | None = None) -> Iterator[Any]:
    """The JSON values of a file, one after another, holding only a few at a time."""
    with _text_of(path) as text:
        yield from _json_values_in(path, text, "", read_lines)


def checkpoint_or_json_values(path: Path, read_lines: ReadLines) -> Iterator[Any]:
    """It opens the file once, since that may be a pipe."""
    with _text_of(path) as text:
        start = text.read(_CHUNK_CHARACTERS)
        if start.replace("\ufeff", "").lstrip()[:1] in ("", "{", "["):
            yield from _json_values_in(path, text, start, read_lines)
        else:
            yield _checkpoint_in(path, start)


def _json_values_in(
    path: Path, text: TextIO, held: str, read_lines: ReadLines | None
) -> Iterator[Any]:
    decode, at, line = json.JSONDecoder().raw_decode, 0, 1
    while True:
        at = _SPACE.match(held, at).end()  # type: ignore[union-attr]
        try:
            value, at = decode(held, at)
        except json.JSONDecodeError as error:
            what = error.msg.lower().removesuffix(" at").removesuffix(" starting")
            fault = f"line {line + error.lineno - 1}: {what}"
            line, held, at = line + held.count("\n", 0, at), held[at:], 0
        except (RecursionError, ValueError):
            raise Unusable(f"{path} holds JSON nested too deep or a huge number.") from None
        else:
            yield value
            if read_lines and (end := held.rfind("\n")) > at:
                try:
                    values, at = read_lines(held[at:end]), end
                except (ValueError, RecursionError):
                    values, read_lines = [], None  # the slow way reads them, or says what is wrong
                yield from values
            continue
        if held[:1] not in ("", "{", "["):
            raise Unusable(f"{path} is not JSON at line {line}, so it is not a bundle.")
        room = limits.BUNDLE_BYTES - len(held)
        more = text.read(max(1, min(room, max(_CHUNK_CHARACTERS, 3 * len(held)))))
        if not more and not held:
            return
        if not more:
            raise Unusable(f"{path} is cut off or is not valid JSON ({fault}).")
        if room <= 0:
            raise Unusable(f"{path} is too large: no bundle is over {limits.BUNDLE_BYTES} bytes.")
        held += more
        # Each value takes a hundred bytes of memory or more, however few it takes here.
        if sum(map(held.count, ",[{")) > limits.BUNDLE_VALUES:
            raise Unusable(
                f"{path} is too large: no bundle holds over {limits.BUNDLE_VALUES} values."
            )
