"""Reads a sequence of JSON values in bounded memory.

An export has one value on each line, but `jq` or an editor may have spread each over many lines.
So the standard library's parser decides where a value ends.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ceelo_es import limits
from ceelo_es.errors import Unusable

# Decodes many values at once, one on each line. It raises ValueError for anything else.
DecodeLines = Callable[[str], list[Any]]

# A server that fails during an export ends it with a line that begins with this text.
CUT_SHORT = "EXPORT CUT SHORT"

_NOT_SPACE = re.compile(r"\S")
_decode_value = json.JSONDecoder().raw_decode


def read_values(
    path: Path, chunks: Iterator[str], decode_lines: DecodeLines | None = None
) -> Iterator[Any]:
    """Yields each value in the text. `path` names the file in error messages.

    `decode_lines` is a faster way to read the values after the first.
    """
    buffer = _Buffer(path, chunks)
    try:
        while buffer.skip_space():
            yield buffer.take_value()
            if decode_lines:
                try:
                    values = buffer.take_lines(decode_lines)
                except (ValueError, RecursionError):
                    # `take_value` either reads these lines or says what is wrong with them.
                    values, decode_lines = [], None
                yield from values
    except MemoryError:
        raise Unusable(f"{path} is too large for the available memory.") from None


class _Buffer:
    """The text that has been read, and the position up to which it has been decoded."""

    def __init__(self, path: Path, chunks: Iterator[str]) -> None:
        self._path, self._chunks = path, chunks
        self._text = ""
        self._position = 0
        self._dropped_lines = 0

    def skip_space(self) -> bool:
        """Moves to the start of the next value. Returns False at the end of the file."""
        while not (start := _NOT_SPACE.search(self._text, self._position)):
            self._position = len(self._text)
            if not self._read_more():
                return False
        self._position = start.start()
        return True

    def take_value(self) -> Any:
        while True:
            try:
                value, end = _decode_value(self._text, self._position)
            except json.JSONDecodeError as error:
                self._read_more_or_raise(error)
            except (RecursionError, ValueError):
                raise Unusable(
                    f"{self._path} has JSON that is nested too deeply, or a number that is too "
                    "long."
                ) from None
            else:
                self._check_length(end - self._position)
                self._position = end
                return value

    def take_lines(self, decode_lines: DecodeLines) -> list[Any]:
        """Decodes all the complete lines that have been read."""
        end = self._text.rfind("\n")
        if end <= self._position:
            return []
        values = decode_lines(self._text[self._position : end])
        self._position = end
        return values

    def _read_more_or_raise(self, error: json.JSONDecodeError) -> None:
        line = self._dropped_lines + error.lineno
        if self._text.startswith(CUT_SHORT, self._position):
            raise Unusable(
                f"{self._path} is an incomplete export: the server stopped sending it, and wrote "
                f"{CUT_SHORT} at line {line}. Download it again."
            )
        if self._text[self._position] not in "{[":
            raise Unusable(
                f"{self._path} is not JSON at line {line}. If it is a download, fetch it again."
            )
        # No JSON token spans lines, so more text can only fix an error in the last line.
        if "\n" in self._text[error.pos :] or not self._read_more():
            cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
            raise Unusable(
                f"{self._path} is cut off or is not valid JSON (line {line}: {cause}). If it is a "
                "download, fetch it again."
            )

    def _read_more(self) -> bool:
        """Drops the decoded text and appends more. Returns False at the end of the file."""
        self._dropped_lines += self._text.count("\n", 0, self._position)
        pending = self._text[self._position :]
        self._check_length(len(pending))
        # Each attempt parses the value from its start, so the buffer grows fourfold each time.
        wanted = min(4 * len(pending), limits.BUNDLE_BYTES)
        parts, size = [pending], len(pending)
        for chunk in self._chunks:
            parts.append(chunk)
            size += len(chunk)
            if size > wanted:
                break
        self._text, self._position = "".join(parts), 0
        self._check_value_count()
        return size > len(pending)

    def _check_length(self, characters: int) -> None:
        if characters > limits.BUNDLE_BYTES:
            raise Unusable(
                f"{self._path} is too large: one JSON document may have at most "
                f"{limits.BUNDLE_BYTES:,} bytes."
            )

    def _check_value_count(self) -> None:
        # A parsed value takes a hundred bytes of memory or more, however short its text is.
        # A text cannot have more values than characters, so a short one is not counted.
        most = limits.BUNDLE_VALUES
        if len(self._text) > most and sum(map(self._text.count, ",[{")) > most:
            raise Unusable(
                f"{self._path} is too large: one JSON document may have at most {most:,} values."
            )
