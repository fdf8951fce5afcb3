"""What became of each player's side bets."""

from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.side_bets import OPEN
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import (
    Filters,
    Page,
    Paging,
    select,
)

_TABLE = SqlTable(
    "side_bets",
    "position INTEGER, bet TEXT UNIQUE, match TEXT, round INTEGER, seat INTEGER, subject TEXT, "
    "amount INTEGER, odds TEXT, status TEXT, payout INTEGER, player TEXT",
    "position",
    ("player, position", "player, status, position"),
)
_FIELDS = ("bet", "match", "round", "seat", "on", "amount", "odds", "status", "payout")


def _project(db: Database, batch: Batch) -> None:
    settled = {logged.event.data.bet: logged.event.data for logged in batch.of(e.SideBetSettled)}
    rows = []
    for logged in batch.of(e.SideBetPlaced):
        assert logged.match
        bet, match = logged.event.data, logged.match
        end = settled.pop(bet.bet, None)
        terms = (bet.bet, match.id, match.round, bet.seat, bet.on, bet.amount, bet.odds)
        fate = (end.outcome, end.payout) if end else (OPEN, None)
        rows.append((logged.position, *terms, *fate, bet.player))
    db.insert("side_bets", rows)
    for end in settled.values():
        sql = "UPDATE side_bets SET status = ?, payout = ? WHERE bet = ?"
        db.run(sql, (end.outcome, end.payout, end.bet))


SIDE_BETS = Projection("side_bets", [_TABLE], _project)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    where = [(f"{name} = ?", (filters[name],)) for name in ("player", "status") if name in filters]
    rows = select(view, "* FROM side_bets", "position", (0, view.size), paging, where)
    return [(row[0], dict(zip(_FIELDS, row[1:-1], strict=True))) for row in rows]
