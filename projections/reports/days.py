"""The report by day: the cash in circulation, the house's result and the volume."""

from collections import Counter
from itertools import pairwise

from ceelo_es import limits
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.times import DAY, from_micros
from ceelo_es.errors import Invalid
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, Record, slice_of
from projections.running_totals import totals_before
from projections.tree import position_at

_SUMMED_BY_DAY = ("volume", "bots_result", "side_bets_result", *accounts.HOUSE_KINDS, "transfers")


def page(view: View, filters: Filters, paging: Paging) -> Page:
    times = boundaries(view, filters)
    totals = [totals_before(view.db, position_at(view, time)) for time in times]
    rows = [_to_record(start, *ends) for start, ends in zip(times, pairwise(totals), strict=False)]
    return slice_of(rows, paging)


def boundaries(view: View, filters: Filters) -> list[int]:
    """Returns the period's start, each midnight within it, and its end.

    A missing end comes from the log and not from the clock, so that a size always gives the same
    days. Raises Invalid if the period has too many days.
    """
    view.require_tree()
    since, until = filters.get("since"), filters.get("until")
    if not view.size and None in (since, until):
        return []
    if until is None:
        until = _start_of_day(_time_at(view, view.size - 1)) + DAY
    if since is None:
        longest = _start_of_day(until - 1) - (limits.REPORT_DAYS - 1) * DAY
        since = max(_start_of_day(_time_at(view, 0)), longest)
    midnights = range(_start_of_day(since) + DAY, until, DAY)
    if len(midnights) >= limits.REPORT_DAYS:
        raise Invalid(
            "since",
            f"Must leave at most {limits.REPORT_DAYS} days in the period, which has "
            f"{len(midnights) + 1:,}.",
        )
    return [since, *midnights, until] if since < until else []


def _start_of_day(micros: int) -> int:
    return micros - micros % DAY


def _time_at(view: View, position: int) -> int:
    return int(view.db.value("SELECT time FROM log WHERE position = ?", (position,)))


def _to_record(start: int, before: Counter[str], after: Counter[str]) -> Record:
    return {
        "day": from_micros(start)[:10],
        "circulation": _issued(after) - _house_result(after),
        "house_result": _house_result(after) - _house_result(before),
        "issued": _issued(after) - _issued(before),
        **{figure: after[figure] - before[figure] for figure in _SUMMED_BY_DAY},
        "in_pools": after["in_pools"],
    }


def _issued(totals: Counter[str]) -> int:
    given = sum(totals[kind] for kind in accounts.HOUSE_KINDS if kind != accounts.RECLAIM)
    return given - totals[accounts.RECLAIM]


def _house_result(totals: Counter[str]) -> int:
    return totals["bots_result"] + totals["side_bets_result"]
