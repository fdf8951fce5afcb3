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

_MAX_FINDINGS = 20


@dataclass(frozen=True)
class Finding:
    """A violation of the rules, and the event at fault."""

    stream: str
    version: int
    type: str
    detail: str

    def __str__(self) -> str:
        return f"{self.type} at version {self.version} of match {self.stream!r}: {self.detail}"


class RefereeState(msgspec.Struct):
    """A snapshot of a referee that has no findings, taken between two commands."""

    match: dict[str, Any]
    checked_throws: int
    last_seed: str
    awaiting_seed: list[tuple[dict[str, Any], bytes]]
    cash_check: TableCashCheck | None


class Referee:
    """Checks one match, a command at a time, and collects its findings."""

    def __init__(self) -> None:
        self.match: Match | None = None
        self.findings: list[Finding] = []
        self.checked_throws = 0
        self._last_seed = ""  # This is the latest revealed link of the seed chain.
        self._awaiting_seed: list[Step] = []
        # The cash check is dropped after it or the rules have found a fault.
        self._cash_check: TableCashCheck | None = TableCashCheck()

    @classmethod
    def from_snapshot(cls, state: RefereeState) -> "Referee":
        referee = cls()
        referee.match, referee.checked_throws = from_fields(state.match), state.checked_throws
        referee._last_seed, referee._cash_check = state.last_seed, state.cash_check
        referee._awaiting_seed = [
            (from_fields(before), from_leaf(leaf)) for before, leaf in state.awaiting_seed
        ]
        return referee

    def snapshot(self) -> RefereeState:
        awaiting = [
            (msgspec.to_builtins(before), msgspec.json.encode(event))
            for before, event in self._awaiting_seed
        ]
        match = msgspec.to_builtins(self.match)
        return RefereeState(match, self.checked_throws, self._last_seed, awaiting, self._cash_check)

    @property
    def unchecked_throws(self) -> int:
        return sum(type(event.data) is DiceRolled for _, event in self._awaiting_seed)

    def review(self, events: Iterable[AnyEvent], *, partial: bool = False) -> list[Step]:
        """Checks a sequence of commands. With `partial`, the last one may be incomplete."""
        commands = [list(group) for _, group in groupby(events, attrgetter("command"))]
        return [
            step
            for command in commands
            for step in self.follow(command, partial=partial and command is commands[-1])
        ]

    def follow(self, recorded: Sequence[AnyEvent], *, partial: bool = False) -> list[Step]:
        """Checks one command, and returns its steps as they were recorded, valid or not."""
        decision = self._check_rules(recorded, partial)
        if decision:
            self.match, steps = decision
        else:
            steps, self._cash_check = self._apply_as_recorded(recorded), None
        for step in steps:
            self._check_dice(*step)
            self._check_cash(*step)
        return steps

    def _check_rules(self, recorded: Sequence[AnyEvent], partial: bool) -> Decision | None:
        """Returns the rules' decision if it equals the recorded events, and otherwise None."""
        first, next_version = recorded[0], self.match.version + 1 if self.match else 1
        if first.version != next_version:
            self._add_finding(
                first, f"the event is out of sequence: expected version {next_version}."
            )
            return None
        if self.match and first.time < self.match.moved_at:
            self._add_finding(first, "its timestamp is before that of an earlier event.")
            return None
        try:
            match, steps = self._decide_again(recorded)
        except CeeloError as refusal:
            self._add_finding(first, f"the rules refuse this move. {refusal.detail}")
            return None
        except APPLY_ERRORS:
            self._add_finding(first, "it does not fit the events before it.")
            return None
        decided = [event for _, event in steps]
        for found, expected in zip_longest(recorded, decided):
            if found == expected:
                continue
            if found is not None:
                self._add_finding(found, describe_difference(found, expected))
            elif not partial:
                self._add_finding(expected, "the rules require this event, but it is missing.")
            return None
        return match, steps

    def _decide_again(self, recorded: Sequence[AnyEvent]) -> Decision:
        first = recorded[0]
        metadata = EventMetadata(first.command, first.time, first.actor)
        source = _RecordedDice(recorded)
        if self.match is not None:
            return decide(self.match, infer_command(self.match, recorded), source, metadata)
        created = first.data
        if type(created) is not e.MatchCreated:
            raise Refusal("no_match", "A match must begin with MatchCreated.")
        host = infer_host(recorded)
        options = _allowed_options(created, host)
        if not schemes.get_scheme(created.dice_scheme).supports(options):
            raise Refusal(
                "no_match",
                f"Dice scheme {created.dice_scheme} does not support this match's options.",
            )
        created = msgspec.structs.replace(created, options=options)
        return create(first.stream, created, host, source, metadata)

    def _apply_as_recorded(self, recorded: Sequence[AnyEvent]) -> list[Step]:
        """Applies events that the rules did not confirm, so that a replay can still show them."""
        steps = []
        for event in recorded:
            try:
                after = evolve(self.match, event)
            except APPLY_ERRORS:
                self._add_finding(event, "it does not fit the events before it.")
                continue
            steps.append((self.match or after, event))
            self.match = after
        return steps

    def _check_cash(self, before: Match, event: AnyEvent) -> None:
        cash_check, data = self._cash_check, event.data
        if cash_check is None or type(data) is DiceRolled:
            return
        try:
            if isinstance(data, Settling):
                problem = cash_check.settle(before.people(), before.game.settlements(before, data))
            else:
                problem = cash_check.count(data)
        except APPLY_ERRORS:
            problem = "it moves cash that is not at the table."
        if problem:
            self._cash_check = None
            self._add_finding(event, problem)

    def _check_dice(self, before: Match, event: AnyEvent) -> None:
        kind = type(event.data)
        if kind is DiceRolled or (kind is e.RoundStarted and not before.round):
            self._awaiting_seed.append((before, event))
        elif kind is e.RoundEnded or (kind is e.MatchCancelled and before.round):
            self._check_seed(before, event)

    def _check_seed(self, match: Match, reveal: AnyEvent) -> None:
        """Checks a revealed seed against the chain, and then the round's dice against the seed."""
        awaiting, self._awaiting_seed = self._awaiting_seed, []
        earlier, self._last_seed = self._last_seed or match.commitment, reveal.data.server_seed
        try:
            seed = bytes.fromhex(reveal.data.server_seed)
        except (TypeError, ValueError):
            seed = b""
        if len(seed) != 32 or sha256(seed).hexdigest() != earlier:
            self._add_finding(
                reveal, "the revealed seed is not the one that the server committed to."
            )
            return
        for before, event in awaiting:
            if type(event.data) is DiceRolled:
                self.checked_throws += 1
                if (derived := before.scheme.throw(seed, before)) != event.data.dice:
                    self._add_finding(
                        event,
                        f"the seeds give the dice {list(derived)}, but the log records "
                        f"{list(event.data.dice)}.",
                    )
            elif before.seats and (first := before.scheme.first(seed, before)) != event.data.banker:
                self._add_finding(
                    event, f"the seeds draw seat {first} as the {before.game.narrator.first_role}."
                )

    def _add_finding(self, event: AnyEvent, detail: str) -> None:
        self.findings.append(Finding(event.stream, event.version, event.type, detail))
        # A forged die is found only when its seed is revealed, after the findings that it caused.
        self.findings.sort(key=attrgetter("version"))
        del self.findings[_MAX_FINDINGS:]


class _RecordedDice:
    """Gives the rules the dice that the log records. `_check_seed` verifies them later."""

    def __init__(self, recorded: Sequence[AnyEvent]) -> None:
        self._recorded = recorded
        self._has_invented_throw = False

    def first(self, match: Match) -> int:
        return int(self._next_recorded(match, "banker", 0)) % len(match.seats)

    def throw(self, match: Match) -> Dice:
        thrown: Dice | None = self._next_recorded(match, "dice", None)
        if thrown:
            return thrown
        # One invented throw shows where the record leaves the rules. More could loop forever.
        if self._has_invented_throw:
            raise OutOfDice
        self._has_invented_throw = True
        return 4, 5, 6

    def reveal(self, match: Match) -> str:
        return str(self._next_recorded(match, "server_seed", ""))

    def _next_recorded(self, match: Match, field: str, default: object) -> Any:
        """Returns a field of the recorded event that the rules are about to produce."""
        index = match.version + 1 - self._recorded[0].version
        if index >= len(self._recorded):
            return default
        return getattr(self._recorded[index].data, field, default)


def _allowed_options(created: e.MatchCreated, host: Join | None) -> Options:
    """Returns the options that the rules would give to a host who asked for the recorded ones."""
    game, recorded = registry.get_game(created.rules, created.revision), created.options
    if recorded.tournament is None:
        chosen: Options = game.choose_options(game.options_as_request(recorded))
        return chosen
    if host or game not in pairing.GAME_BY_REVISION.values():
        raise Refusal("no_match", "A tournament cannot open a match with a host, or of this game.")
    return pairing.options_of(game, recorded.tournament, recorded.guests, recorded)


def describe_difference(found: AnyEvent, expected: AnyEvent | None) -> str:
    if expected is None:
        return "the rules produce no event here."
    if (found.type, found.version) != (expected.type, expected.version):
        return f"the rules require {expected.type} as version {expected.version} here."
    actual, correct = _all_fields(found), _all_fields(expected)
    differences = (
        f"{name} is {_format_value(actual[name])}, but should be {_format_value(correct[name])}"
        for name in correct
        if actual[name] != correct[name]
    )
    return "; ".join(differences) + "."


def _all_fields(event: AnyEvent) -> dict[str, Any]:
    """Returns the fields of the envelope and the data, even those that are stored by omission."""
    data = {
        field.encode_name: msgspec.to_builtins(getattr(event.data, field.name))
        for field in msgspec.structs.fields(event.data)
    }
    return {**msgspec.to_builtins(event), **data, "data": None}


def _format_value(value: object) -> str:
    return f"{value:,}" if type(value) is int else repr(value)
