"""Reads the next messages of a webhook from the log."""

from typing import NamedTuple

import msgspec

from api.bootstrap import Services
from api.live.feeds import Feeds
from api.schemas import serializers, structs
from api.schemas.structs import TURN_BEGAN
from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.admin.staff import Staff
from ceelo_es.domain.catalog import event_types, fold, from_leaf
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.ids import derived_id
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.quoting import for_sentences
from ceelo_es.store.store import Store
from ceelo_es.store.webhooks import Webhook
from projections import events, feed, feed_events
from projections.engine.origins import Origins
from projections.feed_events import FeedEvent
from projections.queries import Paging
from projections.tree import TREE

_PAGE_EVENTS = 200


class Message(NamedTuple):
    id: str
    position: int
    body: bytes


class MessagePage(NamedTuple):
    messages: list[Message]
    end: int  # The page has every message up to this position.
    has_more: bool


def has_revoked_club(store: Store, webhook: Webhook) -> bool:
    """A revoked club's webhook must get no more messages."""
    return bool(webhook.club and store.load(Staff, webhook.club).revoked)


def message_types(is_for_club: bool) -> list[str]:
    """Returns the types of message that a webhook can carry."""
    names = [
        name
        for name, kind in event_types().items()
        if not is_for_club or issubclass(kind, (MatchEventData, StoreRestored, *feed.PERSONAL))
    ]
    return [TURN_BEGAN, *names]


class MessageReader:
    def __init__(self, services: Services, feeds: Feeds) -> None:
        self._services, self._feeds = services, feeds
        self._origins = Origins(services.store)

    def read(self, webhook: Webhook, after: int) -> MessagePage:
        leaves, last = self._read_leaves(webhook, after)
        decoded = [(position, from_leaf(leaf)) for position, leaf in leaves]
        wanted = [(position, it) for position, it in decoded if _is_needed(webhook, it)]
        found, present = feed_events.with_match_states(self._services.store, wanted)
        if len(found) < len(wanted):
            end = found[-1].position
        else:
            end = leaves[-1][0] if len(leaves) == _PAGE_EVENTS else last
        messages = []
        for it, item in zip(found, self._feeds.items(found), strict=True):
            if webhook.carries(it.event.type):
                messages.append(_encode(structs.EventMessage(it.event.type, it.event.time, item)))
            if webhook.carries(TURN_BEGAN) and it.match_before:
                turn = self._turn_begun_by(it, item, present[it.event.stream])
                if turn and webhook.club in (None, self._origins.club_of(turn.player)):
                    messages.append(_encode(structs.TurnMessage(TURN_BEGAN, it.event.time, turn)))
        return MessagePage(messages, end, has_more=end < last)

    def _read_leaves(self, webhook: Webhook, after: int) -> tuple[list[tuple[int, bytes]], int]:
        """Returns the next events, and the position of the last event in the log."""
        with self._services.projections.view(feed.FEED if webhook.club else TREE) as view:
            paging, last = Paging(_PAGE_EVENTS, after), view.size - 1
            if not webhook.club:
                return events.leaves(view, {}, paging), last
            # A feed's reader learns of a restore from an error, which a receiver cannot get.
            restores = events.leaves(view, {"type": StoreRestored.__name__}, paging)
            in_feed = feed.leaves(view, webhook.club, after, _PAGE_EVENTS)
            return sorted(restores + in_feed)[:_PAGE_EVENTS], last

    def _turn_begun_by(
        self, found: FeedEvent, item: structs.FeedItem, present: Match
    ) -> structs.TurnBegan | None:
        """A turn begins at the end of each command that gives the match a new deadline.

        The turns of bots and leavers are played within a command, so this one is a person's.
        """
        event = found.event
        match: Match = fold(found.match_before, [event])
        if match.moved_at != event.time or not self._ends_command(event, present):
            return None
        if (turn := match.turn) is None:
            return None
        player = match.seats[turn.seat].player
        name = for_sentences(self._services.reader.names([player]))[player]
        return serializers.turn_began(item, match, f"It is {name}'s turn.")

    def _ends_command(self, event: AnyEvent, present: Match) -> bool:
        if event.version == present.version:
            return True
        (following,) = self._services.store.stream(event.stream, event.version, limit=1)
        return following.command != event.command


def _is_needed(webhook: Webhook, event: AnyEvent) -> bool:
    may_begin_turn = webhook.carries(TURN_BEGAN) and isinstance(event.data, MatchEventData)
    return may_begin_turn or webhook.carries(event.type)


def _encode(body: structs.EventMessage) -> Message:
    """The id is the same on every server. It omits the position, since a restore reuses those."""
    event = body.data.event
    id = derived_id(f"message|{body.type}|{event.stream}|{event.version}|{event.time}")
    return Message(f"msg_{id.replace('-', '')}", body.data.position, msgspec.json.encode(body))
