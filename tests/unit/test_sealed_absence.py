"""What absence costs in a sealed match: nothing, or at most one round."""

import pytest

from ceelo_es.domain.games.banked import BankPassed
from ceelo_es.domain.games.pot import PotWon
from ceelo_es.domain.games.street import BankPosted
from ceelo_es.domain.games.table import BetPlaced, BetReturned, SeatExcused, SeatForfeited, Turn
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from tests.support import sealing
from tests.support.given import (
    EVERYONE,
    A,
    B,
    C,
    ended,
    roll,
    settled,
    threw,
)
from tests.support.given_sealed import CASH, sealed

every_game = pytest.mark.parametrize("rules", CASH)


def nets(it):
    return [seat.stack - seat.buy_in for seat in it.match.seats]


def at_the_first_reveal(rules, people=2, **asked):
    it = sealed(rules, people, **asked).begun()
    return it.bets(30, *[10] * (people - 1)) if rules == "street" else it


# The ready check.


@every_game
def test_each_guest_is_asked_in_seat_order_and_the_first_round_follows(rules):
    it = sealed(rules, 3).started()
    assert (it.match.status, it.match.round, it.match.turn) == ("playing", 0, Turn(1, "ready"))
    it.when(c.Move(C, "ready")).refused("not_your_turn").when(roll(B)).refused("wrong_action")
    it.when(c.Move(B, "ready")).then(e.SeatReady(1))
    it.when(c.Move(C, "ready"), lot=2).then(e.SeatReady(2), e.RoundStarted(1, 2), ...)


@every_game
def test_a_missed_ready_check_cancels_the_match_and_refunds_everyone(rules):
    it = sealed(rules, 3).started().when(c.Move(B, "ready")).then(...)
    it.is_silent().then(..., e.MatchCancelled("not_ready"))
    assert (nets(it), it.seats("cashed_out")) == ([0, 0, 0], [True] * 3)


@pytest.mark.parametrize(("seat", "player"), [(0, A), (1, B), (2, C)])
def test_so_does_anyone_who_leaves_before_the_first_round(seat, player):
    it = sealed("ny", 3).started().when(c.Move(B, "ready")).then(...)
    it.when(c.Leave(player)).then(e.PlayerLeft(seat, player), ..., e.MatchCancelled("not_ready"))
    assert nets(it) == [0, 0, 0]


def test_the_time_for_the_ready_check_runs_from_the_start():
    it = sealed("ny", 2)
    it.when(sealing.join(it.match, B)).then(...)
    it.when(sealing.start(it.match), seconds_later=3000).then(...)
    it.when(c.Timeout(), seconds_later=3059.9).refused("not_due")


@pytest.mark.parametrize(("asked", "given"), [(1, 30), (45, 45)])
def test_ready_and_reveal_have_at_least_30_seconds_and_other_turns_do_not(asked, given):
    for it in (
        sealed("ny", 2, turn_seconds=asked).started(),
        sealed("ny", 2, turn_seconds=asked).begun(),
    ):
        it.when(c.Timeout(), seconds_later=given - 0.1).refused("not_due")
        it.when(c.Timeout(), seconds_later=given).then(...)
    to_post = sealed("street", 2, turn_seconds=asked).begun()
    to_post.when(c.Timeout(), seconds_later=asked).then(BankPosted(0, 1))


# A miss before anyone has revealed.


@every_game
@pytest.mark.parametrize("by_leaving", [False, True])
def test_with_two_seats_every_bet_goes_back_and_nobody_wins(rules, by_leaving):
    it = at_the_first_reveal(rules)
    seat = it.match.turn.seat
    it.when(c.Leave(EVERYONE[seat])) if by_leaving else it.is_silent()
    it.then(..., SeatExcused(seat), BetReturned(seat, 10), ..., ended(), ..., e.MatchFinished(()))
    assert (nets(it), it.seats("score"), it.seats("forfeits")) == ([0, 0], [0, 0], [0, 0])


def test_the_next_seat_is_then_the_first():
    it = sealed("ny", 4).begun().is_silent().then(SeatExcused(1), BetReturned(1, 10))
    it.is_silent().then(SeatExcused(2), BetReturned(2, 10)).reveals(3, 0)
    it.when(roll(A), 456).then(
        threw(0, 456),
        settled(3, "banker"),
        ended(),
        e.CashedOut(1, B, 90),
        e.CashedOut(2, C, 90),
        BankPassed(0, 3, "rotation"),
        e.RoundStarted(2, 3),
        BetPlaced(0, 10),
    )
    assert it.match.seats_out() == [1, 2]
    it.when(c.Leave(B)).refused("already_left")


def test_a_street_bank_whose_fades_all_went_back_passes_as_unfaded():
    it = sealed("street", 3).begun().bets(30, 10, 0)
    it.is_silent().then(
        SeatExcused(1),
        BetReturned(1, 10),
        ended(),
        e.CashedOut(1, B, 100),
        BankPassed(0, 2, "unfaded"),
        e.RoundStarted(2, 2),
    )
    assert (it.seats("stack"), it.match.play.to_fade) == ([100, 100, 100], (0,))


def test_in_pot_the_ante_goes_back_and_the_others_play_for_the_rest():
    it = sealed("pot", 3).begun().is_silent().then(SeatExcused(0), BetReturned(0, 10)).reveals(1, 2)
    it.when(roll(B), 123).then(...)
    assert [loser for _, loser, *_ in it.match.game.settlements(it.match, PotWon(2, 20))] == [1]
    it.when(roll(C), 456).then(
        threw(2, 456),
        PotWon(2, 20),
        ended(),
        e.CashedOut(0, A, 50),
        e.RoundStarted(2, 2),
        BetPlaced(2, 10),
        BetPlaced(1, 10),
    )


# A miss after another seat has revealed.


@every_game
def test_it_forfeits_that_round_alone_and_the_other_player_wins(rules):
    it = at_the_first_reveal(rules)
    first = it.match.turn.seat
    it.reveals(first).is_silent().then(SeatForfeited(1 - first), ..., e.MatchFinished((first,)))
    assert (nets(it)[first], it.match.round) == (10, 1)


def test_a_banker_who_forfeits_loses_every_contest_and_the_others_play_on():
    it = at_the_first_reveal("street", 3).reveals(1, 2)
    it.is_silent().then(
        SeatForfeited(0),
        settled(1, "challenger"),
        settled(2, "challenger"),
        ended(),
        e.CashedOut(0, A, 80),
        BankPassed(0, 1, "broken"),
        e.RoundStarted(2, 1),
    )


def test_a_friends_forfeit_does_not_keep_a_bank_from_breaking():
    it = at_the_first_reveal("street", 3).reveals(1).is_silent().then(SeatForfeited(2), ...)
    it.reveals(0).when(roll(A), 123).then(..., BankPassed(0, 1, "broken"), ...)


def test_in_pot_a_forfeited_ante_stays_in():
    it = sealed("pot", 3).begun().reveals(0).is_silent().then(SeatForfeited(1)).reveals(2)
    it.when(roll(A), 456).then(...).when(roll(C), 123).then(threw(2, 123), PotWon(0, 30), ...)


# Leaving.


def test_a_leaver_misses_when_their_turn_to_reveal_comes_and_not_before():
    it = sealed("ny", 3).begun().when(c.Leave(C)).then(e.PlayerLeft(2, C))
    it.when(sealing.move(it.match)).then(..., SeatForfeited(2), settled(2, "banker"))


def test_a_leaver_who_has_revealed_stays_in_the_round_but_cannot_win_the_match():
    it = sealed("ny", 2).begun().reveals(1).when(c.Leave(B)).then(e.PlayerLeft(1, B)).reveals(0)
    it.when(roll(A), 224, 456).then(..., settled(1, "challenger"), ..., e.MatchFinished((0,)))
    assert nets(it) == [-10, 10]


def test_the_bank_passes_over_a_leaver_even_after_a_push():
    it = sealed("ny", 3).begun().reveals(1, 2, 0).when(roll(A), 224).then(...)
    it.when(c.Leave(A)).then(...).when(roll(B), 114).then(..., settled(1, "push"))
    it.when(roll(C), 123).then(..., e.CashedOut(0, A, 70), BankPassed(0, 1, "left"), ...)


def test_in_pot_the_next_round_does_not_begin_with_a_winner_who_left():
    it = sealed("pot", 3).begun().reveals(0, 1, 2)
    it.when(c.Leave(A), 456).then(...).when(roll(B), 123).then(...)
    it.when(roll(C), 123).then(..., PotWon(0, 30), ..., e.RoundStarted(2, 1), ...)


def test_a_seat_that_only_misses_its_throw_stays_in_the_match():
    it = sealed("ny", 2).begun().reveals(1, 0)
    it.is_silent(456).then(threw(0, 456), settled(1, "banker"), ended(), ..., BetPlaced(0, 10))
