"""The progress bar of the commands that read a whole log."""

from collections.abc import Iterator
from contextlib import contextmanager

from ceelo_es.progress import Progress


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Shows a progress bar on standard error, if that is a terminal."""
    from rich import console, progress  # Rich is slow to import, and most commands need no bar.

    stderr = console.Console(stderr=True)
    with progress.Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
