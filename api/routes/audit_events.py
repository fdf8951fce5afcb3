"""The list of the whole log's events, which is also a resumable subscription."""

from contextlib import closing
from functools import partial
from typing import NamedTuple

from flask import current_app
from msgspec.structs import asdict

from api.bootstrap import Services
from api.http.bridge import await_
from api.http.routing import Call, RouteOptions
from api.live.broadcaster import Broadcaster
from api.live.subscription import StoredItems
from api.routes.audit_lists import AuditList
from api.schemas import audit_replies, queries, replies, serializers
from api.schemas.builders import Field
from api.schemas.fields import is_id
from ceelo_es.application.reader import Reader
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.games.table import MatchEventData
from projections import events
from projections.engine.origins import Origins
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, Record
from projections.tree import TREE


class _EventList(AuditList):
    def extra_page_fields(self) -> dict[str, Field]:
        return audit_replies.RESUMPTION

    def page_options(self) -> RouteOptions:
        query = queries.paged(queries.with_log_size(queries.FollowedEvents), self.formats)
        return {"query": query, "long_poll": _wait}

    def read_page(self, call: Call) -> Record:
        body = super().read_page(call)
        # The last page also passes over the events that the filters leave out.
        stops_early = body["next"] and call.query.get("order") != "newest"
        after = body["items"][-1]["position"] if stops_early else body["size"] - 1
        return body | {"after": after, "log": call.services.log_id}


def _page(view: View, filters: Filters, paging: Paging) -> Page:
    """Returns a page of the log's events, each with the party and the match that it concerns."""
    origins = Origins(view.store)
    rows: Page = []
    leaves = _leaves(view, filters, paging)
    shown = Reader(view.store).events_for_view([from_leaf(leaf) for _, leaf in leaves])
    for (position, _), event in zip(leaves, shown, strict=True):
        row = {"position": position, **asdict(serializers.event(event))}
        row["about"] = events.about(event, origins)
        row["match"] = event.stream if isinstance(event.data, MatchEventData) else None
        rows.append((position, row))
    return rows


def _leaves(view: View, filters: Filters, paging: Paging) -> list[tuple[int, bytes]]:
    _check_after(view, filters)
    if is_id(actor := filters.get("actor", "")):
        filters = {**filters, "actor": actor.lower()}
    return events.leaves(view, filters, paging)


def _check_after(view: View, filters: Filters) -> None:
    events.require_position(view, filters.get("after", -1))


class _Found(NamedTuple):
    cursor: int


def _wait(call: Call) -> None:
    """Returns when an event passes the filters, or when the time is up."""
    call.services.require_log(call.query.get("log"))
    broadcaster: Broadcaster = current_app.extensions["broadcaster"]
    find_next = partial(_find_next, call.services, call.query)
    with closing(await_(broadcaster.follow_log(call, find_next))) as subscription:
        await_(subscription.next_items(call.query["wait"], 1))


def _find_next(services: Services, filters: Filters, after: int | None) -> StoredItems[_Found]:
    with services.projections.view(TREE) as view:
        found = [_Found(position) for position, _ in _leaves(view, filters, Paging(1, after))]
        return StoredItems(view.size - 1, found, has_more=False)


EVENTS = _EventList(
    "events",
    TREE,
    _page,
    audit_replies.LoggedEvent,
    queries.Events,
    parties=("actor", "about"),
    csv_columns=(*replies.Event().fields, "position", "actor_name", "about", "about_name", "match"),
    check_filters=_check_after,
)
