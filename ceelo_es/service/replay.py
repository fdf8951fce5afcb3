"""A match told again from its events alone, with the referee's verdict."""

from dataclasses import dataclass

from ceelo_es.catalog import MISFITS, fold
from ceelo_es.errors import Invalid, NotFound
from ceelo_es.events import AnyEvent
from ceelo_es.match import events as e
from ceelo_es.match.dealer import Step
from ceelo_es.match.narration import says
from ceelo_es.match.state import Match
from ceelo_es.proof.referee import Finding, Referee
from ceelo_es.service.reader import Reader


@dataclass(frozen=True)
class Replay:
    latest: Match
    steps: list[Step]
    names: dict[str, str]
    findings: list[Finding]
    unchecked_throws: int

    def at(self, version: int | None) -> Match:
        if version is None:
            return self.latest
        if version > self.latest.version:
            raise Invalid("version", f"Must be from 1 to {self.latest.version}, the latest.")
        later = (before for before, event in self.steps if event.version > version)
        return next(later, self.latest)

    def told(self, version: int | None, round: int | None) -> list[tuple[Match, AnyEvent, str]]:
        """Each event up to `version`, with the match just after it and its sentence."""
        if round is not None and round > self.latest.round:
            raise Invalid("round", f"Must be a round that has begun: 0 to {self.latest.round}.")
        afters = [before for before, _ in self.steps[1:]] + [self.latest]
        return [
            (after, event, sentence(before, event, self.names))
            for (before, event), after in zip(self.steps, afters, strict=True)
            if event.version <= (version or event.version) and round in (None, after.round)
        ]


def replay(reader: Reader, id: str) -> Replay:
    """The verdict is always on the whole match, since later seeds prove earlier dice."""
    source = reader.source
    if not isinstance(fold(None, source.stream(id, 0, 1)), Match):
        raise NotFound("match", id)
    events, referee = source.stream(id), Referee()
    steps = referee.review(events)
    assert referee.match
    names = reader.names(players_in(events))
    return Replay(referee.match, steps, names, referee.findings, referee.unchecked_throws)


def players_in(events: list[AnyEvent]) -> set[str]:
    named = (e.PlayerSeated, e.PlayerLeft, e.CashedOut, e.SideBetPlaced)
    return {event.data.player for event in events if type(event.data) in named}


def sentence(before: Match, event: AnyEvent, names: dict[str, str]) -> str:
    try:
        return says(before, event, names)
    except MISFITS:
        return f"A {event.type} is on record that does not fit the events before it."
