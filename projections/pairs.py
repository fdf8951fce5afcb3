"""Which players finished matches together, and who won them."""

from typing import NamedTuple

from ceelo_es.domain.match import events as e
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, Record, period, slice_of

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
    left: int


def _project(db: Database, batch: Batch) -> None:
    rows = []
    for recorded in batch.of(e.MatchFinished):
        match = batch.matches[recorded.event.stream]
        people = [
            (
                recorded.position,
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
    where, values = _pair_condition(view, filters)
    columns = ("won", "forfeits", "walked_out")
    sums = (f"CAST(SUM({side}.{it}) AS BIGINT)" for side in "ab" for it in columns)
    totals = view.db.rows(
        "SELECT a.player, b.player, COUNT(*), "
        f"COUNT(CASE WHEN a.walked_out + b.walked_out > 0 THEN 1 END), {', '.join(sums)} "
        f"FROM {_TOGETHER} WHERE {where} GROUP BY 1, 2",
        values,
    )
    rows = [
        _to_record(matches, left, _Side(one, *figures[:3]), _Side(two, *figures[3:]))
        for one, two, matches, left, *figures in totals
    ]
    rows.sort(key=lambda row: (-row["matches"], row["player"], row["other"]))
    return slice_of(rows, paging)


def _to_record(matches: int, left: int, *sides: _Side) -> Record:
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
        "player_left": player.left,
        "other_left": other.left,
    }


def endings(view: View, filters: Filters, limit: int) -> list[int]:
    """Returns the positions at which matches of `player` and `with` ended, newest first."""
    where, values = _pair_condition(view, filters)
    sql = f"SELECT a.position FROM {_TOGETHER} WHERE {where} ORDER BY 1 DESC LIMIT ?"
    return [position for (position,) in view.db.rows(sql, [*values, limit])]


def _pair_condition(view: View, filters: Filters) -> tuple[str, list[object]]:
    """Returns a condition that selects each pair of a match's players exactly once."""
    parties = [filters[name] for name in ("player", "with") if name in filters]
    sides = ["a.player <> b.player", "a.player = ?", "b.player = ?"][: 1 + len(parties)]
    who = " AND ".join(sides) if parties else "a.player < b.player"
    return f"a.position >= ? AND a.position < ? AND {who}", [*period(view, filters), *parties]
