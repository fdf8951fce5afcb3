"""Describes the games that have a bank."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ceelo_es.domain.games import contest, narrator, phrases, rolls
from ceelo_es.domain.games.banked import (
    BankedTable,
    BankPassed,
    ContestSettled,
    deciding_dice,
    terms_of,
)
from ceelo_es.domain.games.narrator import Narrator
from ceelo_es.domain.games.rolls import RANK_OF, RESULT_OF, Rank
from ceelo_es.domain.games.table import DiceRolled, MatchEventData, Turn

# These two results have no name other than their dice, so they are described by their effect.
_RUNS = {rolls.FOUR_FIVE_SIX: "an outright win", rolls.ONE_TWO_THREE: "an outright loss"}


class BankedNarrator(Narrator[Any, Any]):
    first_role = "first banker"
    head_crack: ClassVar[str]  # The result that this game calls a "head crack".
    # Maps each reason why the bank passes to a sentence template.
    bank_pass_sentences: ClassVar[Mapping[str, str]]

    def narrate(self, table: BankedTable, data: MatchEventData, names: phrases.Names) -> str:
        if isinstance(data, ContestSettled):
            return _narrate_contest(table, data, names)
        assert isinstance(data, BankPassed)
        old, new, bank = names.seats[data.from_seat], names.seats[data.to_seat], table.play.bank
        pocketed = f" {old} pockets the {bank:,} left in it." if bank else ""
        return self.bank_pass_sentences[data.reason].format(old=old, new=new) + pocketed

    def round_start(self, first: str) -> str:
        return f"{first} has the bank"

    def throw(self, table: BankedTable, throw: DiceRolled) -> str:
        dice, is_banker = throw.dice, throw.seat == table.play.banker
        result, terms, used = RESULT_OF[dice], terms_of(table), table.play.throws_used
        if result == rolls.NO_POINT:
            return narrator.no_point(terms.max_throws, used)
        if terms.ranked:
            return f": {phrases.rank(dice)}{', for the others to beat' if is_banker else ''}."
        if is_banker and result == rolls.PAIR_ONE and terms.ace_rerolled:
            if used + 1 == terms.max_throws:
                return ": a pair and a one, with no throw left to roll it again."
            return (
                ": a pair and a one, which the banker rolls again with more than two in the game."
            )
        if is_banker and result == rolls.POINT:
            return f" and sets the point at {rolls.odd_die(dice)}."
        if result in _RUNS:
            return f", which {_wins_or_loses(result)} outright."
        return f": {_describe_outright(dice)}."

    def describe_dice(self, table: BankedTable, dice: rolls.Dice) -> str:
        return phrases.rank(dice) if table.options.ranked else _describe_outright(dice)

    def prompt(self, table: BankedTable, turn: Turn) -> str:
        play, options = table.play, table.options
        ask = narrator.roll_prompt(table.dice[turn.seat], options.max_throws, play.throws_used)
        if play.to_beat is None:
            return ask if table.dice[turn.seat] else f"{ask} You are the banker."
        banker_wins_ties = options.ties == rolls.BANKER
        if play.to_beat == Rank.FOUR_FIVE_SIX:
            hope = "and the banker wins a tie" if banker_wins_ties else "but another is a push"
            return f"{ask} Nothing beats the banker's 4-5-6, {hope}."
        tie = " The banker wins a tie." if banker_wins_ties else ""
        if options.ranked:
            bankers = phrases.rank_after_name(table.dice[play.banker])
            return f"{ask} Beat the banker's {bankers}.{tie}"
        return f"{ask} Beat the point of {play.point}.{tie}"

    def why_idle(self, table: BankedTable, seat: int) -> str:
        play = table.play
        if play.to_beat is None or not play.contests or seat in play.contests:
            return ""
        if seat == play.banker:
            return "You have thrown as the banker. Each challenger now tries to beat you."
        return "Your contest is settled, so you have no more moves this round."

    def slang(self, table: BankedTable, data: MatchEventData, names: phrases.Names) -> str:
        if not isinstance(data, DiceRolled):
            return ""
        result = RESULT_OF[data.dice]
        if result == self.head_crack:
            return "Two alike six high. Head crack!" if result == rolls.PAIR_SIX else "Head crack!"
        if result == rolls.FOUR_FIVE_SIX:
            return "The straight!"
        if data.dice == (1, 1, 1):
            return "Triple aces!"
        return "An ace!" if result in rolls.ACES else ""


def _narrate_contest(table: BankedTable, data: ContestSettled, names: phrases.Names) -> str:
    banker, challenger = names.seats[data.banker], names.seats[data.challenger]
    dice = deciding_dice(table, data)
    if dice:
        reason = _explain_outcome(table, dice, banker, challenger)
    elif table.forfeited:
        reason = f"{names.seats[table.forfeited[-1]]} forfeited, with no throw"
    else:
        reason = "no roll is on record"
    if data.outcome == rolls.PUSH:
        back = f", and the {data.stake:,} goes back" if data.stake else ""
        return f"{challenger} and {banker} push{back}: {reason}."
    winner, loser = (banker, challenger) if data.outcome == rolls.BANKER else (challenger, banker)
    if not data.stake:
        return f"{winner} beats {loser}: {reason}."
    sentence = f"{winner} wins {data.stake * data.multiple:,} from {loser}: {reason}."
    return f"{sentence} {_explain_multiple(table, data)}" if data.multiple != 1 else sentence


def _explain_outcome(table: BankedTable, dice: rolls.Dice, banker: str, challenger: str) -> str:
    """Explains a contest from the dice alone, so that a false outcome is visible."""
    to_beat, terms, result = table.play.to_beat, terms_of(table), RESULT_OF[dice]
    if to_beat is not None and (terms.ranked or result == rolls.POINT):
        rank = RANK_OF[dice]
        side = "over" if rank > to_beat else "under" if rank < to_beat else "equal to"
        tie = ", and the banker wins ties" if rank == to_beat and terms.ties == rolls.BANKER else ""
        if terms.ranked:
            own = phrases.rank_after_name(dice)
            bankers = phrases.rank_after_name(table.dice[table.play.banker])
            return f"{challenger}'s {own} is {side} {banker}'s {bankers}{tie}"
        description = f"{phrases.faces(dice)} is {_describe_outright(dice)}"
        return f"{description}, {side} {banker}'s {to_beat}{tie}"
    if result == rolls.NO_POINT:
        return (
            f"{'the banker' if to_beat is None else 'the challenger'} is bust, and loses outright"
        )
    if to_beat is None and dice == (1, 1, 1) and terms.triple_aces_push:
        return "at this table, the banker's 1-1-1 pushes every contest"
    whose, subject = "the banker's " if to_beat is None else "", phrases.faces(dice)
    if result not in _RUNS:
        subject += f" is {_describe_outright(dice)}, which"
    return f"{whose}{subject} {_wins_or_loses(result)} outright"


def _explain_multiple(table: BankedTable, data: ContestSettled) -> str:
    times = f"{data.multiple} times the stake of {data.stake:,}"
    if not deciding_dice(table, data):
        return f"A forfeit costs the table's largest multiple, {times}."
    winners_dice = table.dice[data.banker if data.outcome == rolls.BANKER else data.challenger]
    rank = RANK_OF[winners_dice] if winners_dice else None
    if contest.winners_multiple(terms_of(table).payouts, rank) != data.multiple:
        return f"Losing with 1-2-3 costs {times}."
    if rank == Rank.FOUR_FIVE_SIX:
        return f"4-5-6 pays {times}."
    return f"1-1-1 pays {times}." if rank == Rank.TRIPLE_ACES else f"Trips pay {times}."


def _describe_outright(dice: rolls.Dice) -> str:
    """Names a throw at a table where some results win or lose outright."""
    result = RESULT_OF[dice]
    if result == rolls.POINT:
        return f"a point of {rolls.odd_die(dice)}"
    return _RUNS.get(result) or phrases.ROLLS.get(result, "no point")


def _wins_or_loses(result: str) -> str:
    return "wins" if result in rolls.WINNING else "loses"
