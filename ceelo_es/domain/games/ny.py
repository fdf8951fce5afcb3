"""`ny`: fixed rounds and a fixed stake, played for score."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games import phrases, rolls
from ceelo_es.domain.games.banked import Banked, BankedRound, BankPassed, ContestSettled, banker_of
from ceelo_es.domain.games.options import AUTO_START, SEALED, Option, Options, whole_numbers
from ceelo_es.domain.games.table import (
    BetPlaced,
    MatchEventData,
    Seats,
    Table,
    add_to_stack,
    staked,
)


class NyOptions(Options, frozen=True, kw_only=True):
    stake: int


NyTable = Table[NyOptions, BankedRound]


class NewYork(Banked[NyOptions, BankedRound]):
    name = "ny"
    title = "Ceelo NY"
    options_type = NyOptions
    round_type = BankedRound
    options: ClassVar[Sequence[Option]] = (
        Option("rounds", (3, 5, 7), 3),
        Option(
            "stake", whole_numbers(0, limits.STAKE), 0, "Of each contest. 0 plays for score alone."
        ),
        SEALED,
    )
    cash_option = "stake"
    events = (BetPlaced, ContestSettled, BankPassed)
    head_crack = rolls.FOUR_FIVE_SIX
    passes: ClassVar = {"rotation": "The bank moves on from {old} to {new}."}

    def buy_in(self, chosen: Mapping[str, Any]) -> int:
        """Enough to lose every contest as the banker, so that nobody runs dry."""
        return int(chosen["stake"] * chosen["rounds"] * (chosen["seats"] - 1))

    def opening_bets(self, table: NyTable) -> Iterable[MatchEventData]:
        challengers = table.clockwise_from(banker_of(table.play))[1:]
        return [BetPlaced(seat, table.options.stake) for seat in challengers]

    def between_rounds(self, table: NyTable) -> Iterable[MatchEventData]:
        if rolls.PUSH not in table.play.outcomes:
            banker = banker_of(table.play)
            yield BankPassed(banker, (banker + 1) % len(table.seats), "rotation")

    def round_started(self, table: NyTable, first: int) -> BankedRound:
        return BankedRound(first, table.play.bank)

    def evolve(self, table: NyTable, fact: MatchEventData) -> tuple[Seats, BankedRound]:
        if not isinstance(fact, BetPlaced):
            return super().evolve(table, fact)
        # The banker matches each stake from their own stack.
        play = table.play
        seats = add_to_stack(staked(table.seats, fact), banker_of(play), -fact.amount)
        contests = (*play.contests, fact.seat)
        return seats, replace(play, bank=play.bank + fact.amount, contests=contests)

    def bankers_share(
        self, seats: Seats, play: BankedRound, share: int
    ) -> tuple[Seats, BankedRound]:
        return add_to_stack(seats, banker_of(play), share) if share else seats, play

    def narrate(self, table: NyTable, fact: MatchEventData, names: phrases.Names) -> str:
        if not isinstance(fact, BetPlaced):
            return super().narrate(table, fact, names)
        stake = f"for {fact.amount}" if fact.amount else "for score alone"
        return f"{names.seats[fact.seat]} challenges {stake}."


class NewYorkRevision2(NewYork):
    revision = 2
    options = (*NewYork.options, AUTO_START)
