import pytest

from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.commands import Leave
from ceelo_es.domain.match.events import PlayerLeft, SideBetPlaced, SideBetSettled
from tests.support.given import (
    WATCHER,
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


def placed(seat, on, odds, amount=100, player=WATCHER, bet="new"):
    return SideBetPlaced(bet, player, seat, on, amount, odds)


def paid(outcome, payout):
    return SideBetSettled("new", outcome, payout)


@pytest.mark.parametrize("player", [B, WATCHER])
def test_any_player_seated_or_watching_may_bet_on_a_seat(player):
    given(ny()).when(side_bet(0, "trips", player=player)).then(
        placed(0, "trips", "17/1", player=player)
    )


def test_not_on_his_own():
    given(ny()).when(side_bet(1, "loses", player=B)).refused("own_seat")
    assert {seat for seat, _, _ in side_bets.offers(given(ny()).match, B)} == {0}


def test_from_when_a_rounds_bets_are_down_until_it_ends():
    given(table("ny", 2)).when(side_bet(0, "trips")).refused("not_started")
    given(street(3, 50, [10])).when(side_bet(1, "wins")).refused("betting_closed")
    given(street(3, 50, [10, 0])).when(side_bet(0, "trips")).then(placed(0, "trips", "17/1"))
    given(ny(round=2)).when(side_bet(0, "trips", round=1)).refused("round_over")


@pytest.mark.parametrize(
    ("on", "odds"),
    [
        ("four_five_six", "17/1"),
        ("trips", "17/1"),
        ("pair_six", "31/5"),
        ("point", "4/5"),
        ("pair_one", "31/5"),
        ("one_two_three", "17/1"),
    ],
)
def test_ruling_the_house_books_a_result_at_the_exact_odds_against_it(on, odds):
    given(ny()).when(side_bet(1, on)).then(placed(1, on, odds))


@pytest.mark.parametrize(
    ("history", "on", "odds"),
    [
        (ny(), "wins", "307/291"),
        (ny(), "loses", "291/307"),
        (street(3, 10, [10]), "wins", "307/201"),
        (street(3, 10, [10], triple_aces_push=True), "wins", "301/201"),
        ([*ny(), threw(0, 115)], "wins", "22/9"),
        ([*ny(), threw(0, 112)], "wins", "7/24"),
    ],
)
def test_wins_and_loses_are_priced_on_the_rules_the_options_and_the_point(history, on, odds):
    given(history).when(side_bet(1, on)).then(placed(1, on, odds))


def test_ruling_winnings_are_rounded_down():
    bet = placed(0, "point", "4/5", amount=9)
    given(ny(), bet).when(roll(A), 114).then(threw(0, 114), paid("won", 16))


def test_a_result_is_settled_by_that_seats_next_roll_that_is_not_no_point():
    round_ = given(ny(3), placed(1, "trips", "17/1"))
    round_.when(roll(A), 114).then(threw(0, 114))
    round_.when(roll(B), 124).then(threw(1, 124))
    round_.when(roll(B), 115).then(threw(1, 115), paid("lost", 0), settled(1, "challenger"))


def test_a_bankers_ace_settles_a_result_though_he_rolls_again():
    round_ = given(street(3, 10, [10]), placed(0, "pair_one", "31/5"))
    round_.when(roll(A), 551).then(threw(0, 551), paid("won", 720))


def test_a_result_is_refunded_if_the_round_ends_without_that_roll():
    given(ny(), placed(1, "trips", "17/1")).when(roll(A), 456).then(
        threw(0, 456), settled(1, "banker"), paid("refunded", 100), ended(), ...
    )


@pytest.mark.parametrize(
    ("on", "dice", "outcome", "result"),
    [
        ("wins", 115, "challenger", paid("won", 200)),
        ("wins", 112, "banker", paid("lost", 0)),
        ("loses", 112, "banker", paid("won", 200)),
        ("loses", 115, "challenger", paid("lost", 0)),
        ("wins", 114, "push", paid("refunded", 100)),
        ("loses", 114, "push", paid("refunded", 100)),
    ],
)
def test_wins_and_loses_are_settled_by_that_contest_and_refunded_on_a_push(
    on, dice, outcome, result
):
    round_ = given(ny(3), threw(0, 224), placed(1, on, "1/1"))
    round_.when(roll(B), dice).then(threw(1, dice), settled(1, outcome), result)


def test_a_bet_is_refused_if_its_winnings_would_round_to_0():
    given(ny()).when(side_bet(0, "point", 1)).refused("amount_out_of_range", "from 2 to")
    given(ny()).when(side_bet(0, "point", 2)).then(placed(0, "point", "4/5", 2))


def test_a_bet_is_refused_on_a_seat_that_cannot_roll_any_more():
    round_ = given(street(4, 50, [10, 10, 0]), threw(0, 114), threw(1, 123), settled(1, "banker"))
    for seat in (0, 1, 3, 7):
        round_.when(side_bet(seat, "trips")).refused("bet_not_offered")


def test_wins_or_loses_is_refused_on_a_seat_with_no_open_contest():
    given(ny()).when(side_bet(0, "wins")).refused("bet_not_offered")
    given(street(3, 50, [10, 0])).when(side_bet(2, "loses")).refused("bet_not_offered")


def test_side_bets_never_change_a_score_or_the_play():
    plain = given(ny(3)).when(roll(A), 456).then(...).match
    betted = given(ny(3), placed(1, "loses", "1/1", player=C)).when(roll(A), 456).then(...).match
    assert (betted.seats, betted.turn, betted.play) == (plain.seats, plain.turn, plain.play)


def test_a_bet_at_odds_that_have_changed_is_refused():
    pointed = given(ny(), threw(0, 115))
    pointed.when(side_bet(1, "wins", odds="307/291")).refused("odds_changed", "22/9")
    pointed.when(side_bet(1, "wins", odds="44/18")).then(placed(1, "wins", "22/9"))


def test_leaving_moves_no_side_bets_odds():
    round_ = given(street(3, 10, [10]))
    before = side_bets.offers(round_.match)
    assert side_bets.offers(round_.when(Leave(C)).then(PlayerLeft(2, C)).match) == before


@pytest.mark.parametrize(
    ("rounds", "each", "by_one", "limit"),
    [(1, 20, True, "20 side bets by one"), (1, 200, False, "200 side"), (25, 200, False, "5,000")],
)
def test_the_limits_on_side_bets(rounds, each, by_one, limit):
    def history(short_by):
        events = ny()
        for number in range(rounds * each - short_by):
            player = WATCHER if by_one else f"w{number}"
            events += [placed(0, "trips", "17/1", player=player), paid("lost", 0)]
            if rounds > 1 and number % each == 100:
                events += ny()[-2:]  # a new round
        return events

    given(history(0)).when(side_bet(0, "trips")).refused("limit_reached", limit)
    given(history(1)).when(side_bet(0, "trips")).then(placed(0, "trips", "17/1"))
