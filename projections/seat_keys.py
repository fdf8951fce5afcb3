"""The keys with which each player has played sealed matches.

This history is the only thing that ties a key to a player.
"""

from ceelo_es.domain.match import events as e
from ceelo_es.proof import signers
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View

_TABLE = SqlTable(
    "seat_keys",
    "player TEXT, micros INTEGER, position INTEGER, seat_key TEXT",
    "player, micros, position",
)


def _project(db: Database, batch: Batch) -> None:
    rows = [
        (it.player, started.micros, started.position, it.key)
        for started in batch.of(e.MatchStarted)
        for it in signers.of(batch.matches[started.event.stream])
    ]
    db.insert("seat_keys", rows)


SEAT_KEYS = Projection("seat_keys", [_TABLE], _project)


def latest_before(view: View, player: str, micros: int, limit: int) -> list[str]:
    """Returns the key of each sealed match that the player started before then, newest first."""
    latest = "ORDER BY micros DESC, position DESC LIMIT ?"
    sql = f"SELECT seat_key FROM seat_keys WHERE player = ? AND micros < ? {latest}"
    return [key for (key,) in view.db.rows(sql, (player, micros, limit))]
