"""Checks every match of a log, with a referee for each one that is unfinished."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.match.decide import Decision
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Damaged
from ceelo_es.proof.referee import Referee, RefereeState


class MatchTotals(NamedTuple):
    matches: int = 0
    checked_throws: int = 0
    unchecked_throws: int = 0  # These wait for the seed of a round that is in play.


def split_command(command: Iterable[AnyEvent]) -> tuple[Iterable[list[AnyEvent]], list[AnyEvent]]:
    """Returns a command's events in each of its matches, and its events on all other streams."""
    by_match: dict[str, list[AnyEvent]] = {}
    others: list[AnyEvent] = []
    for event in command:
        if isinstance(event.data, MatchEventData):
            by_match.setdefault(event.stream, []).append(event)
        else:
            others.append(event)
    return by_match.values(), others


class MatchCheck:
    def __init__(
        self, count: int = 0, throws: int = 0, unfinished: Mapping[str, RefereeState] | None = None
    ) -> None:
        """The arguments resume an earlier check, from its `snapshot`."""
        self._count = count
        self._throws = throws  # Only the throws of finished matches are counted here.
        self._referees = {id: Referee.from_snapshot(it) for id, it in (unfinished or {}).items()}

    def follow(self, events: list[AnyEvent]) -> Decision:
        """Checks one command's events in one match, and raises Damaged if they break a rule."""
        id = events[0].stream
        referee = self._referees.get(id)
        if referee is None:
            referee = self._referees[id] = Referee()
            self._count += 1
        steps = referee.follow(events)
        if referee.findings:
            raise Damaged(str(referee.findings[0]))
        assert referee.match
        if referee.match.is_over:
            self._throws += self._referees.pop(id).checked_throws
        return referee.match, steps

    def in_play(self) -> list[Match]:
        return [referee.match for referee in self._referees.values() if referee.match]

    def totals(self) -> MatchTotals:
        unfinished = self._referees.values()
        return MatchTotals(
            self._count,
            self._throws + sum(referee.checked_throws for referee in unfinished),
            sum(referee.unchecked_throws for referee in unfinished),
        )

    def snapshot(self) -> tuple[int, int, dict[str, RefereeState]]:
        return self._count, self._throws, {id: it.snapshot() for id, it in self._referees.items()}
