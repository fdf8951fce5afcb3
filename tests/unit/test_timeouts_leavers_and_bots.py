import pytest

from ceelo_es.domain.games.banked import BankPassed
from ceelo_es.domain.games.street import BankPosted
from ceelo_es.domain.games.table import BetPlaced
from ceelo_es.domain.ids import bot_id
from ceelo_es.domain.match.commands import Abandon, Join, Leave, Move, Start, Timeout
from ceelo_es.domain.match.events import (
    CashedOut,
    MatchCancelled,
    MatchFinished,
    MatchStarted,
    PlayerLeft,
    PlayerSeated,
    RoundStarted,
    SideBetSettled,
)
from ceelo_es.errors import Invalid
from tests.support.given import (
    MATCH,
    SEED,
    A,
    B,
    C,
    ended,
    given,
    ny,
    roll,
    settled,
    side_bet,
    street,
    table,
    threw,
)


def test_a_turns_deadline_is_turn_seconds_after_the_start_of_the_round():
    round_ = given(ny(turn_seconds=30))
    round_.when(Timeout(), seconds_later=29.999).refused("not_due")
    round_.when(Timeout(), 114, seconds_later=30).then(threw(0, 114))


@pytest.mark.parametrize(
    ("history", "move", "dice"),
    [
        (street(), Move(A, "bank", 5), []),
        (street(3, 50), Move(B, "fade", 5), []),
        (ny(), roll(A), [124]),
    ],
)
def test_a_post_a_fade_or_a_throw_moves_the_deadline(history, move, dice):
    round_ = given(history).when(move, *dice, seconds_later=50).then(...)
    round_.when(Timeout(), seconds_later=109).refused("not_due")


def test_a_side_bet_does_not_move_the_deadline():
    round_ = given(ny()).when(side_bet(1, "trips"), seconds_later=50).then(...)
    round_.when(Timeout(), 114, seconds_later=60).then(threw(0, 114))


def test_the_clock_rolls_to_a_decision_and_takes_only_that_seats_turn():
    round_ = given(street(3, 10, [10])).when(Timeout(), 124, 551, 114, seconds_later=60)
    round_.then(threw(0, 124), threw(0, 551), threw(0, 114))
    assert {event.actor for event in round_.events} == {"clock"}


def test_the_clock_fades_0():
    given(street(3, 50)).when(Timeout(), seconds_later=60).then(BetPlaced(1, 0))


def test_the_clock_lets_a_kept_bank_stand():
    round_ = given(street(2, 50, [10])).when(roll(A), 456).then(...)
    round_.when(Timeout(), seconds_later=60).then(BankPosted(0, 0))


def test_the_clock_posts_1():
    given(street()).when(Timeout(), seconds_later=60).then(BankPosted(0, 1))


def test_a_late_move_stands_if_it_arrives_before_the_clocks():
    round_ = given(street()).when(Move(A, "bank", 40), seconds_later=500).then(BankPosted(0, 40))
    round_.when(Timeout(), seconds_later=500).refused("not_due")


def test_leaving_an_open_match_refunds_the_buy_in_and_the_later_seats_move_down():
    open_ = given(table("street", 3, buy_in=100)).when(Leave(B))
    assert open_.then(CashedOut(1, B, 100), PlayerLeft(1, B)).seats("player") == [A, C]
    open_.when(Join(B)).then(PlayerSeated(2, B, 100, "", False))


def test_the_hosts_leaving_cancels_an_open_match_and_refunds_everyone():
    given(table("street", 2, buy_in=100)).when(Leave(A)).then(
        CashedOut(0, A, 100), CashedOut(1, B, 100), MatchCancelled("host_left")
    )


def test_so_does_an_hour_without_a_start():
    open_ = given(table("street", 1, buy_in=100))
    open_.when(Join(B), seconds_later=3000).then(...)
    open_.when(Timeout(), seconds_later=3599).refused("not_due")
    open_.when(Timeout(), seconds_later=3600).then(
        CashedOut(0, A, 100), CashedOut(1, B, 100), MatchCancelled("expired")
    )


def test_an_open_match_takes_at_most_2000_seatings_and_then_only_its_guests():
    visit = [PlayerSeated(1, B, 0, "", False), CashedOut(1, B, 0), PlayerLeft(1, B)]
    given(table("ny", 1), visit * 1998).when(Join(B)).then(visit[0])
    worn = given(table("ny", 1, seats=3, guests=(C,)), visit * 1999)
    worn.when(Join(B)).refused("limit_reached", "2,000")
    worn.when(Join(C)).then(PlayerSeated(1, C, 0, "", False))


def test_in_ny_the_clock_plays_a_leavers_seat_without_waiting_to_the_end_of_the_match():
    match = given(ny())
    match.when(Leave(A), 456).then(PlayerLeft(0, A), threw(0, 456), ..., BetPlaced(0, 10))
    assert [event.actor for event in match.events[:2]] == [A, "clock"]
    match.when(Leave(A)).refused("already_left")
    match.when(roll(B), 114, 123, 123).then(
        ..., threw(0, 123), settled(0, "banker", banker=1), ..., MatchFinished((1,))
    )


def test_in_street_leaving_is_no_way_out_of_a_bet_and_he_is_cashed_out_as_the_round_ends():
    round_ = given(street(3, 50, [40, 0])).when(Leave(B)).then(PlayerLeft(1, B))
    round_.when(roll(A), 115, 124, 112).then(
        threw(0, 115),
        threw(1, 124),
        threw(1, 112),
        settled(1, "banker", 40),
        ended(),
        CashedOut(1, B, 60),
        RoundStarted(2, 0),
    )


def test_bots_seats_are_kept_for_them():
    given(table("ny", 1, seats=3, bots=2)).when(Join(B)).refused("match_full")


def test_bots_take_the_next_seats_at_the_start_and_act_at_once():
    match = given(table("ny", 1, seats=4, bots=1, stake=5)).when(Start(A, "x"), 124, 114, lot=1)
    match.then(
        PlayerSeated(1, bot_id(MATCH, 1), 45, "", True),
        MatchStarted(("x", "")),
        RoundStarted(1, 1),
        BetPlaced(0, 5),
        threw(1, 124),
        threw(1, 114),
    )
    assert [event.actor for event in match.events] == [A] * 4 + ["bot"] * 2


@pytest.mark.parametrize(("buy_in", "tenth"), [(259, 25), (9, 1)])
def test_a_bot_posts_a_tenth_of_its_stack_and_at_least_1(buy_in, tenth):
    open_ = given(table("street", 1, bots=1, buy_in=buy_in))
    open_.when(Start(A), lot=1).then(..., BankPosted(1, tenth))


def test_a_bot_lets_a_kept_bank_stand():
    match = given(table("street", 1, bots=1, buy_in=100)).when(Start(A), lot=1).then(...)
    match.when(Move(A, "fade", 5), 456).then(..., RoundStarted(2, 1), BankPosted(1, 0))


@pytest.mark.parametrize(("buy_in", "bank", "fade"), [(200, 50, 20), (200, 7, 7), (5, 5, 1)])
def test_a_bot_fades_a_tenth_of_its_stack_at_least_1_and_within_what_is_allowed(buy_in, bank, fade):
    given(street(1, bots=1, buy_in=buy_in)).when(Move(A, "bank", bank)).then(
        BankPosted(0, bank), BetPlaced(1, fade)
    )


def test_who_plays_human_or_bot_never_changes_the_odds():
    for people, bots in ((2, 0), (1, 1)):
        round_ = given(street(people, 10, [10], bots=bots)).when(side_bet(1, "wins")).then(...)
        assert round_.events[0].data.odds == "307/291"


def test_a_match_with_a_bot_has_a_buy_in_of_at_most_1000():
    assert table("street", 1, bots=1, buy_in=1000)[0].options.buy_in == 1000
    for rules, asked in (("street", {"buy_in": 1001}), ("ny", {"stake": 334})):
        with pytest.raises(Invalid, match="at most 1,000"):
            table(rules, 1, bots=1, **asked)


def test_a_round_closes_in_order_refunds_end_leavers_bank_next_round():
    round_ = given(street(3, 10, [10]), PlayerLeft(2, C)).when(side_bet(1, "trips")).then(...)
    round_.when(roll(A), 123).then(
        threw(0, 123),
        settled(1, "challenger"),
        SideBetSettled("new", "refunded", 100),
        ended(),
        CashedOut(2, C, 100),
        BankPassed(0, 1, "broken"),
        RoundStarted(2, 1),
    )


@pytest.mark.parametrize(("history", "each"), [(street(2, 50, [10]), 100), (ny(), 30)])
def test_cancelling_in_play_refunds_every_bet_and_settles_no_contest(history, each):
    given(history).when(side_bet(1, "wins")).then(...).when(Abandon()).then(
        SideBetSettled("new", "refunded", 100),
        CashedOut(0, A, each),
        CashedOut(1, B, each),
        MatchCancelled("restored", SEED),
    )
