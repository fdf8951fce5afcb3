"""Sums over one wallet's ledger rows in a period: its change by kind, and its largest losses."""

from collections import Counter

from ceelo_es.domain.ledger import accounts
from projections import ledger
from projections.engine.view import View
from projections.queries import Filters, Paging, Record, period, unindexed
from projections.slots import slot_of


def totals(view: View, player: str, within: Filters) -> Record:
    wallet, (start, end) = accounts.wallet(player), map(slot_of, period(view, within))
    by_kind: Counter[str] = Counter()
    for owner, account, sign in (("payer", "source", -1), ("payee", "target", 1)):
        sql = (
            f"SELECT {unindexed('kind')}, CAST(SUM(amount) AS BIGINT) FROM ledger "
            f"WHERE {owner} = ? AND {account} = ? AND slot >= ? AND slot < ? GROUP BY 1"
        )
        for kind, amount in view.db.rows(sql, (player, wallet, start, end)):
            by_kind[kind] += sign * amount
    up_to_end = {"account": wallet, "until": within.get("until")}
    closing = 0
    for _, last in ledger.page(view, up_to_end, Paging(1, newest_first=True)):
        closing = last["from_balance" if last["from"] == wallet else "to_balance"]
    opening = closing - by_kind.total()
    return {"opening": opening, "by_kind": dict(sorted(by_kind.items())), "closing": closing}


def largest_debits(view: View, player: str, within: Filters, count: int) -> list[Record]:
    """Returns ledger rows. A buy-in is left out, since its cost is known only at the cash-out."""
    start, end = map(slot_of, period(view, within))
    sql = (
        f"SELECT * FROM ledger WHERE payer = ? AND source = ? AND {unindexed('kind')} <> ? "
        "AND slot >= ? AND slot < ? ORDER BY amount DESC, slot DESC LIMIT ?"
    )
    parameters = (player, accounts.wallet(player), accounts.BUY_IN, start, end, count)
    return [ledger.to_record(row) for row in view.db.rows(sql, parameters)]


def costliest_matches(view: View, player: str, within: Filters, count: int) -> dict[str, int]:
    """Maps matches that were paid into in the period to their buy-in minus their cash-out."""
    start, end = map(slot_of, period(view, within))
    cost = f"SUM(CASE WHEN kind = '{accounts.BUY_IN}' THEN amount ELSE -amount END)"
    sql = (
        f"SELECT {unindexed('match')}, CAST({cost} AS BIGINT) FROM ledger "
        f"WHERE payer = ? AND {unindexed('kind')} IN (?, ?) AND slot >= ? AND slot < ? "
        f"GROUP BY 1 HAVING {cost} > 0 AND MIN(slot) < ? ORDER BY 2 DESC, 1 LIMIT ?"
    )
    kinds = (accounts.BUY_IN, accounts.CASH_OUT)
    return dict(view.db.rows(sql, (player, *kinds, start, slot_of(view.size), end, count)))
