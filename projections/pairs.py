"""Who finished matches together, and who won them."""

from typing import Any, NamedTuple

from ceelo_es.domain.match import events as e
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, period, slice_of

_TABLE = SqlTable(
    "match_finishers",
    "position INTEGER, player TEXT, won INTEGER, walked_out INTEGER, forfeits INTEGER",
    "position, player",
)
_TOGETHER = "match_finishers a JOIN match_finishers b ON a.position = b.position"


class _Side(NamedTuple):
    id: str
    wins: int
    forfeits: int


def _project(db: Database, batch: Batch) -> None:
    rows = []
    for logged in batch.of(e.MatchFinished):
        match = batch.matches[logged.event.stream]
        people = [
            (
                logged.position,
                seat.player,
                int(number in match.winners),
                int(seat.left),
                seat.forfeits,
            )
            for number, seat in enumerate(match.seats)
            if not seat.bot
        ]
        rows += people if len(people) > 1 else []
    db.insert("match_finishers", rows)


PAIRS = Projection("pairs", [_TABLE], _project, schema_version=2)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    where, values = _chosen(view, filters)
    sums = (f"CAST(SUM({side}.{it}) AS BIGINT)" for side in "ab" for it in ("won", "forfeits"))
    found = view.db.rows(
        "SELECT a.player, b.player, COUNT(*), "
        f"COUNT(CASE WHEN a.walked_out + b.walked_out > 0 THEN 1 END), {', '.join(sums)} "
        f"FROM {_TOGETHER} WHERE {where} GROUP BY 1, 2",
        values,
    )
    rows = [
        _shown(matches, left, _Side(one, *figures[:2]), _Side(two, *figures[2:]))
        for one, two, matches, left, *figures in found
    ]
    rows.sort(key=lambda row: (-row["matches"], row["player"], row["other"]))
    return slice_of(rows, paging)


def _shown(matches: int, left: int, *sides: _Side) -> dict[str, Any]:
    player, other = sorted(sides, key=lambda side: (-side.wins, side.id))
    return {
        "player": player.id,
        "other": other.id,
        "matches": matches,
        "player_wins": player.wins,
        "other_wins": other.wins,
        "left": left,
        "forfeits": player.forfeits + other.forfeits,
        "player_forfeits": player.forfeits,
        "other_forfeits": other.forfeits,
    }


def endings(view: View, filters: Filters, limit: int) -> list[int]:
    """Where the latest matches of `player` and `with` finished, newest first."""
    where, values = _chosen(view, filters)
    sql = f"SELECT a.position FROM {_TOGETHER} WHERE {where} ORDER BY 1 DESC LIMIT ?"
    return [position for (position,) in view.db.rows(sql, [*values, limit])]


def _chosen(view: View, filters: Filters) -> tuple[str, list[object]]:
    """It holds for each pair of a match once."""
    parties = [filters[name] for name in ("player", "with") if name in filters]
    sides = ["a.player <> b.player", "a.player = ?", "b.player = ?"][: 1 + len(parties)]
    who = " AND ".join(sides) if parties else "a.player < b.player"
    return f"a.position >= ? AND a.position < ? AND {who}", [*period(view, filters), *parties]
