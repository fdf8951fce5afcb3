"""Players' totals over finished matches. A match with a bot is practice, and does not count."""

from ceelo_es.domain.match import events as e
from ceelo_es.domain.players.player import RankingChanged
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
    "position INTEGER, player TEXT, rules TEXT, wins INTEGER, score INTEGER, net INTEGER",
    "position, player",
)
_TOTALS = SqlTable(
    "totals",
    "rules TEXT, player TEXT, matches INTEGER, wins INTEGER, score INTEGER, net INTEGER",
    "rules, player",
    [f"rules, {order} DESC, player" for order in ORDERS],
)
# The club of each player who has a result.
_MEMBERS = SqlTable("ranked_members", "club TEXT, player TEXT", "club, player")
_UNRANKED = SqlTable("unranked_players", "player TEXT", "player")
_IS_RANKED = "player NOT IN (SELECT player FROM unranked_players)"


def _project(db: Database, batch: Batch) -> None:
    results = []
    totals: dict[tuple[str, str], list[int]] = {}
    for recorded in batch.of(e.MatchFinished):
        match = batch.matches[recorded.event.stream]
        for number, seat in enumerate(() if match.options.bots else match.seats):
            figures = (int(number in match.winners), seat.score, seat.stack - seat.buy_in)
            results.append((recorded.position, seat.player, match.rules, *figures))
            for rules in (match.rules, _ALL_GAMES):
                total = totals.setdefault((rules, seat.player), [0] * len(_FIGURES))
                total[:] = map(int.__add__, total, (1, *figures))
    db.insert("results", results)
    added = ", ".join(f"{name} = totals.{name} + excluded.{name}" for name in _FIGURES)
    rows = [(*key, *total) for key, total in totals.items()]
    db.insert("totals", rows, f"ON CONFLICT (rules, player) DO UPDATE SET {added}")
    clubs = {player: batch.origins.club_of(player) for _, player in totals}
    members = [(club, player) for player, club in clubs.items() if club]
    db.insert("ranked_members", members, "ON CONFLICT DO NOTHING")
    for recorded in batch.of(RankingChanged):
        db.run("DELETE FROM unranked_players WHERE player = ?", (recorded.event.stream,))
        if not recorded.event.data.ranked:
            db.insert("unranked_players", [(recorded.event.stream,)])


SCOREBOARD = Projection(
    "scoreboard", [_RESULTS, _TOTALS, _MEMBERS, _UNRANKED], _project, schema_version=3
)


def figures_of(view: View, player: str) -> Record:
    """Returns a player's all-time totals.

    `rank` is by wins. It is None if the player is unranked or has no match that counts.
    """
    sql = f"SELECT {', '.join(_FIGURES)}, {_IS_RANKED} FROM totals WHERE rules = ? AND player = ?"
    for *figures, is_ranked in view.db.rows(sql, (_ALL_GAMES, player)):
        sql = f"SELECT COUNT(*) FROM totals WHERE rules = ? AND wins > ? AND {_IS_RANKED}"
        rank = 1 + view.db.value(sql, (_ALL_GAMES, figures[1])) if is_ranked else None
        return {"rank": rank, **dict(zip(_FIGURES, figures, strict=True))}
    return {"rank": None, **dict.fromkeys(_FIGURES, 0)}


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
    rules = filters.get("rules", _ALL_GAMES)
    who, club = _IS_RANKED, []
    if "club" in filters:
        who += " AND player IN (SELECT player FROM ranked_members WHERE club = ?)"
        club = [filters["club"]]
    if filters.get("since") is None and filters.get("until") is None:
        totals = f"SELECT player, {', '.join(_FIGURES)} FROM totals WHERE rules = ? AND {who}"
        return f"({totals}) board", [rules, *club]
    sums = ", ".join(f"CAST(SUM({name}) AS BIGINT) AS {name}" for name in ORDERS)
    return (
        f"(SELECT player, COUNT(*) AS matches, {sums} FROM results WHERE position >= ? "
        f"AND position < ? AND ? IN (rules, '') AND {who} GROUP BY player) board",
        [*period(view, filters), rules, *club],
    )
