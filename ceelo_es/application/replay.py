"""A match told again from its events alone, with the referee's verdict."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import groupby
from operator import attrgetter

from ceelo_es import system
from ceelo_es.application.reader import Reader
from ceelo_es.domain.catalog import APPLY_ERRORS, fold
from ceelo_es.domain.events import CLOCK, AnyEvent
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.narration import narrate
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.quoting import for_sentences
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Invalid, NotFound
from ceelo_es.proof.referee import Referee
from ceelo_es.store.store import Store

_STATE_EVERY = 64
_SHORT_MATCH_EVENTS = 500
_MOST_EVENTS_KEPT = 30_000
_KEPT_MICROS = 60 * SECOND

# The match just after an event, the event, and its sentence.
ReplayStep = tuple[Match, AnyEvent, str]


class _Review:
    """The referee's work on one match. Its lists only grow, so they are read without the lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.begun = system.monotonic_micros()
        self.referee = Referee()
        self.version = 0  # read so far
        self.events: list[AnyEvent] = []  # those that fit
        self.states: list[Match] = []  # just before every 64th of them
        self.rounds: dict[int, range] = {}  # where each round is among them

    def take(self, events: list[AnyEvent]) -> None:
        for _, command in groupby(events, attrgetter("command")):
            for before, event in self.referee.follow(list(command)):
                index = len(self.events)
                if index % _STATE_EVERY == 0:
                    self.states.append(before)
                self.events.append(event)
                round = event.data.round if type(event.data) is e.RoundStarted else before.round
                self.rounds[round] = range(self.rounds.get(round, (index,))[0], index + 1)
        self.version = events[-1].version if events else self.version


class Replay:
    """The verdict is always on the whole match, since later seeds prove earlier dice."""

    def __init__(self, reader: Reader, review: _Review) -> None:
        assert review.referee.match
        self.reader = reader
        self.latest: Match = review.referee.match
        self.last_event = review.events[-1]
        self.findings = list(review.referee.findings)
        self.unchecked_throws = review.referee.unchecked_throws
        self._review, self._size = review, len(review.events)

    def at(self, version: int | None) -> Match:
        if version is not None and version > self.latest.version:
            raise Invalid("version", f"Must be from 1 to {self.latest.version}, the latest.")
        return self._before(self._count_up_to(version))

    def steps(
        self,
        version: int | None,
        round: int | None,
        calling: Callable[[dict[str, str]], dict[str, str]] = for_sentences,
    ) -> list[ReplayStep]:
        """Each event up to `version`."""
        if round is not None and round > self.latest.round:
            raise Invalid("round", f"Must be a round that has begun: 0 to {self.latest.round}.")
        span = range(self._size) if round is None else self._review.rounds.get(round, range(0))
        events = self._review.events[span.start : min(span.stop, self._count_up_to(version))]
        match, found = self._before(span.start), []
        names = calling(self.reader.names(named_in(events, match)))
        for event in events:
            before, match = match, evolve(match, event)
            if round in (None, match.round):
                found.append((match, event, sentence(before, event, names)))
        return found

    def deadline_missed(self, event: AnyEvent) -> int | None:
        """If the clock began this event's command, the deadline on which it acted."""
        events, index = self._review.events, self._count_up_to(event.version) - 1
        while index and events[index - 1].command == event.command:
            index -= 1
        return self._before(index).deadline_micros if events[index].actor == CLOCK else None

    def _count_up_to(self, version: int | None) -> int:
        if version is None:
            return self._size
        return bisect_right(self._review.events, version, hi=self._size, key=attrgetter("version"))

    def _before(self, index: int) -> Match:
        if index == self._size:
            return self.latest
        nearest, review = index // _STATE_EVERY, self._review
        match: Match = fold(review.states[nearest], review.events[nearest * _STATE_EVERY : index])
        return match


class Replays:
    """Keeps the review of a long match for a minute, and checks only its new events meanwhile.

    What a replay shows is always what the referee saw.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[str, _Review] = {}  # the least recently used first
        self._lock = threading.Lock()

    def of(self, id: str) -> Replay:
        review = self._review_of(id)
        with review.lock:
            try:
                if not review.version and not self._is_a_match(id):
                    raise NotFound("match", id)
                review.take(self._store.stream(id, review.version))
                return Replay(Reader(self._store), review)
            finally:
                self._tidy(id, review)

    def _is_a_match(self, id: str) -> bool:
        return isinstance(fold(None, self._store.stream(id, 0, 1)), Match)

    def _review_of(self, id: str) -> _Review:
        with self._lock:
            review = self._kept.pop(id, None)
            if review is None or not 0 <= system.monotonic_micros() - review.begun < _KEPT_MICROS:
                review = _Review()
            self._kept[id] = review  # already, so that those who ask at once share the work
            return review

    def _tidy(self, id: str, review: _Review) -> None:
        with self._lock:
            if review.version <= _SHORT_MATCH_EVENTS:
                self._kept.pop(id, None)
            while sum(it.version for it in self._kept.values()) > _MOST_EVENTS_KEPT:
                del self._kept[next(iter(self._kept))]


def named_in(events: Iterable[AnyEvent], before: Match | None) -> set[str]:
    """Everyone whom the sentences of these events can mention."""
    naming = (e.PlayerSeated, e.PlayerLeft, e.CashedOut, e.SideBetPlaced)
    named: set[str] = set()
    for event in events:
        if type(event.data) in naming:
            named.add(event.data.player)
        elif type(event.data) is e.MatchCreated:
            named.update(event.data.options.guests)
    if before is None:
        return named
    return named.union(before.people(), (bet.player for bet in before.side_bets))


def sentence(before: Match, event: AnyEvent, names: dict[str, str]) -> str:
    try:
        return narrate(before, event, names)
    except APPLY_ERRORS:
        return f"A {event.type} is on record that does not fit the events before it."
