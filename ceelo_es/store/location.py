"""A store's location: a data folder, its keys, and SQLite files or a PostgreSQL database."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from ceelo_es.errors import Unusable
from ceelo_es.store.database import Database
from ceelo_es.store.sqlite import Sqlite


def user_state_folder() -> Path:
    return platformdirs.user_state_path("ceelo", appauthor=False)


def make_private_folder(folder: Path, advice: str) -> None:
    """Creates the folder if it is missing, and checks that files can be created in it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise Unusable(f"Cannot write in the folder {folder}: {error.strerror}. {advice}") from None


@dataclass(frozen=True)
class Location:
    data: Path
    url: str | None = field(default=None, repr=False)
    # This folder outlives a rollback of the data folder. Every store of the user shares it.
    state: Path = field(default_factory=user_state_folder)
    # The operator supplies the keys in this folder, which may be read-only. With None, the keys
    # are in the data folder, where a new store makes its own.
    keys: Path | None = None

    @property
    def keys_folder(self) -> Path:
        return self.keys or self.data

    @property
    def events_file(self) -> Path:
        return self.data / "ceelo.sqlite"

    @property
    def views_file(self) -> Path:
        return self.data / "views.sqlite"

    def events_database(self) -> Database:
        return self._open(self.events_file, durable=True)

    def views_database(self) -> Database:
        """Opens the projections. On SQLite they have their own file, so they block no command."""
        return self._open(self.views_file, durable=False)

    def make_folder(self) -> None:
        make_private_folder(self.data, "Choose another with --data.")

    def _open(self, file: Path, durable: bool) -> Database:
        if not self.url:
            return Sqlite(file, durable=durable)
        if not self.url.startswith(("postgresql://", "postgres://")):
            raise Unusable("--database takes a postgresql:// URL. For SQLite, leave it out.")
        try:
            from ceelo_es.store.postgres import Postgres
        except ImportError:
            raise Unusable(
                "--database needs the PostgreSQL driver: install ceelo-es with its extra, "
                "as in pip install '.[postgres]'."
            ) from None
        return Postgres(self.url, durable=durable)
