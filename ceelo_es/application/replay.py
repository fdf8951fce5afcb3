"""Replays a match from its events alone, with the referee's verdict."""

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
from ceelo_es.domain.match.narration import narrate, table_talk
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.quoting import for_sentences
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Invalid, NotFound
from ceelo_es.proof import caveats, replay_text, signers
from ceelo_es.proof.referee import Referee
from ceelo_es.store.store import Store

_STATE_EVERY = 64
_SHORT_MATCH_EVENTS = 500
_MAX_CACHED_EVENTS = 30_000
_CACHE_MICROS = 60 * SECOND

# A step holds the match just after an event, the event, and the sentence that describes it.
ReplayStep = tuple[Match, AnyEvent, str]


class _Review:
    """The referee's work on one match. Its lists only grow, so readers need no lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.started_at = system.monotonic_micros()
        self.referee = Referee()
        self.version = 0  # The last version that was read.
        self.events: list[AnyEvent] = []  # Only the events that could be applied.
        self.states: list[Match] = []  # The state before every `_STATE_EVERY`th event.
        self.rounds: dict[int, range] = {}  # Each round's indexes in `events`.

    def extend(self, events: list[AnyEvent]) -> None:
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
    """A reviewed match. The verdict covers all of it, because later seeds prove earlier dice."""

    def __init__(self, reader: Reader, review: _Review) -> None:
        assert review.referee.match
        self.reader = reader
        self.latest: Match = review.referee.match
        self.last_event = review.events[-1]
        self.caveats = caveats.of(self.latest, self.last_event)
        self.findings = list(review.referee.findings)
        self.unchecked_throws = review.referee.unchecked_throws
        self._review, self._size = review, len(review.events)

    def at(self, version: int | None) -> Match:
        if version is not None and version > self.latest.version:
            raise Invalid(
                "version", f"Must be from 1 to {self.latest.version}, the latest version."
            )
        return self._state_before(self._count_up_to(version))

    def steps(
        self,
        version: int | None,
        round: int | None,
        format_names: Callable[[dict[str, str]], dict[str, str]] = for_sentences,
    ) -> list[ReplayStep]:
        """Returns a step for each event up to `version`, in one `round` or in all."""
        if round is not None and round > self.latest.round:
            raise Invalid("round", f"Must be a round that has begun: 0 to {self.latest.round}.")
        span = range(self._size) if round is None else self._review.rounds.get(round, range(0))
        events = self._review.events[span.start : min(span.stop, self._count_up_to(version))]
        match, found = self._state_before(span.start), []
        names = format_names(self.reader.names(named_in(events, match)))
        for event, shown in zip(events, self.reader.events_for_view(events), strict=True):
            before, match = match, evolve(match, event)
            if round in (None, match.round):
                found.append((match, shown, sentence(before, event, names)))
        return found

    def verdict_lines(self) -> list[str]:
        seals = [] if self.findings else signers.of(self.latest)
        verdict = replay_text.Verdict(self.findings, seals, self.unchecked_throws, self.caveats)
        return replay_text.verdict_lines(verdict, self.reader.names(it.player for it in seals))

    def deadline_missed(self, event: AnyEvent) -> int | None:
        """Returns the deadline that the clock enforced, if the clock sent this event's command."""
        events, index = self._review.events, self._count_up_to(event.version) - 1
        while index and events[index - 1].command == event.command:
            index -= 1
        return self._state_before(index).deadline_micros if events[index].actor == CLOCK else None

    def _count_up_to(self, version: int | None) -> int:
        if version is None:
            return self._size
        return bisect_right(self._review.events, version, hi=self._size, key=attrgetter("version"))

    def _state_before(self, index: int) -> Match:
        if index == self._size:
            return self.latest
        nearest, review = index // _STATE_EVERY, self._review
        match: Match = fold(review.states[nearest], review.events[nearest * _STATE_EVERY : index])
        return match


class Replays:
    """Caches the review of a long match for a minute, during which only new events are checked.

    A replay shows the cached events, so it always shows exactly what the referee checked.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: dict[str, _Review] = {}  # The least recently used comes first.
        self._lock = threading.Lock()

    def of(self, id: str) -> Replay:
        review = self._review_of(id)
        with review.lock:
            try:
                if not review.version and not self._is_match(id):
                    raise NotFound("match", id)
                review.extend(self._store.stream(id, review.version))
                return Replay(Reader(self._store), review)
            finally:
                self._evict(id, review)

    def _is_match(self, id: str) -> bool:
        return isinstance(fold(None, self._store.stream(id, 0, 1)), Match)

    def _review_of(self, id: str) -> _Review:
        with self._lock:
            review = self._cache.pop(id, None)
            if (
                review is None
                or not 0 <= system.monotonic_micros() - review.started_at < _CACHE_MICROS
            ):
                review = _Review()
            # Cache the review before it is filled, so that concurrent requests share the work.
            self._cache[id] = review
            return review

    def _evict(self, id: str, review: _Review) -> None:
        with self._lock:
            if review.version <= _SHORT_MATCH_EVENTS:
                self._cache.pop(id, None)
            while sum(it.version for it in self._cache.values()) > _MAX_CACHED_EVENTS:
                del self._cache[next(iter(self._cache))]


def step_line(step: ReplayStep) -> str:
    _, event, says = step
    return replay_text.step_line(event.version, event.time, says)


def named_in(events: Iterable[AnyEvent], before: Match | None) -> set[str]:
    """Returns every player whom the sentences for these events can mention."""
    naming_types = (e.PlayerSeated, e.SeatDeclined, e.PlayerLeft, e.CashedOut, e.SideBetPlaced)
    named: set[str] = set()
    for event in events:
        if type(event.data) in naming_types:
            named.add(event.data.player)
        elif type(event.data) is e.MatchCreated:
            named.update(event.data.options.guests)
    if before is None:
        return named
    return named.union(before.people(), (bet.player for bet in before.side_bets))


def sentence(before: Match, event: AnyEvent, names: dict[str, str], *, live: bool = False) -> str:
    """Describes an event, even one that breaks the rules. Only a `live` sentence may have slang."""
    try:
        return (table_talk if live else narrate)(before, event, names)
    except APPLY_ERRORS:
        return f"The log has a {event.type} event that does not fit the events before it."
