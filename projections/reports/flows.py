"""The net cash that went from one player to another in a period, by the way it took."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger import accounts
from ceelo_es.store.database import Row
from projections.engine.view import View
from projections.queries import (
    Condition,
    Filters,
    Page,
    Paging,
    Record,
    between,
    period,
    slice_of,
    unindexed,
)
from projections.slots import slot_of

_COLUMNS = ("transfers", "contests", "earlier_reversals", "tournaments")
_ANYBODY: Condition = ("1 = 1", ())


class _Payment(NamedTuple):
    payer: str
    payee: str
    column: str
    amount: int


def page(view: View, filters: Filters, paging: Paging) -> Page:
    start, end = map(slot_of, period(view, filters))
    payments = [*_direct(view, start, end, _ANYBODY), *_through_pools(view, start, end)]
    return slice_of(_net(payments), paging)


def flows_between(view: View, filters: Filters) -> list[Record]:
    """Returns the flow between `player` and `with`, as a list of at most one row."""
    start, end = map(slot_of, period(view, filters))
    ways = between("payer", "payee", filters, indexed=True)
    payments = [payment for way in ways for payment in _direct(view, start, end, way)]
    two = {filters["player"], filters["with"]}
    payments += (it for it in _through_pools(view, start, end, two) if {it.payer, it.payee} == two)
    return _net(payments)


def _direct(view: View, start: int, end: int, parties: Condition) -> Iterator[_Payment]:
    """Yields the totals of transfers, reversals and contests between two slots.

    A reversal cancels its transfer if both are in the period. Otherwise it has a column of its own,
    because it would look like a payment in the opposite direction.
    """
    # The planner must not scan a whole index just to get its sort order.
    sql = f"""
        SELECT {unindexed("payer")}, {unindexed("payee")},
            CASE
                WHEN kind = '{accounts.CONTEST}' THEN 'contests'
                WHEN reverses IS NULL THEN 'transfers'
                WHEN (SELECT it.slot FROM ledger_transfers it WHERE it.id = reverses) >= ?
                    THEN 'transfers'
                ELSE 'earlier_reversals'
            END,
            CAST(SUM(amount) AS BIGINT)
        FROM ledger
        WHERE slot >= ? AND slot < ? AND {unindexed("kind")} IN (?, ?, ?) AND {parties[0]}
        GROUP BY 1, 2, 3"""
    kinds = (accounts.CONTEST, *accounts.BETWEEN_WALLETS)
    return map(_Payment._make, view.db.rows(sql, (start, start, end, *kinds, *parties[1])))


def _through_pools(
    view: View, start: int, end: int, winners: set[str] | None = None
) -> Iterator[_Payment]:
    """Yields the shares of each tournament that paid its prizes between two slots.

    With `winners`, it reads only the tournaments in which one of them won a prize.
    """
    sql = "SELECT match, payee FROM ledger WHERE kind = ? AND slot >= ? AND slot < ?"
    prizes = view.db.rows(sql, (accounts.PRIZE, start, end))
    tournaments = {id for id, winner in prizes if winners is None or winner in winners}
    sql = "SELECT slot, match, payer, payee, kind, amount FROM ledger WHERE match IN"
    rows_by_pool: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(view.db.rows_among(sql, list(tournaments))):
        rows_by_pool[row[1]].append(row[2:])
    for rows in rows_by_pool.values():
        yield from _shares_of_prizes(rows)


def _shares_of_prizes(pool_rows: list[Row]) -> Iterator[_Payment]:
    """Divides each fee that stayed in a pool between the champion and the runner-up.

    The entrants pay the runner-up's prize in equal shares. If it does not divide evenly, those who
    entered first pay 1 more. The rest of each fee goes to the champion.
    """
    fees: dict[str, int] = {}
    prizes: list[tuple[str, int]] = []
    for payer, payee, kind, amount in pool_rows:
        if kind == accounts.ENTRY_FEE:
            fees[payer] = amount
        elif kind == accounts.ENTRY_REFUND:
            del fees[payee]
        else:
            prizes.append((payee, amount))
    champion, _ = prizes[0]
    runner_up, second_prize = prizes[1] if len(prizes) > 1 else (champion, 0)
    equal_share, remainder = divmod(second_prize, len(fees))
    for number, (entrant, fee) in enumerate(fees.items()):
        share = equal_share + (number < remainder)
        yield _Payment(entrant, runner_up, "tournaments", share)
        yield _Payment(entrant, champion, "tournaments", fee - share)


def _net(payments: Iterable[_Payment]) -> list[Record]:
    pairs: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for payer, payee, column, amount in payments:
        if payer != payee and not (is_bot(payer) or is_bot(payee)):
            pairs[payer, payee][column] += amount
            pairs[payee, payer][column] -= amount
    rows: list[Record] = [
        {"from": payer, "to": payee, **{it: net[it] for it in _COLUMNS}, "net": net.total()}
        for (payer, payee), net in pairs.items()
        # Amounts that cancel out are worth showing. The first that is not 0 sets the direction.
        if next(filter(None, (net.total(), *(net[it] for it in _COLUMNS))), 0) > 0
    ]
    return sorted(rows, key=lambda row: (-row["net"], row["from"], row["to"]))
