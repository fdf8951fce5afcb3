"""Runs the rules again on a match's recorded choices, and derives its dice from its seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import Any

import msgspec

from ceelo_es.domain.catalog import APPLY_ERRORS, from_leaf
from ceelo_es.domain.events import AnyEvent, EventMetadata
from ceelo_es.domain.games import registry
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.rolls import Dice
from ceelo_es.domain.games.table import DiceRolled, Settling
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match import pairing, schemes
from ceelo_es.domain.match.commands import Join
from ceelo_es.domain.match.dealer import OutOfDice, Step
from ceelo_es.domain.match.decide import Decision, create, decide
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.inference import infer_command, infer_host
from ceelo_es.domain.match.state import Match, from_fields
from ceelo_es.errors import CeeloError, Refusal
from ceelo_es.proof.table_cash_check import TableCashCheck

_MOST_FINDINGS = 20


@dataclass(frozen=True)
class Finding:
    stream: str
    version: int
    type: str
    detail: str

    def __str__(self) -> str:
        return f"{self.type} at version {self.version} of match {self.stream!r}: {self.detail}"


class RefereeState(msgspec.Struct):
    """A referee that has found no fault, between two commands."""

    match: dict[str, Any]
    checked_throws: int
    revealed: str
    awaiting_seed: list[tuple[dict[str, Any], bytes]]
    till: TableCashCheck | None


class Referee:
    """Follows one match, a command at a time."""

    def __init__(self) -> None:
        self.match: Match | None = None
        self.findings: list[Finding] = []
        self.checked_throws = 0
        self._revealed = ""  # the latest link of the seed chain
        self._awaiting_seed: list[Step] = []
        self._till: TableCashCheck | None = (
            TableCashCheck()
        )  # None once it or the rules have found a fault

    @classmethod
    def resumed(cls, paused: RefereeState) -> "Referee":
        referee = cls()
        referee.match, referee.checked_throws = from_fields(paused.match), paused.checked_throws
        referee._revealed, referee._till = paused.revealed, paused.till
        referee._awaiting_seed = [
            (from_fields(before), from_leaf(leaf)) for before, leaf in paused.awaiting_seed
        ]
        return referee

    def paused(self) -> RefereeState:
        awaiting = [
            (msgspec.to_builtins(before), msgspec.json.encode(event))
            for before, event in self._awaiting_seed
        ]
        match = msgspec.to_builtins(self.match)
        return RefereeState(match, self.checked_throws, self._revealed, awaiting, self._till)

    @property
    def unchecked_throws(self) -> int:
        return sum(type(event.data) is DiceRolled for _, event in self._awaiting_seed)

    def review(self, events: Iterable[AnyEvent], *, partial: bool = False) -> list[Step]:
        """Follows a whole match. With `partial`, its last command may be cut short."""
        commands = [list(group) for _, group in groupby(events, attrgetter("command"))]
        return [
            step
            for command in commands
            for step in self.follow(command, partial=partial and command is commands[-1])
        ]

    def follow(self, recorded: Sequence[AnyEvent], *, partial: bool = False) -> list[Step]:
        """Checks one command. Gives its steps as recorded, right or wrong."""
        decision = self._check_rules(recorded, partial)
        if decision:
            self.match, steps = decision
        else:
            steps, self._till = self._take_as_recorded(recorded), None
        for step in steps:
            self._check_dice(*step)
            self._check_cash(*step)
        return steps

    def _check_rules(self, recorded: Sequence[AnyEvent], partial: bool) -> Decision | None:
        first, due = recorded[0], self.match.version + 1 if self.match else 1
        if first.version != due:
            self._fault(first, f"version {due} should come here.")
            return None
        if self.match and first.time < self.match.moved_at:
            self._fault(first, "its time is before that of an earlier event.")
            return None
        try:
            match, steps = self._decide_again(recorded)
        except CeeloError as refusal:
            self._fault(first, f"the rules refuse this move. {refusal.detail}")
            return None
        except APPLY_ERRORS:
            self._fault(first, "it does not fit the events before it.")
            return None
        expected = [event for _, event in steps]
        for found, right in zip_longest(recorded, expected):
            if found == right:
                continue
            if found is not None:
                self._fault(found, difference(found, right))
            elif not partial:
                self._fault(right, "the rules give this event, and it is missing.")
            return None
        return match, steps

    def _decide_again(self, recorded: Sequence[AnyEvent]) -> Decision:
        first = recorded[0]
        metadata, source = (
            EventMetadata(first.command, first.time, first.actor),
            _RecordedDice(recorded),
        )
        if self.match is not None:
            return decide(self.match, infer_command(self.match, recorded), source, metadata)
        created = first.data
        if type(created) is not e.MatchCreated:
            raise Refusal("no_match", "A match begins with MatchCreated.")
        host = infer_host(recorded)
        options = _options_allowed(created, host)
        if not schemes.get_scheme(created.dice_scheme).supports(options):
            raise Refusal("no_match", f"Dice scheme {created.dice_scheme} is not for such a match.")
        created = msgspec.structs.replace(created, options=options)
        return create(first.stream, created, host, source, metadata)

    def _take_as_recorded(self, recorded: Sequence[AnyEvent]) -> list[Step]:
        steps = []
        for event in recorded:
            try:
                after = evolve(self.match, event)
            except APPLY_ERRORS:
                self._fault(event, "it does not fit the events before it.")
                continue
            steps.append((self.match or after, event))
            self.match = after
        return steps

    def _check_cash(self, before: Match, event: AnyEvent) -> None:
        till, fact = self._till, event.data
        if till is None or type(fact) is DiceRolled:
            return
        try:
            if isinstance(fact, Settling):
                wrong = till.settle(before.people(), before.game.settlements(before, fact))
            else:
                wrong = till.count(fact)
        except APPLY_ERRORS:
            wrong = "it moves cash that is not at the table."
        if wrong:
            self._till = None
            self._fault(event, wrong)

    def _check_dice(self, before: Match, event: AnyEvent) -> None:
        kind = type(event.data)
        if kind is DiceRolled or (kind is e.RoundStarted and not before.round):
            self._awaiting_seed.append((before, event))
        elif kind is e.RoundEnded or (kind is e.MatchCancelled and before.round):
            self._reveal(before, event)

    def _reveal(self, match: Match, reveal: AnyEvent) -> None:
        awaiting, self._awaiting_seed = self._awaiting_seed, []
        earlier, self._revealed = self._revealed or match.commitment, reveal.data.server_seed
        try:
            seed = bytes.fromhex(reveal.data.server_seed)
        except (TypeError, ValueError):
            seed = b""
        if len(seed) != 32 or sha256(seed).hexdigest() != earlier:
            self._fault(reveal, "its seed is not the one that the server committed to.")
            return
        for before, event in awaiting:
            if type(event.data) is DiceRolled:
                self.checked_throws += 1
                if (due := before.scheme.throw(seed, before)) != event.data.dice:
                    self._fault(event, f"the seeds give {list(due)}, not {list(event.data.dice)}.")
            elif before.seats and (first := before.scheme.first(seed, before)) != event.data.banker:
                self._fault(event, f"the seeds draw seat {first} as the {before.game.first_role}.")

    def _fault(self, event: AnyEvent, detail: str) -> None:
        self.findings.append(Finding(event.stream, event.version, event.type, detail))
        # A false die shows only when its seed is revealed, after the faults that it caused.
        self.findings.sort(key=attrgetter("version"))
        del self.findings[_MOST_FINDINGS:]


class _RecordedDice:
    """Hands the rules what the log says was thrown. `_reveal` checks it against the seeds."""

    def __init__(self, recorded: Sequence[AnyEvent]) -> None:
        self._recorded = recorded
        self._made_one_up = False

    def first(self, match: Match) -> int:
        return int(self._due(match, "banker", 0)) % len(match.seats)

    def throw(self, match: Match) -> Dice:
        thrown: Dice | None = self._due(match, "dice", None)
        if thrown:
            return thrown
        # One made-up throw shows where the record parts from the rules. More might never end.
        if self._made_one_up:
            raise OutOfDice
        self._made_one_up = True
        return 4, 5, 6

    def reveal(self, match: Match) -> str:
        return str(self._due(match, "server_seed", ""))

    def _due(self, match: Match, field: str, otherwise: object) -> Any:
        """A field of the recorded event that the rules are about to give."""
        index = match.version + 1 - self._recorded[0].version
        if index >= len(self._recorded):
            return otherwise
        return getattr(self._recorded[index].data, field, otherwise)


def _options_allowed(created: e.MatchCreated, host: Join | None) -> Options:
    """What the rules give to whoever asks for the recorded ones."""
    game, it = registry.get_game(created.rules, created.revision), created.options
    if it.tournament is None:
        chosen: Options = game.choose_options(game.options_as_request(it))
        return chosen
    if host or game is not pairing.GAME:
        raise Refusal("no_match", "A tournament opens no such match.")
    return pairing.options_of(
        it.tournament, it.guests, it.rounds, it.turn_seconds, it.check_in_seconds
    )


def difference(found: AnyEvent, right: AnyEvent | None) -> str:
    if right is None:
        return "the rules give no event here."
    if (found.type, found.version) != (right.type, right.version):
        return f"the rules give {right.type} as version {right.version} here."
    has, due = (
        {**msgspec.to_builtins(event), **msgspec.to_builtins(event.data), "data": None}
        for event in (found, right)
    )
    wrong = (f"{k} is {has[k]!r} where the rules give {due[k]!r}" for k in due if has[k] != due[k])
    return "; ".join(wrong) + "."
