from collections import Counter
from fractions import Fraction as F
from itertools import permutations

import pytest

from ceelo_es.domain.games import contest_odds, odds, rolls
from ceelo_es.domain.games.contest import Terms
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.commands import Move
from ceelo_es.domain.match.decide import decide
from ceelo_es.domain.match.events import SideBetPlaced, SideBetSettled
from tests.support.given import ScriptedDice, given, metadata_of, ny, side_bet, street, threw


def by_the_table(dice):
    low, middle, high = sorted(dice)
    if low == high:
        return "trips"
    if middle in (low, high):
        odd = high if low == middle else low
        return {1: "pair_one", 6: "pair_six"}.get(odd, "point")
    return {(4, 5, 6): "four_five_six", (1, 2, 3): "one_two_three"}.get(
        (low, middle, high), "no_point"
    )


def test_all_216_rolls_read_as_the_table_says():
    assert len(set(rolls.THROWS)) == 216
    assert {dice: by_the_table(dice) for dice in rolls.THROWS} == rolls.RESULT_OF
    assert Counter(rolls.RESULT_OF.values()) == {
        "four_five_six": 6,
        "trips": 6,
        "pair_six": 15,
        "point": 60,
        "pair_one": 15,
        "one_two_three": 6,
        "no_point": 108,
    }


def test_order_never_matters_and_the_odd_die_is_the_point():
    assert {rolls.odd_die(dice) for dice in permutations((5, 5, 4))} == {4}
    for dice in rolls.THROWS:
        assert len({rolls.RESULT_OF[order] for order in permutations(dice)}) == 1


@pytest.mark.parametrize(
    ("rerolled", "aces_push", "row"),
    [
        (False, False, (F(307, 648), F(97, 216), F(25, 324), F(2, 81))),
        (False, True, (F(301, 648), F(97, 216), F(7, 81), F(5, 324))),
        (True, False, (F(307, 558), F(67, 186), F(25, 279), F(53, 279))),
        (True, True, (F(301, 558), F(67, 186), F(28, 279), F(50, 279))),
    ],
)
def test_the_exact_chances_of_one_contest(rerolled, aces_push, row):
    terms = Terms(ace_rerolled=rerolled, triple_aces_push=aces_push)
    assert contest_odds.before_the_banker(terms, None) == row


WAYS_BY_RANK = Counter(rolls.RANK_OF.values())
EXAMPLES = {rank: "".join(map(str, dice)) for dice, rank in rolls.RANK_OF.items()}


def expected_payout(match, known=None):
    """Plays out every way that the round can go, through the real rules."""
    known = {} if known is None else known
    if match.play in known:
        return known[match.play]
    total, ways = F(0), 0
    for rank, count in WAYS_BY_RANK.items():
        roll = Move(match.seats[match.turn.seat].player, "roll")
        after, steps = decide(match, roll, ScriptedDice([EXAMPLES[rank]], 0), metadata_of("", 0))
        facts = [event.data for _, event in steps]
        payouts = [fact.payout for fact in facts if isinstance(fact, SideBetSettled)]
        if not payouts and after.play == match.play:
            continue  # The seat throws again, and its chances are the same.
        ways += count
        total += count * (payouts[0] if payouts else expected_payout(after, known))
    known[match.play] = total / ways
    return total / ways


def assert_offers_are_fair(history):
    offers = side_bets.offers(given(*history).match)
    for seat, on, against in offers:
        amount = against.denominator  # Then nothing is rounded.
        bet = SideBetPlaced("bet", "wen", seat, on, amount, odds.as_text(against))
        assert expected_payout(given(*history, bet).match) == amount, (seat, on)
    return {on for _, on, _ in offers}


@pytest.mark.parametrize("point", [None, 2, 3, 4, 5])
@pytest.mark.parametrize(
    "round_",
    [
        ny(),
        street(2, 10, [10], triple_aces_push=True),
        street(3, 10, [10]),
        street(3, 10, [5, 5], triple_aces_push=True),
        street(3, 10, [10], banker_ace="loses"),
    ],
)
def test_every_side_bets_expected_gain_is_zero_before_rounding(round_, point):
    history = [round_, *([threw(0, f"66{point}")] if point else [])]
    assert assert_offers_are_fair(history) == set(odds.SIDE_BETS)


@pytest.mark.parametrize(
    "history",
    [
        [ny(preset="chinchiro")],
        [ny(max_throws=3), threw(0, 124), threw(0, 124)],
        [ny(3, max_throws=3), threw(0, 124), threw(0, 664), threw(1, 124)],
        [ny(max_throws=2, ranked=True, ties="banker"), threw(0, 124), threw(0, 124)],
        [ny(ranked=True), threw(0, 222)],
        [street(3, 10, [10], max_throws=2), threw(0, 661)],
    ],
)
def test_a_side_bet_is_priced_by_the_throws_that_are_left(history):
    assert assert_offers_are_fair(history) == set(odds.SIDE_BETS)


@pytest.mark.parametrize("bankers_throw", [456, 123])
def test_a_contest_that_only_one_side_can_win_takes_no_bets(bankers_throw):
    history = [ny(ranked=True), threw(0, bankers_throw)]
    assert assert_offers_are_fair(history) == set(rolls.DECISIVE)
    given(*history).when(side_bet(1, "wins")).refused("bet_not_offered", "Only one side")
