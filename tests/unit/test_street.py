import pytest

from ceelo_es.domain.games.banked import BankPassed
from ceelo_es.domain.games.street import BankPosted
from ceelo_es.domain.games.table import BetPlaced
from ceelo_es.domain.match.commands import Join, Leave, Move
from ceelo_es.domain.match.events import (
    CashedOut,
    MatchFinished,
    PlayerLeft,
    PlayerSeated,
    RoundStarted,
)
from tests.support.given import A, B, C, D, ended, given, roll, settled, street, table, threw


def bank(player, amount):
    return Move(player, "bank", amount)


def fade(player, amount):
    return Move(player, "fade", amount)


def won_by_the_banker(people, bank, fades):
    """Round 2 begins with seat 0 still the banker."""
    results = [settled(seat, "banker", amount) for seat, amount in enumerate(fades, 1) if amount]
    return [*street(people, bank, fades), threw(0, 456), *results, ended(), RoundStarted(2, 0)]


def test_each_seat_buys_in_for_its_stack():
    open_ = given(table("street", 1, buy_in=70)).when(Join(B))
    assert open_.then(PlayerSeated(1, B, 70, "", False)).seats("stack") == [70, 70]


def test_a_new_banker_posts_from_1_to_his_whole_stack():
    given(street()).when(bank(A, 0)).refused("amount_out_of_range", "from 1 to 100")
    given(street()).when(bank(A, 101)).refused("amount_out_of_range", "from 1 to 100")
    given(street()).when(bank(A, 1)).then(BankPosted(0, 1))
    given(street()).when(bank(A, 100)).then(BankPosted(0, 100))


def test_a_banker_who_kept_the_bank_adds_from_0_to_his_whole_stack():
    kept = won_by_the_banker(2, 30, [10])
    assert given(kept).when(bank(A, 0)).then(BankPosted(0, 0)).match.play.bank == 40
    assert given(kept).when(bank(A, 70)).then(BankPosted(0, 70)).match.play.bank == 110
    given(kept).when(bank(A, 71)).refused("amount_out_of_range", "add from 0 to 70")


def test_ruling_he_cannot_take_any_out():
    given(won_by_the_banker(2, 30, [10])).when(bank(A, -1)).refused("amount_out_of_range")


def test_players_fade_clockwise_from_the_bankers_left():
    round_ = given(street(3, 50))
    round_.when(fade(C, 5)).refused("not_your_turn")
    round_.when(roll(B)).refused("wrong_action")
    round_.when(fade(B, 5)).then(BetPlaced(1, 5)).when(fade(C, 5)).then(BetPlaced(2, 5))


def test_a_fade_is_from_0_to_the_lesser_of_his_stack_and_the_uncovered_bank():
    given(street(3, 50, [20])).when(fade(C, 31)).refused("amount_out_of_range", "from 0 to 30")
    short = [*won_by_the_banker(2, 90, [90]), BankPosted(0, 0)]
    given(short).when(fade(B, 11)).refused("amount_out_of_range", "from 0 to 10")


def test_fading_stops_when_the_bank_is_covered():
    round_ = given(street(3, 50)).when(fade(B, 50)).then(BetPlaced(1, 50))
    round_.when(fade(C, 0)).refused("not_your_turn", "to roll")


def test_fading_stops_when_each_had_one_chance():
    given(street(3, 50, [5, 5])).when(fade(B, 5)).refused("not_your_turn", "to roll")


def test_only_those_who_faded_are_challengers():
    given(street(3, 50, [0, 10])).when(roll(A), 456).then(
        threw(0, 456), settled(2, "banker"), ended(), ...
    )


def test_the_uncovered_part_is_not_at_risk_and_losses_come_out_of_the_bank():
    round_ = given(street(3, 50, [10, 5]), threw(0, 114))
    round_.when(roll(B), 115).then(threw(1, 115), settled(1, "challenger"))
    assert (round_.match.play.bank, round_.seats("stack")) == (40, [50, 110, 95])


def test_the_bankers_winnings_go_into_the_bank():
    after = given(street(2, 50, [10])).when(roll(A), 456).then(..., ended(), RoundStarted(2, 0))
    assert (after.match.play.bank, after.seats("stack")) == (60, [50, 90])


def test_a_bankers_pair_one_is_rolled_again_with_more_than_two_in_the_game():
    round_ = given(street(3, 10, [10])).when(roll(A), 551).then(threw(0, 551))
    round_.when(roll(A), 123).then(threw(0, 123), settled(1, "challenger"), ...)


def test_with_two_in_the_game_the_banker_is_aced_out():
    given(street(2, 10, [10])).when(roll(A), 551).then(threw(0, 551), settled(1, "challenger"), ...)


def test_ruling_banker_ace_loses_makes_it_lose_at_any_table():
    round_ = given(street(4, 10, [10], banker_ace="loses"))
    round_.when(roll(A), 551).then(threw(0, 551), settled(1, "challenger"), ...)


def test_with_triple_aces_push_a_bankers_111_pushes_every_contest():
    faded = street(3, 20, [10, 10], triple_aces_push=True)
    given(faded).when(roll(A), 111).then(
        threw(0, 111), settled(1, "push"), settled(2, "push"), ended(), RoundStarted(2, 0)
    )
    given(faded).when(roll(A), 222).then(threw(0, 222), settled(1, "banker"), ...)
    given(faded, threw(0, 225)).when(roll(B), 111).then(threw(1, 111), settled(1, "challenger"))
    given(street(2, 10, [10])).when(roll(A), 111).then(threw(0, 111), settled(1, "banker"), ...)


def test_when_every_challenger_won_the_bank_is_broken_and_passes_left():
    given(street(3, 20, [10, 10])).when(roll(A), 123).then(
        ..., ended(), BankPassed(0, 1, "broken"), RoundStarted(2, 1)
    )


def test_ruling_one_fader_is_enough_to_break_it_and_that_outranks_taking_it():
    given(street(3, 50, [0, 10]), threw(0, 114)).when(roll(C), 456).then(
        ..., BankPassed(0, 1, "broken"), RoundStarted(2, 1)
    )


TWO_TOOK = [
    *street(4, 30, [10, 10, 10]),
    *(threw(0, 114), threw(1, 123), settled(1, "banker"), threw(2, 333), settled(2, "challenger")),
]


def test_the_first_challenger_to_win_with_456_or_trips_takes_the_bank():
    given(TWO_TOOK).when(roll(D), 456).then(..., BankPassed(0, 2, "taken"), RoundStarted(2, 2))


def test_one_who_has_left_does_not_take_the_bank():
    given(TWO_TOOK, PlayerLeft(2, C)).when(roll(D), 456).then(
        ..., ended(), CashedOut(2, C, 110), BankPassed(0, 3, "taken"), RoundStarted(2, 3)
    )


@pytest.mark.parametrize("dice", [116, 115, 114, 123])
def test_otherwise_the_banker_keeps_the_bank(dice):
    round_ = given(street(3, 20, [10, 10]), threw(0, 224), threw(1, 112), settled(1, "banker"))
    round_.when(roll(C), dice).then(..., ended(), RoundStarted(2, 0))


def test_if_the_banker_has_left_the_bank_passes_left():
    given(street(3, 20, [10, 0])).when(Leave(A), 456).then(
        ..., ended(), CashedOut(0, A, 110), BankPassed(0, 1, "left"), RoundStarted(2, 1)
    )


def test_however_he_loses_the_bank_he_pockets_what_is_left_of_it():
    after = given(street(2, 50, [10])).when(roll(A), 123).then(..., BankPassed(0, 1, "broken"), ...)
    assert (after.match.play.bank, after.seats("stack")) == (0, [90, 110])


B_RAN_DRY = [*won_by_the_banker(3, 100, [100]), BankPosted(0, 0)]


def test_ruling_a_banker_whose_only_cash_is_the_bank_is_in_the_game():
    round_ = given(street(3, 100, [100])).when(roll(A), 456).then(..., RoundStarted(2, 0))
    round_.when(bank(A, 0)).then(BankPosted(0, 0))


def test_ruling_a_seat_with_no_cash_is_skipped_for_fading():
    given(B_RAN_DRY).when(fade(B, 0)).refused("not_your_turn")
    given(B_RAN_DRY).when(fade(C, 10)).then(BetPlaced(2, 10))


def test_ruling_it_is_skipped_in_counting_more_than_two_and_for_the_bank():
    given(B_RAN_DRY, BetPlaced(2, 10)).when(roll(A), 551).then(
        threw(0, 551), settled(2, "challenger"), ended(2), BankPassed(0, 2, "broken"), ...
    )


def test_ruling_who_is_in_the_game_holds_for_the_whole_round_whoever_leaves():
    given(street(3, 10, [10]), PlayerLeft(2, C)).when(roll(A), 551).then(threw(0, 551))


def test_ruling_who_is_in_the_game_is_decided_after_leavers_are_cashed_out():
    round_ = given(street(3, 20, [10, 10]), PlayerLeft(1, B)).when(roll(A), 123)
    round_.then(..., ended(), CashedOut(1, B, 110), BankPassed(0, 2, "broken"), RoundStarted(2, 2))
    assert round_.match.play.players == 2


def test_ruling_if_nobody_fades_nobody_rolls_the_round_counts_and_the_bank_passes():
    given(street(3, 50, [0])).when(fade(C, 0)).then(
        BetPlaced(2, 0), ended(), BankPassed(0, 1, "unfaded"), RoundStarted(2, 1)
    )


def test_ruling_the_match_ends_after_its_rounds_and_the_most_cash_wins():
    given(street(2, 50, [10], rounds=1)).when(roll(A), 456).then(
        ..., ended(), CashedOut(0, A, 110), CashedOut(1, B, 90), MatchFinished((0,))
    )


def test_ruling_the_match_ends_when_fewer_than_two_are_in_the_game():
    given(street(2, 100, [100])).when(roll(A), 123).then(
        ..., ended(), CashedOut(0, A, 0), CashedOut(1, B, 200), MatchFinished((1,))
    )


def test_ruling_the_match_ends_when_only_bots_are_in_the_game():
    given(street(1, 100, [50, 50], bots=2)).when(roll(A), 123).then(..., MatchFinished((1, 2)))


def test_ruling_ties_share():
    given(street(3, 20, [10, 10], rounds=1)).when(roll(A), 123).then(..., MatchFinished((1, 2)))


def test_ruling_a_seat_that_left_does_not_win_though_it_has_the_most_cash():
    given(street(2, 50, [50])).when(Leave(A), 456).then(
        ..., CashedOut(0, A, 150), CashedOut(1, B, 50), MatchFinished((1,))
    )


def test_ruling_if_no_contest_was_won_nobody_wins():
    given(street(2, 50, rounds=1)).when(fade(B, 0)).then(..., MatchFinished(()))
    given(street(2, 50)).when(Leave(B)).then(..., MatchFinished(()))
