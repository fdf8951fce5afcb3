"""The options that say where a store is."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

from api.cli.secret_files import or_from_file
from ceelo_es.cli.options import FILE, Command, option
from ceelo_es.store.location import Location

# An auditor needs no keys, so a folder of keys that cannot be read must not stop every command.
_UNCHECKED_PATH = click.Path(path_type=Path, readable=False)


def on_store(command: Command) -> Command:
    """Adds `--data`, `--database` and `--keys`. The command's first argument is their Location."""

    @option(
        "--data",
        type=FILE,
        default="./ceelo-data",
        metavar="DIR",
        help="Use this data folder. It holds the secret keys unless you give --keys, and the "
        "SQLite store unless you give --database.",
    )
    @option(
        "--database",
        metavar="URL",
        callback=or_from_file,
        help="Use the PostgreSQL database at this postgresql:// URL as the store. Set "
        "CEELO_DATABASE or CEELO_DATABASE_FILE instead to keep a password out of the process "
        "list.",
    )
    @option(
        "--keys",
        type=_UNCHECKED_PATH,
        metavar="DIR",
        help="Use the secret keys in this folder, such as /run/secrets. It may be read-only. A "
        "server never creates keys there: `ceelo keys generate` does.",
    )
    @wraps(command)
    def with_location(data: Path, database: str | None, keys: Path | None, **others: Any) -> None:
        command(Location(data.expanduser(), database, keys=keys and keys.expanduser()), **others)

    return with_location
