"""The game `pot`, which has no bank. Every seat antes and throws, and the best result wins."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games import house_rules, narrator, phrases, pot_odds, rolls
from ceelo_es.domain.games.game import Game, Settlement, leaders
from ceelo_es.domain.games.narrator import Narrator
from ceelo_es.domain.games.odds import Oddsmaker, Trial
from ceelo_es.domain.games.options import AUTO_START, SEALED, Option, Options, whole_numbers
from ceelo_es.domain.games.sealing import Sealing
from ceelo_es.domain.games.table import (
    ROLL,
    BetPlaced,
    BetReturned,
    DiceRolled,
    MatchEventData,
    Seats,
    Settling,
    Table,
    Tiebreak,
    Turn,
    place_bet,
    replace_at,
    return_bet,
)
from ceelo_es.errors import Invalid


class ShootoutStarted(Tiebreak, frozen=True):
    """The `seats` that tied for the best result in `pot` throw again, in this order."""


class PotWon(Settling, frozen=True):
    """A seat wins the pot. The amount is the whole pot, including the winner's own ante."""

    seat: int
    amount: int


class PotOptions(Options, frozen=True, kw_only=True):
    stake: int
    max_throws: int | None = None
    head_crack_wins: bool = False


class PotRound(Struct, frozen=True, gc=False):
    # The seats that can still win the pot, in throwing order. In a shootout, these are the seats
    # that tied.
    contenders: tuple[int, ...] = ()
    to_throw: tuple[int, ...] = ()  # The contenders that have no result yet.
    throws_used: int = 0  # The throws so far of the first seat in `to_throw`.
    in_shootout: bool = False
    winner: int | None = None


PotTable = Table[PotOptions, PotRound]


def _rank(table: PotTable, seat: int) -> int:
    dice = table.dice[seat]
    assert dice
    return rolls.RANK_OF[dice]


def _best_so_far(table: PotTable) -> rolls.Dice | None:
    """Returns the best result of the contenders who have thrown, or None if nobody has."""
    thrown = [seat for seat in table.play.contenders if seat not in table.play.to_throw]
    return table.dice[max(thrown, key=lambda seat: _rank(table, seat))] if thrown else None


def _pot_won(table: PotTable, seat: int) -> PotWon:
    return PotWon(seat, sum(each.bet for each in table.seats))


def _without(play: PotRound, seat: int) -> PotRound:
    """Returns the round without one of its seats. Nobody may have thrown yet."""
    others = tuple(other for other in play.contenders if other != seat)
    return PotRound(others, others)


class PotSealing(Sealing[PotOptions, PotRound]):
    def to_reveal(self, table: PotTable) -> Sequence[int]:
        return table.play.contenders

    def forfeited(self, table: PotTable, seat: int) -> PotRound:
        return _without(table.play, seat)

    def after_forfeit(self, table: PotTable, seat: int) -> Sequence[MatchEventData]:
        first, *others = table.play.contenders
        return () if others else [_pot_won(table, first)]

    def after_excuse(self, table: PotTable, seat: int) -> Sequence[MatchEventData]:
        others = _without(table.play, seat).contenders
        returned = (seat,) if len(others) > 1 else (seat, *others)
        return [BetReturned(it, table.seats[it].bet) for it in returned]


class PotOdds(Oddsmaker[PotOptions, PotRound]):
    def takes_bets_on(self, table: PotTable, seat: int) -> bool:
        return seat in table.play.to_throw

    def round_odds(self, options: PotOptions, players: int) -> dict[str, Any]:
        terms = players, options.max_throws, options.head_crack_wins
        chances = {
            "win": Fraction(1, players),
            "by_place": pot_odds.chances_by_place(*terms),
            "shootout": pot_odds.chance_of_a_shootout(*terms),
        }
        return {"pot": chances}

    def trials(self, table: PotTable, data: MatchEventData) -> Iterable[Trial]:
        if not isinstance(data, ShootoutStarted | PotWon):
            return
        options = table.options
        chances = self.round_odds(options, len(table.seats))["pot"]
        pot = f"a pot of {len(table.seats)}"
        if options.max_throws:
            pot += f", with {phrases.counted(options.max_throws, 'throw')} a seat"
        if options.head_crack_wins:
            pot += ", which 4-5-6 takes at once"
        if not table.play.in_shootout:
            outcome = "shootout" if isinstance(data, ShootoutStarted) else "won at once"
            yield Trial(pot, outcome, {"shootout": chances["shootout"]})
        if isinstance(data, PotWon):
            outcome = "wins" if data.seat == table.first else "loses"
            yield Trial(f"{pot}: the first to throw", outcome, {"wins": chances["by_place"][0]})


class PotNarrator(Narrator[PotOptions, PotRound]):
    out_of_play = "You are out of this shootout, because you did not tie for best."
    in_tiebreak = "You are in the shootout, so you throw again."

    def narrate(self, table: PotTable, data: MatchEventData, names: phrases.Names) -> str:
        """Describes the event together with the actual dice, so that a false outcome is visible."""

        def throw_of(seat: int) -> str:
            dice = table.dice[seat]
            assert dice
            is_bust = rolls.RESULT_OF[dice] == rolls.NO_POINT
            return f"{names.seats[seat]}'s {'bust' if is_bust else phrases.faces(dice)}"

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
        wins = f"{throw_of(data.seat)} takes {prize}"
        if table.play.in_shootout:
            # A seat that is out of the shootout may have thrown better dice than these.
            tied = phrases.listed([names.seats[seat] for seat in table.play.contenders])
            wins = f"{tied} tied for best. In their shootout, {wins}"
        if pot_odds.takes_pot_at_once(_rank(table, data.seat), table.options.head_crack_wins):
            return f"{wins} at once, by this table's house rule."
        runner_up = max(others, key=lambda seat: _rank(table, seat))
        return f"{wins}. The next best is {throw_of(runner_up)}."

    def throw(self, table: PotTable, throw: DiceRolled) -> str:
        if rolls.RESULT_OF[throw.dice] == rolls.NO_POINT:
            return narrator.no_point(table.options.max_throws, table.play.throws_used)
        return super().throw(table, throw)

    def describe_dice(self, table: PotTable, dice: rolls.Dice) -> str:
        return phrases.rank(dice)

    def prompt(self, table: PotTable, turn: Turn) -> str:
        used = table.play.throws_used
        undecided = table.dice[turn.seat] if used else None  # In a shootout, it has earlier dice.
        ask = narrator.roll_prompt(undecided, table.options.max_throws, used)
        if table.play.in_shootout:
            ask = f"You are in a shootout. {ask}"
        best = _best_so_far(table)
        if best is None:
            return f"{ask} You set the throw to beat."
        if rolls.RANK_OF[best] == rolls.Rank.FOUR_FIVE_SIX:
            return f"{ask} Nothing beats the 4-5-6 that leads, but another forces a shootout."
        return f"{ask} Beat the {phrases.rank_after_name(best)} that leads."

    def why_idle(self, table: PotTable, seat: int) -> str:
        best = _best_so_far(table)
        if best is None or seat in table.play.to_throw or seat not in table.play.contenders:
            return ""
        own = phrases.rank_after_name(table.dice[seat])
        if _rank(table, seat) < rolls.RANK_OF[best]:
            return f"Your {own} is beaten, so you have no more moves this round."
        return f"Nobody has beaten your {own} so far."


class Pot(Game[PotOptions, PotRound]):
    name = "pot"
    title = "pot Cee-lo"
    help = "It has no bank, and the best throw wins everyone's stake."
    steps = (
        "Everyone puts the same stake, the ante, into one pot.",
        "Each in turn rolls to a result. From best to worst: 4-5-6; trips, from 6-6-6 down; a "
        "pair, by its odd die, from 6 down; 1-2-3.",
        "The best result takes the pot, scores 1 and rolls first in the next round. Those who tie "
        "for best roll again, with no new ante: a shootout. The highest score wins.",
    )
    options_type = PotOptions
    round_type = PotRound
    options: ClassVar[Sequence[Option]] = (
        Option("rounds", whole_numbers(1, limits.ROUNDS), 5, "The number of rounds."),
        Option(
            "stake",
            whole_numbers(0, limits.STAKE),
            0,
            "What each seat pays into each pot. With 0, the match is played only for score.",
            label="Ante",
            suggested=10,
        ),
        SEALED,
    )
    cash_option = "stake"
    events = (BetPlaced, BetReturned, ShootoutStarted, PotWon)
    narrator = PotNarrator()
    oddsmaker = PotOdds()
    sealing = PotSealing()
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

    def read_throw(self, table: PotTable, seat: int, dice: rolls.Dice) -> DiceRolled:
        return house_rules.read_throw(seat, dice, table.options.max_throws, table.play.throws_used)

    def after_throw(self, table: PotTable, throw: DiceRolled) -> Sequence[MatchEventData]:
        if pot_odds.takes_pot_at_once(rolls.RANK_OF[throw.dice], table.options.head_crack_wins):
            return [_pot_won(table, throw.seat)]
        if table.play.to_throw:
            return ()
        best = leaders({seat: _rank(table, seat) for seat in table.play.contenders})
        return [ShootoutStarted(best) if len(best) > 1 else _pot_won(table, best[0])]

    def next_first(self, table: PotTable) -> int:
        assert table.play.winner is not None
        return table.seated_from(table.play.winner)[0]

    # Evolving.

    def round_started(self, table: PotTable, first: int) -> PotRound:
        everyone = table.seated_from(first)
        return PotRound(everyone, everyone)

    def thrown(self, table: PotTable, throw: DiceRolled) -> PotRound:
        play, used = table.play, table.play.throws_used + 1
        if pot_odds.ends_turn(rolls.RANK_OF[throw.dice], used == table.options.max_throws):
            return replace(play, to_throw=play.to_throw[1:], throws_used=0)
        return replace(play, throws_used=used)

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


class PotRevision2(Pot):
    """Revision 2 adds the option `auto_start`."""

    revision = 2
    options = (*Pot.options, AUTO_START)


class PotRevision3(PotRevision2):
    """Revision 3 forgives absence, and adds house rules."""

    revision = 3
    options = (*PotRevision2.options, house_rules.MAX_THROWS, house_rules.HEAD_CRACK_WINS)
    forgives_absence = True
