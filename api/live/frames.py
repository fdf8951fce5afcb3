"""Serializes the frames of a match's stream. Each is encoded once, however many are watching."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from api.bootstrap import Services
from api.live.subscription import StoredItems
from api.schemas import serializers
from ceelo_es.application.replay import named_in, sentence
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.quoting import for_sentences

PAGE_FRAMES = 200
_PAGE_BYTES = 64 * 1024


class Frame(NamedTuple):
    cursor: int
    json: bytes
    ends_match: bool


def read_frames(services: Services, match_id: str, after: int | None) -> StoredItems[Frame]:
    """Returns a page of the frames that follow a version."""
    store, after = services.store, after or 0
    # One event beyond the page tells whether the page's last event ends a command.
    events = store.stream(match_id, after, limit=PAGE_FRAMES + 1)
    before = store.load(Match, match_id, after) if after and events else None
    frames, size = [], 0
    for frame in encode_frames(services, before, events):
        frames.append(frame)
        size += len(frame.json)
        if len(frames) == PAGE_FRAMES or size >= _PAGE_BYTES:
            break
    return StoredItems(after, frames, len(frames) < len(events))


def encode_frames(
    services: Services, match: Match | None, events: Sequence[AnyEvent]
) -> Iterator[Frame]:
    """`match` is the state before the events. The last event is taken to end its command."""
    names = services.reader.names(named_in(events, match))
    names_in_sentences = for_sentences(names)
    shown = services.reader.events_for_view(events)
    for event, for_view, following in zip(events, shown, [*events[1:], None], strict=False):
        before, match = match, evolve(match, event)
        says = sentence(before or match, event, names_in_sentences, live=True)
        ends_command = following is None or following.command != event.command
        frame = serializers.frame(for_view, says, match, names, ends_command)
        yield Frame(event.version, msgspec.json.encode(frame), match.is_over)
