"""Reading the files that people hand us, however an editor or a shell saved them."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

from ceelo_es import limits
from ceelo_es.errors import Unusable
from ceelo_es.text_files import open_text, read_small
from ceelo_es.tlog.notes import Checkpoint

_CHUNK_CHARACTERS = 1 << 16
_SPACE = re.compile(r"[\s\ufeff]*")
# A signature line's dash, as a Windows shell leaves it after guessing a code page.
_GARBLED_DASHES = ["—".encode().decode(page) for page in ("cp1252", "cp437", "cp850", "latin-1")]

# A quick way to read the values that follow a file's first, where each has a line of its own.
ReadLines = Callable[[str], list[Any]]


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
    with open_text(path) as text:
        yield from _json_values_in(path, text, "", read_lines)


def checkpoint_or_json_values(path: Path, read_lines: ReadLines) -> Iterator[Any]:
    """It opens the file once, since that may be a pipe."""
    with open_text(path) as text:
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
