"""The table of webhooks. It is not part of the event log, because a URL can hold a secret."""

from collections.abc import Mapping
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.errors import Unusable
from ceelo_es.store.database import Database

TABLE = "webhook_endpoints"
SCHEMA = (
    """CREATE TABLE webhook_endpoints (
        id TEXT PRIMARY KEY, url TEXT NOT NULL, club TEXT, types TEXT NOT NULL,
        position INTEGER NOT NULL, status TEXT NOT NULL, problem TEXT NOT NULL,
        failures INTEGER NOT NULL, failing_since INTEGER NOT NULL, retry_at INTEGER NOT NULL)""",
)

OK = "ok"
RETRYING = "retrying"
PAUSED = "paused"
STATUSES = (OK, RETRYING, PAUSED)


class Health(NamedTuple):
    """How a webhook's latest attempts went. The times are the log's, in microseconds."""

    status: str = OK
    problem: str = ""
    failures: int = 0  # This counts the attempts that have failed in a row.
    failing_since: int = 0
    retry_at: int = 0


class Webhook(NamedTuple):
    id: str
    url: str
    club: str | None  # With no club, the webhook carries the whole log.
    types: tuple[str, ...]  # With no types, it carries them all.
    position: int  # Everything up to this position in the log has been delivered.
    health: Health = Health()

    def carries(self, type: str) -> bool:
        return not self.types or type in self.types


class Webhooks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def exist(self) -> bool:
        """A store of version 1.0 or 1.1 lacks the table until it is opened for writing."""
        return "failing_since" in self._db.columns(TABLE)

    def all(self) -> list[Webhook]:
        return self._select("ORDER BY id")

    def find(self, id_or_url: str) -> Webhook | None:
        return next(iter(self._select("WHERE id = ? OR url = ?", id_or_url, id_or_url)), None)

    def add(self, webhook: Webhook) -> Webhook:
        """Returns the stored webhook, which is an earlier one if that has the same URL."""
        with self._db.write():
            if earlier := self.find(webhook.url):
                return earlier
            if len(self.all()) >= limits.WEBHOOKS:
                raise Unusable(f"A store can have at most {limits.WEBHOOKS} webhooks.")
            id, url, club, types, position, health = webhook
            self._db.insert(TABLE, [(id, url, club, " ".join(types), position, *health)])
        return webhook

    def remove(self, id: str) -> None:
        with self._db.write():
            self._db.run(f"DELETE FROM {TABLE} WHERE id = ?", (id,))

    def set_health(self, id: str, health: Health) -> None:
        columns = ", ".join(f"{column} = ?" for column in Health._fields)
        with self._db.write():
            self._db.run(f"UPDATE {TABLE} SET {columns} WHERE id = ?", (*health, id))

    def advance(self, positions: Mapping[str, int]) -> None:
        """Saves positions by the webhooks' ids. A position never goes back."""
        sql = f"UPDATE {TABLE} SET position = ? WHERE id = ? AND position < ?"
        with self._db.write():
            for id, position in positions.items():
                self._db.run(sql, (position, id, position))

    def _select(self, clause: str, *parameters: str) -> list[Webhook]:
        rows = self._db.rows(f"SELECT * FROM {TABLE} {clause}", parameters)
        return [
            Webhook(id, url, club, tuple(types.split()), position, Health(*health))
            for id, url, club, types, position, *health in rows
        ]
