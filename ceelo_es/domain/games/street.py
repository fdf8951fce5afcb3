"""The game `street`, played for cash. The banker posts a bank, and the others fade (cover) it."""

import dataclasses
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
    deciding_dice,
    total_faded,
)
from ceelo_es.domain.games.banked_narrator import BankedNarrator
from ceelo_es.domain.games.contest import Terms
from ceelo_es.domain.games.contest_odds import ContestOdds
from ceelo_es.domain.games.game import MoveType, leaders
from ceelo_es.domain.games.options import AUTO_START, SEALED, YES_OR_NO, Option, whole_numbers
from ceelo_es.domain.games.table import (
    BetPlaced,
    BetReturned,
    MatchEventData,
    Seats,
    Table,
    Turn,
    add_to_stack,
    place_bet,
)

BANK = "bank"
FADE = "fade"
_TAKES_THE_BANK = (rolls.FOUR_FIVE_SIX, rolls.TRIPS)


class BankPosted(MatchEventData, frozen=True):
    """The banker in `street` posts a bank, or adds to it. An amount of 0 lets the bank stand."""

    seat: int
    amount: int


class StreetOptions(BankedOptions, frozen=True, kw_only=True):
    banker_ace: str
    triple_aces_push: bool

    def terms(self, players: int) -> Terms:
        return Terms(
            self.max_throws,
            self.ranked,
            self.ties,
            ace_rerolled=self.banker_ace != "loses" and players > 2 and not self.ranked,
            triple_aces_push=self.triple_aces_push,
        )


class StreetRound(BankedRound, frozen=True):
    to_post: bool = False
    to_fade: tuple[int, ...] = ()
    takers: tuple[int, ...] = ()  # The challengers who won with a throw that takes the bank.


StreetTable = Table[StreetOptions, StreetRound]


class StreetNarrator(BankedNarrator):
    out_of_play = "You are out: you have no cash left at this table."
    head_crack = rolls.PAIR_SIX
    bank_pass_sentences: ClassVar = {
        "broken": "The bank is broken: every challenger beat {old}. It passes to {new}.",
        "taken": "{new} takes the bank from {old}, having won with 4-5-6 or trips.",
        "unfaded": "Nobody faded {old}, so nobody rolled. The bank passes to {new}.",
        "left": "{old} is out of the match, so the bank passes to {new}.",
    }

    def narrate(self, table: StreetTable, data: MatchEventData, names: phrases.Names) -> str:
        if isinstance(data, BankPosted):
            return f"{names.mover(data.seat)} {_describe_post(table.play.bank, data.amount)}."
        if isinstance(data, BetPlaced):
            uncovered = table.play.bank - total_faded(table.seats) - data.amount
            return f"{names.mover(data.seat)} {_describe_fade(data.amount, uncovered)}."
        sentence = super().narrate(table, data, names)
        if isinstance(data, BankPassed) and set(table.forfeited) - {data.from_seat}:
            return f"{sentence} A challenger who forfeited does not count."
        return sentence

    def prompt(self, table: StreetTable, turn: Turn) -> str:
        bank = table.play.bank
        if turn.action == FADE:
            return f"Your turn to fade: bet against the bank of {bank:,}."
        if turn.action != BANK:
            return super().prompt(table, turn)
        return (
            f"Your bank holds {bank:,}. Add to it?" if bank else "You are the banker. Post a bank."
        )

    def why_idle(self, table: StreetTable, seat: int) -> str:
        play = table.play
        has_a_part = seat in (play.banker, *play.to_fade, *play.contests) or table.dice[seat]
        if has_a_part or not (play.to_fade or play.contests):
            return super().why_idle(table, seat)
        order = table.clockwise_from(banker_of(play))
        is_covered = play.contests and total_faded(table.seats) == play.bank
        if is_covered and order.index(seat) > order.index(play.contests[-1]):
            return "The bank was covered before your turn to fade, so you sit out this round."
        return "You have no bet against the bank, so you sit out this round."

    def slang(self, table: StreetTable, data: MatchEventData, names: phrases.Names) -> str:
        if isinstance(data, BankPosted) and not table.play.bank:
            return "The center bet is down."
        if isinstance(data, ContestSettled) and data.outcome != rolls.PUSH:
            dice = deciding_dice(table, data)
            if dice and rolls.RESULT_OF[dice] in rolls.ACES and not table.options.ranked:
                loser = data.challenger if data.outcome == rolls.BANKER else data.banker
                return f"{names.seats[loser]} is aced out."
        return super().slang(table, data, names)


class Street(Banked[StreetOptions, StreetRound]):
    name = "street"
    title = "street Cee-lo"
    help = "It has a bank that the others bet against, and is played for cash."
    steps = (
        "The banker puts up some cash: the bank. In turn, the others fade it, which is to bet "
        "against as much of it as they like.",
        "The banker wins outright, loses outright or sets a point for each challenger to beat. "
        "With more than two in the game, the banker rolls a pair and a one again.",
        "The bank breaks if every challenger wins, and a win with 4-5-6 or trips takes it. The "
        "most cash at the end wins.",
    )
    options_type = StreetOptions
    round_type = StreetRound
    options: ClassVar[Sequence[Option]] = (
        Option(
            "rounds",
            whole_numbers(1, limits.ROUNDS),
            20,
            "The most rounds that are played.",
            suggested=10,
        ),
        Option(
            "buy_in",
            whole_numbers(1, limits.STAKE),
            description="The cash that each seat starts with.",
            required=True,
            label="Buy-in",
            suggested=500,
        ),
        Option(
            "banker_ace",
            ("reroll", "loses"),
            "reroll",
            "What a banker's pair and a 1 does when three or more seats are in the game.",
            label="Banker's ace",
            house_rule=lambda _: "the banker's pair and a one loses",
        ),
        Option(
            "triple_aces_push",
            YES_OR_NO,
            False,
            "A banker's 1-1-1 pushes every contest.",
            house_rule=lambda _: "the banker's 1-1-1 pushes",
        ),
        SEALED,
    )
    cash_option = "buy_in"
    events = (BankPosted, BetPlaced, BetReturned, ContestSettled, BankPassed)
    moves = (
        MoveType(
            BANK,
            BankPosted,
            "Post the bank",
            (
                "Post the bank, or add to it.",
                "The bank is the cash that the other players bet against. A new banker must post "
                "at least 1. A banker who kept the bank from the previous round may add to it, or "
                "send 0 to leave it as it is.",
            ),
            optional_label="Add",
            zero_label="Let it stand",
        ),
        MoveType(
            FADE,
            BetPlaced,
            "Fade",
            (
                "Fade the bank.",
                "To fade is to bet against part or all of the bank. An amount of 0 passes.",
            ),
        ),
    )
    narrator = StreetNarrator()
    oddsmaker = ContestOdds()
    plays_for_leavers_until = "round"

    def buy_in(self, chosen: Mapping[str, Any]) -> int:
        return int(chosen["buy_in"])

    def in_the_game(self, table: StreetTable, banker: int) -> tuple[int, ...]:
        """Returns the seats that have cash and are present, clockwise, ending with the banker."""
        present = (it for it in table.clockwise_from(banker + 1) if not table.seats[it].is_absent)
        return tuple(seat for seat in present if self.cash_of(table, seat))

    # Deciding.

    def turn(self, table: StreetTable) -> Turn | None:
        play, seats = table.play, table.seats
        if play.to_post:
            banker = banker_of(play)
            return Turn(banker, BANK, 0 if play.bank else 1, seats[banker].stack)
        if play.to_fade:
            seat = play.to_fade[0]
            return Turn(seat, FADE, 0, min(seats[seat].stack, play.bank - total_faded(seats)))
        return super().turn(table)

    def bot_amount(self, table: StreetTable, turn: Turn) -> int:
        if turn.action == BANK and table.play.bank:
            return 0
        return min(max(1, table.seats[turn.seat].stack // 10), turn.max_amount or 0)

    def leaving_seats(self, table: StreetTable) -> Iterable[int]:
        return table.absent_seats()

    def ends_early(self, table: StreetTable) -> bool:
        playing = self.in_the_game(table, banker_of(table.play))
        return len(playing) < 2 or all(table.seats[seat].bot for seat in playing)

    def between_rounds(self, table: StreetTable) -> Iterable[MatchEventData]:
        banker, outcomes = banker_of(table.play), table.play.outcomes
        to_the_left = self.in_the_game(table, banker)[0]
        takers = [seat for seat in table.play.takers if not table.seats[seat].left]
        if not outcomes and not table.forfeited:
            yield BankPassed(banker, to_the_left, "unfaded")
        elif outcomes and all(outcome == rolls.CHALLENGER for outcome in outcomes):
            yield BankPassed(banker, to_the_left, "broken")
        elif takers:
            yield BankPassed(banker, takers[0], "taken")
        elif table.seats[banker].left:
            yield BankPassed(banker, to_the_left, "left")

    def winners(self, table: StreetTable) -> tuple[int, ...]:
        if not any(seat.score for seat in table.seats):
            return ()
        return leaders({n: seat.stack for n, seat in enumerate(table.seats) if not seat.is_absent})

    # Evolving.

    def round_started(self, table: StreetTable, first: int) -> StreetRound:
        playing = self.in_the_game(table, first)
        return StreetRound(
            first, table.play.bank, players=len(playing), to_post=True, to_fade=playing[:-1]
        )

    def evolve(self, table: StreetTable, data: MatchEventData) -> tuple[Seats, StreetRound]:
        play = table.play
        if isinstance(data, BankPosted):
            seats = add_to_stack(table.seats, data.seat, -data.amount)
            return seats, replace(play, bank=play.bank + data.amount, to_post=False)
        if isinstance(data, BetPlaced):
            seats = place_bet(table.seats, data)
            return seats, replace(
                play,
                to_fade=play.to_fade[1:] if total_faded(seats) < play.bank else (),
                contests=(*play.contests, data.seat) if data.amount else play.contests,
            )
        return super().evolve(table, data)

    def apply_settlement(
        self, table: StreetTable, data: ContestSettled
    ) -> tuple[Seats, StreetRound]:
        seats, play = super().apply_settlement(table, data)
        dice = table.dice[data.challenger]
        if data.outcome == rolls.CHALLENGER and dice and rolls.RESULT_OF[dice] in _TAKES_THE_BANK:
            play = replace(play, takers=(*play.takers, data.challenger))
        return seats, play

    def pay_banker(self, seats: Seats, play: StreetRound, share: int) -> tuple[Seats, StreetRound]:
        return seats, replace(play, bank=play.bank + share)

    # Queries.

    def seats_out(self, table: StreetTable) -> list[int]:
        return [seat for seat in range(len(table.seats)) if not self.cash_of(table, seat)]


class StreetRevision2(Street):
    """Revision 2 adds the option `auto_start`."""

    revision = 2
    options = (*Street.options, AUTO_START)


class StreetRevision3(StreetRevision2):
    """Revision 3 forgives absence, and adds house rules."""

    revision = 3
    options = (
        *StreetRevision2.options,
        house_rules.MAX_THROWS,
        dataclasses.replace(house_rules.RANKED, excludes=("banker_ace", "triple_aces_push")),
        house_rules.TIES,
    )
    forgives_absence = True


def _describe_post(bank: int, amount: int) -> str:
    if not bank:
        return f"posts a bank of {amount:,}"
    if not amount:
        return f"lets the bank of {bank:,} stand"
    return f"adds {amount:,} to the bank, making it {bank + amount:,}"


def _describe_fade(amount: int, uncovered: int) -> str:
    if not amount:
        return "passes"
    cover = f"{uncovered:,} of the bank is uncovered" if uncovered else "the bank is covered"
    return f"fades {amount:,}: {cover}"
