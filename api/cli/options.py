"""The options that say where a store is."""

from functools import wraps
from pathlib import Path
from typing import Any

from ceelo_es.cli.options import FILE, Command, option
from ceelo_es.store.location import Location


def on_store(command: Command) -> Command:
    """Adds `--data` and `--database`. The command gets them as a Location, its first argument."""

    @option("--data", type=FILE, default="./ceelo-data", help="The keys, and the SQLite store.")
    @option("--database", metavar="URL", help="A postgresql:// URL, to keep the store there.")
    @wraps(command)
    def with_location(data: Path, database: str | None, **others: Any) -> None:
        command(Location(data.expanduser(), database), **others)

    return with_location
