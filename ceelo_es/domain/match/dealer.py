"""The flow of play: everything that follows a legal move, up to the next person's turn."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from ceelo_es.domain.events import BOT, CLOCK, AnyEvent, EventData, EventMetadata
from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.table import (
    ROLL,
    SEALED_ACTIONS,
    MatchEventData,
    SeatExcused,
    SeatForfeited,
    Settling,
    Turn,
)
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match import sealed, side_bets
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match


class OutOfDice(Exception):
    """Raised when a replay has used all the recorded dice. The command stops at that point."""


class DiceSource(Protocol):
    """Supplies the committed dice in live play, and the recorded dice in a replay."""

    def first(self, match: Match) -> int:
        """Returns the seat that begins the first round."""

    def throw(self, match: Match) -> rolls.Dice:
        """Returns the match's next throw."""

    def reveal(self, match: Match) -> str:
        """Returns the server's seed for the current round, in hex."""


# The state of the match just before an event, and that event.
Step = tuple[Match, AnyEvent]


class Dealer:
    """Records the events of one command. `match` is always the state after `steps`."""

    def __init__(self, match: Match, dice: DiceSource, metadata: EventMetadata) -> None:
        self.match = match
        self.steps: list[Step] = []
        self.metadata = metadata
        self._game = match.game
        self._dice = dice

    def record(self, data: EventData) -> None:
        before = self.match
        event = self.metadata.new_event(before.id, before.version + 1, data)
        self.steps.append((before, event))
        self.match = evolve(before, event)

    def record_all(self, events_data: Iterable[MatchEventData]) -> None:
        """Records the events. After each settlement, it settles the side bets on that contest."""
        for data in events_data:
            before = self.match
            self.record(data)
            if isinstance(data, Settling):
                self._check_no_debt()
                if before.side_bets:
                    for settlement in self._game.settlements(before, data):
                        self.record_all(side_bets.on_contest(before, settlement))

    def start(self, seeds: tuple[str, ...], absent: Iterable[int] = ()) -> None:
        """Starts the match. The clock will play the `absent` seats without waiting."""
        self.record(e.MatchStarted(seeds))
        for seat in absent:
            self.record(e.PlayerLeft(seat, self.match.seats[seat].player))
        if self.match.turn is None:
            self._open_first_round()

    def move(self, turn: Turn, amount: int, signed: Sequence[MatchEventData] = ()) -> bool:
        """Makes one move, and returns whether that ended the seat's turn.

        `signed` holds the events that the dice scheme records with the move. The clock's moves have
        none, so a reveal by the clock is a missed one.
        """
        decided = True
        if turn.action == ROLL:
            decided = self._throw(turn.seat)
        elif turn.action not in SEALED_ACTIONS:
            self.record_all([self.match.moves[turn.action].event(turn.seat, amount), *signed])
        elif signed:
            self.record_all(signed)
        else:
            self._miss_reveal(turn.seat)
        next_turn = self.match.turn
        if next_turn is None and self.match.round:
            self._close_round()
        elif next_turn is None:
            self._open_first_round()
        return decided or next_turn != turn

    def take_turn(self, turn: Turn) -> None:
        """Plays a turn for the clock: bets the minimum, misses a reveal, or rolls to a decision."""
        while not self.move(turn, turn.min_amount or 0):
            pass

    def play_unattended_seats(self) -> None:
        """Plays for bots and for players who have left, until it is another player's turn."""
        while turn := self.match.turn:
            seat = self.match.seats[turn.seat]
            if seat.bot:
                self.metadata = self.metadata.with_actor(BOT)
                self.move(turn, self._game.bot_amount(self.match, turn))
            elif seat.left:
                self.metadata = self.metadata.with_actor(CLOCK)
                self.take_turn(turn)
            else:
                return

    def cancel(self, reason: str) -> None:
        self.record_all(side_bets.refunds(self.match))
        self._cash_out_everyone()
        seed = self._dice.reveal(self.match) if self.match.round else None
        self.record(e.MatchCancelled(reason, seed))

    def cash_out(self, seat: int) -> None:
        self.record(e.CashedOut(seat, self.match.seats[seat].player, self.match.cash_of(seat)))

    def _check_no_debt(self) -> None:
        """A debt means a bug in the game. It must fail the command, or it would create cash."""
        if any(seat.stack < 0 for seat in self.match.seats):
            raise ArithmeticError(f"the buy-in of {self._game.name} does not cover a seat's loss")

    def _miss_reveal(self, seat: int) -> None:
        """Until another seat has revealed, silence gains nothing, so it needs no penalty."""
        if self._game.forgives_absence and not sealed.has_any_reveal(self.match):
            self.record(SeatExcused(seat))
            self.record_all(self._game.sealing.after_excuse(self.match, seat))
        else:
            self.record(SeatForfeited(seat))
            self.record_all(self._game.sealing.after_forfeit(self.match, seat))

    def _open_first_round(self) -> None:
        self._open_round(self._dice.first(self.match))

    def _open_round(self, first: int) -> None:
        self.record(e.RoundStarted(self.match.round + 1, first))
        self.record_all(self._game.opening_bets(self.match))

    def _throw(self, seat: int) -> bool:
        """Throws once, and returns whether the throw caused any of the game's events."""
        throw = self._game.read_throw(self.match, seat, self._dice.throw(self.match))
        self.record(throw)
        if self.match.side_bets:
            self.record_all(side_bets.on_throw(self.match, throw))
        caused = self._game.after_throw(self.match, throw)
        self.record_all(caused)
        return bool(caused)

    def _close_round(self) -> None:
        self.record_all(side_bets.refunds(self.match))
        self.record(e.RoundEnded(self.match.round, self._dice.reveal(self.match)))
        for seat in self._game.leaving_seats(self.match):
            self.cash_out(seat)
        if self.match.round == self.match.options.rounds or self._game.ends_early(self.match):
            self._cash_out_everyone()
            self.record(e.MatchFinished(self._game.winners(self.match)))
        else:
            self.record_all(self._game.between_rounds(self.match))
            self._open_round(self._game.next_first(self.match))

    def _cash_out_everyone(self) -> None:
        for number, seat in enumerate(self.match.seats):
            if not seat.cashed_out:
                self.cash_out(number)
