"""Formatting the ledger as a journal for hledger, the plain-text accounting tool."""

import json
from collections.abc import Iterable, Iterator

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.times import from_micros
from projections.balances import balances_before
from projections.queries import Filters, Record, period
from projections.reports.export import Export

# With any of these filters an account's rows are incomplete, so its balances would not add up.
_PARTIAL_FILTERS = {"account", "player", "with", "match", "kind"}


def as_journal(export: Export, filters: Filters, pages: Iterable[list[Record]]) -> Iterator[str]:
    """Yields the journal in chunks. It asserts every balance, unless a filter leaves rows out."""
    is_complete = _PARTIAL_FILTERS.isdisjoint(filters)
    yield f"; The Ceelo ledger over the first {n_events(export.size)}.\ncommodity 1. CC\n"
    if is_complete and "since" in filters:
        opening = export.read(lambda view: balances_before(view.db, period(view, filters)[0]))
        if opening:
            yield f"\n{from_micros(filters['since'])[:10]} opening balances\n"
            yield "".join(f"    {account}  {opening[account]} CC\n" for account in sorted(opening))
    for rows in pages:
        yield "".join(_transaction(row, assert_balances=is_complete) for row in rows)


def _transaction(row: Record, assert_balances: bool) -> str:
    text = f"\n{row['time'][:10]} ({row['position']}) {row['kind']}  ; id:{row['id']}\n"
    if row["reverses"]:
        text += f"    ; reverses {row['reverses']}\n"
    for label in ("from_name", "to_name", "memo"):
        if row[label]:
            # hledger reads ASCII in any locale. Colons are escaped too, because one starts a tag.
            quoted = json.dumps(row[label]).replace(":", "\\u003a")
            text += f"    ; {label.removesuffix('_name')} {quoted}\n"
    for side, sign in (("to", ""), ("from", "-")):
        assertion = f" = {row[f'{side}_balance']} CC" if assert_balances else ""
        text += f"    {row[side]}  {sign}{row['amount']} CC{assertion}\n"
    return text
