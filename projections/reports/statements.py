"""The auditor's summaries of the ledger: balances, the statement and flows."""

from collections import Counter, defaultdict

from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.accounts import HOUSE, owner_of
from ceelo_es.store.database import Row
from projections.balances import balances_before
from projections.engine.view import View
from projections.queries import Condition, Filters, Page, Paging, Record, between, period, slice_of
from projections.slots import slot_of
from projections.tree import position_at

_ALL: Condition = ("1 = 1", ())


def balances(view: View, filters: Filters, paging: Paging) -> Page:
    as_of = filters.get("as_of")
    held = balances_before(view.db, view.size if as_of is None else position_at(view, as_of + 1))
    rows = [{"account": account, "balance": held[account]} for account in sorted(held)]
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


def flows(view: View, filters: Filters, paging: Paging) -> Page:
    return slice_of(_net_flows(_flow_totals(view, filters, _ALL)), paging)


def flows_between(view: View, filters: Filters) -> list[Record]:
    """Returns the flow between `player` and `with`, as a list of at most one row."""
    ways = between("payer", "payee", filters, indexed=True)
    return _net_flows([row for way in ways for row in _flow_totals(view, filters, way)])


def _flow_totals(view: View, filters: Filters, condition: Condition) -> list[Row]:
    """Leaves out reversals of transfers from before the period.

    Such a reversal would look like a payment in the opposite direction.
    """
    start, end = period(view, filters)
    sql = (
        f"{condition[0]} AND (reverses IS NULL OR "
        "(SELECT it.slot FROM ledger_transfers it WHERE it.id = reverses) >= ?)"
    )
    return _totals(view, start, end, (sql, (*condition[1], slot_of(start))))


def _net_flows(totals: list[Row]) -> list[Record]:
    pairs: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for payer, payee, kind, amount in totals:
        if payer != payee and HOUSE not in (_party(payer), _party(payee)):
            column = accounts.TRANSFER if kind == accounts.REVERSAL else kind
            pairs[payer, payee][column] += amount
            pairs[payee, payer][column] -= amount
    rows: list[Record] = [
        {
            "from": payer,
            "to": payee,
            "transfers": net[accounts.TRANSFER],
            "contests": net[accounts.CONTEST],
            "net": net.total(),
        }
        for (payer, payee), net in pairs.items()
        # A transfer that cancels out the contests is worth showing, although the net is 0.
        if (net.total(), net[accounts.TRANSFER]) > (0, 0)
    ]
    return sorted(rows, key=lambda row: (-row["net"], row["from"], row["to"]))


def _party(owner: str) -> str:
    """A bot's cash counts as the house's."""
    return HOUSE if is_bot(owner) else owner


def _balances_by_party(view: View, position: int) -> Counter[str]:
    held: Counter[str] = Counter()
    for account, balance in balances_before(view.db, position).items():
        held[_party(owner_of(account))] += balance
    return held


def _totals(view: View, start: int, end: int, condition: Condition = _ALL) -> list[Row]:
    # `|| ''` stops the planner from scanning a whole index just to get its sort order.
    return view.db.rows(
        "SELECT payer || '', payee || '', kind || '', CAST(SUM(amount) AS BIGINT) FROM ledger "
        f"WHERE slot >= ? AND slot < ? AND {condition[0]} GROUP BY 1, 2, 3",
        (slot_of(start), slot_of(end), *condition[1]),
    )
