"""Each player's side bets, with their outcomes."""

from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.side_bets import OPEN
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, select

_TABLE = SqlTable(
    "side_bets",
    "position INTEGER, bet TEXT UNIQUE, match TEXT, round INTEGER, seat INTEGER, subject TEXT, "
    "amount INTEGER, odds TEXT, status TEXT, payout INTEGER, player TEXT",
    "position",
    ("player, position", "player, status, position"),
)
_FIELDS = ("bet", "match", "round", "seat", "on", "amount", "odds", "status", "payout")


def _project(db: Database, batch: Batch) -> None:
    settled = {
        recorded.event.data.bet: recorded.event.data for recorded in batch.of(e.SideBetSettled)
    }
    rows = []
    for recorded in batch.of(e.SideBetPlaced):
        assert recorded.match
        bet, match = recorded.event.data, recorded.match
        settlement = settled.pop(bet.bet, None)
        terms = (bet.bet, match.id, match.round, bet.seat, bet.on, bet.amount, bet.odds)
        outcome = (settlement.outcome, settlement.payout) if settlement else (OPEN, None)
        rows.append((recorded.position, *terms, *outcome, bet.player))
    db.insert("side_bets", rows)
    for settlement in settled.values():
        sql = "UPDATE side_bets SET status = ?, payout = ? WHERE bet = ?"
        db.run(sql, (settlement.outcome, settlement.payout, settlement.bet))


SIDE_BETS = Projection("side_bets", [_TABLE], _project)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    where = [(f"{name} = ?", (filters[name],)) for name in ("player", "status") if name in filters]
    rows = select(view, "* FROM side_bets", "position", (0, view.size), paging, where)
    return [(row[0], dict(zip(_FIELDS, row[1:-1], strict=True))) for row in rows]
