"""Writes private files atomically: a reader sees the old content or all of the new."""

import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yields a temporary file with mode 0600. On success it is synced and renamed to `path`.

    If `path` is a symbolic link, the link stays and its target is replaced.
    """
    path = _follow_links(path)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(handle, "wb") as file:
            yield file
            file.flush()
            sync(handle)
        rename(Path(draft), path)
    finally:
        Path(draft).unlink(missing_ok=True)


def rename(source: Path, path: Path) -> None:
    """Renames a synced file or folder to `path`, and waits until the change is on the disk."""
    os.replace(source, path)
    _sync_folder(path.parent)
    if source.parent != path.parent:
        _sync_folder(source.parent)


def sync(handle: int) -> None:
    """Waits until the file is on the disk. On macOS, fsync leaves it in the drive's cache."""
    os.fsync(handle)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Some network file systems have nothing stronger than fsync.
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def remove_drafts(path: Path) -> None:
    """Deletes temporary files that a killed process left. Nobody else may be writing `path`."""
    path = _follow_links(path)
    for draft in path.parent.glob(f".{path.name}.{'?' * 8}"):
        draft.unlink()


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            sync(handle)
        finally:
            os.close(handle)


def _follow_links(path: Path) -> Path:
    target = Path(os.path.realpath(path))
    if target.is_symlink():
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
    return target
