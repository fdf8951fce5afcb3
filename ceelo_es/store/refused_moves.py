"""The moves that the server refused, such as one that came after its deadline.

A refusal changes nothing, so it is not an event. It is kept for a while as evidence for disputes.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.domain.times import DAY
from ceelo_es.store.database import Database

TABLE = "refused_moves"
# A retry of a refused move has the same key, so only its first arrival is kept.
KEY = "player, match, version, action"
SCHEMA = (
    f"""CREATE TABLE {TABLE} (
        player TEXT NOT NULL, match TEXT NOT NULL, version INTEGER NOT NULL, action TEXT NOT NULL,
        time INTEGER NOT NULL, round INTEGER NOT NULL, amount INTEGER NOT NULL, code TEXT NOT NULL,
        detail TEXT NOT NULL, session TEXT, club TEXT, PRIMARY KEY ({KEY}))""",
    f"CREATE INDEX {TABLE}_by_time ON {TABLE} (time)",
)
_RETENTION_MICROS = limits.REFUSED_MOVE_DAYS * DAY
_DELETIONS_PER_COMMIT = 1000


class RefusedMove(NamedTuple):
    player: str
    match: str
    version: int  # The match's version when the move arrived.
    action: str
    micros: int
    round: int  # The round that the request named, or else the match's round at that time.
    amount: int
    code: str
    detail: str
    session: str | None
    club: str | None


class RefusedMoves:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, moves: Sequence[RefusedMove]) -> None:
        """Stores the moves, and drops their players' oldest. The caller holds the write lock."""
        self._db.insert(TABLE, moves, "ON CONFLICT DO NOTHING")
        oldest = f"SELECT {KEY} FROM {TABLE} WHERE player = ? ORDER BY time DESC, version DESC"
        for player in dict.fromkeys(move.player for move in moves):
            self._db.run(
                f"DELETE FROM {TABLE} WHERE ({KEY}) IN ({oldest} LIMIT ? OFFSET ?)",
                (player, _DELETIONS_PER_COMMIT, limits.REFUSED_MOVES),
            )

    def of(self, player: str) -> list[RefusedMove]:
        """Returns all the player's refused moves that are kept, oldest first."""
        sql = f"SELECT * FROM {TABLE} WHERE player = ? ORDER BY time, version, match, action"
        return list(map(RefusedMove._make, self._db.rows(sql, (player,))))

    def expire(self, now_micros: int) -> None:
        """Deletes one batch of the moves that have been kept for long enough."""
        old = f"SELECT {KEY} FROM {TABLE} WHERE time <= ? LIMIT ?"
        parameters = (now_micros - _RETENTION_MICROS, _DELETIONS_PER_COMMIT)
        if self._db.rows(old, parameters):
            with self._db.write():
                self._db.run(f"DELETE FROM {TABLE} WHERE ({KEY}) IN ({old})", parameters)
