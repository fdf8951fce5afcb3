"""Players' totals over finished matches. A match with a bot is practice, and does not count.

A total that included private matches would reveal them, so each total is kept with and without.
"""

from itertools import product

from ceelo_es.domain.match import events as e
from ceelo_es.domain.players.events import PlayerDeleted, RankingChanged
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, Record, period

ORDERS = ("wins", "score", "net")
_FIGURES = ("matches", *ORDERS)
_ALL_GAMES = ""
_RESULTS = SqlTable(
    "results",
    "position INTEGER, player TEXT, private INTEGER, rules TEXT, "
    "wins INTEGER, score INTEGER, net INTEGER",
    "position, player",
)
_TOTALS = SqlTable(
    "totals",
    "with_private INTEGER, rules TEXT, player TEXT, "
    "matches INTEGER, wins INTEGER, score INTEGER, net INTEGER",
    "with_private, rules, player",
    [f"with_private, rules, {order} DESC, player" for order in ORDERS],
)
# The club of each player who has a result.
_MEMBERS = SqlTable("ranked_members", "club TEXT, player TEXT", "club, player")
_UNRANKED = SqlTable("unranked_players", "player TEXT", "player")
_BOARD = "totals WHERE with_private = ? AND rules = ?"
_IS_RANKED = "player NOT IN (SELECT player FROM unranked_players)"


def _project(db: Database, batch: Batch) -> None:
    results = []
    totals: dict[tuple[int, str, str], list[int]] = {}
    for recorded in batch.of(e.MatchFinished):
        match = batch.matches[recorded.event.stream]
        private = int(match.options.private)
        for number, seat in enumerate(() if match.options.bots else match.seats):
            figures = (int(number in match.winners), seat.score, seat.stack - seat.buy_in)
            results.append((recorded.position, seat.player, private, match.rules, *figures))
            for board in product((1,) if private else (0, 1), (match.rules, _ALL_GAMES)):
                total = totals.setdefault((*board, seat.player), [0] * len(_FIGURES))
                total[:] = map(int.__add__, total, (1, *figures))
    db.insert("results", results)
    added = ", ".join(f"{name} = totals.{name} + excluded.{name}" for name in _FIGURES)
    rows = [(*key, *total) for key, total in totals.items()]
    db.insert("totals", rows, f"ON CONFLICT (with_private, rules, player) DO UPDATE SET {added}")
    clubs = {player: batch.origins.club_of(player) for *_, player in totals}
    members = [(club, player) for player, club in clubs.items() if club]
    db.insert("ranked_members", members, "ON CONFLICT DO NOTHING")
    for recorded in batch.of(RankingChanged, PlayerDeleted):
        db.run("DELETE FROM unranked_players WHERE player = ?", (recorded.event.stream,))
        if type(recorded.event.data) is PlayerDeleted or not recorded.event.data.ranked:
            db.insert("unranked_players", [(recorded.event.stream,)])


SCOREBOARD = Projection(
    "scoreboard", [_RESULTS, _TOTALS, _MEMBERS, _UNRANKED], _project, schema_version=4
)


def figures_of(view: View, player: str, with_private: bool) -> Record:
    """Returns a player's all-time totals."""
    sql = f"SELECT {', '.join(_FIGURES)} FROM {_BOARD} AND player = ?"
    rows = view.db.rows(sql, (int(with_private), _ALL_GAMES, player))
    return dict(zip(_FIGURES, rows[0] if rows else [0] * len(_FIGURES), strict=True))


def rank_of(view: View, player: str, with_private: bool) -> int | None:
    """Returns a player's rank by wins, or None if they are not on that all-time scoreboard."""
    board, parameters = f"{_BOARD} AND {_IS_RANKED}", (int(with_private), _ALL_GAMES)
    for (wins,) in view.db.rows(f"SELECT wins FROM {board} AND player = ?", (*parameters, player)):
        sql = f"SELECT COUNT(*) FROM {board} AND wins > ?"
        return 1 + int(view.db.value(sql, (*parameters, wins)))
    return None


def page(view: View, filters: Filters, paging: Paging) -> Page:
    """The key is the figure and the player, so a cursor can continue in the middle of a tie."""
    order = filters.get("order", ORDERS[0])
    board, parameters = _board_subquery(view, filters)
    where, after = "", list[object]()
    if paging.after is not None:
        figure, player = paging.after
        where, after = (
            f"WHERE {order} <= ? AND ({order} < ? OR player > ?)",
            [figure] * 2 + [player],
        )
    rows = view.db.rows(
        f"SELECT * FROM {board} {where} ORDER BY {order} DESC, player LIMIT ?",
        [*parameters, *after, paging.limit],
    )
    ranked: Page = []
    column = 1 + _FIGURES.index(order)
    if rows:
        top, first = rows[0][column], rows[0][0]
        # Tied players share a rank, and a tie may have begun on an earlier page.
        ahead, better = view.db.rows(
            f"SELECT COUNT(*), COUNT(CASE WHEN {order} > ? THEN 1 END) FROM {board} "
            f"WHERE {order} >= ? AND ({order} > ? OR player < ?)",
            [top, *parameters, top, top, first],
        )[0]
        ranks = {top: better + 1}
        for nth, row in enumerate(rows, ahead + 1):
            rank = ranks.setdefault(row[column], nth)
            figures = dict(zip(_FIGURES, row[1:], strict=True))
            ranked.append(((row[column], row[0]), {"rank": rank, "player": row[0], **figures}))
    return ranked


def _board_subquery(view: View, filters: Filters) -> tuple[str, list[object]]:
    rules, with_private = filters.get("rules", _ALL_GAMES), int(filters["with_private"])
    who, club = _IS_RANKED, []
    if "club" in filters:
        who += " AND player IN (SELECT player FROM ranked_members WHERE club = ?)"
        club = [filters["club"]]
    if filters.get("since") is None and filters.get("until") is None:
        totals = f"SELECT player, {', '.join(_FIGURES)} FROM {_BOARD} AND {who}"
        return f"({totals}) board", [with_private, rules, *club]
    sums = ", ".join(f"CAST(SUM({name}) AS BIGINT) AS {name}" for name in ORDERS)
    return (
        f"(SELECT player, COUNT(*) AS matches, {sums} FROM results WHERE position >= ? "
        f"AND position < ? AND private <= ? AND ? IN (rules, '') AND {who} GROUP BY player) board",
        [*period(view, filters), with_private, rules, *club],
    )
