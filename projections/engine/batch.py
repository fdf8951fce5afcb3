"""Reading the log in batches of whole commands, once for all the followers that want them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from ceelo_es.domain.catalog import APPLY_ERRORS, apply_error, fold
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Damaged
from ceelo_es.store.mapper import LogRow
from ceelo_es.store.store import Store
from projections.engine.origins import Origins

_BATCH_EVENTS = 4000
_MOST_MATCHES_KEPT = 4096


class RecordedEvent(Struct, gc=False):
    """An event with its position in the log."""

    position: int
    micros: int
    notification: int
    leaf: bytes
    event: AnyEvent
    match: Match | None  # just before the event, if it is a match's


class Batch:
    """Whole commands, in the order of the log."""

    def __init__(self, store: Store, origins: Origins) -> None:
        self.store = store
        self.origins = origins
        self.events: list[RecordedEvent] = []
        self.matches: dict[str, Match] = {}  # each match that they touch, as they leave it
        self.apply_errors: dict[str, Damaged] = {}  # but for those whose events do not fit together
        self.earlier: dict[str, Match | None] = {}  # as they found each; None if they create it
        self.by_type: dict[type, list[RecordedEvent]] = defaultdict(list)

    def of(self, *types: type) -> list[RecordedEvent]:
        """The events whose data is of these types, or of subclasses."""
        found = [some for kind, some in self.by_type.items() if issubclass(kind, types)]
        return sorted(chain.from_iterable(found), key=attrgetter("position"))


class BatchReader:
    """It folds the matches itself, so that no follower leans on another's tables for them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._origins = Origins(store)
        self._in_play: dict[str, Match] = {}  # as the last batches left them, oldest first

    def read(self, after: int, position: int, stop: int) -> Batch:
        """`after` and `stop` are notification ids, and `position` is that of the first event."""
        batch, time, micros = Batch(self._store, self._origins), "", 0
        for row, event in self._whole_commands(after, stop):
            if event.time != time:
                time, micros = event.time, _micros_of(event)
            before = self._apply(batch, event) if isinstance(event.data, MatchEventData) else None
            logged = RecordedEvent(position, micros, row.id, row.state, event, before)
            batch.events.append(logged)
            batch.by_type[type(event.data)].append(logged)
            position += 1
        self._keep(batch.matches)
        return batch

    def _whole_commands(self, after: int, stop: int) -> Sequence[tuple[LogRow, AnyEvent]]:
        limit = _BATCH_EVENTS
        while rows := self._store.after(after, limit, stop):
            events = list(map(self._store.mapper.to_domain_event, rows))
            if len(rows) == limit:
                cut = events[-1].command
                while events and events[-1].command == cut:
                    events.pop()
            if events:
                return list(zip(rows, events, strict=False))
            limit *= 2
        raise Damaged("The end of the log was cut off while it was being read.")

    def _apply(self, batch: Batch, event: AnyEvent) -> Match | None:
        """Gives the match as it was before the event."""
        id = event.stream
        if id in batch.apply_errors:
            return None
        try:
            if (before := batch.matches.get(id)) is None:
                before = batch.earlier[id] = self._at_version(id, event.version - 1)
            batch.matches[id] = evolve(before, event)
        except (Damaged, *APPLY_ERRORS) as error:
            batch.apply_errors[id] = error if isinstance(error, Damaged) else apply_error(event)
            batch.matches.pop(id, None)
            return None
        return before

    def _at_version(self, id: str, version: int) -> Match | None:
        match = self._in_play.get(id)
        if match and match.version > version:
            match = None
        known = match.version if match else 0
        if known < version:  # another process read those batches, or a follower is catching up
            match = fold(match, self._store.stream(id, known, version))
        return match

    def _keep(self, matches: dict[str, Match]) -> None:
        for id, match in matches.items():
            self._in_play.pop(id, None)
            if not match.is_over:
                self._in_play[id] = match
        while len(self._in_play) > _MOST_MATCHES_KEPT:
            del self._in_play[next(iter(self._in_play))]


def _micros_of(event: AnyEvent) -> int:
    try:
        return to_micros(event.time)
    except APPLY_ERRORS:
        raise apply_error(event) from None
