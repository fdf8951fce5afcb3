"""Reads a timeline page by page. It merges the log's events with the refused moves."""

from itertools import groupby
from operator import attrgetter

from msgspec.structs import asdict

from ceelo_es.store.refused_moves import RefusedMove
from projections.engine.view import View
from projections.queries import Filters, Page, Paging
from projections.reports.timeline import selection
from projections.reports.timeline.account import AccountEntries
from projections.reports.timeline.entry import FIRST_REFUSAL, REFUSAL, Entry, Key
from projections.tree import position_at


def page(view: View, filters: Filters, paging: Paging) -> Page:
    return [(entry.key, asdict(entry)) for entry in entries(view, filters, paging)]


def entries(view: View, filters: Filters, paging: Paging) -> list[Entry]:
    """The filters are `player`, and optionally `kind`, `since` and `until`."""
    player, kind = filters["player"], filters.get("kind")
    account, found = AccountEntries(view, player), []
    if kind != REFUSAL:
        by_position = paging._replace(after=_position_after(view, paging))
        found += account.of_events(selection.events_of(view, player, filters, by_position, kind))
    if kind in (None, REFUSAL):
        refusals = refused_moves(view, player).items()
        found += [
            account.of_refusal(key, move)
            for key, move in refusals
            if _is_selected(key, filters, paging)
        ]
    return sorted(found, key=lambda entry: entry.key, reverse=paging.newest_first)[: paging.limit]


def refused_moves(view: View, player: str) -> dict[Key, RefusedMove]:
    """Leaves out the moves that came after the first event that the view does not cover."""
    view.require_tree()
    end = view.db.value("SELECT time FROM log WHERE position = ?", (view.size,))
    return {
        (move.micros, FIRST_REFUSAL + number): move
        for _, simultaneous in groupby(view.store.refused_moves.of(player), attrgetter("micros"))
        for number, move in enumerate(simultaneous)
        if end is None or move.micros <= end
    }


def _position_after(view: View, paging: Paging) -> int | None:
    """Converts the key of a page's last entry to the position from which the events go on."""
    if paging.after is None:
        return None
    micros, position = paging.after
    if position < FIRST_REFUSAL:
        return int(position)
    later = position_at(view, micros + 1)
    return later if paging.newest_first else later - 1


def _is_selected(key: Key, filters: Filters, paging: Paging) -> bool:
    """Returns whether a key is in the filters' period, and past the previous page."""
    in_period = filters.get("since", 0) <= key[0] < filters.get("until", key[0] + 1)
    if paging.after is None:
        return bool(in_period)
    return bool(in_period and (key < paging.after if paging.newest_first else key > paging.after))
