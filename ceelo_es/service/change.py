"""One command's work. Nothing of it is kept unless the whole command succeeds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ceelo_es.cash import movements
from ceelo_es.cash.movements import Movement
from ceelo_es.cash.player import CashDebited, Player
from ceelo_es.catalog import EVOLVERS
from ceelo_es.events import Aggregate, AnyEvent, Fact, Stamp
from ceelo_es.match.commands import Command
from ceelo_es.match.decide import Decision, decide
from ceelo_es.match.state import Match
from ceelo_es.proof.dice import CommittedDice
from ceelo_es.store.keys import Keys
from ceelo_es.store.store import of_kind
from ceelo_es.store.writer import Batch

A = TypeVar("A", bound=Aggregate)


@dataclass(frozen=True)
class Done:
    """What a command caused. A repeated request gets an equal one, read back from the log."""

    events: list[AnyEvent]
    aggregates: dict[str, Aggregate]

    def first(self, kind: type[A]) -> A:
        return next(found for found in self.aggregates.values() if isinstance(found, kind))


class Change:
    def __init__(self, batch: Batch, keys: Keys, stamp: Stamp) -> None:
        self.batch = batch
        self.keys = keys
        self.stamp = stamp
        self.dice = CommittedDice(keys.dice)
        self.done = Done([], {})
        self.on_success: list[Callable[[], None]] = []  # rows that commit with the events

    def find(self, id: str) -> Aggregate | None:
        return self.done.aggregates.get(id) or self.batch.find(id)

    def load(self, kind: type[A], id: str) -> A:
        return of_kind(kind, id, self.find(id))

    def begin(self, stream: str, fact: Fact) -> None:
        self._apply(None, self.stamp.on(stream, 1, fact))

    def record(self, aggregate: Aggregate, fact: Fact, stamp: Stamp | None = None) -> None:
        self._apply(aggregate, (stamp or self.stamp).on(aggregate.id, aggregate.version + 1, fact))

    def move(self, movement: Movement, stamp: Stamp | None = None) -> None:
        """Debits and credits the wallets that a movement touches."""
        for owner, side in movement.wallet_sides():
            player = self.load(Player, owner)
            if type(side) is CashDebited:
                player.check(side)
            self.record(player, side, stamp)

    def play(self, match: Match, command: Command) -> None:
        self.keep(decide(match, command, self.dice, self.stamp))

    def keep(self, decision: Decision) -> None:
        """Takes a match's new events, and moves the wallets' cash with them."""
        match, steps = decision
        self.done.aggregates[match.id] = match
        self.done.events.extend(event for _, event in steps)
        for before, event in steps:
            for movement in movements.at_table(before, event):
                self.move(movement, self.stamp.by(event.actor))

    def _apply(self, aggregate: Any, event: AnyEvent) -> None:
        self.done.aggregates[event.stream] = EVOLVERS[type(event.data)](aggregate, event)
        self.done.events.append(event)
