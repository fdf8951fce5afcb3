"""The game `ny`: a fixed number of rounds at a fixed stake, played for score."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games import house_rules, phrases, rolls
from ceelo_es.domain.games.banked import (
    Banked,
    BankedOptions,
    BankedRound,
    BankPassed,
    ContestSettled,
    banker_of,
)
from ceelo_es.domain.games.banked_narrator import BankedNarrator
from ceelo_es.domain.games.contest import Terms
from ceelo_es.domain.games.contest_odds import ContestOdds
from ceelo_es.domain.games.house_rules import EVEN_MONEY, Payouts
from ceelo_es.domain.games.options import AUTO_START, SEALED, Option, Preset, whole_numbers
from ceelo_es.domain.games.table import (
    BetPlaced,
    BetReturned,
    MatchEventData,
    Seats,
    Table,
    add_to_stack,
    place_bet,
)

CHINCHIRO = Preset(
    "chinchiro",
    "Chinchiro",
    "The Japanese form: a turn has three throws, and the best and worst results pay multiples.",
    {
        "max_throws": 3,
        "payouts": {"four_five_six": 2, "trips": 3, "triple_aces": 5, "one_two_three": 2},
    },
)


class NyOptions(BankedOptions, frozen=True, kw_only=True):
    stake: int
    payouts: Payouts = EVEN_MONEY

    def terms(self, players: int) -> Terms:
        return Terms(self.max_throws, self.ranked, self.ties, self.payouts)


NyTable = Table[NyOptions, BankedRound]


class NyNarrator(BankedNarrator):
    head_crack = rolls.FOUR_FIVE_SIX
    bank_pass_sentences: ClassVar = {
        "rotation": "The bank moves on from {old} to {new}.",
        "left": "{old} is out of the match, so the bank passes to {new}.",
    }

    def narrate(self, table: NyTable, data: MatchEventData, names: phrases.Names) -> str:
        if not isinstance(data, BetPlaced):
            return super().narrate(table, data, names)
        stake = f"for {data.amount:,}" if data.amount else "for score alone"
        return f"{names.seats[data.seat]} challenges {stake}."


class NewYork(Banked[NyOptions, BankedRound]):
    name = "ny"
    title = "Ceelo NY"
    help = "It has a bank and a fixed stake, and the best score wins."
    steps = (
        "Everyone challenges the banker for the table's stake.",
        "The banker wins outright, loses outright or sets a point. Each challenger then tries to "
        "beat the point. Equal points are a push: the stake goes back.",
        "A contest won scores 1. The next seat banks the next round, unless a contest pushed. "
        "After the last round, the highest score wins.",
    )
    options_type = NyOptions
    round_type = BankedRound
    options: ClassVar[Sequence[Option]] = (
        Option("rounds", (3, 5, 7), 3, "The number of rounds."),
        Option(
            "stake",
            whole_numbers(0, limits.STAKE),
            0,
            "The cash at stake in each contest. With 0, the match is played only for score.",
            suggested=10,
        ),
        SEALED,
    )
    cash_option = "stake"
    events = (BetPlaced, BetReturned, ContestSettled, BankPassed)
    narrator = NyNarrator()
    oddsmaker = ContestOdds()

    def buy_in(self, chosen: Mapping[str, Any]) -> int:
        """Returns enough cash to lose every contest as the banker, so that no seat runs out."""
        contests = chosen["rounds"] * (chosen["seats"] - 1)
        return int(contests * chosen["stake"] * chosen.get("payouts", EVEN_MONEY).largest)

    def opening_bets(self, table: NyTable) -> Iterable[MatchEventData]:
        challengers = table.seated_from(banker_of(table.play))[1:]
        return [BetPlaced(seat, table.options.stake) for seat in challengers]

    def between_rounds(self, table: NyTable) -> Iterable[MatchEventData]:
        banker = banker_of(table.play)
        to_the_left = table.seated_from(banker + 1)[0]
        if rolls.PUSH not in table.play.outcomes:
            yield BankPassed(banker, to_the_left, "rotation")
        elif table.seats[banker].cashed_out:
            yield BankPassed(banker, to_the_left, "left")

    def round_started(self, table: NyTable, first: int) -> BankedRound:
        return BankedRound(first, table.play.bank)

    def evolve(self, table: NyTable, data: MatchEventData) -> tuple[Seats, BankedRound]:
        if not isinstance(data, BetPlaced):
            return super().evolve(table, data)
        # The banker matches each stake from their own stack.
        play = table.play
        seats = add_to_stack(place_bet(table.seats, data), banker_of(play), -data.amount)
        contests = (*play.contests, data.seat)
        return seats, replace(play, bank=play.bank + data.amount, contests=contests)

    def pay_banker(self, seats: Seats, play: BankedRound, share: int) -> tuple[Seats, BankedRound]:
        return add_to_stack(seats, banker_of(play), share) if share else seats, play


class NewYorkRevision2(NewYork):
    """Revision 2 adds the option `auto_start`."""

    revision = 2
    options = (*NewYork.options, AUTO_START)


class NewYorkRevision3(NewYorkRevision2):
    """Revision 3 forgives absence, and adds house rules."""

    revision = 3
    options = (
        *NewYorkRevision2.options,
        house_rules.MAX_THROWS,
        house_rules.RANKED,
        house_rules.TIES,
        house_rules.PAYOUTS,
    )
    presets = (CHINCHIRO,)
    forgives_absence = True
