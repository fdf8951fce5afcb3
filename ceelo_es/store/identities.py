"""Which player each account at an identity provider belongs to.

The table has only a keyed hash of the provider's subject, which cannot be read or guessed without
the token key.
"""

from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.domain.times import DAY
from ceelo_es.store import scrubbing
from ceelo_es.store.database import Database

# `link` is the id of the link on the player's stream. Once a link has ended, `player` and `link`
# are NULL, and `released` is the time at which it ended.
SCHEMA = (
    """CREATE TABLE linked_identities (
        fingerprint BLOB PRIMARY KEY, player TEXT, link TEXT UNIQUE, released INTEGER,
        is_barred INTEGER NOT NULL)""",
    "CREATE INDEX linked_identities_by_release ON linked_identities (released)",
)
_RETENTION_MICROS = limits.RETURN_DAYS * DAY


class KnownIdentity(NamedTuple):
    player: str | None  # This is None if the identity was released recently.
    is_barred: bool  # Whether it may not register a new player.


class Identities:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, fingerprint: bytes, now_micros: int) -> KnownIdentity | None:
        sql = (
            "SELECT player, is_barred FROM linked_identities "
            "WHERE fingerprint = ? AND (released IS NULL OR released > ?)"
        )
        rows = self._db.rows(sql, (fingerprint, now_micros - _RETENTION_MICROS))
        return KnownIdentity(rows[0][0], bool(rows[0][1])) if rows else None

    def link(self, fingerprint: bytes, player: str, link: str) -> None:
        self._db.run("DELETE FROM linked_identities WHERE fingerprint = ?", (fingerprint,))
        self._db.insert("linked_identities", [(fingerprint, player, link, None, 0)])

    def release(self, link: str, now_micros: int, is_barred: bool) -> None:
        """Keeps only the fingerprint, so that a second sign-up can be recognized."""
        self._db.run(
            "UPDATE linked_identities SET player = NULL, link = NULL, released = ?, "
            "is_barred = ? WHERE link = ?",
            (now_micros, int(is_barred), link),
        )
        scrubbing.request(self._db)

    def expire(self, now_micros: int) -> None:
        """Deletes one batch of the fingerprints that have been kept for long enough."""
        old = "SELECT fingerprint FROM linked_identities WHERE released <= ? LIMIT 1000"
        cutoff = (now_micros - _RETENTION_MICROS,)
        if self._db.rows(old, cutoff):
            with self._db.write():
                self._db.run(f"DELETE FROM linked_identities WHERE fingerprint IN ({old})", cutoff)
                scrubbing.request(self._db)
