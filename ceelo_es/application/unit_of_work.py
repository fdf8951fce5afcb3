"""One command's work. Nothing of it is kept unless the whole command succeeds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ceelo_es.application.callers import Caller
from ceelo_es.application.house import House
from ceelo_es.domain.catalog import evolve
from ceelo_es.domain.events import Aggregate, AnyEvent, EventData, EventMetadata
from ceelo_es.domain.ledger import movements
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.wallet_events import CashDebited
from ceelo_es.domain.match.commands import MatchCommand
from ceelo_es.domain.match.decide import Decision, decide
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player
from ceelo_es.proof.dice import CommittedDice
from ceelo_es.store.keys import Keys
from ceelo_es.store.store import of_kind
from ceelo_es.store.writer import Transaction

A = TypeVar("A", bound=Aggregate)


@dataclass(slots=True)
class Result:
    """What a command caused, and all that its reply needs. A repeat gets an equal one."""

    events: list[AnyEvent] = field(default_factory=list)
    aggregates: dict[str, Aggregate] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # of those aggregates' people

    def first(self, kind: type[A]) -> A:
        return next(found for found in self.aggregates.values() if isinstance(found, kind))


class UnitOfWork:
    def __init__(
        self,
        transaction: Transaction,
        keys: Keys,
        house: House,
        caller: Caller,
        metadata: EventMetadata,
    ) -> None:
        self.transaction = transaction
        self.keys = keys
        self.house = house
        self.caller = caller
        self.metadata = metadata
        self.dice = CommittedDice(keys.dice)
        self.on_success: list[Callable[[], None]] = []  # rows that commit with the events
        self._result = Result()

    def find(self, id: str) -> Aggregate | None:
        return self._result.aggregates.get(id) or self.transaction.find(id)

    def load(self, kind: type[A], id: str) -> A:
        return of_kind(kind, id, self.find(id))

    def begin(self, stream: str, fact: EventData) -> None:
        self._apply(None, self.metadata.new_event(stream, 1, fact))

    def record(
        self, aggregate: Aggregate, fact: EventData, metadata: EventMetadata | None = None
    ) -> None:
        event = (metadata or self.metadata).new_event(aggregate.id, aggregate.version + 1, fact)
        self._apply(aggregate, event)

    def restate(self, stream: str, fact: EventData) -> None:
        """On a stream whose every event is whole, and which may not have begun."""
        if aggregate := self.find(stream):
            self.record(aggregate, fact)
        else:
            self.begin(stream, fact)

    def move(self, movement: Movement, metadata: EventMetadata | None = None) -> None:
        """Debits and credits the wallets that a movement touches."""
        for owner, side in movement.wallet_sides():
            player = self.load(Player, owner)
            if type(side) is CashDebited:
                player.check(side)
            self.record(player, side, metadata)

    def play(self, match: Match, command: MatchCommand) -> Decision:
        decision = decide(match, command, self.dice, self.metadata)
        self.keep(decision)
        return decision

    def keep(self, decision: Decision) -> None:
        """Takes a match's new events, and moves the wallets' cash with them."""
        match, steps = decision
        self.add(match, (event for _, event in steps))
        for before, event in steps:
            for movement in movements.at_table(before, event):
                self.move(movement, self.metadata.with_actor(event.actor))

    def add(self, aggregate: Aggregate, events: Iterable[AnyEvent]) -> None:
        """Events that the rules have given, and the state that they leave."""
        self._result.aggregates[aggregate.id] = aggregate
        self._result.events.extend(events)

    def finish(self) -> Result:
        """Hands the work to the transaction, once nothing can refuse it."""
        for write in self.on_success:
            write()
        self.transaction.add(self._result.events, self._result.aggregates)
        return self._result

    def _apply(self, aggregate: Any, event: AnyEvent) -> None:
        self._result.aggregates[event.stream] = evolve(aggregate, event)
        self._result.events.append(event)
