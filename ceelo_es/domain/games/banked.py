"""What the two games with a bank share: the banker throws, then each challenger in turn."""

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
    DiceRolled,
    MatchEventData,
    OptionsT,
    Seats,
    Settling,
    Table,
    Turn,
    add_to_stack,
    put,
)


class ContestSettled(Settling, frozen=True):
    banker: int
    challenger: int
    outcome: str
    stake: int


class BankPassed(MatchEventData, frozen=True):
    from_seat: int = field(name="from")
    to_seat: int = field(name="to")
    reason: str


class BankedRound(Struct, frozen=True, gc=False):
    banker: int | None = None
    bank: int = 0
    contests: tuple[int, ...] = ()  # challengers not yet settled, from the banker's left
    point: int | None = None
    outcomes: tuple[str, ...] = ()  # but for those of challengers who forfeited


class BankersTerms(NamedTuple):
    """The two ways in which a table can change what the banker's throw means."""

    ace_rerolled: bool = False
    triple_aces_push: bool = False


BankedT = TypeVar("BankedT", bound=BankedRound)


class Banked(Game[OptionsT, BankedT]):
    first_role = "first banker"
    head_crack: ClassVar[str]
    passes: ClassVar[Mapping[str, str]]  # the sentence for each reason why the bank passes

    def terms(self, table: Table[OptionsT, BankedT]) -> BankersTerms:
        return BankersTerms()

    def terms_for(self, asked: Mapping[str, Any], players: int) -> BankersTerms:
        return BankersTerms()

    @abstractmethod
    def bankers_share(self, seats: Seats, play: BankedT, share: int) -> tuple[Seats, BankedT]:
        """Puts away the banker's share of a settled contest's two stakes."""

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
        return _settling(table, challengers, outcome)

    def next_first(self, table: Table[OptionsT, BankedT]) -> int:
        return banker_of(table.play)

    # Sealed play.

    def to_reveal(self, table: Table[OptionsT, BankedT]) -> Sequence[int]:
        return (*table.play.contests, banker_of(table.play))

    def after_forfeit(self, table: Table[OptionsT, BankedT], seat: int) -> Sequence[MatchEventData]:
        if seat == table.play.banker:
            return _settling(table, table.play.contests, rolls.CHALLENGER)
        return _settling(table, (seat,), rolls.BANKER)

    # Evolving.

    def thrown(self, table: Table[OptionsT, BankedT], throw: DiceRolled) -> BankedT:
        if throw.result == rolls.POINT and throw.seat == table.play.banker:
            return replace(table.play, point=rolls.odd_die(throw.dice))
        return table.play

    def evolve(
        self, table: Table[OptionsT, BankedT], fact: MatchEventData
    ) -> tuple[Seats, BankedT]:
        if isinstance(fact, ContestSettled):
            return self.settled(table, fact)
        assert isinstance(fact, BankPassed)
        bank = table.play.bank
        seats = add_to_stack(table.seats, fact.from_seat, bank) if bank else table.seats
        return seats, replace(table.play, bank=0, banker=fact.to_seat)

    def settled(
        self, table: Table[OptionsT, BankedT], fact: ContestSettled
    ) -> tuple[Seats, BankedT]:
        seats, play = table.seats, table.play
        won, lost = fact.outcome == rolls.CHALLENGER, fact.outcome == rolls.BANKER
        # Both stakes are on the table. This is the challenger's share of them.
        share = fact.stake * (1 + won - lost)
        seat = seats[fact.challenger]
        seat = replace(seat, stack=seat.stack + share, bet=0, score=seat.score + won)
        seats = put(seats, fact.challenger, seat)
        if lost:
            banker = seats[fact.banker]
            seats = put(seats, fact.banker, replace(banker, score=banker.score + 1))
        counted = () if fact.challenger in table.forfeited else (fact.outcome,)
        play = replace(
            play,
            bank=play.bank - fact.stake,
            contests=tuple(other for other in play.contests if other != fact.challenger),
            outcomes=play.outcomes + counted,
        )
        return self.bankers_share(seats, play, 2 * fact.stake - share)

    def round_ended(self, table: Table[OptionsT, BankedT]) -> BankedT:
        return replace(table.play, point=None)

    def cashed_out(self, table: Table[OptionsT, BankedT], seat: int) -> BankedT:
        return replace(table.play, bank=0) if seat == table.play.banker else table.play

    # Reading.

    def settlements(self, table: Table[OptionsT, BankedT], fact: Settling) -> list[Settlement]:
        assert isinstance(fact, ContestSettled)
        return [Settlement(fact.banker, fact.challenger, fact.outcome, fact.stake)]

    def cash_of(self, table: Table[OptionsT, BankedT], seat: int) -> int:
        held = table.seats[seat]
        return held.stack + held.bet + (table.play.bank if seat == table.play.banker else 0)

    def figures(self, table: Table[OptionsT, BankedT]) -> Figures:
        play = table.play
        return Figures(2 * faded(table.seats), play.bank, play.banker, play.point)

    def takes_bets_on(self, table: Table[OptionsT, BankedT], seat: int) -> bool:
        play = table.play
        return seat in play.contests or (seat == play.banker and play.point is None)

    def contest_chances(self, table: Table[OptionsT, BankedT], seat: int) -> odds.Chances | None:
        if seat not in table.play.contests:
            return None
        if table.play.point is not None:
            return odds.chances_against(table.play.point)
        return odds.chances_before_the_roll(*self.terms(table))

    def odds(self, asked: Mapping[str, Any], players: int) -> dict[str, dict[str, Fraction]]:
        chances = odds.chances_before_the_roll(*self.terms_for(asked, players))
        return {"contest": {**chances._asdict(), "edge": chances.edge}}

    def trials(self, table: Table[OptionsT, BankedT], fact: MatchEventData) -> Iterable[Trial]:
        if isinstance(fact, ContestSettled):
            terms = self.terms(table)
            ace = "is rolled again" if terms.ace_rerolled else "loses"
            pushes = ", triple aces push" if terms.triple_aces_push else ""
            chances = odds.chances_before_the_roll(*terms)._asdict()
            yield Trial(f"a contest where the banker's ace {ace}{pushes}", fact.outcome, chances)

    # Telling.

    def narrate(
        self, table: Table[OptionsT, BankedT], fact: MatchEventData, names: phrases.Names
    ) -> str:
        if isinstance(fact, ContestSettled):
            return self.narrate_contest(table, fact, names)
        assert isinstance(fact, BankPassed)
        old, new, bank = names.seats[fact.from_seat], names.seats[fact.to_seat], table.play.bank
        pocketed = f" {old} pockets the {bank} left in it." if bank else ""
        return self.passes[fact.reason].format(old=old, new=new) + pocketed

    def narrate_round_start(self, first: str) -> str:
        return f"{first} has the bank"

    def narrate_throw(self, table: Table[OptionsT, BankedT], throw: DiceRolled) -> str:
        result, banks = rolls.RESULT_OF[throw.dice], throw.seat == table.play.banker
        if banks and result == rolls.PAIR_ONE and self.terms(table).ace_rerolled:
            return ": an ace, which the banker rolls again with more than two in the game."
        if banks and result == rolls.POINT:
            return f" and sets the point at {rolls.odd_die(throw.dice)}."
        if result == self.head_crack:
            return f"{': two alike six high' if result == rolls.PAIR_SIX else ''}. Head crack!"
        return super().narrate_throw(table, throw)

    def reading(self, dice: rolls.Dice) -> str:
        result = rolls.RESULT_OF[dice]
        if result == self.head_crack:
            return "a head crack"
        if result == rolls.POINT:
            return f"a point of {rolls.odd_die(dice)}"
        if result in rolls.ACES:
            return "an ace"
        return "the straight" if result == rolls.FOUR_FIVE_SIX else super().reading(dice)

    def narrate_contest(
        self, table: Table[OptionsT, BankedT], fact: ContestSettled, names: phrases.Names
    ) -> str:
        banker, challenger = names.seats[fact.banker], names.seats[fact.challenger]
        dice = deciding_dice(table, fact)
        if dice:
            reason = self._reason(table, dice, banker)
        elif table.forfeited:
            reason = f"{names.seats[table.forfeited[-1]]} forfeited, with no throw"
        else:
            reason = "no roll is on record"
        if fact.outcome == rolls.PUSH:
            back = f", and the {fact.stake} goes back" if fact.stake else ""
            return f"{challenger} and {banker} push{back}: {reason}."
        won = fact.outcome == rolls.BANKER
        winner, loser = (banker, challenger) if won else (challenger, banker)
        wins = f"wins {fact.stake} from" if fact.stake else "beats"
        return f"{winner} {wins} {loser}: {reason}."

    def _reason(self, table: Table[OptionsT, BankedT], dice: rolls.Dice, banker: str) -> str:
        """Read from the dice, not from the outcome, so that a false outcome shows."""
        point, result = table.play.point, rolls.RESULT_OF[dice]
        reading = f"{phrases.faces(dice)} is {self.reading(dice)}"
        if point is not None and result == rolls.POINT:
            own = rolls.odd_die(dice)
            side = "over" if own > point else "under" if own < point else "equal to"
            return f"{reading}, {side} {banker}'s {point}"
        if point is None and dice == (1, 1, 1) and self.terms(table).triple_aces_push:
            return "the banker's 1-1-1 is triple aces, which push at this table"
        whose = "the banker's " if point is None else ""
        return f"{whose}{reading}, which {'wins' if result in rolls.WINNING else 'loses'} outright"


def banker_of(play: BankedRound) -> int:
    assert play.banker is not None, "no round has begun"
    return play.banker


def _settling(
    table: Table[Any, Any], challengers: Sequence[int], outcome: str
) -> list[MatchEventData]:
    banker = banker_of(table.play)
    return [ContestSettled(banker, seat, outcome, table.seats[seat].bet) for seat in challengers]


def faded(seats: Seats) -> int:
    """All the challengers' open stakes."""
    return sum(seat.bet for seat in seats)


def deciding_dice(table: Table[Any, Any], fact: ContestSettled) -> rolls.Dice | None:
    return table.dice[fact.banker if table.play.point is None else fact.challenger]
