"""The rules that the two games with a bank share: the banker throws, then each challenger."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from ceelo_es.domain.games import contest, house_rules, rolls
from ceelo_es.domain.games.contest import Terms
from ceelo_es.domain.games.game import Figures, Game, Settlement
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.sealing import Sealing
from ceelo_es.domain.games.table import (
    ROLL,
    BetReturned,
    DiceRolled,
    MatchEventData,
    Seats,
    Settling,
    Table,
    Turn,
    add_to_stack,
    replace_at,
    return_bet,
)


class ContestSettled(Settling, frozen=True, omit_defaults=True):
    """The contest between the seats `banker` and `challenger` is decided.

    `outcome` is `banker`, `challenger` or `push`. The loser pays the `stake` times the `multiple`,
    which is left out if it is 1.
    """

    banker: int
    challenger: int
    outcome: str
    stake: int
    multiple: int = 1


class BankPassed(MatchEventData, frozen=True):
    """The bank moves `from` one seat `to` another.

    In `ny` the `reason` is `rotation` or `left`. In `street` it is `unfaded`, `broken`, `taken` or
    `left`.
    """

    from_seat: int = field(name="from")
    to_seat: int = field(name="to")
    reason: str


class BankedOptions(Options, frozen=True, kw_only=True):
    max_throws: int | None = None
    ranked: bool = False
    ties: str = rolls.PUSH

    def terms(self, players: int) -> Terms:
        """Returns the terms of a round that began with this many seats in the game."""
        raise NotImplementedError


class BankedRound(Struct, frozen=True, gc=False):
    banker: int | None = None
    bank: int = 0
    # The number of seats in the game when the round began, even if some have left since.
    players: int = 0
    # The challengers whose contests are open, starting from the banker's left.
    contests: tuple[int, ...] = ()
    to_beat: int | None = None  # The rank of the banker's throw, once the challengers must throw.
    throws_used: int = 0  # With `max_throws`, this counts the throws of the current turn.
    # The outcomes of this round's contests, except those of challengers who forfeited.
    outcomes: tuple[str, ...] = ()

    @property
    def point(self) -> int | None:
        return contest.point_of(self.to_beat)


OptionsT = TypeVar("OptionsT", bound=BankedOptions)
BankedT = TypeVar("BankedT", bound=BankedRound)
BankedTable = Table[Any, Any]


class BankedSealing(Sealing[Any, Any]):
    def to_reveal(self, table: BankedTable) -> Sequence[int]:
        return (*table.play.contests, banker_of(table.play))

    def after_forfeit(self, table: BankedTable, seat: int) -> Sequence[MatchEventData]:
        # A forfeit pays the largest multiple, so that silence is never the cheaper loss.
        multiple = terms_of(table).payouts.largest
        if seat == table.play.banker:
            return _settle_contests(table, table.play.contests, rolls.CHALLENGER, multiple)
        return _settle_contests(table, (seat,), rolls.BANKER, multiple)


class Banked(Game[OptionsT, BankedT]):
    """The base class of a game in which each challenger has a contest with the banker."""

    has_bank = True
    sealing = BankedSealing()

    @abstractmethod
    def pay_banker(self, seats: Seats, play: BankedT, share: int) -> tuple[Seats, BankedT]:
        """Gives the banker their share of a settled contest, in their stack or in the bank."""

    # Deciding.

    def turn(self, table: Table[OptionsT, BankedT]) -> Turn | None:
        play = table.play
        if not play.contests:
            return None
        return Turn(banker_of(play) if play.to_beat is None else play.contests[0], ROLL)

    def read_throw(
        self, table: Table[OptionsT, BankedT], seat: int, dice: rolls.Dice
    ) -> DiceRolled:
        return house_rules.read_throw(seat, dice, table.options.max_throws, table.play.throws_used)

    def after_throw(
        self, table: Table[OptionsT, BankedT], throw: DiceRolled
    ) -> Sequence[MatchEventData]:
        play, terms, rank = table.play, terms_of(table), rolls.RANK_OF[throw.dice]
        is_last = play.throws_used == terms.max_throws
        if play.to_beat is None:
            outcome = contest.after_banker(rank, terms, is_last)
            challengers, bankers_rank, challengers_rank = play.contests, rank, None
        elif throw.seat != play.banker:
            outcome = contest.after_challenger(rank, play.to_beat, terms, is_last)
            challengers, bankers_rank, challengers_rank = (throw.seat,), play.to_beat, rank
        else:  # This throw set the rank to beat.
            return ()
        if outcome is None:
            return ()
        multiple = contest.multiple(terms.payouts, outcome, bankers_rank, challengers_rank)
        return _settle_contests(table, challengers, outcome, multiple)

    def next_first(self, table: Table[OptionsT, BankedT]) -> int:
        return banker_of(table.play)

    # Evolving.

    def thrown(self, table: Table[OptionsT, BankedT], throw: DiceRolled) -> BankedT:
        play, max_throws = table.play, table.options.max_throws
        if max_throws:
            play = replace(play, throws_used=play.throws_used + 1)
        is_last = play.throws_used == max_throws
        if throw.seat == play.banker and (is_last or throw.result != rolls.NO_POINT):
            rank = rolls.RANK_OF[throw.dice]
            if contest.after_banker(rank, terms_of(table), is_last) == contest.TO_BEAT:
                return replace(play, to_beat=rank, throws_used=0)
        return play

    def evolve(
        self, table: Table[OptionsT, BankedT], data: MatchEventData
    ) -> tuple[Seats, BankedT]:
        if isinstance(data, ContestSettled):
            return self.apply_settlement(table, data)
        if isinstance(data, BetReturned):
            return self.apply_return(table, data)
        assert isinstance(data, BankPassed)
        bank = table.play.bank
        seats = add_to_stack(table.seats, data.from_seat, bank) if bank else table.seats
        return seats, replace(table.play, bank=0, banker=data.to_seat)

    def apply_settlement(
        self, table: Table[OptionsT, BankedT], data: ContestSettled
    ) -> tuple[Seats, BankedT]:
        seats, play = table.seats, table.play
        won, lost = data.outcome == rolls.CHALLENGER, data.outcome == rolls.BANKER
        # Both stakes are on the table. With a multiple, the loser's share of them is negative, and
        # comes out of their stack.
        share = data.stake + (won - lost) * data.stake * data.multiple
        seat = seats[data.challenger]
        seat = replace(seat, stack=seat.stack + share, bet=0, score=seat.score + won)
        seats = replace_at(seats, data.challenger, seat)
        if lost:
            banker = seats[data.banker]
            seats = replace_at(seats, data.banker, replace(banker, score=banker.score + 1))
        counted = () if data.challenger in table.forfeited else (data.outcome,)
        play = replace(
            play,
            bank=play.bank - data.stake,
            contests=tuple(other for other in play.contests if other != data.challenger),
            throws_used=0,
            outcomes=play.outcomes + counted,
        )
        return self.pay_banker(seats, play, 2 * data.stake - share)

    def apply_return(
        self, table: Table[OptionsT, BankedT], data: BetReturned
    ) -> tuple[Seats, BankedT]:
        """Calls off a contest. Both sides get their stakes back, and it has no outcome."""
        play = table.play
        contests = tuple(other for other in play.contests if other != data.seat)
        play = replace(play, bank=play.bank - data.amount, contests=contests)
        return self.pay_banker(return_bet(table.seats, data), play, data.amount)

    def round_ended(self, table: Table[OptionsT, BankedT]) -> BankedT:
        return replace(table.play, to_beat=None)

    def cashed_out(self, table: Table[OptionsT, BankedT], seat: int) -> BankedT:
        return replace(table.play, bank=0) if seat == table.play.banker else table.play

    # Queries.

    def settlements(self, table: Table[OptionsT, BankedT], data: Settling) -> list[Settlement]:
        assert isinstance(data, ContestSettled)
        return [Settlement(data.banker, data.challenger, data.outcome, data.stake, data.multiple)]

    def cash_of(self, table: Table[OptionsT, BankedT], seat: int) -> int:
        bank = table.play.bank if seat == table.play.banker else 0
        return table.seats[seat].stack + table.seats[seat].bet + bank

    def figures(self, table: Table[OptionsT, BankedT]) -> Figures:
        play = table.play
        return Figures(2 * total_faded(table.seats), play.bank, play.banker, play.point)


def terms_of(table: BankedTable) -> Terms:
    options: BankedOptions = table.options
    return options.terms(table.play.players)


def banker_of(play: BankedRound) -> int:
    assert play.banker is not None, "no round has begun"
    return play.banker


def _settle_contests(
    table: BankedTable, challengers: Sequence[int], outcome: str, multiple: int
) -> list[MatchEventData]:
    banker = banker_of(table.play)
    return [
        ContestSettled(banker, seat, outcome, table.seats[seat].bet, multiple)
        for seat in challengers
    ]


def total_faded(seats: Seats) -> int:
    """Returns the sum of the challengers' open stakes."""
    return sum(seat.bet for seat in seats)


def deciding_dice(table: BankedTable, data: ContestSettled) -> rolls.Dice | None:
    """Returns the throw that decided a contest: the banker's, unless it had to be beaten."""
    return table.dice[data.banker if table.play.to_beat is None else data.challenger]
