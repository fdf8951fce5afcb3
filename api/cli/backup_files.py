"""Opens the FILE of `backup` and `restore`, which may be a file, a link, a pipe or `-`."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from ceelo_es import atomic_files
from ceelo_es.errors import Unusable
from ceelo_es.store.backup import BackupReader

STANDARD_STREAM = Path("-")


def name_of(path: Path, stream: str) -> str:
    return stream if path == STANDARD_STREAM else str(path)


def is_stream(path: Path) -> bool:
    return path == STANDARD_STREAM or path.is_fifo() or path.is_char_device()


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A regular file is replaced only once the whole backup is on disk."""
    try:
        with _open_target(path) as file:
            if file.isatty():
                raise Unusable("A backup is binary, so send it to a file or a pipe.")
            yield file
            file.flush()
    except OSError as error:
        name = name_of(path, "to standard output")
        raise Unusable(f"Cannot write {name}: {error.strerror}.") from None


@contextmanager
def reading(path: Path) -> Iterator[BackupReader]:
    """A backup is checked before it is used, so a pipe is first copied to an unnamed file."""
    name = name_of(path, "standard input")
    with ExitStack() as stack:
        try:
            is_standard = path == STANDARD_STREAM
            file: IO[bytes] = (
                sys.stdin.buffer if is_standard else stack.enter_context(path.open("rb"))
            )
            if file.isatty():
                raise Unusable("A backup is binary, so give a file or a pipe.")
            if not file.seekable():
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, file)
        except OSError as error:
            raise Unusable(f"Cannot read {name}: {error.strerror}.") from None
        yield BackupReader(file, name)


def _open_target(path: Path) -> AbstractContextManager[IO[bytes]]:
    if path == STANDARD_STREAM:
        return _standard_output()
    if is_stream(path):
        return path.open("wb")
    if path.exists() and not _is_replaceable(path):
        raise Unusable(f"{path} exists and is not an earlier backup. Choose another name.")
    return atomic_files.replacing(path)


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    """If the shell sends the output to a file, that file is made private and synced."""
    output = sys.stdout.buffer
    is_file = stat.S_ISREG(os.fstat(output.fileno()).st_mode)
    if is_file:
        os.fchmod(output.fileno(), 0o600)
    yield output
    if is_file:
        output.flush()
        atomic_files.sync(output.fileno())


def _is_replaceable(path: Path) -> bool:
    """Returns whether the file is empty or an earlier backup."""
    with suppress(Unusable), reading(path) as earlier:
        return not path.stat().st_size or bool(next(earlier.parts()))
    return False
