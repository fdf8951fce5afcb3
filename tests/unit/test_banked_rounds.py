"""A round, in the two games with a bank."""

import pytest

from ceelo_es.domain.games.table import BetPlaced
from ceelo_es.domain.match.commands import Join, Move, Start
from ceelo_es.domain.match.events import MatchStarted, PlayerSeated, RoundStarted
from tests.support.given import A, B, C, D, ended, given, ny, roll, settled, table, threw


def test_seats_count_from_0_in_the_order_of_joining():
    given(table("ny", 2, seats=3)).when(Join(C, "s")).then(PlayerSeated(2, C, 0, "s", False))


def test_nobody_joins_twice_or_a_full_or_started_match():
    given(table("ny", 2, seats=3)).when(Join(B)).refused("already_seated")
    given(table("ny", 2)).when(Join(C)).refused("match_full")
    given(ny(2, seats=3)).when(Join(C)).refused("already_started")


def test_seat_0_is_the_host_and_starts_with_two_or_more_seated():
    given(table("ny", 2)).when(Start(B)).refused("not_host")
    given(table("ny", 1)).when(Start(A)).refused("too_few_players")
    given(ny()).when(Start(A)).refused("already_started")


def test_ruling_the_first_banker_is_drawn_by_lot():
    given(table("ny", 2)).when(Start(A, "x"), lot=1).then(
        MatchStarted(("x", "")), RoundStarted(1, 1), BetPlaced(0, 0)
    )


def test_clockwise_is_the_next_seat_up_wrapping_round():
    given(table("ny", 4)).when(Start(A), lot=2).then(
        ..., RoundStarted(1, 2), BetPlaced(3, 0), BetPlaced(0, 0), BetPlaced(1, 0)
    )


def test_the_banker_rolls_first():
    round_ = given(ny(3))
    round_.when(roll(B)).refused("not_your_turn", "seat 0")
    round_.when(roll(D)).refused("not_your_seat")
    round_.when(Move(A, "fade", 1)).refused("wrong_action")
    given(table("ny", 2)).when(roll(A)).refused("not_started")


def test_on_no_point_the_same_seat_rolls_again_with_no_limit():
    given(ny(), [threw(0, 124)] * 500).when(roll(A), 135).then(threw(0, 135))
    given(ny(), threw(0, 113), threw(1, 124)).when(roll(B), 246).then(threw(1, 246))


@pytest.mark.parametrize("dice", [456, 111, 666, 226])
def test_the_bankers_456_trips_or_pair_six_wins_every_contest_at_once(dice):
    given(ny(3)).when(roll(A), dice).then(
        threw(0, dice), settled(1, "banker"), settled(2, "banker"), ended(), ...
    )


@pytest.mark.parametrize("dice", [123, 661])
def test_the_bankers_123_or_pair_one_loses_every_contest(dice):
    given(ny(3)).when(roll(A), dice).then(
        threw(0, dice), settled(1, "challenger"), settled(2, "challenger"), ended(), ...
    )


def test_the_bankers_point_sets_the_point():
    assert given(ny()).when(roll(A), 664).then(threw(0, 664)).match.play.point == 4


def test_challengers_roll_clockwise_from_the_bankers_left_and_each_settles_at_once():
    round_ = given(ny(3, banker=1), threw(1, 664))
    round_.when(roll(A)).refused("not_your_turn")
    round_.when(roll(C), 115).then(threw(2, 115), settled(2, "challenger", banker=1))
    round_.when(roll(A), 112).then(threw(0, 112), settled(0, "banker", banker=1), ended(), ...)


@pytest.mark.parametrize("dice", [456, 111, 116, 115])
def test_a_challenger_wins_with_456_trips_pair_six_or_a_higher_point(dice):
    given(ny(3), threw(0, 664)).when(roll(B), dice).then(threw(1, dice), settled(1, "challenger"))


@pytest.mark.parametrize("dice", [123, 661, 663])
def test_a_challenger_loses_with_123_pair_one_or_a_lower_point(dice):
    given(ny(3), threw(0, 114)).when(roll(B), dice).then(threw(1, dice), settled(1, "banker"))


def test_an_equal_point_pushes_the_stake_goes_back_and_nobody_scores():
    after = given(ny(3), threw(0, 664)).when(roll(B), 114).then(threw(1, 114), settled(1, "push"))
    assert after.seats("stack")[1] == after.match.options.buy_in
    assert after.seats("score") == [0, 0, 0]


def test_a_contest_is_at_even_money_and_earns_its_winner_one_score_point():
    round_ = given(ny(3), threw(0, 664), threw(1, 115), settled(1, "challenger"))
    round_.when(roll(C), 123).then(threw(2, 123), settled(2, "banker"), ...)
    assert round_.seats("score") == [1, 1, 0]
    assert [round_.match.cash_of(seat) for seat in range(3)] == [60, 70, 50]


def test_a_move_for_another_round_is_refused():
    given(ny(round=2)).when(Move(A, "roll", round=1)).refused("round_over")
    given(ny(round=2)).when(Move(A, "roll", round=3)).refused("wrong_round")
    given(ny(round=2)).when(Move(A, "roll", round=2), 124).then(threw(0, 124))
