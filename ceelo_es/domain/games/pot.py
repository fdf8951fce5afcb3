"""`pot`: Cee-lo with no bank. Everyone antes, everyone throws, and the best result takes all."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games import phrases, rolls
from ceelo_es.domain.games.game import Game, Settlement, Trial, leaders
from ceelo_es.domain.games.options import AUTO_START, SEALED, Option, Options, whole_numbers
from ceelo_es.domain.games.table import (
    ROLL,
    BetPlaced,
    DiceRolled,
    MatchEventData,
    Seats,
    Settling,
    Table,
    Turn,
    put,
    staked,
)
from ceelo_es.errors import Invalid

_FACES = ("one", "two", "three", "four", "five", "six")


class ShootoutStarted(MatchEventData, frozen=True):
    seats: tuple[int, ...]


class PotWon(Settling, frozen=True):
    seat: int
    amount: int


class PotOptions(Options, frozen=True, kw_only=True):
    stake: int


class PotRound(Struct, frozen=True, gc=False):
    contenders: tuple[int, ...] = ()  # in throwing order: all who play, or those in the shootout
    to_throw: tuple[int, ...] = ()  # those of them who have no result yet
    in_shootout: bool = False
    winner: int | None = None


PotTable = Table[PotOptions, PotRound]


def rank(dice: rolls.Dice | None) -> int:
    """Higher is better. 1-2-3 is 0, a pair is 1 to 6, trips are 7 to 12, and 4-5-6 is 13."""
    assert dice
    result = rolls.RESULT_OF[dice]
    assert result != rolls.NO_POINT
    if result == rolls.TRIPS:
        return 6 + dice[0]
    return {rolls.ONE_TWO_THREE: 0, rolls.FOUR_FIVE_SIX: 13}.get(result, rolls.odd_die(dice))


@cache
def chance_of_a_shootout(seats: int) -> Fraction:
    """That two or more tie for best in the first turn of the table."""
    ways = Counter(rank(dice) for dice in rolls.THROWS if rolls.RESULT_OF[dice] != rolls.NO_POINT)
    one_is_best = sum(
        seats * ways[best] * sum(ways[worse] for worse in range(best)) ** (seats - 1)
        for best in ways
    )
    return 1 - Fraction(one_is_best, ways.total() ** seats)


class Pot(Game[PotOptions, PotRound]):
    name = "pot"
    title = "pot Cee-lo"
    options_type = PotOptions
    round_type = PotRound
    options: ClassVar[Sequence[Option]] = (
        Option("rounds", whole_numbers(1, limits.ROUNDS), 5),
        Option("stake", whole_numbers(0, limits.STAKE), 0, "The ante. 0 plays for score alone."),
        SEALED,
    )
    cash_option = "stake"
    events = (BetPlaced, ShootoutStarted, PotWon)
    settlement_kind = "pot"

    def buy_in(self, chosen: Mapping[str, Any]) -> int:
        buy_in: int = chosen["stake"] * chosen["rounds"]
        if buy_in > limits.STAKE:
            raise Invalid(
                "stake",
                f"The buy-in is the stake times the rounds, and must be at most {limits.STAKE}; "
                f"this one's would be {buy_in}.",
            )
        return buy_in

    # Deciding.

    def opening_bets(self, table: PotTable) -> Iterable[MatchEventData]:
        return [BetPlaced(seat, table.options.stake) for seat in table.play.contenders]

    def turn(self, table: PotTable) -> Turn | None:
        return Turn(table.play.to_throw[0], ROLL) if table.play.to_throw else None

    def after_throw(self, table: PotTable, throw: DiceRolled) -> Sequence[MatchEventData]:
        if table.play.to_throw:
            return ()
        best = leaders({seat: rank(table.dice[seat]) for seat in table.play.contenders})
        return [
            ShootoutStarted(best) if len(best) > 1 else PotWon(best[0], self.figures(table).pot)
        ]

    def next_first(self, table: PotTable) -> int:
        assert table.play.winner is not None
        return table.play.winner

    # Sealed play.

    def to_reveal(self, table: PotTable) -> Sequence[int]:
        return table.play.contenders

    def forfeited(self, table: PotTable, seat: int) -> PotRound:
        others = tuple(other for other in table.play.contenders if other != seat)
        return PotRound(others, others)

    def after_forfeit(self, table: PotTable, seat: int) -> Sequence[MatchEventData]:
        first, *others = table.play.contenders
        return () if others else [PotWon(first, self.figures(table).pot)]

    # Evolving.

    def round_started(self, table: PotTable, first: int) -> PotRound:
        everyone = table.clockwise_from(first)
        return PotRound(everyone, everyone)

    def thrown(self, table: PotTable, throw: DiceRolled) -> PotRound:
        if throw.result == rolls.NO_POINT:
            return table.play
        return replace(table.play, to_throw=table.play.to_throw[1:])

    def evolve(self, table: PotTable, fact: MatchEventData) -> tuple[Seats, PotRound]:
        if isinstance(fact, BetPlaced):
            return staked(table.seats, fact), table.play
        if isinstance(fact, ShootoutStarted):
            return table.seats, PotRound(fact.seats, fact.seats, in_shootout=True)
        assert isinstance(fact, PotWon)
        seats = tuple(replace(seat, bet=0) for seat in table.seats)
        winner = seats[fact.seat]
        winner = replace(winner, stack=winner.stack + fact.amount, score=winner.score + 1)
        return put(seats, fact.seat, winner), PotRound(winner=fact.seat)

    # Reading.

    def settlements(self, table: PotTable, fact: Settling) -> list[Settlement]:
        """One for each loser, in throwing order, with the winner in the banker's place."""
        assert isinstance(fact, PotWon)
        losers = (seat for seat in table.clockwise_from(table.first or 0) if seat != fact.seat)
        return [Settlement(fact.seat, seat, rolls.BANKER, table.seats[seat].bet) for seat in losers]

    def seats_out(self, table: PotTable) -> list[int]:
        if not table.play.in_shootout:
            return sorted(table.forfeited)
        return [seat for seat in range(len(table.seats)) if seat not in table.play.contenders]

    def takes_bets_on(self, table: PotTable, seat: int) -> bool:
        return seat in table.play.to_throw

    def odds(self, asked: Mapping[str, Any], players: int) -> dict[str, dict[str, Fraction]]:
        return {"pot": {"win": Fraction(1, players), "shootout": chance_of_a_shootout(players)}}

    def trials(self, table: PotTable, fact: MatchEventData) -> Iterable[Trial]:
        seats = len(table.seats)
        if isinstance(fact, ShootoutStarted | PotWon) and not table.play.in_shootout:
            outcome = "shootout" if isinstance(fact, ShootoutStarted) else "won at once"
            yield Trial(f"a pot of {seats}", outcome, {"shootout": chance_of_a_shootout(seats)})
        if isinstance(fact, PotWon):
            outcome = "wins" if fact.seat == table.first else "loses"
            yield Trial(
                f"a pot of {seats}: the first to throw", outcome, {"wins": Fraction(1, seats)}
            )

    # Telling.

    def narrate(self, table: PotTable, fact: MatchEventData, names: phrases.Names) -> str:
        """Read from the dice, not from the outcome, so that a false outcome shows."""

        def throw_of(seat: int) -> str:
            dice = table.dice[seat]
            assert dice
            return f"{names.seats[seat]}'s {phrases.faces(dice)}"

        if isinstance(fact, BetPlaced):
            ante = f"antes {fact.amount}" if fact.amount else "plays for score alone"
            return f"{names.seats[fact.seat]} {ante}."
        if isinstance(fact, ShootoutStarted):
            tied = phrases.listed([throw_of(seat) for seat in fact.seats])
            return f"{tied} tie for best. They throw again for the same pot: a shootout."
        assert isinstance(fact, PotWon)
        prize = f"the pot of {fact.amount}" if fact.amount else "the round"
        others = [seat for seat in table.play.contenders if seat != fact.seat]
        if not others:
            return f"{names.seats[fact.seat]} takes {prize}, with no throw: nobody else is left in."
        runner_up = max(others, key=lambda seat: rank(table.dice[seat]))
        return f"{throw_of(fact.seat)} takes {prize}. The next best is {throw_of(runner_up)}."

    def reading(self, dice: rolls.Dice) -> str:
        result = rolls.RESULT_OF[dice]
        if result in (rolls.PAIR_SIX, rolls.POINT, rolls.PAIR_ONE):
            return f"a pair and a {_FACES[rolls.odd_die(dice) - 1]}"
        extremes = {rolls.FOUR_FIVE_SIX: "the best result", rolls.ONE_TWO_THREE: "the worst result"}
        return extremes.get(result) or super().reading(dice)


class PotRevision2(Pot):
    revision = 2
    options = (*Pot.options, AUTO_START)
