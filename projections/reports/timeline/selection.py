"""Finds the events of a timeline. Every function needs a view of the projection `DISPUTES`."""

from collections.abc import Iterator, Sequence

from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.events import AnyEvent, EventData
from ceelo_es.domain.players import events as e
from ceelo_es.domain.times import to_micros
from ceelo_es.store.database import placeholders
from projections import events
from projections.engine.view import View
from projections.queries import Condition, Filters, Paging, Record, period, select, unindexed
from projections.reports.timeline.entry import ACCESS, CASH, DISPUTE, SANCTION, TYPES_BY_KIND
from projections.tree import IS_ACCESS_OR_SANCTION

Positioned = tuple[int, AnyEvent]

_SESSION_STARTS = (e.PlayerRegistered, e.TokenReplaced, e.SessionStarted)
_SCAN_ROWS = 50


def events_of(
    view: View, player: str, filters: Filters, paging: Paging, kind: str | None = None
) -> list[Positioned]:
    """Returns a page of the events in the filters' period, in the order of the log."""
    streams: list[Condition] = []
    if kind != DISPUTE:
        streams.append(("stream = ?", [player]))
    if kind in (None, DISPUTE):
        streams.append(("stream IN (SELECT id FROM disputes WHERE player = ?)", [player]))
    where = [_has_type(TYPES_BY_KIND[kind])] if kind else []
    if kind in (ACCESS, SANCTION):
        where.append((IS_ACCESS_OR_SANCTION, []))
    return _select(view, filters, paging, where, streams)


def session_start(view: View, player: str, session: str) -> Positioned | None:
    """Returns the event that started a session. The session's id is that event's command."""
    starts = _newest_first(view, player, _SESSION_STARTS)
    return next((found for found in starts if found[1].command == session), None)


def latest_link(view: View, player: str, issuer: str, before: int) -> Positioned | None:
    """Returns the last event before a position that linked an identity at that provider."""
    links = _newest_first(view, player, [e.IdentityLinked], before)
    return next((found for found in links if found[1].data.issuer == issuer), None)


def wallet_events(view: View, player: str, rows: Sequence[Record]) -> list[Positioned]:
    """Returns the player's own event for each ledger row. The same command wrote both."""
    found: list[Positioned] = []
    for row in rows:
        micros = to_micros(row["time"])
        paging = Paging(_SCAN_ROWS, row["position"] - 1)
        while page := events_of(view, player, {"until": micros + 1}, paging, CASH):
            if same := [it for it in page if it[1].data.movement == row["id"]]:
                found += same
                break
            paging = paging._replace(after=page[-1][0])
    return sorted(found, key=lambda it: it[0])


def _newest_first(
    view: View, player: str, types: Sequence[type[EventData]], before: int | None = None
) -> Iterator[Positioned]:
    """All the `types` must be of the kind ACCESS."""
    paging = Paging(_SCAN_ROWS, before, newest_first=True)
    where = [_has_type(types), (IS_ACCESS_OR_SANCTION, [])]
    while page := _select(view, {}, paging, where, [("stream = ?", [player])]):
        yield from reversed(page)
        paging = paging._replace(after=page[0][0])


def _has_type(types: Sequence[type[EventData]]) -> Condition:
    return f"{unindexed('type')} IN ({placeholders(len(types))})", [it.__name__ for it in types]


def _select(
    view: View, filters: Filters, paging: Paging, where: list[Condition], streams: list[Condition]
) -> list[Positioned]:
    view.require_tree()
    span = period(view, filters)
    rows = select(view, "position FROM log", "position", span, paging, where, streams)
    leaves = events.leaves_at(view, [position for (position,) in rows])
    return [(position, from_leaf(leaf)) for position, leaf in leaves]
