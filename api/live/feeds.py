"""Serializes the items of a feed. Each is encoded once, however many feeds have it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from api.bootstrap import Services
from api.live.subscription import StoredItems
from api.schemas import serializers, structs
from api.schemas.structs import FeedPage
from ceelo_es.domain.acting import without_acting
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.quoting import for_sentences
from ceelo_es.domain.tournament.events import TournamentEventData
from projections import feed_events
from projections.engine.origins import Origins
from projections.feed_events import FeedEvent

PAGE_ITEMS = 100

_encode = msgspec.json.Encoder().encode


class EncodedMatch(NamedTuple):
    id: str
    json: msgspec.Raw
    readers: set[str] | None  # The players and clubs who may read it, if the match is private.


class FeedItem(NamedTuple):
    cursor: int
    json: msgspec.Raw
    match: EncodedMatch | None  # The present state of the match that the event belongs to.


class Feeds:
    """Reads and encodes feed items. This uses the store, so it must run on a thread."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._origins = Origins(services.store)

    def read(self, owner: str, limit: int, after: int | None) -> StoredItems[FeedItem]:
        page = feed_events.read_page(self._services.projections, owner, after, limit)
        return StoredItems(page.after, self.encode(page.events, page.matches), page.has_more)

    def encode(self, events: Sequence[FeedEvent], present: Mapping[str, Match]) -> list[FeedItem]:
        """`present` has the state of each match that the events belong to, and may have others."""
        matches = {id: present[id] for it in events if (id := it.event.stream) in present}
        names = self._services.reader.names(
            self._people_in(events).union(*(it.people() for it in matches.values()))
        )
        states = {id: self._encode_match(match, names) for id, match in matches.items()}
        return [
            FeedItem(item.position, msgspec.Raw(_encode(item)), states.get(item.event.stream))
            for item in self._serialize(events, names)
        ]

    def items(self, events: Sequence[FeedEvent]) -> list[structs.FeedItem]:
        """Returns the items alone, with no state of their matches."""
        return self._serialize(events, self._services.reader.names(self._people_in(events)))

    def _people_in(self, events: Sequence[FeedEvent]) -> set[str]:
        return {player for it in events for player in it.people(self._origins)}

    def _serialize(
        self, events: Sequence[FeedEvent], names: dict[str, str]
    ) -> list[structs.FeedItem]:
        items, names_in_sentences, titles = [], for_sentences(names), self._titles(events)
        shown = self._services.reader.events_for_view([it.event for it in events])
        for it, for_view in zip(events, shown, strict=True):
            says = it.narrate(self._origins, names_in_sentences, titles)
            # A club's feed has the same item, and the club may show it to all its members.
            items.append(serializers.feed_item(it.position, without_acting(for_view), says))
        return items

    def _titles(self, events: Sequence[FeedEvent]) -> dict[str, str]:
        """Returns the title of each tournament that the events belong to."""
        ids = {it.event.stream for it in events if isinstance(it.event.data, TournamentEventData)}
        logged = {id: self._origins.title_of(id) for id in ids}
        shown = self._services.reader.texts(logged.values())
        return {id: shown[title] for id, title in logged.items()}

    def _encode_match(self, match: Match, names: Mapping[str, str]) -> EncodedMatch:
        readers = self._origins.with_clubs(match.insiders()) if match.options.private else None
        json = msgspec.Raw(_encode(serializers.state(match, names)))
        return EncodedMatch(match.id, json, readers)


def page_of(owner: str, items: Sequence[FeedItem], after: int, log: str) -> FeedPage:
    """`after` is the cursor to return if there are no items."""
    latest = {item.match.id: item.match for item in items if item.match}
    readable = {
        id: match.json
        for id, match in latest.items()
        if match.readers is None or owner in match.readers
    }
    end = items[-1].cursor if items else after
    return serializers.feed_page([item.json for item in items], readable, end, log)
