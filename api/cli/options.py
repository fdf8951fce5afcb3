"""The options that say where a store is."""

from functools import wraps
from pathlib import Path
from typing import Any

from ceelo_es.cli.options import FILE, Command, option
from ceelo_es.store.location import Location


def on_store(command: Command) -> Command:
    """Adds `--data` and `--database`. The command gets them as a Location, its first argument."""

    @option(
        "--data",
        type=FILE,
        default="./ceelo-data",
        metavar="DIR",
        help="Use this data folder. It holds the secret keys, and also the SQLite store unless "
        "you give --database.",
    )
    @option(
        "--database",
        metavar="URL",
        help="Use the PostgreSQL database at this postgresql:// URL as the store. Set "
        "CEELO_DATABASE instead to keep a password out of the process list.",
    )
    @wraps(command)
    def with_location(data: Path, database: str | None, **others: Any) -> None:
        command(Location(data.expanduser(), database), **others)

    return with_location
