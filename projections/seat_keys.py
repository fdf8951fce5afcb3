"""With which keys each player has played sealed matches. Nothing else ties a key to a player."""

from collections import Counter

from ceelo_es.following.batch import Batch
from ceelo_es.following.projection import Projection, SqlTable
from ceelo_es.following.view import View
from ceelo_es.match import events as e
from ceelo_es.proof import signers
from ceelo_es.store.database import Database

_TABLE = SqlTable("seat_keys", "player TEXT, seat_key TEXT, matches INTEGER", "player, seat_key")


def _project(db: Database, batch: Batch) -> None:
    started = (batch.matches[logged.event.stream] for logged in batch.of(e.MatchStarted))
    used = Counter((it.player, it.key) for match in started for it in signers.of(match))
    added = "DO UPDATE SET matches = seat_keys.matches + excluded.matches"
    rows = [(*whose, matches) for whose, matches in used.items()]
    db.insert("seat_keys", rows, f"ON CONFLICT (player, seat_key) {added}")


SEAT_KEYS = Projection("seat_keys", [_TABLE], _project)


def uses(view: View, player: str, key: str) -> tuple[int, int, int]:
    """The player's matches with this key, with all others, and with the most used of those."""
    mine = "FROM seat_keys WHERE player = ? AND seat_key"
    same = view.db.value(f"SELECT MAX(matches) {mine} = ?", (player, key))
    sql = f"SELECT CAST(SUM(matches) AS BIGINT), MAX(matches) {mine} <> ?"
    others, most = view.db.rows(sql, (player, key))[0]
    return same or 0, others or 0, most or 0
