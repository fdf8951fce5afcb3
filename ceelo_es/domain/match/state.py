"""The state of a match."""

from typing import Any

import msgspec
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games.game import MoveType
from ceelo_es.domain.games.table import SEALED_ACTIONS, Turn
from ceelo_es.domain.match.core import MatchCore
from ceelo_es.domain.match.dice_scheme import DiceScheme
from ceelo_es.domain.match.events import SideBetPlaced
from ceelo_es.domain.match.schemes import SCHEMES
from ceelo_es.domain.times import SECOND, to_micros

OPEN = "open"
PLAYING = "playing"
FINISHED = "finished"
CANCELLED = "cancelled"
STATUSES = (OPEN, PLAYING, FINISHED, CANCELLED)


class Match(MatchCore, frozen=True, gc=False, kw_only=True):
    """A match of any game. `play` holds the game's own state, and `scheme_state` the dice's."""

    side_bets: tuple[SideBetPlaced, ...] = ()  # The side bets that are still open.
    # The player of each side bet in this round, including bets that are settled.
    bettors: tuple[str, ...] = ()
    # The bettors of earlier rounds. They are grouped by round so that successive states can share
    # the tuples instead of copying them.
    earlier_bettors: tuple[tuple[str, ...], ...] = ()
    side_bets_placed: int = 0

    @property
    def scheme(self) -> DiceScheme:
        return SCHEMES[self.dice_scheme]

    @property
    def moves(self) -> dict[str, MoveType]:
        return {move.name: move for move in (*self.game.moves, *self.scheme.moves)}

    @property
    def is_over(self) -> bool:
        return self.ended is not None

    @property
    def seats_to_fill(self) -> int:
        """The number of empty seats for people before the start, including guests' seats."""
        return self.options.seats - self.options.bots - len(self.seats)

    @property
    def turn(self) -> Turn | None:
        """The current turn. It is None outside play, and can be None in the middle of a command."""
        if self.status != PLAYING:
            return None
        if not self.round:
            return self.scheme.opening_turn(self)
        game_turn = self.game.turn(self)
        return game_turn and self.scheme.turn(self, game_turn)

    @property
    def host(self) -> str | None:
        return self.seats[0].player if self.seats and not self.options.tournament else None

    @property
    def wait_seconds(self) -> int:
        """The time until the clock plays the turn, or cancels a match that has not started."""
        if self.status == OPEN:
            return self.options.check_in_seconds or limits.OPEN_MATCH_SECONDS
        turn = self.turn if self.game.drops_absent_seats(self) else None
        if turn and turn.action in SEALED_ACTIONS:
            return max(self.options.turn_seconds, limits.SEALED_TURN_SECONDS)
        return self.options.turn_seconds

    @property
    def deadline_micros(self) -> int | None:
        return None if self.is_over else to_micros(self.moved_at) + self.wait_seconds * SECOND

    def people(self) -> list[str]:
        return [seat.player for seat in self.seats]

    def awaited_guests(self) -> list[str]:
        """Returns the guests who have neither taken nor declined their reserved seats."""
        return [guest for guest in self.seats_kept_for() if guest not in self.declined]

    def seats_kept_for(self) -> list[str]:
        """Returns the guests who have an empty seat that nobody else may take.

        A declined seat is free for anyone, except in a rematch, which admits no strangers.
        """
        guests = self.options.guests if self.status == OPEN else ()
        given_up = () if self.rematch_of else self.declined
        return [it for it in guests if it not in given_up and self.seat_of(it) is None]

    def free_seats(self) -> int:
        """Returns the number of empty seats that are not reserved for a guest or a bot."""
        return max(0, self.seats_to_fill - len(self.seats_kept_for())) if self.status == OPEN else 0

    def seats_out(self) -> list[int]:
        """Returns the seats that play currently skips."""
        out = self.game.seats_out(self)
        if not self.game.drops_absent_seats(self):
            return out
        return [
            number
            for number, seat in enumerate(self.seats)
            if number in out or seat.dropped or (seat.left and seat.cashed_out)
        ]

    def insiders(self) -> list[str]:
        """Returns the players who can see the match without an invite, even if it is private."""
        return [*self.people(), *self.options.guests]

    def all_bettors(self) -> set[str]:
        return set(self.bettors).union(*self.earlier_bettors)

    def everyone(self) -> set[str]:
        """Returns every player whom the match's events mention."""
        return self.all_bettors().union(self.insiders(), self.unseated)

    def seat_of(self, player: str) -> int | None:
        for number, seat in enumerate(self.seats):
            if seat.player == player:
                return number
        return None

    def cash_of(self, seat: int) -> int:
        return self.game.cash_of(self, seat)

    def side_bet(self, bet: str) -> SideBetPlaced:
        for placed in self.side_bets:
            if placed.bet == bet:
                return placed
        raise LookupError(f"no open side bet {bet}")


def from_fields(fields: dict[str, Any]) -> Match:
    """Rebuilds a match from its decoded fields.

    The types of the options, the round and the scheme's state depend on the game and the dice
    scheme, so those fields are converted in a second step.
    """
    match = msgspec.convert(fields, Match)
    return replace(
        match,
        options=msgspec.convert(fields["options"], match.game.options_type),
        play=msgspec.convert(match.play, match.game.round_type),
        scheme_state=msgspec.convert(match.scheme_state, match.scheme.state_type),
    )
