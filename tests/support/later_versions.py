"""Two imaginary later versions of `ceelo`. Run `python later_versions.py VERSION ARGUMENTS…`.

They register new games, events and a dice scheme from here, with no change to the product.
"""

import sys

from msgspec import Struct

from ceelo_es.domain.games import registry, rolls
from ceelo_es.domain.games.banked import BankPassed
from ceelo_es.domain.games.game import Game, MoveType, Settlement
from ceelo_es.domain.games.narrator import Narrator
from ceelo_es.domain.games.ny import NewYorkRevision3, NyOptions
from ceelo_es.domain.games.options import YES_OR_NO, Option, whole_numbers
from ceelo_es.domain.games.table import ROLL, MatchEventData, Settling, Turn, add_to_stack
from ceelo_es.domain.match import schemes

VERSION = int(sys.argv[1])

if VERSION == 1:

    class DuelWon(Settling, frozen=True):
        seat: int

    def duel_won(winner):
        return DuelWon(seat=winner)

else:

    class DuelWon(Settling, frozen=True):
        upcasters = (lambda data: {**data, "loser": 1 - data["seat"]},)
        seat: int
        loser: int

    def duel_won(winner):
        return DuelWon(seat=winner, loser=1 - winner)


class DuelRound(Struct, frozen=True):
    thrower: int | None = None


class DuelNarrator(Narrator):
    def narrate(self, table, data, names):
        return f"{names.seats[data.seat]} wins the duel."


class Duel(Game):
    """A game for two. The thrower takes the stake with a winning result, and otherwise pays it."""

    name = "duel"
    title = "a duel"
    options_type = NyOptions
    round_type = DuelRound
    options = (
        Option("seats", (2,), 2),
        Option("rounds", whole_numbers(1, 20), 12),
        Option("stake", whole_numbers(0, 100), 5),
    )
    cash_option = "stake"
    events = (DuelWon,)
    narrator = DuelNarrator()
    settlement_kind = "duel"
    winning = rolls.WINNING

    def buy_in(self, chosen):
        return chosen["stake"] * chosen["rounds"]

    def turn(self, table):
        return None if table.play.thrower is None else Turn(table.play.thrower, ROLL)

    def after_throw(self, table, throw):
        if throw.result == rolls.NO_POINT:
            return []
        return [duel_won(throw.seat if throw.result in self.winning else 1 - throw.seat)]

    def next_first(self, table):
        return 1 - table.first

    def round_started(self, table, first):
        return DuelRound(first)

    def thrown(self, table, throw):
        return table.play

    def evolve(self, table, data):
        stake = table.options.stake
        seats = add_to_stack(table.seats, data.seat, stake)
        return add_to_stack(seats, 1 - data.seat, -stake), DuelRound()

    def settlements(self, table, data):
        return [Settlement(data.seat, 1 - data.seat, rolls.BANKER, table.options.stake)]


class KinderDuel(Duel):
    revision = 2
    winning = (*rolls.WINNING, rolls.POINT)


class BlownOptions(NyOptions, frozen=True, kw_only=True):
    blown: bool


class BlownNewYork(NewYorkRevision3):
    """A revision with a new option, in which the bank moves on even after a push."""

    revision = 4
    options_type = BlownOptions
    options = (*NewYorkRevision3.options, Option("blown", YES_OR_NO, False))

    def between_rounds(self, table):
        yield BankPassed(table.play.banker, (table.play.banker + 1) % len(table.seats), "rotation")


class DiceBlownOn(MatchEventData, frozen=True):
    seat: int
    amount: int


class BlownDice(schemes.DiceScheme):
    """After the bets, each seat blows on the dice. The strength of each blow affects the throw."""

    number = 3
    events = (DiceBlownOn,)
    moves = (MoveType("blow", DiceBlownOn, "Blow", ["Blow on the dice."]),)
    state_type = tuple[int, tuple[int, ...]] | None  # It holds a round and its blows.

    def supports(self, options):
        return getattr(options, "blown", False)

    def blows(self, match):
        round, blows = match.scheme_state or (0, ())
        return blows if round == match.round else ()

    def turn(self, match, due):
        seat = len(self.blows(match))
        return Turn(seat, "blow", 0, 9) if due.action == ROLL and seat < len(match.seats) else due

    def evolve(self, match, data):
        return match.round, (*self.blows(match), data.amount)

    def shares(self, match):
        return [str(blow) for blow in self.blows(match)]

    def narrate(self, match, data, names):
        return f"{names.mover(data.seat)} blows on the dice."


registry.register(Duel())
if VERSION == 2:
    registry.register(KinderDuel())
    registry.register(BlownNewYork())
    schemes.register(BlownDice())

if __name__ == "__main__":
    from api.cli import main
    from tests.support.seeding import seed_randomness

    seed_randomness(f"toy {VERSION}")
    main(sys.argv[2:])
