"""Missed reveals in stored sealed matches of revisions 1 and 2, which play on as before."""

import pytest

from ceelo_es.domain.games.banked import BankPassed
from ceelo_es.domain.games.pot import PotWon
from ceelo_es.domain.games.table import SeatForfeited, Turn
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from tests.support import sealing
from tests.support.given import (
    A,
    B,
    C,
    ended,
    roll,
    settled,
    threw,
)
from tests.support.given_sealed import sealed

pytestmark = pytest.mark.usefixtures("older_rules")


def test_there_is_no_ready_check_and_no_least_time_for_a_reveal():
    it = sealed("ny", 2, turn_seconds=1).started()
    it.when(c.Timeout(), seconds_later=1).then(SeatForfeited(1), settled(1, "banker"), ...)
    assert (it.match.round, it.seats("cashed_out")) == (2, [False, False])


def test_a_link_is_held_to_the_latest_however_many_rounds_back():
    it = sealed("pot", 2).begun(1)
    for _ in range(3):
        it.is_silent().then(...)
        it.reveals(0)
    assert (it.match.round, it.seats("forfeits")) == (4, [0, 3])
    it.when(sealing.move(it.match), seconds_later=999).then(...)
    assert it.match.turn == Turn(0, "roll")


def test_a_forfeit_waits_for_the_deadline():
    sealed("ny", 2).begun().when(c.Timeout(), seconds_later=59.9).refused("not_due")


def test_a_challenger_who_forfeits_loses_the_contest_and_the_rest_play_on():
    it = sealed("ny", 4).begun().reveals(1)
    it.is_silent().then(SeatForfeited(2), settled(2, "banker"))
    assert (it.seats("score"), it.seats("stack")) == ([1, 0, 0, 0], [80, 80, 80, 80])
    it.reveals(3, 0).when(roll(A), 123).then(
        threw(0, 123), settled(1, "challenger"), settled(3, "challenger"), ended(), ...
    )


def test_a_banker_who_forfeits_loses_every_open_contest_with_no_throw():
    it = sealed("street", 3).begun().bets(30, 10, 15).reveals(1, 2)
    it.is_silent().then(
        SeatForfeited(0),
        settled(1, "challenger", 10),
        settled(2, "challenger", 15),
        ended(),
        BankPassed(0, 1, "broken"),
        ...,
    )
    assert (it.seats("stack"), it.seats("score")) == ([75, 110, 115], [0, 1, 1])


def test_with_no_contest_left_the_banker_does_not_reveal_and_keeps_the_bank():
    it = sealed("street", 3).begun().bets(30, 10, 15).is_silent().then(...)
    it.is_silent().then(SeatForfeited(2), settled(2, "banker", 15), ended(), e.RoundStarted(2, 0))
    assert it.match.play.bank == 55


def test_a_friends_forfeit_does_not_keep_a_bank_from_breaking():
    it = sealed("street", 3).begun().bets(30, 1, 15).is_silent().then(...).reveals(2, 0)
    it.when(roll(A), 123).then(..., ended(), BankPassed(0, 1, "broken"), ...)


def test_in_pot_the_ante_stays_in_and_the_seat_does_not_throw():
    it = sealed("pot", 3).begun().is_silent().then(SeatForfeited(0)).reveals(1, 2)
    assert sealing.state_of(it.match)["out"] == [0]
    it.when(roll(B), 123).then(...).when(roll(C), 456).then(threw(2, 456), PotWon(2, 30), ...)


def test_one_seat_alone_takes_the_pot_with_no_reveal_and_no_throw():
    it = sealed("pot", 3).begun().is_silent().then(...)
    it.is_silent().then(SeatForfeited(1), PotWon(2, 30), ended(), e.RoundStarted(2, 2), ...)
    assert it.seats("score") == [0, 0, 1]


def test_a_leaver_forfeits_when_their_turn_to_reveal_comes_and_not_before():
    it = sealed("ny", 3).begun().when(c.Leave(C)).then(e.PlayerLeft(2, C))
    it.when(sealing.move(it.match)).then(..., SeatForfeited(2), settled(2, "banker"))
    assert [event.actor for event in it.events] == [B, "clock", "clock"]


def test_a_link_stands_once_revealed_and_the_clock_throws():
    it = sealed("ny", 2).begun().reveals(1).when(c.Leave(B)).then(e.PlayerLeft(1, B)).reveals(0)
    it.when(roll(A), 224, 456).then(threw(0, 224), threw(1, 456), settled(1, "challenger"), ...)
    late = sealed("ny", 2).begun().reveals(1, 0)
    late.is_silent(456).then(threw(0, 456), settled(1, "banker"), ...)
