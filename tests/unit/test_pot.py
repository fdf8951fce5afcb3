"""`pot`, a sentence of docs/reference/rules.md at a time."""

from fractions import Fraction
from itertools import pairwise, product

import pytest

from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.pot import PotWon, ShootoutStarted
from ceelo_es.domain.games.pot_odds import chance_of_a_shootout
from ceelo_es.domain.games.table import BetPlaced
from ceelo_es.domain.ids import bot_id
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.commands import Abandon, Join, Leave, Move, Start, Timeout
from ceelo_es.domain.match.events import (
    CashedOut,
    MatchCancelled,
    MatchFinished,
    MatchStarted,
    PlayerLeft,
    PlayerSeated,
    RoundStarted,
    SideBetPlaced,
    SideBetSettled,
)
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.narration import narrate
from ceelo_es.errors import Invalid
from tests.support.given import (
    EVERYONE,
    MATCH,
    SEED,
    WATCHER,
    A,
    B,
    C,
    D,
    ended,
    given,
    roll,
    side_bet,
    started,
    table,
    threw,
)

BEST_FIRST = [456, 666, 555, 444, 333, 222, 111, 116, 665, 114, 663, 112, 661, 123]


def pot(people=2, first=0, round=1, stake=10, **asked):
    """A round with its antes in."""
    antes = [BetPlaced((first + step) % people, stake) for step in range(people)]
    return [*started("pot", people, first, round, stake=stake, **asked), *antes]


def throws(*digits):
    """One for each seat from 0."""
    return [threw(seat, dice) for seat, dice in enumerate(digits)]


def test_by_default_it_is_5_rounds_for_no_stake():
    options = table("pot", 2)[0].options
    assert (options.rounds, options.stake, options.buy_in) == (5, 0, 0)


def test_a_match_is_1_to_100_rounds():
    given(pot(rounds=1), throws(456)).when(roll(B), 123).then(..., MatchFinished((0,)))
    given(pot(rounds=100, round=99), throws(456)).when(roll(B), 123).then(
        ..., RoundStarted(100, 0), ...
    )
    for rounds in (0, 101):
        with pytest.raises(Invalid, match="from 1 to 100"):
            table("pot", 2, rounds=rounds)


def test_the_buy_in_is_the_stake_times_the_rounds_and_at_most_10_to_the_8():
    given(table("pot", 1, seats=8, stake=10, rounds=7)).when(Join(B)).then(
        PlayerSeated(1, B, 70, "", False)
    )
    assert table("pot", 2, stake=10**6, rounds=100)[0].options.buy_in == 10**8
    with pytest.raises(Invalid, match=r"stake: .* at most 100,000,000"):
        table("pot", 2, stake=10**6 + 1, rounds=100)


def test_every_seat_antes_into_one_pot_in_throwing_order():
    round_ = given(table("pot", 3, stake=10)).when(Start(A), lot=1)
    round_.then(..., RoundStarted(1, 1), BetPlaced(1, 10), BetPlaced(2, 10), BetPlaced(0, 10))
    assert (round_.seats("stack"), round_.seats("bet")) == ([40] * 3, [10] * 3)
    assert round_.match.game.figures(round_.match) == (30, 0, None, None)


def test_each_seat_throws_in_turn_clockwise():
    round_ = given(pot(3, first=2))
    round_.when(roll(A)).refused("not_your_turn", "seat 2")
    round_.when(Move(C, "fade", 1)).refused("wrong_action")
    round_.when(roll(C), 114).then(threw(2, 114))
    round_.when(roll(B)).refused("not_your_turn", "seat 0")
    round_.when(roll(A), 112).then(threw(0, 112))


def test_a_seat_throws_until_it_has_a_result():
    round_ = given(pot(), [threw(0, 124)] * 50).when(roll(A), 135).then(threw(0, 135))
    round_.when(roll(B)).refused("not_your_turn")


def test_ruling_everyone_throws_even_after_a_456():
    round_ = given(pot(3)).when(roll(A), 456).then(threw(0, 456))
    round_.when(roll(B), 123).then(threw(1, 123))
    round_.when(roll(C), 456).then(threw(2, 456), ShootoutStarted((0, 2)))


def test_the_first_to_throw_is_drawn_as_a_first_banker_is():
    given(table("pot", 4)).when(Start(A), lot=3).then(
        MatchStarted(("",) * 4), RoundStarted(1, 3), ...
    )


def test_after_that_the_last_pots_winner_goes_first():
    given(pot(3), throws(112, 115)).when(roll(C), 113).then(
        ..., ended(), RoundStarted(2, 1), BetPlaced(1, 10), BetPlaced(2, 10), BetPlaced(0, 10)
    )


def test_the_best_result_takes_the_pot_and_one_score_point():
    round_ = given(pot(3), throws(112, 115)).when(roll(C), 113)
    round_.then(threw(2, 113), PotWon(1, 30), ended(), ...)
    assert round_.seats("score") == [0, 1, 0]
    assert [round_.match.cash_of(seat) for seat in range(3)] == [40, 70, 40]


@pytest.mark.parametrize(("better", "worse"), list(pairwise(BEST_FIRST)))
def test_from_best_to_worst_456_trips_a_pair_by_its_odd_die_and_123(better, worse):
    given(pot(), throws(better)).when(roll(B), worse).then(threw(1, worse), PotWon(0, 20), ...)
    given(pot(), throws(worse)).when(roll(B), better).then(threw(1, better), PotWon(1, 20), ...)


def test_the_pair_itself_does_not_count():
    given(pot(), throws(664)).when(roll(B), 141).then(threw(1, 141), ShootoutStarted((0, 1)))


def test_seats_that_tie_for_best_throw_again_in_the_same_order():
    round_ = given(pot(4, first=2), threw(2, 115), threw(3, 114), threw(0, 225))
    round_.when(roll(B), 335).then(threw(1, 335), ShootoutStarted((2, 0, 1)))
    round_.when(roll(D)).refused("not_your_turn", "seat 2")
    round_.when(roll(C), 123).then(threw(2, 123))
    round_.when(roll(A), 112).then(threw(0, 112))
    # Seat 3's four is better than all of these, but it is out.
    round_.when(roll(B), 113).then(threw(1, 113), PotWon(1, 40), ...)


def test_a_tie_below_the_best_is_no_shootout():
    given(pot(3), throws(114, 224)).when(roll(C), 115).then(threw(2, 115), PotWon(2, 30), ...)


def test_they_throw_again_until_one_is_best():
    round_ = given(pot(3), throws(111, 111, 111), ShootoutStarted((0, 1, 2)), throws(112, 114))
    round_.when(roll(C), 224).then(threw(2, 224), ShootoutStarted((1, 2)))
    round_.when(roll(B), 123).then(threw(1, 123))
    round_.when(roll(C), 661).then(threw(2, 661), PotWon(2, 30), ...)


def test_ruling_a_shootout_takes_no_new_ante():
    round_ = given(pot(), throws(114)).when(roll(B), 224)
    assert round_.then(threw(1, 224), ShootoutStarted((0, 1))).seats("bet") == [10, 10]
    round_.when(roll(A), 456).then(threw(0, 456))
    round_.when(roll(B), 123).then(threw(1, 123), PotWon(0, 20), ...)


def won_by_seat_1(people, **asked):
    first_round = [*pot(people, **asked), PotWon(1, 10 * people), ended()]
    return [*first_round, *pot(people, round=2, **asked)[-people - 1 :]]


def test_the_highest_score_wins_the_match():
    given(won_by_seat_1(2, rounds=2), throws(123)).when(roll(B), 456).then(
        ..., ended(2), CashedOut(0, A, 0), CashedOut(1, B, 40), MatchFinished((1,))
    )


def test_tied_leaders_share_it():
    given(won_by_seat_1(3, rounds=2), throws(456, 123)).when(roll(C), 123).then(
        ..., MatchFinished((0, 1))
    )


def test_the_clock_throws_to_a_result_for_that_seat_alone():
    round_ = given(pot(3))
    round_.when(Timeout(), seconds_later=59).refused("not_due")
    round_.when(Timeout(), 124, 135, 661, seconds_later=60).then(
        threw(0, 124), threw(0, 135), threw(0, 661)
    )


def test_the_clock_stops_when_the_seat_that_it_played_for_wins_and_is_first_again():
    given(pot(), throws(123)).when(Timeout(), 456, seconds_later=60).then(
        threw(1, 456),
        PotWon(1, 20),
        ended(),
        RoundStarted(2, 1),
        BetPlaced(1, 10),
        BetPlaced(0, 10),
    )


def test_the_clock_plays_a_leavers_seat_at_once_to_the_end_and_it_can_win():
    match = given(pot(rounds=2)).when(Leave(A), 456).then(PlayerLeft(0, A), threw(0, 456))
    match.when(roll(B), 123, 666).then(..., BetPlaced(0, 10), BetPlaced(1, 10), threw(0, 666))
    match.when(roll(B), 123).then(..., CashedOut(0, A, 40), CashedOut(1, B, 0), MatchFinished((0,)))


def test_bots_ante_and_throw_at_once_and_their_buy_in_is_at_most_1000():
    given(table("pot", 1, bots=1, stake=200)).when(Start(A), 124, 114, lot=1).then(
        PlayerSeated(1, bot_id(MATCH, 1), 1000, "", True),
        ...,
        BetPlaced(1, 200),
        BetPlaced(0, 200),
        threw(1, 124),
        threw(1, 114),
    )
    with pytest.raises(Invalid, match=r"stake: .* at most 1,000"):
        table("pot", 1, bots=1, stake=201)


def test_a_side_bet_is_on_a_seats_next_result_only():
    round_ = given(pot())
    for on in ("wins", "loses"):
        round_.when(side_bet(1, on)).refused("bet_not_offered")
    round_.when(side_bet(1, "pair_six")).then(
        SideBetPlaced("new", WATCHER, 1, "pair_six", 100, "31/5")
    )
    round_.when(roll(A), 226).then(threw(0, 226))
    round_.when(roll(B), 124).then(threw(1, 124))
    round_.when(roll(B), 116).then(
        threw(1, 116), SideBetSettled("new", "won", 720), ShootoutStarted((0, 1))
    )


def test_only_while_it_has_no_result_yet_in_this_turn_of_the_table_or_shootout():
    def on_offer(*history):
        return sorted({seat for seat, _, _ in side_bets.offers(given(pot(3), *history).match)})

    assert on_offer(throws(124)) == [0, 1, 2]
    assert on_offer(throws(115)) == [1, 2]
    shootout = [*throws(115, 112, 225), ShootoutStarted((0, 2))]
    assert (on_offer(shootout), on_offer(shootout, throws(114))) == ([0, 2], [2])
    given(pot(), throws(115)).when(side_bet(0, "trips")).refused("bet_not_offered")


def outcomes(seats):
    """Through the real rules: the chance that each seat wins at once, and of a shootout."""
    ways = {digits: 15 if len(set(str(digits))) == 2 else 1 for digits in BEST_FIRST}
    ways |= {456: 6, 123: 6}
    assert sum(ways.values()) == 216 - list(rolls.RESULT_OF.values()).count("no_point")
    found = dict.fromkeys([*range(seats), "shootout"], Fraction(0))
    for *earlier, last in product(ways, repeat=seats):
        round_ = given(pot(seats), throws(*earlier)).when(roll(EVERYONE[seats - 1]), last)
        chance = Fraction(ways[last], 108**seats)
        for digits in earlier:
            chance *= ways[digits]
        found[getattr(round_.then(...).events[1].data, "seat", "shootout")] += chance
    return found


@pytest.mark.parametrize("seats", [2, 3])
def test_each_seats_chance_of_a_pot_is_the_same(seats):
    """A shootout is the same game among fewer, so it is enough that the first turn is even."""
    found = outcomes(seats)
    assert found.pop("shootout") == chance_of_a_shootout(seats, None, False)
    assert len(set(found.values())) == 1


def test_two_seats_go_to_a_shootout_119_times_in_972():
    assert chance_of_a_shootout(2, None, False) == Fraction(119, 972)


def test_eight_seats_make_one_pot_and_seven_settlements():
    round_ = given(pot(8, first=5), [threw(seat % 8, 112) for seat in range(5, 12)])
    before = round_.match
    round_.when(roll(EVERYONE[4]), 113).then(threw(4, 113), PotWon(4, 80), ...)
    assert before.game.settlements(before, PotWon(4, 80)) == [
        (4, loser, "banker", 10, 1) for loser in (5, 6, 7, 0, 1, 2, 3)
    ]


def test_cancelling_in_play_gives_back_every_ante():
    given(pot(), throws(456)).when(Abandon()).then(
        CashedOut(0, A, 50), CashedOut(1, B, 50), MatchCancelled("restored", SEED)
    )


def test_the_tables_talk():
    scene, told = given(table("pot", 3, stake=10)), []
    names = {A: "Ada", B: "Ben", C: "Cy"}
    for command, dice in (
        (Start(A), []),
        (roll(A), [525]),
        (roll(B), [123]),
        (roll(C), [332]),
        (Timeout(), [456]),
        (roll(C), [111]),
    ):
        match = scene.match
        for event in scene.when(command, *dice, seconds_later=60 * len(told)).then(...).events:
            told.append(narrate(match, event, names))
            match = evolve(match, event)
    assert told[:14] == [
        "The match starts. The seeds for the dice are fixed, "
        "and the first to throw is drawn at random.",
        "Round 1: Ada throws first.",
        "Ada antes 10.",
        "Ben antes 10.",
        "Cy antes 10.",
        "Ada rolls 2-5-5: a pair and a two.",
        "Ben rolls 1-2-3: the worst result.",
        "Cy rolls 2-3-3: a pair and a two.",
        "Ada's 2-5-5 and Cy's 2-3-3 tie for best. They throw again for the same pot: a shootout.",
        "The clock, playing for Ada, rolls 4-5-6: the best result.",
        "Cy rolls 1-1-1: trips.",
        "Ada and Cy tied for best. In their shootout, Ada's 4-5-6 takes the pot of 30. "
        "The next best is Cy's 1-1-1.",
        "Round 1 ends, and the server reveals its seed.",
        "Round 2: Ada throws first.",
    ]
