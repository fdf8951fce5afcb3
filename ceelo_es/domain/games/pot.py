"""The game `pot`, which has no bank. Every seat antes and throws, and the best result wins."""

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
    BetReturned,
    DiceRolled,
    MatchEventData,
    Seats,
    Settling,
    Table,
    Turn,
    place_bet,
    replace_at,
    return_bet,
)
from ceelo_es.errors import Invalid

_FACES = ("one", "two", "three", "four", "five", "six")


class ShootoutStarted(MatchEventData, frozen=True):
    """The `seats` that tied for the best result in `pot` throw again, in this order."""

    seats: tuple[int, ...]


class PotWon(Settling, frozen=True):
    """A seat wins the pot. The amount is the whole pot, including the winner's own ante."""

    seat: int
    amount: int


class PotOptions(Options, frozen=True, kw_only=True):
    stake: int


class PotRound(Struct, frozen=True, gc=False):
    # The seats that can still win the pot, in throwing order. In a shootout, these are the seats
    # that tied.
    contenders: tuple[int, ...] = ()
    to_throw: tuple[int, ...] = ()  # The contenders that have no result yet.
    in_shootout: bool = False
    winner: int | None = None


PotTable = Table[PotOptions, PotRound]


def rank(dice: rolls.Dice | None) -> int:
    """Returns the rank of a throw, where higher is better.

    1-2-3 is 0, a pair is 1 to 6, trips are 7 to 12, and 4-5-6 is 13.
    """
    assert dice
    result = rolls.RESULT_OF[dice]
    assert result != rolls.NO_POINT
    if result == rolls.TRIPS:
        return 6 + dice[0]
    return {rolls.ONE_TWO_THREE: 0, rolls.FOUR_FIVE_SIX: 13}.get(result, rolls.odd_die(dice))


@cache
def chance_of_a_shootout(seats: int) -> Fraction:
    """Returns the probability that two or more seats tie for best on their first results."""
    ways = Counter(rank(dice) for dice in rolls.THROWS if rolls.RESULT_OF[dice] != rolls.NO_POINT)
    one_is_best = sum(
        seats * ways[best] * sum(ways[worse] for worse in range(best)) ** (seats - 1)
        for best in ways
    )
    return 1 - Fraction(one_is_best, ways.total() ** seats)


def _without(play: PotRound, seat: int) -> PotRound:
    """Returns the round without one of its seats. Nobody may have thrown yet."""
    others = tuple(other for other in play.contenders if other != seat)
    return PotRound(others, others)


class Pot(Game[PotOptions, PotRound]):
    name = "pot"
    title = "pot Cee-lo"
    options_type = PotOptions
    round_type = PotRound
    options: ClassVar[Sequence[Option]] = (
        Option("rounds", whole_numbers(1, limits.ROUNDS), 5, "The number of rounds."),
        Option(
            "stake",
            whole_numbers(0, limits.STAKE),
            0,
            "What each seat pays into each pot. With 0, the match is played only for score.",
        ),
        SEALED,
    )
    cash_option = "stake"
    events = (BetPlaced, BetReturned, ShootoutStarted, PotWon)
    settlement_kind = "pot"

    def buy_in(self, chosen: Mapping[str, Any]) -> int:
        buy_in: int = chosen["stake"] * chosen["rounds"]
        if buy_in > limits.STAKE:
            raise Invalid(
                "stake",
                f"The buy-in is the stake times the rounds, and must be at most {limits.STAKE:,}; "
                f"this one's would be {buy_in:,}.",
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
        return table.seated_from(table.play.winner)[0]

    # Sealed play.

    def to_reveal(self, table: PotTable) -> Sequence[int]:
        return table.play.contenders

    def forfeited(self, table: PotTable, seat: int) -> PotRound:
        return _without(table.play, seat)

    def after_forfeit(self, table: PotTable, seat: int) -> Sequence[MatchEventData]:
        first, *others = table.play.contenders
        return () if others else [PotWon(first, self.figures(table).pot)]

    def after_excuse(self, table: PotTable, seat: int) -> Sequence[MatchEventData]:
        others = _without(table.play, seat).contenders
        returned = (seat,) if len(others) > 1 else (seat, *others)
        return [BetReturned(it, table.seats[it].bet) for it in returned]

    # Evolving.

    def round_started(self, table: PotTable, first: int) -> PotRound:
        everyone = table.seated_from(first)
        return PotRound(everyone, everyone)

    def thrown(self, table: PotTable, throw: DiceRolled) -> PotRound:
        if throw.result == rolls.NO_POINT:
            return table.play
        return replace(table.play, to_throw=table.play.to_throw[1:])

    def evolve(self, table: PotTable, data: MatchEventData) -> tuple[Seats, PotRound]:
        if isinstance(data, BetPlaced):
            return place_bet(table.seats, data), table.play
        if isinstance(data, BetReturned):
            return return_bet(table.seats, data), _without(table.play, data.seat)
        if isinstance(data, ShootoutStarted):
            return table.seats, PotRound(data.seats, data.seats, in_shootout=True)
        assert isinstance(data, PotWon)
        seats = tuple(replace(seat, bet=0) for seat in table.seats)
        winner = seats[data.seat]
        winner = replace(winner, stack=winner.stack + data.amount, score=winner.score + 1)
        return replace_at(seats, data.seat, winner), PotRound(winner=data.seat)

    # Queries.

    def settlements(self, table: PotTable, data: Settling) -> list[Settlement]:
        """Returns a settlement for each loser, in throwing order, with the winner as the banker."""
        assert isinstance(data, PotWon)
        losers = (
            seat
            for seat in table.seated_from(table.first or 0)
            if seat != data.seat and (seat in table.forfeited or not table.seats[seat].dropped)
        )
        return [Settlement(data.seat, seat, rolls.BANKER, table.seats[seat].bet) for seat in losers]

    def seats_out(self, table: PotTable) -> list[int]:
        if not table.play.in_shootout:
            return sorted(table.forfeited)
        return [seat for seat in range(len(table.seats)) if seat not in table.play.contenders]

    def takes_bets_on(self, table: PotTable, seat: int) -> bool:
        return seat in table.play.to_throw

    def odds(self, requested: Mapping[str, Any], players: int) -> dict[str, dict[str, Fraction]]:
        return {"pot": {"win": Fraction(1, players), "shootout": chance_of_a_shootout(players)}}

    def trials(self, table: PotTable, data: MatchEventData) -> Iterable[Trial]:
        seats = len(table.seats)
        if isinstance(data, ShootoutStarted | PotWon) and not table.play.in_shootout:
            outcome = "shootout" if isinstance(data, ShootoutStarted) else "won at once"
            yield Trial(f"a pot of {seats}", outcome, {"shootout": chance_of_a_shootout(seats)})
        if isinstance(data, PotWon):
            outcome = "wins" if data.seat == table.first else "loses"
            yield Trial(
                f"a pot of {seats}: the first to throw", outcome, {"wins": Fraction(1, seats)}
            )

    # Narration.

    def narrate(self, table: PotTable, data: MatchEventData, names: phrases.Names) -> str:
        """Describes the event together with the actual dice, so that a false outcome is visible."""

        def throw_of(seat: int) -> str:
            dice = table.dice[seat]
            assert dice
            return f"{names.seats[seat]}'s {phrases.faces(dice)}"

        if isinstance(data, BetPlaced):
            ante = f"antes {data.amount:,}" if data.amount else "plays for score alone"
            return f"{names.seats[data.seat]} {ante}."
        if isinstance(data, ShootoutStarted):
            tied = phrases.listed([throw_of(seat) for seat in data.seats])
            return f"{tied} tie for best. They throw again for the same pot: a shootout."
        assert isinstance(data, PotWon)
        prize = f"the pot of {data.amount:,}" if data.amount else "the round"
        others = [seat for seat in table.play.contenders if seat != data.seat]
        if not others:
            return f"{names.seats[data.seat]} takes {prize}, with no throw: nobody else is left in."
        runner_up = max(others, key=lambda seat: rank(table.dice[seat]))
        return f"{throw_of(data.seat)} takes {prize}. The next best is {throw_of(runner_up)}."

    def describe_dice(self, dice: rolls.Dice) -> str:
        result = rolls.RESULT_OF[dice]
        if result in (rolls.PAIR_SIX, rolls.POINT, rolls.PAIR_ONE):
            return f"a pair and a {_FACES[rolls.odd_die(dice) - 1]}"
        extremes = {rolls.FOUR_FIVE_SIX: "the best result", rolls.ONE_TWO_THREE: "the worst result"}
        return extremes.get(result) or super().describe_dice(dice)


class PotRevision2(Pot):
    """Revision 2 adds the option `auto_start`."""

    revision = 2
    options = (*Pot.options, AUTO_START)


class PotRevision3(PotRevision2):
    """Revision 3 forgives absence."""

    revision = 3
    forgives_absence = True
