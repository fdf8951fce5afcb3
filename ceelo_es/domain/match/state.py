"""The state of a match: what all games share, and the round that its game owns."""

from typing import Any

import msgspec
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games.game import Moves
from ceelo_es.domain.games.table import Turn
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
    side_bets: tuple[SideBetPlaced, ...] = ()  # open ones
    bettors: tuple[str, ...] = ()  # one entry for each side bet of the round, settled ones too
    earlier_bettors: tuple[tuple[str, ...], ...] = ()  # by round, so that states share them
    side_bets_placed: int = 0

    @property
    def scheme(self) -> DiceScheme:
        return SCHEMES[self.dice_scheme]

    @property
    def moves(self) -> Moves:
        return {**self.game.moves, **self.scheme.moves}

    @property
    def is_over(self) -> bool:
        return self.ended is not None

    @property
    def seats_to_fill(self) -> int:
        """For people, before the start. Some may be kept for guests."""
        return self.options.seats - self.options.bots - len(self.seats)

    @property
    def turn(self) -> Turn | None:
        """None when no seat is to act: outside play, or between two events of one command."""
        if self.status != PLAYING or not self.round:
            return None
        due = self.game.turn(self)
        return due and self.scheme.turn(self, due)

    @property
    def host(self) -> str | None:
        return self.seats[0].player if self.seats and not self.options.tournament else None

    @property
    def wait_seconds(self) -> int:
        """Until the clock takes the turn, or cancels a match that never started."""
        if self.status != OPEN:
            return self.options.turn_seconds
        return self.options.check_in_seconds or limits.OPEN_MATCH_SECONDS

    @property
    def deadline_micros(self) -> int | None:
        return None if self.is_over else to_micros(self.moved_at) + self.wait_seconds * SECOND

    def people(self) -> list[str]:
        return [seat.player for seat in self.seats]

    def awaited_guests(self) -> list[str]:
        """Those for whom a seat is kept, and who have not taken it."""
        guests = self.options.guests if self.status == OPEN else ()
        return [guest for guest in guests if self.seat_of(guest) is None]

    def free_seats(self) -> int:
        """Those that anyone may take."""
        return max(0, self.seats_to_fill - len(self.awaited_guests())) if self.status == OPEN else 0

    def insiders(self) -> list[str]:
        """Those who see it with no invite, even if it is private."""
        return [*self.people(), *self.options.guests]

    def all_bettors(self) -> set[str]:
        return set(self.bettors).union(*self.earlier_bettors)

    def everyone(self) -> set[str]:
        """All whom its events name."""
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
    """A match that was encoded, with the parts that its game and its dice scheme own."""
    match = msgspec.convert(fields, Match)
    return replace(
        match,
        options=msgspec.convert(fields["options"], match.game.options_type),
        play=msgspec.convert(match.play, match.game.round_type),
        scheme_state=msgspec.convert(match.scheme_state, match.scheme.state_type),
    )
