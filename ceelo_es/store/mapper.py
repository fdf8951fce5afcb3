"""Converts events and snapshots to the library's rows, and back."""

from collections.abc import Iterable
from itertools import starmap
from typing import Any
from zlib import crc32

import msgspec
from eventsourcing.persistence import Mapper, StoredEvent, Transcoder

from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Damaged


class MsgspecTranscoder(Transcoder):
    """Encodes JSON with msgspec, which always writes the same bytes for the same event."""

    def encode(self, obj: Any) -> bytes:
        return msgspec.json.encode(obj)

    def decode(self, data: bytes) -> Any:
        return msgspec.json.decode(data)


class LogRow(msgspec.Struct, gc=False):
    """Has the fields of the library's Notification, but is much faster to construct."""

    id: int
    originator_id: str
    originator_version: int
    topic: str
    state: bytes


def by_stream(rows: Iterable[tuple[Any, ...]]) -> dict[str, list[LogRow]]:
    streams: dict[str, list[LogRow]] = {}
    for row in starmap(LogRow, rows):
        streams.setdefault(row.originator_id, []).append(row)
    return streams


class LeafMapper(Mapper[str]):
    """Stores the whole event in `state`, so that the column is the Merkle leaf, byte for byte.

    The library's mapper leaves the stream and the version out of `state`, and uses the path of a
    Python class as the topic. Here the topic is the name of the event's type.
    """

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        event: AnyEvent = domain_event
        return StoredEvent(event.stream, event.version, event.type, self.transcoder.encode(event))

    def to_domain_event(self, stored_event: StoredEvent | LogRow) -> AnyEvent:
        row = stored_event
        try:
            event = from_leaf(row.state, row.topic)
        except Damaged as error:
            raise Damaged(f"{_describe(row)}: {error.detail}") from None
        if (
            event.version != row.originator_version
            or event.stream != row.originator_id
            or event.type != row.topic
        ):
            raise Damaged(
                f"{_describe(row)}: the row's columns do not match the event stored in it."
            )
        return event


def _describe(row: StoredEvent | LogRow) -> str:
    return f"{row.topic} at version {row.originator_version} of {row.originator_id!r}"


class Snapshot(msgspec.Struct, frozen=True):
    originator_id: str
    originator_version: int
    player: Player


class SnapshotMapper(Mapper[str]):
    """Maps snapshots of players. Other aggregates have none: a match ends, but a wallet lives on.

    The topic holds a checksum, because a damaged balance that still parsed could be spent.
    """

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        player = domain_event.player
        state = self.transcoder.encode(player)
        return StoredEvent(player.id, player.version, _topic_of(state), state)

    def to_domain_event(self, stored_event: StoredEvent) -> Snapshot:
        row, player = stored_event, msgspec.json.decode(stored_event.state, type=Player)
        if row != StoredEvent(player.id, player.version, _topic_of(row.state), row.state):
            raise ValueError("a damaged snapshot")
        return Snapshot(player.id, player.version, player)


def _topic_of(snapshot: bytes) -> str:
    return f"Player {crc32(snapshot):08x}"
