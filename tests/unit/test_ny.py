import pytest

from ceelo_es.domain.games.banked import BankPassed
from ceelo_es.domain.games.table import BetPlaced
from ceelo_es.domain.match.commands import Join, Start
from ceelo_es.domain.match.events import CashedOut, MatchFinished, PlayerSeated, RoundStarted
from ceelo_es.errors import Invalid
from tests.support.given import A, B, C, ended, given, ny, roll, settled, table, threw


@pytest.mark.parametrize("rounds", [3, 5, 7])
def test_a_match_is_3_5_or_7_rounds_pushed_rounds_included(rounds):
    given(ny(round=rounds, rounds=rounds), threw(0, 114)).when(roll(B), 224).then(
        threw(1, 224),
        settled(1, "push"),
        ended(rounds),
        CashedOut(0, A, 10 * rounds),
        CashedOut(1, B, 10 * rounds),
        MatchFinished((0, 1)),
    )
    with pytest.raises(Invalid, match="3, 5 or 7"):
        table("ny", 2, rounds=rounds - 1)


@pytest.mark.parametrize("stake", [0, 25])
def test_every_other_seat_challenges_in_every_round_for_the_stake(stake):
    given(ny(3, stake=stake)).when(roll(A), 456).then(
        ..., RoundStarted(2, 1), BetPlaced(2, stake), BetPlaced(0, stake)
    )


def test_a_stake_of_0_plays_for_score_alone():
    after = given(ny(stake=0)).when(roll(A), 456).then(..., settled(1, "banker", 0), ...)
    assert (after.seats("score"), after.seats("stack")) == ([1, 0], [0, 0])


def test_the_bank_moves_one_seat_clockwise_after_a_round():
    given(ny(3, banker=2)).when(roll(C), 456).then(
        ..., ended(), BankPassed(2, 0, "rotation"), RoundStarted(2, 0), ...
    )


def test_the_bank_stays_if_any_contest_pushed():
    pushed = [threw(0, 114), threw(1, 224), settled(1, "push")]
    given(ny(3), pushed).when(roll(C), 456).then(..., ended(), RoundStarted(2, 0), ...)


def test_the_highest_score_wins_and_then_the_match_is_over():
    last = given(ny(3, round=3)).when(roll(A), 456).then(..., MatchFinished((0,)))
    last.when(roll(B)).refused("match_over")


def test_tied_leaders_share_the_victory():
    given(ny(3, round=3)).when(roll(A), 123).then(..., MatchFinished((1, 2)))


def test_ruling_the_buy_in_is_stake_times_rounds_times_the_other_seats_it_was_created_with():
    open_ = given(table("ny", 1, seats=4, stake=10, rounds=5))
    open_.when(Join(B)).then(PlayerSeated(1, B, 150, "", False))
    assert open_.when(Start(A)).then(...).seats("buy_in") == [150, 150]


def test_ruling_nobody_can_run_dry():
    match = given(ny(2))
    match.when(roll(A), 123).then(...)
    match.when(roll(B), 456).then(...)
    match.when(roll(A), 123).then(..., CashedOut(0, A, 0), CashedOut(1, B, 60), MatchFinished((1,)))
