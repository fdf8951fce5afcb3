"""The options that the commands share, and their progress bar."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ceelo_es.errors import CeeloError
from ceelo_es.proof import files
from ceelo_es.proof.notices import NOTICE, WARNING
from ceelo_es.store.location import Location
from projections.engine.runner import Progress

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


def key_or_policy(command: Command) -> Command:
    """Gives a command `--key`, as the key's text even if a file was named, and `--policy`."""

    @option("--key", help="The line from /v1/log/key, or a file that holds it.")
    @option("--policy", type=FILE, help="Instead: a C2SP tlog-policy, whose quorum must cosign.")
    @wraps(command)
    def with_key(*arguments: Any, key: str | None, **others: Any) -> None:
        if key is not None:
            key = (files.read_small(Path(key)) if os.path.isfile(key) else key).lstrip("\ufeff")
        command(*arguments, key=key, **others)

    return with_key


def verdict(checked: list[str]) -> str:
    """Of checks that have passed."""

    def items(prefix: str) -> list[str]:
        return [f"  - {it.removeprefix(prefix)}" for it in checked if it.startswith(prefix)]

    plain = [f"  - {it}" for it in checked if not it.startswith((NOTICE, WARNING))]
    lines = ["OK. Checked that:", *plain]
    if warnings := items(WARNING):
        lines[:1] = ["WARNING. The checks pass, but:", *warnings, "Checked that:"]
    if notices := items(NOTICE):
        lines += ["Within the rules, and worth an auditor's notice:", *notices]
    return "\n".join(lines)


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
