"""Options that several commands share."""

import os
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ceelo_es import limits, text_files

Command = Callable[..., None]
FILE = click.Path(path_type=Path)
# Kubernetes sets CEELO_PORT to such a value in every pod, if a Service is named `ceelo`.
_SERVICE_LINK = re.compile("(tcp|udp|sctp)://")


class _Option(click.Option):
    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        """Omits click's notation for a range, such as `[0<=x<=1000000000]`."""
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra

    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        value = super().resolve_envvar_value(ctx)
        return None if value and _SERVICE_LINK.match(value) else value


def option(name: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """Declares a click option that also reads the environment variable CEELO_<NAME>."""
    variable = "CEELO_" + name.removeprefix("--").upper().replace("-", "_")
    return click.option(name, *names, cls=_Option, envvar=variable, **settings)


most_megabytes = option(
    "--most-megabytes",
    "max_megabytes",
    type=click.IntRange(1, 2**30),
    default=limits.EXPORT_MEGABYTES,
    metavar="N",
    help="Download at most this many MiB of new events in one check.",
)


def key_or_policy(command: Command) -> Command:
    """Adds `--key` and `--policy`. The command gets the key's text, even if a file was named."""

    @option(
        "--key",
        metavar="KEY",
        help="Trust this public key of the log. Give the line that /v1/log/key returns, or a file "
        "that contains it.",
    )
    @option(
        "--policy",
        type=FILE,
        metavar="FILE",
        help="Require the cosignatures of the witnesses in this policy file (C2SP tlog-policy). A "
        "policy that names the log's key can replace --key.",
    )
    @wraps(command)
    def with_key(*arguments: Any, key: str | None, **others: Any) -> None:
        if key is not None and os.path.exists(key):
            key = text_files.read_start(Path(key))
        # `--key "$(cat key.txt)"` passes on the byte order mark that an editor may have saved.
        command(*arguments, key=key and key.lstrip("\ufeff"), **others)

    return with_key
