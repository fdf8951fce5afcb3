"""Whether a command on a tournament is legal. The server, `verify` and `audit` all decide here."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

from ceelo_es import limits
from ceelo_es.domain.events import AnyEvent, EventMetadata
from ceelo_es.domain.match.commands import RESTORED
from ceelo_es.domain.match.decide import validate_seed
from ceelo_es.domain.match.pairing import Outcome
from ceelo_es.domain.match.state import OPEN
from ceelo_es.domain.times import to_micros
from ceelo_es.domain.tournament import bracket
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import Tournament, evolve, expiry_micros
from ceelo_es.errors import Forbidden, Refusal


class TournamentDecider:
    """Works through one command, or raises a refusal. `tournament` is the state after `events`."""

    def __init__(self, tournament: Tournament, metadata: EventMetadata) -> None:
        self.tournament = tournament
        self.events: list[AnyEvent] = []
        self._stamp = metadata

    @classmethod
    def create(
        cls, id: str, created: e.TournamentCreated, metadata: EventMetadata
    ) -> "TournamentDecider":
        """The stamp's actor is the host, and enters."""
        first = metadata.new_event(id, 1, created)
        decider = cls(evolve(None, first), metadata)
        decider.events.append(first)
        decider._record([e.PlayerEntered(metadata.actor, created.options.entry_fee, "")])
        return decider

    def enter(self, player: str, seed: str) -> None:
        it = self.tournament
        self._not_over()
        if player in it.entrants:
            raise Refusal("already_entered", "You have already entered this tournament.")
        self._not_started()
        if len(it.entries) >= it.options.places:
            raise Refusal("tournament_full", "Every place in this tournament is taken.")
        if player not in it.options.guests and not it.free_places():
            raise Forbidden("seat_reserved", "Every free place is kept for a guest.")
        if it.withdrawn.count(player) >= (most := limits.ENTRIES_PER_PLAYER):
            raise Refusal("limit_reached", f"You may enter one tournament at most {most} times.")
        if len(it.entries) + len(it.withdrawn) >= (most := limits.ENTRIES_PER_TOURNAMENT):
            raise Refusal("limit_reached", f"A tournament takes at most {most} entries.")
        self._record([e.PlayerEntered(player, it.options.entry_fee, validate_seed(seed))])

    def withdraw(self, player: str) -> None:
        if player not in self.tournament.entrants:
            raise Forbidden("not_entered", "You have not entered this tournament.")
        self._not_over()
        self._not_started()
        if player == self.tournament.host:
            self._cancel(e.HOST_LEFT)
        else:
            self._record([*self._refunds([player]), e.PlayerWithdrew(player)])

    def start(self, player: str, seed: str, server_seed: bytes) -> None:
        it = self.tournament
        if player != it.host:
            raise Forbidden("not_host", "Only the host can start the tournament.")
        self._not_over()
        self._not_started()
        if len(it.entries) < 2:
            raise Refusal("too_few_players", "A tournament needs two entrants. Wait for another.")
        if sha256(server_seed).hexdigest() != it.commitment:
            raise Refusal("false_seed", "The seed is not the one that the server committed to.")
        seeds = (validate_seed(seed), *(entry.seed for entry in it.entries[1:]))
        order = tuple(bracket.draw(it.id, server_seed, seeds, it.entrants))
        drawn = e.TournamentDrawn(server_seed.hex(), seeds, order)
        self._record([drawn, bracket.stage_of(1, order)])

    def advance(self, outcomes: Mapping[str, Outcome]) -> None:
        """Does all that is due. `outcomes` has each awaited match that has ended."""
        self._not_over()
        if self.tournament.status != OPEN:
            while not self.tournament.is_over and (
                due := bracket.next_steps(self.tournament, outcomes)
            ):
                self._record(due)
        elif to_micros(self._stamp.time) >= expiry_micros(self.tournament.created):
            self._cancel(e.EXPIRED)
        if not self.events:
            raise Refusal("not_due", "Nothing is due in this tournament.")

    def abandon(self) -> None:
        self._not_over()
        self._cancel(RESTORED)

    def _cancel(self, reason: str) -> None:
        self._record([*self._refunds(self.tournament.entrants), e.TournamentCancelled(reason)])

    def _refunds(self, players: Iterable[str]) -> list[e.TournamentEventData]:
        fee = self.tournament.options.entry_fee
        return [e.EntryRefunded(player, fee) for player in players if fee]

    def _record(self, facts: Iterable[e.TournamentEventData]) -> None:
        for fact in facts:
            event = self._stamp.new_event(self.tournament.id, self.tournament.version + 1, fact)
            self.events.append(event)
            self.tournament = evolve(self.tournament, event)

    def _not_over(self) -> None:
        it = self.tournament
        if it.is_over:
            code = "already_started" if it.stages else "tournament_over"
            raise Refusal(code, f"The tournament is {it.status}.")

    def _not_started(self) -> None:
        if self.tournament.status != OPEN:
            raise Refusal("already_started", "The tournament has already started.")
