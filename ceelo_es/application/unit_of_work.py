"""The unit of work, which collects one command's changes. Nothing is saved if the command fails."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from ceelo_es.application.callers import Caller
from ceelo_es.application.house import House
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.application.result import Result
from ceelo_es.application.tokens import IssuedToken, new_token
from ceelo_es.domain.acting import Acting
from ceelo_es.domain.admin.staff import Staff
from ceelo_es.domain.catalog import evolve
from ceelo_es.domain.events import SYSTEM, Aggregate, AnyEvent, EventData, EventMetadata
from ceelo_es.domain.ledger import movements
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.wallet_events import CashDebited
from ceelo_es.domain.match.commands import MatchCommand
from ceelo_es.domain.match.decide import Decision, decide
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.texts import REFERENCE_PREFIX
from ceelo_es.domain.tournament.decide import TournamentDecider
from ceelo_es.domain.tournament.entries import Entries, entries_id
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.proof.dice import CommittedDice
from ceelo_es.store.keys import digest_of
from ceelo_es.store.names import new_salt, salted_digest
from ceelo_es.store.store import of_kind
from ceelo_es.store.writer import Transaction

A = TypeVar("A", bound=Aggregate)


class UnitOfWork:
    def __init__(
        self,
        transaction: Transaction,
        house: House,
        caller: Caller,
        metadata: EventMetadata,
        key: IdempotencyKey | None,
    ) -> None:
        self.transaction = transaction
        self.keys = transaction.keys
        self.house = house
        self.caller = caller
        self.metadata = metadata
        self._key = key
        # These callbacks write other rows in the same transaction as the events.
        self.on_success: list[Callable[[], None]] = []
        self._result = Result()
        self._shown: list[Aggregate] = []

    @property
    def new_dice(self) -> CommittedDice:
        """The dice for a match or a tournament that this command creates."""
        return CommittedDice(self.keys.dice[-1])

    def dice_of(self, existing: Match | Tournament) -> CommittedDice:
        if existing.is_over:  # It throws nothing more, and a restore may have dropped its key.
            return self.new_dice
        return CommittedDice(self.keys.dice_key(existing.dice_key))

    def issue_token(self, holder: str) -> IssuedToken:
        """Puts a new token in the result, and returns what its event must record."""
        key = self._key
        token = self._result.token = new_token(self.keys, holder, self.metadata.command, key)
        # With a key that can be guessed, the token is only as secret as the bearer token.
        rests_on_bearer = key and key.bearer and not key.is_secret
        return IssuedToken(digest_of(token), bool(rests_on_bearer) and self._bearer_is_derivable())

    def acting_for(self, player: str) -> Acting | None:
        """Returns the session or club that sent this command, if it was sent as that player."""
        caller = self.caller
        if caller.id != player or not caller.token_digest:
            return None
        if caller.club:
            return Acting(club=caller.club)
        session = self.load(Player, player).session_with(caller.token_digest)
        return Acting(session=session.id) if session else None

    def store_text(self, text: str, author: str | None = None) -> str:
        """Saves a text if the command succeeds, and returns the reference for its event."""
        salt, author = new_salt(), author or self.metadata.actor
        digest = salted_digest(salt, text)
        self.on_success.append(
            partial(self.transaction.store.texts.add, digest, author, salt, text)
        )
        return REFERENCE_PREFIX + digest

    def find(self, id: str) -> Aggregate | None:
        """Returns an aggregate with this command's changes applied, or None if there is none."""
        return self._result.aggregates.get(id) or self.transaction.find(id)

    def load(self, kind: type[A], id: str) -> A:
        return of_kind(kind, id, self.find(id))

    def load_active(self, player: str) -> Player:
        """Loads a player, and refuses the command if their account has been deleted."""
        loaded = self.load(Player, player)
        loaded.check_not_deleted()
        return loaded

    def unfinished_matches(self, player: str) -> list[Match]:
        """Returns the matches in which the player has a seat that is not cashed out."""
        return [self.load(Match, id) for id, _ in self.load(Player, player).buy_ins]

    def unfinished_tournaments(self, player: str) -> list[Tournament]:
        """Returns the unfinished tournaments that the player has entered and not left."""
        entries = self.find(entries_id(player))
        listed = entries.tournaments if isinstance(entries, Entries) else ()
        found = (self.load(Tournament, id) for id in listed)
        return [each for each in found if not each.is_over and player in each.entrants]

    def start_stream(self, stream: str, data: EventData) -> None:
        self._apply(None, self.metadata.new_event(stream, 1, data))

    def record(
        self, aggregate: Aggregate, data: EventData, metadata: EventMetadata | None = None
    ) -> None:
        event = (metadata or self.metadata).new_event(aggregate.id, aggregate.version + 1, data)
        self._apply(aggregate, event)

    def append(self, stream: str, data: EventData) -> None:
        """Records an event on a stream, and starts the stream if it does not exist yet."""
        if aggregate := self.find(stream):
            self.record(aggregate, data)
        else:
            self.start_stream(stream, data)

    def move(self, movement: Movement, metadata: EventMetadata | None = None) -> None:
        """Debits and credits the wallets in a movement. Refuses a debit that is not allowed."""
        for owner, side in movement.wallet_sides():
            player = self.load(Player, owner)
            if type(side) is CashDebited:
                actor = (metadata or self.metadata).actor
                player.check_debit(side, actor)
                side = replace(side, acting=self.acting_for(owner) if actor == owner else None)
            self.record(player, side, metadata)
            if player.deleted:
                self.empty_deleted_wallet(owner)

    def empty_deleted_wallet(self, id: str) -> None:
        """Moves whatever is in a deleted player's wallet to the house."""
        player = self.load(Player, id)
        if player.balance:
            movement = movements.of_deleted_wallet(id, player.version + 1, player.balance)
            self.move(movement, self.metadata.with_actor(SYSTEM))

    def play(self, match: Match, command: MatchCommand) -> Decision:
        decision = decide(match, command, self.dice_of(match), self.metadata)
        self.add_decision(decision)
        return decision

    def add_decision(self, decision: Decision) -> None:
        """Adds a match's new events, and the wallet events for the cash that they move."""
        match, steps = decision
        self.add(match, (event for _, event in steps))
        for before, event in steps:
            for movement in movements.at_table(before, event):
                self.move(movement, self.metadata.with_actor(event.actor))

    def add_tournament_events(self, decider: TournamentDecider) -> None:
        """Adds the decider's events, and the wallet events for the cash that they move."""
        self.add(decider.tournament, decider.events)
        for event in decider.events:
            for movement in movements.of_pool(event):
                self.move(movement)

    def add(self, aggregate: Aggregate, events: Iterable[AnyEvent]) -> None:
        """Adds events that the domain has already applied, with the resulting state."""
        self._result.aggregates[aggregate.id] = aggregate
        self._result.events.extend(events)

    def show(self, aggregate: Aggregate) -> None:
        """Puts an aggregate in the result, for a response that needs it even if it is unchanged."""
        self._shown.append(aggregate)

    def finish(self) -> Result:
        """Passes the changes to the transaction.

        Call it only when nothing can refuse the command.
        """
        for write in self.on_success:
            write()
        self.transaction.add(self._result.events, self._result.aggregates)
        for aggregate in self._shown:
            self._result.aggregates.setdefault(aggregate.id, aggregate)
        return self._result

    def _bearer_is_derivable(self) -> bool:
        caller = self.caller
        if not caller.token_digest:
            return False
        bearer = self.find(caller.club or caller.id)
        if isinstance(bearer, Player):
            session = bearer.session_with(caller.token_digest)
            return session is not None and session.is_derivable
        return isinstance(bearer, Staff) and bearer.token_is_derivable

    def _apply(self, aggregate: Any, event: AnyEvent) -> None:
        self._result.aggregates[event.stream] = evolve(aggregate, event)
        self._result.events.append(event)
