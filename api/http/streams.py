"""The match stream. Each event is read and rendered once, however many are watching."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from api.schemas import serializers
from ceelo_es.application.bus import Bus
from ceelo_es.application.replay import named_in, sentence
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.quoting import for_sentences

GREETING = b"retry: 1000\n\n"
HEARTBEAT = b": still here\n\n"
HEARTBEAT_SECONDS = 15
_EVENTS_PER_CHUNK = 200
_CHUNK_BYTES = 64 * 1024
_CHUNKS_KEPT = 8


# For each event, its version and its data as JSON.
Frames = list[tuple[int, bytes]]


def as_server_sent(frames: Frames) -> bytes:
    return b"".join(b"id: %d\ndata: %s\n\n" % frame for frame in frames) or HEARTBEAT


class Chunk(NamedTuple):
    frames: Frames
    match: Match  # after them


class Channel:
    """One watched match, and its latest chunks by the version that they follow."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.chunks: dict[int, Chunk] = {}
        self.watchers = 0
        self.fresh = True  # events may have come between reading the match and watching it


class Hub:
    def __init__(self, bus: Bus) -> None:
        self.bus = bus
        self._open_by_caller: Counter[str] = Counter()
        self.on_news: Callable[[str], object] = lambda match: None
        self.awake = threading.Event()  # set while somebody watches, so that it needs its pulse
        self._channels: dict[str, Channel] = {}
        self._lock = threading.Lock()
        self._seen: int | None = None

    @property
    def watchers(self) -> int:
        with self._lock:
            return self._open_by_caller.total()

    def watch(
        self, match: Match, after: int, caller: str, admit: Callable[[int], None]
    ) -> "Watcher":
        start = self.bus.store.load(Match, match.id, after) if after else None
        with self._lock:
            admit(self._open_by_caller[caller])
            channel = self._channels.setdefault(match.id, Channel(match))
            channel.watchers += 1
            self._open_by_caller[caller] += 1
            self.awake.set()
        return Watcher(self, channel, caller, start, match.version)

    def leave(self, channel: Channel, caller: str) -> None:
        with self._lock:
            self._open_by_caller[caller] -= 1
            if not self._open_by_caller[caller]:
                del self._open_by_caller[caller]
            channel.watchers -= 1
            if not channel.watchers:
                del self._channels[channel.match.id]

    def pulse(self) -> None:
        """One query for the whole process tells whether anything has happened."""
        with self._lock:
            if not (channels := dict(self._channels)):
                self._seen = None
                self.awake.clear()
                return
        store = self.bus.store
        head, stirred = store.head(), set[str]()
        for row in store.scan(head, after=head if self._seen is None else self._seen):
            stirred.add(row.originator_id)
            if row.topic == "PlayerRenamed":
                for channel in channels.values():
                    channel.chunks = {}
        for id, channel in channels.items():
            if channel.fresh or id in stirred:
                self._advance(channel)
        self._seen = head

    def _advance(self, channel: Channel) -> None:
        while chunk := read_chunk(self.bus, channel.match.id, channel.match):
            kept = list(channel.chunks.items())[1 - _CHUNKS_KEPT :]
            channel.chunks = dict([*kept, (channel.match.version, chunk)])
            channel.match = chunk.match
            self.on_news(chunk.match.id)
        channel.fresh = False


class Watcher:
    """How far one client has heard. A slow one falls behind alone, and reads for itself."""

    def __init__(
        self, hub: Hub, channel: Channel, caller: str, start: Match | None, known: int
    ) -> None:
        self.match_id = channel.match.id
        self._hub, self._channel, self._caller = hub, channel, caller
        self._match, self._known, self._open = start, known, True

    @property
    def finished(self) -> bool:
        return self._match is not None and self._match.is_over

    @property
    def behind(self) -> bool:
        return self._version < self._latest

    def take(self) -> Frames | None:
        """The next frames if the hub has them ready. It costs no query."""
        return self._after(self._channel.chunks.get(self._version))

    def fetch(self) -> Frames | None:
        return self._after(read_chunk(self._hub.bus, self.match_id, self._match, self._latest))

    def close(self) -> None:
        if self._open:
            self._open = False
            self._hub.leave(self._channel, self._caller)

    def __iter__(self) -> Iterator[bytes]:
        """For a plain WSGI server. Ours waits for the hub instead, and holds no thread."""
        yield GREETING
        while not self.finished:
            if chunk := read_chunk(self._hub.bus, self.match_id, self._match):
                self._match = chunk.match
                yield as_server_sent(chunk.frames)
            else:
                time.sleep(0.5)
                yield HEARTBEAT

    @property
    def _version(self) -> int:
        return self._match.version if self._match else 0

    @property
    def _latest(self) -> int:
        return max(self._known, self._channel.match.version)

    def _after(self, chunk: Chunk | None) -> Frames | None:
        if chunk is None:
            return None
        self._match = chunk.match
        return chunk.frames


def read_chunk(bus: Bus, id: str, match: Match | None, until: int | None = None) -> Chunk | None:
    """The frames of the next events after `match`, but none past the version `until`."""
    # One event beyond the chunk tells whether its last event ends a command.
    found = bus.store.stream(id, match.version if match else 0, limit=_EVENTS_PER_CHUNK + 1)
    events = [it for it in found[:_EVENTS_PER_CHUNK] if until is None or it.version <= until]
    if not events:
        return None
    names, frames, size = bus.names(named_in(events, match)), Frames(), 0
    spoken = for_sentences(names)
    for event, following in zip(events, [*found[1:], None], strict=False):
        before, match = match, evolve(match, event)
        says = sentence(before or match, event, spoken)
        ends_command = following is None or following.command != event.command
        data = serializers.frame(event, says, match, names, ends_command)
        frames.append((event.version, encoded := msgspec.json.encode(data)))
        if (size := size + len(encoded)) >= _CHUNK_BYTES:
            break
    assert match
    return Chunk(frames, match)
