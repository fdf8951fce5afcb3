"""The rules that the two games with a bank share: the banker throws, then each challenger."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from ceelo_es.domain.games import odds, phrases, rolls
from ceelo_es.domain.games.game import Figures, Game, Settlement, Trial
from ceelo_es.domain.games.table import (
    ROLL,
    BetReturned,
    DiceRolled,
    MatchEventData,
    OptionsT,
    Seats,
    Settling,
    Table,
    Turn,
    add_to_stack,
    replace_at,
    return_bet,
)


class ContestSettled(Settling, frozen=True):
    """The contest between the seats `banker` and `challenger` is decided.

    `outcome` is `banker`, `challenger` or `push`. The loser pays the `stake`.
    """

    banker: int
    challenger: int
    outcome: str
    stake: int


class BankPassed(MatchEventData, frozen=True):
    """The bank moves `from` one seat `to` another.

    In `ny` the `reason` is `rotation` or `left`. In `street` it is `unfaded`, `broken`, `taken` or
    `left`.
    """

    from_seat: int = field(name="from")
    to_seat: int = field(name="to")
    reason: str


class BankedRound(Struct, frozen=True, gc=False):
    banker: int | None = None
    bank: int = 0
    # The challengers whose contests are open, starting from the banker's left.
    contests: tuple[int, ...] = ()
    point: int | None = None
    # The outcomes of this round's contests, except those of challengers who forfeited.
    outcomes: tuple[str, ...] = ()


class BankersTerms(NamedTuple):
    """The two rule variations that change the meaning of the banker's throw."""

    ace_rerolled: bool = False
    triple_aces_push: bool = False


BankedT = TypeVar("BankedT", bound=BankedRound)

# These two results have no name other than their dice, so they are described by their effect.
_RUNS = {rolls.FOUR_FIVE_SIX: "an outright win", rolls.ONE_TWO_THREE: "an outright loss"}


class Banked(Game[OptionsT, BankedT]):
    """The base class of a game in which each challenger has a contest with the banker."""

    first_role = "first banker"
    head_crack: ClassVar[str]  # The result that this game calls a "head crack".
    # Maps each reason why the bank passes to a sentence template.
    bank_pass_sentences: ClassVar[Mapping[str, str]]

    def terms(self, table: Table[OptionsT, BankedT]) -> BankersTerms:
        return BankersTerms()

    def requested_terms(self, requested: Mapping[str, Any], players: int) -> BankersTerms:
        return BankersTerms()

    @abstractmethod
    def pay_banker(self, seats: Seats, play: BankedT, share: int) -> tuple[Seats, BankedT]:
        """Gives the banker their share of a settled contest, in their stack or in the bank."""

    # Deciding.

    def turn(self, table: Table[OptionsT, BankedT]) -> Turn | None:
        play = table.play
        if not play.contests:
            return None
        return Turn(banker_of(play) if play.point is None else play.contests[0], ROLL)

    def after_throw(
        self, table: Table[OptionsT, BankedT], throw: DiceRolled
    ) -> Sequence[MatchEventData]:
        play = table.play
        if throw.seat == play.banker:
            outcome = rolls.bankers_roll(throw.dice, *self.terms(table))
            challengers = play.contests
        else:
            assert play.point is not None
            outcome = rolls.challengers_roll(throw.dice, play.point)
            challengers = (throw.seat,)
        if outcome is None or outcome == rolls.POINT:
            return ()
        return _settle_contests(table, challengers, outcome)

    def next_first(self, table: Table[OptionsT, BankedT]) -> int:
        return banker_of(table.play)

    # Sealed play.

    def to_reveal(self, table: Table[OptionsT, BankedT]) -> Sequence[int]:
        return (*table.play.contests, banker_of(table.play))

    def after_forfeit(self, table: Table[OptionsT, BankedT], seat: int) -> Sequence[MatchEventData]:
        if seat == table.play.banker:
            return _settle_contests(table, table.play.contests, rolls.CHALLENGER)
        return _settle_contests(table, (seat,), rolls.BANKER)

    # Evolving.

    def thrown(self, table: Table[OptionsT, BankedT], throw: DiceRolled) -> BankedT:
        if throw.result == rolls.POINT and throw.seat == table.play.banker:
            return replace(table.play, point=rolls.odd_die(throw.dice))
        return table.play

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
        # Both stakes are on the table. The challenger gets both for a win, and one for a push.
        share = data.stake * (1 + won - lost)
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
        return replace(table.play, point=None)

    def cashed_out(self, table: Table[OptionsT, BankedT], seat: int) -> BankedT:
        return replace(table.play, bank=0) if seat == table.play.banker else table.play

    # Queries.

    def settlements(self, table: Table[OptionsT, BankedT], data: Settling) -> list[Settlement]:
        assert isinstance(data, ContestSettled)
        return [Settlement(data.banker, data.challenger, data.outcome, data.stake)]

    def cash_of(self, table: Table[OptionsT, BankedT], seat: int) -> int:
        bank = table.play.bank if seat == table.play.banker else 0
        return table.seats[seat].stack + table.seats[seat].bet + bank

    def figures(self, table: Table[OptionsT, BankedT]) -> Figures:
        play = table.play
        return Figures(2 * total_faded(table.seats), play.bank, play.banker, play.point)

    def takes_bets_on(self, table: Table[OptionsT, BankedT], seat: int) -> bool:
        play = table.play
        return seat in play.contests or (seat == play.banker and play.point is None)

    def contest_chances(self, table: Table[OptionsT, BankedT], seat: int) -> odds.Chances | None:
        if seat not in table.play.contests:
            return None
        if table.play.point is not None:
            return odds.chances_against(table.play.point)
        return odds.chances_before_the_roll(*self.terms(table))

    def odds(self, requested: Mapping[str, Any], players: int) -> dict[str, dict[str, Fraction]]:
        chances = odds.chances_before_the_roll(*self.requested_terms(requested, players))
        return {"contest": {**chances._asdict(), "edge": chances.edge}}

    def trials(self, table: Table[OptionsT, BankedT], data: MatchEventData) -> Iterable[Trial]:
        if isinstance(data, ContestSettled):
            terms = self.terms(table)
            fate = "is rolled again" if terms.ace_rerolled else "loses"
            pushes = ", and 1-1-1 pushes" if terms.triple_aces_push else ""
            chances = odds.chances_before_the_roll(*terms)._asdict()
            question = f"a contest where the banker's pair and a one {fate}{pushes}"
            yield Trial(question, data.outcome, chances)

    # Narration.

    def narrate(
        self, table: Table[OptionsT, BankedT], data: MatchEventData, names: phrases.Names
    ) -> str:
        if isinstance(data, ContestSettled):
            return self.narrate_contest(table, data, names)
        assert isinstance(data, BankPassed)
        old, new, bank = names.seats[data.from_seat], names.seats[data.to_seat], table.play.bank
        pocketed = f" {old} pockets the {bank:,} left in it." if bank else ""
        return self.bank_pass_sentences[data.reason].format(old=old, new=new) + pocketed

    def narrate_round_start(self, first: str) -> str:
        return f"{first} has the bank"

    def narrate_throw(self, table: Table[OptionsT, BankedT], throw: DiceRolled) -> str:
        dice, is_banker = throw.dice, throw.seat == table.play.banker
        result = rolls.RESULT_OF[dice]
        if is_banker and result == rolls.PAIR_ONE and self.terms(table).ace_rerolled:
            return (
                ": a pair and a one, which the banker rolls again with more than two in the game."
            )
        if is_banker and result == rolls.POINT:
            return f" and sets the point at {rolls.odd_die(dice)}."
        if result in _RUNS:
            return f", which {_wins_or_loses(result)} outright."
        return super().narrate_throw(table, throw)

    def describe_dice(self, dice: rolls.Dice) -> str:
        result = rolls.RESULT_OF[dice]
        if result == rolls.POINT:
            return f"a point of {rolls.odd_die(dice)}"
        return _RUNS.get(result) or super().describe_dice(dice)

    def slang(
        self, table: Table[OptionsT, BankedT], data: MatchEventData, names: phrases.Names
    ) -> str:
        if not isinstance(data, DiceRolled):
            return ""
        result = rolls.RESULT_OF[data.dice]
        if result == self.head_crack:
            return "Two alike six high. Head crack!" if result == rolls.PAIR_SIX else "Head crack!"
        if result == rolls.FOUR_FIVE_SIX:
            return "The straight!"
        if data.dice == (1, 1, 1):
            return "Triple aces!"
        return "An ace!" if result in rolls.ACES else ""

    def narrate_contest(
        self, table: Table[OptionsT, BankedT], data: ContestSettled, names: phrases.Names
    ) -> str:
        banker, challenger = names.seats[data.banker], names.seats[data.challenger]
        dice = deciding_dice(table, data)
        if dice:
            reason = self._explain_outcome(table, dice, banker)
        elif table.forfeited:
            reason = f"{names.seats[table.forfeited[-1]]} forfeited, with no throw"
        else:
            reason = "no roll is on record"
        if data.outcome == rolls.PUSH:
            back = f", and the {data.stake:,} goes back" if data.stake else ""
            return f"{challenger} and {banker} push{back}: {reason}."
        won = data.outcome == rolls.BANKER
        winner, loser = (banker, challenger) if won else (challenger, banker)
        wins = f"wins {data.stake:,} from" if data.stake else "beats"
        return f"{winner} {wins} {loser}: {reason}."

    def _explain_outcome(
        self, table: Table[OptionsT, BankedT], dice: rolls.Dice, banker: str
    ) -> str:
        """Explains a contest from the dice alone, so that a false outcome is visible."""
        point, result = table.play.point, rolls.RESULT_OF[dice]
        description = f"{phrases.faces(dice)} is {self.describe_dice(dice)}"
        if point is not None and result == rolls.POINT:
            own = rolls.odd_die(dice)
            side = "over" if own > point else "under" if own < point else "equal to"
            return f"{description}, {side} {banker}'s {point}"
        if point is None and dice == (1, 1, 1) and self.terms(table).triple_aces_push:
            return "at this table, the banker's 1-1-1 pushes every contest"
        whose = "the banker's " if point is None else ""
        subject = phrases.faces(dice) if result in _RUNS else f"{description}, which"
        return f"{whose}{subject} {_wins_or_loses(result)} outright"


def _wins_or_loses(result: str) -> str:
    return "wins" if result in rolls.WINNING else "loses"


def banker_of(play: BankedRound) -> int:
    assert play.banker is not None, "no round has begun"
    return play.banker


def _settle_contests(
    table: Table[Any, Any], challengers: Sequence[int], outcome: str
) -> list[MatchEventData]:
    banker = banker_of(table.play)
    return [ContestSettled(banker, seat, outcome, table.seats[seat].bet) for seat in challengers]


def total_faded(seats: Seats) -> int:
    """Returns the sum of the challengers' open stakes."""
    return sum(seat.bet for seat in seats)


def deciding_dice(table: Table[Any, Any], data: ContestSettled) -> rolls.Dice | None:
    """Returns the throw that decided a contest: the banker's, unless it set a point."""
    return table.dice[data.banker if table.play.point is None else data.challenger]
