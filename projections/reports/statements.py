"""The auditor's summaries of the ledger: the balances and the statement."""

from collections import Counter, defaultdict

from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.accounts import HOUSE, owner_of
from ceelo_es.store.database import Row
from projections.balances import balances_before
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, Record, period, slice_of
from projections.reports.flows import flows_between as flows_between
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
    view.require_tree()  # The tree's table lists the players.
    start, end = period(view, filters)
    opening, closing = _balances_by_party(view, start), _balances_by_party(view, end)
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for payer, payee, kind, amount in _totals(view, start, end):
        if _party(payer) != _party(payee):
            by_kind[_party(payer)][kind] -= amount
            by_kind[_party(payee)][kind] += amount
    sql = (
        "SELECT stream FROM log WHERE type = 'PlayerRegistered' AND position < ? ORDER BY position"
    )
    rows: list[Record] = [
        {
            "player": party,
            "opening": opening[party],
            "by_kind": dict(sorted(by_kind[party].items())),
            "closing": closing[party],
        }
        for party in (HOUSE, *(player for (player,) in view.db.rows(sql, (end,))))
    ]
    return slice_of(rows, paging)


def _party(owner: str) -> str:
    """A bot's cash counts as the house's."""
    return HOUSE if is_bot(owner) else owner


def _balances_by_party(view: View, position: int) -> Counter[str]:
    held: Counter[str] = Counter()
    for account, balance in balances_before(view.db, position).items():
        held[_party(owner_of(account))] += balance
    return held


def _totals(view: View, start: int, end: int) -> list[Row]:
    # `|| ''` stops the planner from scanning a whole index just to get its sort order.
    return view.db.rows(
        "SELECT payer || '', payee || '', kind || '', CAST(SUM(amount) AS BIGINT) FROM ledger "
        "WHERE slot >= ? AND slot < ? GROUP BY 1, 2, 3",
        (slot_of(start), slot_of(end)),
    )
