"""Options that several commands share."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ceelo_es import text_files

Command = Callable[..., None]
FILE = click.Path(path_type=Path)


def option(name: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """Declares a click option that also reads the environment variable CEELO_<NAME>."""
    variable = "CEELO_" + name.removeprefix("--").upper().replace("-", "_")
    return click.option(name, *names, envvar=variable, **settings)


def key_or_policy(command: Command) -> Command:
    """Adds `--key` and `--policy`. The command gets the key's text, even if a file was named."""

    @option("--key", help="The line from /v1/log/key, or a file that holds it.")
    @option("--policy", type=FILE, help="Instead: a C2SP tlog-policy, whose quorum must cosign.")
    @wraps(command)
    def with_key(*arguments: Any, key: str | None, **others: Any) -> None:
        if key is not None and os.path.exists(key):
            key = text_files.read_start(Path(key))
        # `--key "$(cat key.txt)"` passes on the byte order mark that an editor may have saved.
        command(*arguments, key=key and key.lstrip("\ufeff"), **others)

    return with_key
