"""Decides whether a tournament command is legal, and which events it causes.

The server, `verify` and `audit` all use this class, so they cannot disagree.
"""

from collections.abc import Iterable, Mapping
from hashlib import sha256

from ceelo_es import limits
from ceelo_es.domain.events import AnyEvent, EventMetadata
from ceelo_es.domain.match.commands import BY_OPERATOR, RESTORED
from ceelo_es.domain.match.decide import validate_seed
from ceelo_es.domain.match.pairing import Outcome
from ceelo_es.domain.match.state import OPEN
from ceelo_es.domain.times import to_micros
from ceelo_es.domain.tournament import bracket
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import Tournament, evolve, expiry_micros
from ceelo_es.errors import Forbidden, Refusal


class TournamentDecider:
    """Records the events of one command, or refuses it.

    `tournament` is always the state after `events`.
    """

    def __init__(self, tournament: Tournament, metadata: EventMetadata) -> None:
        self.tournament = tournament
        self.events: list[AnyEvent] = []
        self._metadata = metadata

    @classmethod
    def create(
        cls, id: str, created: e.TournamentCreated, metadata: EventMetadata
    ) -> "TournamentDecider":
        """Creates a tournament. The actor in `metadata` becomes its host and first entrant."""
        first = metadata.new_event(id, 1, created)
        decider = cls(evolve(None, first), metadata)
        decider.events.append(first)
        decider._record([e.PlayerEntered(metadata.actor, created.options.entry_fee, "")])
        return decider

    def enter(self, player: str, seed: str) -> None:
        tournament = self.tournament
        self._check_not_over()
        if player in tournament.entrants:
            raise Refusal("already_entered", "You have already entered this tournament.")
        self._check_not_started()
        if len(tournament.entries) >= tournament.options.places:
            raise Refusal("tournament_full", "Every place in this tournament is taken.")
        if player not in tournament.awaited_guests():
            self._check_room_for_stranger()
        if tournament.withdrawn.count(player) >= (maximum := limits.ENTRIES_PER_PLAYER):
            raise Refusal(
                "limit_reached", f"You may enter one tournament at most {maximum:,} times."
            )
        self._record([e.PlayerEntered(player, tournament.options.entry_fee, validate_seed(seed))])

    def withdraw(self, player: str) -> None:
        if player not in self.tournament.entrants:
            raise Forbidden("not_entered", "You have not entered this tournament.")
        self._check_not_over()
        self._check_not_started()
        if player == self.tournament.host:
            self._cancel(e.HOST_LEFT)
        else:
            self._record([*bracket.refunds(self.tournament, [player]), e.PlayerWithdrew(player)])

    def decline(self, player: str) -> None:
        self._check_not_over()
        self._check_not_started()
        if player not in self.tournament.awaited_guests():
            raise Forbidden("not_invited", "You have no invitation to this tournament to decline.")
        self._record([e.PlaceDeclined(player)])

    def suspend(self, player: str) -> None:
        """Puts a suspended entrant out. The next `advance` lets their opponent through."""
        tournament = self.tournament
        if not tournament.is_changed_by_suspending(player):
            raise Refusal("no_move", "Suspending that player does not change this tournament.")
        self._record([e.EntrantSuspended(player)])
        if tournament.status != OPEN:
            self._record(bracket.refunds(tournament, [player]))
        elif player == tournament.host:
            self._cancel(e.HOST_SUSPENDED)
        else:
            self.withdraw(player)

    def cancel_for_operator(self, memo: str) -> None:
        if self.tournament.is_over:
            raise Refusal("tournament_over", f"The tournament is {self.tournament.status}.")
        self._record([e.TournamentCancellationOrdered(memo)])
        self._cancel(BY_OPERATOR)

    def start(self, player: str, seed: str, server_seed: bytes) -> None:
        tournament = self.tournament
        if player != tournament.host:
            raise Forbidden("not_host", "Only the host can start the tournament.")
        self._check_not_over()
        self._check_not_started()
        if len(tournament.entries) < 2:
            raise Refusal("too_few_players", "A tournament needs two entrants. Wait for another.")
        if sha256(server_seed).hexdigest() != tournament.commitment:
            raise Refusal("false_seed", "The seed is not the one that the server committed to.")
        seeds = (validate_seed(seed), *(entry.seed for entry in tournament.entries[1:]))
        order = tuple(bracket.draw(tournament.id, server_seed, seeds, tournament.entrants))
        drawn = e.TournamentDrawn(server_seed.hex(), seeds, order)
        self._record([drawn, bracket.stage_of(1, order)])

    def advance(self, outcomes: Mapping[str, Outcome]) -> None:
        """Takes every step that is due. `outcomes` covers each awaited match that has ended."""
        self._check_not_over()
        if self.tournament.status != OPEN:
            while not self.tournament.is_over and (
                due := bracket.next_steps(self.tournament, outcomes)
            ):
                self._record(due)
        elif to_micros(self._metadata.time) >= expiry_micros(self.tournament.created):
            self._cancel(e.EXPIRED)
        if not self.events:
            raise Refusal("not_due", "This tournament has no step to take now.")

    def abandon(self) -> None:
        self._check_not_over()
        self._cancel(RESTORED)

    def _cancel(self, reason: str) -> None:
        self._record(bracket.cancellation(self.tournament, reason))

    def _record(self, events_data: Iterable[e.TournamentEventData]) -> None:
        for data in events_data:
            event = self._metadata.new_event(self.tournament.id, self.tournament.version + 1, data)
            self.events.append(event)
            self.tournament = evolve(self.tournament, event)

    def _check_room_for_stranger(self) -> None:
        tournament = self.tournament
        if not tournament.free_places():
            raise Forbidden("seat_reserved", "Every free place is kept for a guest.")
        entries_so_far = len(tournament.entries) + len(tournament.withdrawn)
        if entries_so_far >= (maximum := limits.ENTRIES_PER_TOURNAMENT):
            raise Refusal(
                "limit_reached",
                f"Players have entered this tournament {maximum:,} times, so now only its guests "
                "can.",
            )

    def _check_not_over(self) -> None:
        tournament = self.tournament
        if tournament.is_over:
            code = "already_started" if tournament.stages else "tournament_over"
            raise Refusal(code, f"The tournament is {tournament.status}.")

    def _check_not_started(self) -> None:
        if self.tournament.status != OPEN:
            raise Refusal("already_started", "The tournament has already started.")
