"""Comparing the ledger with the balance that each wallet, table and pool keeps for itself."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ceelo_es.domain.events import Aggregate
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.tournament.state import Tournament
from projections.balances import balances_before
from projections.engine.view import View
from projections.slots import slot_of


def reconcile(view: View) -> list[dict[str, Any]]:
    """Returns a finding for each account on which the two differ, as of the view's position."""
    view.require_tree()  # The tree's table lists the streams and gives their versions.
    summed = _sum_of_rows(view, "slot < ?")
    own = _aggregate_balances(view, {accounts.match_of(account) or "" for account in summed})
    # The running balances are the newest ones, so the rows after the view are taken out again.
    running = Counter[str](dict(view.db.rows("SELECT * FROM holdings")))
    running.subtract(_sum_of_rows(view, "slot >= ?"))
    findings: dict[str, dict[str, Any]] = {}
    for name, ledger in (
        ("rows add up to", summed),
        ("running balance is", running),
        ("balances report shows", balances_before(view.db, view.size)),
    ):
        for account in sorted((ledger.keys() | own.keys()) - findings.keys()):
            if (balance := ledger.get(account, 0)) != own[account]:
                findings[account] = {
                    "account": account,
                    "ledger": balance,
                    "own": own[account],
                    "detail": (
                        f"{account} has {own[account]:,} according to its own events, "
                        f"but the ledger's {name} {balance:,}."
                    ),
                }
    return list(findings.values())


def _sum_of_rows(view: View, condition: str) -> dict[str, int]:
    """Adds up the rows by account. `condition` compares their slot with the end of the view."""
    rows = view.db.rows(
        "SELECT account, CAST(SUM(amount) AS BIGINT) FROM ("
        f"SELECT target AS account, amount FROM ledger WHERE {condition} UNION ALL "
        f"SELECT source, -amount FROM ledger WHERE {condition}"
        ") sides GROUP BY account HAVING SUM(amount) <> 0",
        [slot_of(view.size)] * 2,
    )
    return dict(rows)


def _aggregate_balances(view: View, matches: set[str]) -> Counter[str]:
    """Returns each account's balance according to its aggregate.

    `matches` are those that hold cash according to the ledger. The matches in which any wallet has
    a buy-in are checked as well.
    """
    own: Counter[str] = Counter()
    for (id,) in view.db.rows("SELECT stream FROM log WHERE type = 'PlayerRegistered'"):
        if isinstance(player := _aggregate_as_of(view, id), Player):
            own[accounts.wallet(id)] = player.balance
            matches.update(match for match, _ in player.buy_ins)
    for id in matches:
        if isinstance(match := _aggregate_as_of(view, id), Match):
            for account, held in _held_at(match):
                own[account] += held
    for id in _unfinished_tournaments(view):
        if isinstance(tournament := _aggregate_as_of(view, id), Tournament):
            own[accounts.pool(id)] = tournament.pool
    own[accounts.HOUSE] = -own.total()
    return own


def _unfinished_tournaments(view: View) -> list[str]:
    streams = "SELECT stream FROM log WHERE position < ? AND type"
    endings = "'TournamentFinished', 'TournamentCancelled'"
    sql = f"{streams} = 'TournamentCreated' EXCEPT {streams} IN ({endings})"
    return [id for (id,) in view.db.rows(sql, (view.size, view.size))]


def _held_at(match: Match) -> Iterator[tuple[str, int]]:
    for number, seat in enumerate(match.seats):
        if not seat.cashed_out:
            yield accounts.table(match.id, seat.player), match.cash_of(number)
    for bet in match.side_bets:
        yield accounts.bets(match.id, bet.player), bet.amount


def _aggregate_as_of(view: View, stream: str) -> Aggregate | None:
    # Versions have no gaps, so a stream's version is its number of events.
    sql = "SELECT COUNT(*) FROM log WHERE stream = ? AND position < ?"
    version = view.db.value(sql, (stream, view.size))
    return view.store.find(stream, version) if version else None
