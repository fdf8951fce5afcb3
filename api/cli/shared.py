"""The options that the commands share, and their progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ceelo_es.errors import CeeloError
from ceelo_es.following.followers import Progress
from ceelo_es.store.location import Location

Command = Callable[..., None]
FILE = click.Path(path_type=Path)


def option(name: str, *names: str, **terms: Any) -> Callable[[Command], Command]:
    variable = "CEELO_" + name.removeprefix("--").upper().replace("-", "_")
    return click.option(name, *names, envvar=variable, **terms)


def on_store(command: Command) -> Command:
    """Gives a command `--data` and `--database`, as its first argument, a Location."""

    @option("--data", type=FILE, default="./ceelo-data", help="The keys, and the SQLite store.")
    @option("--database", metavar="URL", help="A postgresql:// URL, to keep the store there.")
    @wraps(command)
    def located(data: Path, database: str | None, **others: Any) -> None:
        command(Location(data.expanduser(), database), **others)

    return located


def said(error: CeeloError) -> str:
    cause = error.extra.get("cause")
    return f"{error.detail} ({cause})" if cause else error.detail


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """On standard error, and only on a terminal."""
    from rich import console, progress

    screen = console.Console(stderr=True)
    with progress.Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
