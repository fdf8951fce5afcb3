"""The auditor's summaries of the ledger: the balances and the statement."""

from collections import Counter, defaultdict

from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.accounts import HOUSE, owner_of, party_of
from ceelo_es.store.database import Row
from projections.balances import balances_before
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, Record, period, slice_of, unindexed
from projections.slots import slot_of
from projections.tree import position_at


def balances(view: View, filters: Filters, paging: Paging) -> Page:
    as_of = filters.get("as_of")
    held = balances_before(view.db, view.size if as_of is None else position_at(view, as_of + 1))
    rows = [
        {
            "account": account,
            "balance": held[account],
            "match": accounts.match_of(account),
            "tournament": accounts.tournament_of(account),
        }
        for account in sorted(held)
    ]
    return slice_of(rows, paging)


def statement(view: View, filters: Filters, paging: Paging) -> Page:
    return slice_of(statement_rows(view, filters), paging)


def statement_rows(view: View, filters: Filters) -> list[Record]:
    view.require_tree()  # The tree's table lists the players.
    start, end = period(view, filters)
    opening, closing = _balances_by_party(view, start), _balances_by_party(view, end)
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for payer, payee, kind, amount in _totals(view, start, end):
        if party_of(payer) != party_of(payee):
            by_kind[party_of(payer)][kind] -= amount
            by_kind[party_of(payee)][kind] += amount
    sql = (
        "SELECT stream FROM log WHERE type = 'PlayerRegistered' AND position < ? ORDER BY position"
    )
    return [
        {
            "player": party,
            "opening": opening[party],
            "by_kind": dict(sorted(by_kind[party].items())),
            "closing": closing[party],
        }
        for party in (HOUSE, *(player for (player,) in view.db.rows(sql, (end,))))
    ]


def _balances_by_party(view: View, position: int) -> Counter[str]:
    held: Counter[str] = Counter()
    for account, balance in balances_before(view.db, position).items():
        held[party_of(owner_of(account))] += balance
    return held


def _totals(view: View, start: int, end: int) -> list[Row]:
    # The planner must not scan a whole index just to get its sort order.
    groups = ", ".join(map(unindexed, ("payer", "payee", "kind")))
    return view.db.rows(
        f"SELECT {groups}, CAST(SUM(amount) AS BIGINT) FROM ledger "
        "WHERE slot >= ? AND slot < ? GROUP BY 1, 2, 3",
        (slot_of(start), slot_of(end)),
    )
