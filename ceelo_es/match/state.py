"""The state of a match, and what can be read from it."""

from msgspec import Struct

from ceelo_es import limits
from ceelo_es.events import Aggregate
from ceelo_es.match.events import DiceRolled, SideBetPlaced
from ceelo_es.rules.games import GAMES, Game
from ceelo_es.rules.options import Options
from ceelo_es.rules.rolls import Dice
from ceelo_es.times import SECOND, to_micros

OPEN = "open"
PLAYING = "playing"
FINISHED = "finished"
CANCELLED = "cancelled"
STATUSES = (OPEN, PLAYING, FINISHED, CANCELLED)

ROLL = "roll"
BANK = "bank"
FADE = "fade"


class Seat(Struct, frozen=True, gc=False):
    player: str
    bot: bool
    seed: str
    buy_in: int
    stack: int
    bet: int = 0
    score: int = 0
    left: bool = False
    cashed_out: bool = False


class Turn(Struct, frozen=True, gc=False):
    seat: int
    action: str
    least: int | None = None
    most: int | None = None


class Match(Aggregate, frozen=True, gc=False):
    rules: str
    options: Options
    commitment: str
    rematch_of: str | None
    created: str
    moved_at: str  # the clock runs from here
    status: str = OPEN
    ended: str | None = None
    seats: tuple[Seat, ...] = ()
    seatings: int = 0
    seeds: tuple[str, ...] = ()
    bank: int = 0
    last_roll: DiceRolled | None = None
    side_bets_placed: int = 0
    winners: tuple[int, ...] = ()

    # The round in play. Tuples of seat numbers run clockwise from the banker's left.
    round: int = 0
    banker: int | None = None
    players: int = 0  # in the game as the round began, whoever has left since
    to_post: bool = False
    to_fade: tuple[int, ...] = ()
    contests: tuple[int, ...] = ()  # challengers who are not yet settled
    point: int | None = None
    throws: int = 0
    dice: tuple[Dice | None, ...] = ()  # each seat's latest
    outcomes: tuple[str, ...] = ()
    takers: tuple[int, ...] = ()  # won with a roll that takes the bank
    side_bets: tuple[SideBetPlaced, ...] = ()  # open ones
    bettors: tuple[str, ...] = ()  # one entry for each side bet, settled ones too

    @property
    def game(self) -> Game:
        return GAMES[self.rules]

    @property
    def is_over(self) -> bool:
        return self.ended is not None

    @property
    def faded(self) -> int:
        return sum(seat.bet for seat in self.seats)

    @property
    def ace_rerolled(self) -> bool:
        return self.game.ace_rerolled(self.options.banker_ace, self.players)

    @property
    def turn(self) -> Turn | None:
        """None when no seat is to act: outside play, or between two events of one command."""
        if self.status != PLAYING or self.banker is None:
            return None
        if self.to_post:
            return Turn(self.banker, BANK, 0 if self.bank else 1, self.seats[self.banker].stack)
        if self.to_fade:
            seat = self.to_fade[0]
            return Turn(seat, FADE, 0, min(self.seats[seat].stack, self.bank - self.faded))
        if not self.contests:
            return None
        return Turn(self.banker if self.point is None else self.contests[0], ROLL)

    @property
    def deadline_micros(self) -> int | None:
        """When the clock takes the turn, or cancels a match that never started."""
        if self.is_over:
            return None
        wait = limits.OPEN_MATCH_SECONDS if self.status == OPEN else self.options.turn_seconds
        return to_micros(self.moved_at) + wait * SECOND

    def seat_of(self, player: str) -> int | None:
        for number, seat in enumerate(self.seats):
            if seat.player == player:
                return number
        return None

    def cash_of(self, seat: int) -> int:
        """His stack, his bet and, for the banker, the bank."""
        held = self.seats[seat]
        return held.stack + held.bet + (self.bank if seat == self.banker else 0)

    def in_the_game(self, after: int) -> tuple[int, ...]:
        """The seats that play on, clockwise from the left of `after`, which comes last."""
        clockwise = (*range(after + 1, len(self.seats)), *range(after + 1))
        if not self.game.seats_drop_out:
            return clockwise
        return tuple(seat for seat in clockwise if self.cash_of(seat) and not self.seats[seat].left)

    def side_bet(self, bet: str) -> SideBetPlaced:
        for placed in self.side_bets:
            if placed.bet == bet:
                return placed
        raise LookupError(f"no open side bet {bet}")
