"""Each house rule: what it decides, what it pays, and how it is explained."""

import pytest

from ceelo_es.domain.games import registry
from ceelo_es.domain.games.banked import BankPassed, ContestSettled
from ceelo_es.domain.games.house_rules import Payouts
from ceelo_es.domain.games.ny import NewYorkRevision3
from ceelo_es.domain.games.options import Preset
from ceelo_es.domain.games.pot import PotWon, ShootoutStarted
from ceelo_es.domain.games.table import BetPlaced, DiceRolled, SeatForfeited
from ceelo_es.domain.match import narration
from ceelo_es.domain.match.commands import Timeout
from ceelo_es.domain.match.events import SideBetPlaced, SideBetSettled
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.errors import Invalid
from tests.support.given import (
    EVERYONE,
    WATCHER,
    given,
    ny,
    roll,
    settled,
    started,
    street,
    threw,
)
from tests.support.given_sealed import sealed

NAMES = {player: player.title() for player in (*EVERYONE, WATCHER)}


def bust(seat):
    return DiceRolled(seat, (1, 2, 4), "no_point", bust=True)


def pot(people=3, **asked):
    antes = [BetPlaced(seat, 10) for seat in range(people)]
    return [*started("pot", people, 0, 1, stake=10, **asked), *antes]


def play(history, *throws):
    """Makes the throws in turn. Returns the last one's events, and the sentences for them."""
    round_ = given(history)
    for digits in throws:
        match = round_.match
        round_.when(roll(EVERYONE[match.turn.seat]), digits).then(...)
    sentences = []
    for event in round_.events:
        sentences.append(narration.narrate(match, event, NAMES))
        match = evolve(match, event)
    return [event.data for event in round_.events], sentences


def choose(rules="ny", **asked):
    return registry.newest(rules).choose_options(asked)


def test_a_banker_who_is_bust_loses_every_contest():
    events, says = play(ny(3, max_throws=3), 124, 135, 124)
    assert events[:3] == [bust(0), settled(1, "challenger"), settled(2, "challenger")]
    assert says[:2] == [
        "Ada rolls 1-2-4: no point after 3 throws, which is a bust.",
        "Ben wins 10 from Ada: the banker is bust, and loses outright.",
    ]


def test_each_seat_has_its_own_count_of_throws():
    round_ = ny(3, max_throws=2)
    events, says = play(round_, 124, 664, 124)
    assert (events, says) == ([threw(1, 124)], ["Ben rolls 1-2-4: no point, 1 throw left."])
    assert play(round_, 124, 664, 124, 124)[0] == [bust(1), settled(1, "banker")]
    assert play(round_, 124, 664, 124, 124, 124)[0] == [threw(2, 124)]


def test_the_prompt_counts_the_throws_and_names_the_throw_to_beat():
    def prompt(*history):
        match = given(*history).match
        return narration.prompt(match, match.turn)

    assert prompt(ny()) == "Your roll. You are the banker."
    assert prompt(ny(max_throws=3), threw(0, 664), threw(1, 124)) == (
        "No point. Roll again: throw 2 of 3. Beat the point of 4."
    )
    assert prompt(ny(ranked=True), threw(0, 222)) == "Your roll. Beat the banker's 2-2-2."
    assert prompt(street(3, 10, [10]), threw(0, 661)) == "That does not count. Roll again."


def test_the_clock_stops_at_the_limit():
    given(ny(max_throws=2)).when(Timeout(), 124, 124, seconds_later=60).then(
        threw(0, 124), bust(0), settled(1, "challenger"), ...
    )


def test_a_bankers_rerolled_ace_uses_a_throw_and_loses_if_it_was_the_last():
    round_ = street(3, 10, [10], max_throws=2)
    assert play(round_, 661)[0] == [threw(0, 661)]
    assert play(round_, 661, 124)[0][:2] == [bust(0), settled(1, "challenger")]
    events, says = play(round_, 124, 661)
    assert events[:2] == [threw(0, 661), settled(1, "challenger")]
    assert says[0] == "Ada rolls 1-6-6: a pair and a one, with no throw left to roll it again."


@pytest.mark.parametrize(
    ("on", "outcome", "payout"), [("trips", "refunded", 5), ("loses", "won", 10)]
)
def test_a_bust_refunds_a_bet_on_a_result_and_decides_one_on_the_contest(on, outcome, payout):
    bet = SideBetPlaced("bet", WATCHER, 1, on, 5, "1/1")
    events, says = play([*ny(max_throws=1), threw(0, 664), bet], 124)
    assert SideBetSettled("bet", outcome, payout) in events
    assert outcome != "refunded" or says[1].endswith("is refunded: Ben is bust.")


BEST_FIRST = (456, 666, 222, 111, 116, 665, 112, 661, 124, 123)


def test_with_ranked_nothing_is_outright_and_the_higher_rank_wins():
    for high, bankers in enumerate(BEST_FIRST):
        round_ = ny(ranked=True, max_throws=1)
        assert len(play(round_, bankers)[0]) == 1
        for low, challengers in enumerate(BEST_FIRST):
            outcome = "push" if high == low else "banker" if high < low else "challenger"
            assert play(round_, bankers, challengers)[0][1] == settled(1, outcome)


def test_a_ranked_contest_is_explained_by_both_throws():
    assert play(ny(ranked=True, max_throws=1), 124, 123)[1][:2] == [
        "Ben rolls 1-2-3: the worst result.",
        "Ada wins 10 from Ben: Ben's 1-2-3 is under Ada's bust.",
    ]
    assert play(ny(ranked=True), 113, 661)[1][1] == (
        "Ada wins 10 from Ben: Ben's pair and a one is under Ada's pair and a three."
    )


def test_with_ranked_a_street_bankers_ace_is_a_point_of_1():
    match = given(street(3, 10, [10], ranked=True), threw(0, 661)).match
    assert (match.turn.seat, match.game.figures(match).point) == (1, 1)


def test_a_banker_who_wins_a_tie_passes_the_bank_in_ny():
    events, says = play(ny(ties="banker"), 664, 114)
    assert events[1] == settled(1, "banker")
    assert BankPassed(0, 1, "rotation") in events
    assert says[1].endswith("equal to Ada's 4, and the banker wins ties.")


@pytest.mark.parametrize(
    ("throws", "outcome", "multiple", "why"),
    [
        ([456], "banker", 2, "4-5-6 pays 2 times the stake of 10."),
        ([222], "banker", 3, "Trips pay 3 times the stake of 10."),
        ([111], "banker", 5, "1-1-1 pays 5 times the stake of 10."),
        ([123], "challenger", 2, "Losing with 1-2-3 costs 2 times the stake of 10."),
        ([664, 111], "challenger", 5, "1-1-1 pays 5 times the stake of 10."),
        ([664, 123], "banker", 2, "Losing with 1-2-3 costs 2 times the stake of 10."),
        ([116], "banker", 1, "which wins outright."),
        ([124, 124, 124], "challenger", 1, "loses outright."),
    ],
)
def test_chinchiro_pays_multiples_and_scores_1(throws, outcome, multiple, why):
    history = ny(preset="chinchiro", round=3)
    events, says = play(history, *throws)
    assert events[1] == ContestSettled(0, 1, outcome, 10, multiple)
    assert f"wins {10 * multiple} from" in says[1]
    assert says[1].endswith(why)
    gain = 10 * multiple * (1 if outcome == "banker" else -1)
    assert [it.amount for it in events if type(it).__name__ == "CashedOut"] == [
        150 + gain,
        150 - gain,
    ]
    after = given(history, [threw(0, 664)] * (len(throws) == 2), events).match
    assert sorted(seat.score for seat in after.seats) == [0, 1]


@pytest.mark.parametrize(("trips", "one_two_three", "multiple"), [(3, 2, 3), (2, 4, 4)])
def test_if_two_multiples_apply_the_larger_is_paid(trips, one_two_three, multiple):
    round_ = ny(ranked=True, payouts={"trips": trips, "one_two_three": one_two_three})
    assert play(round_, 222, 123)[0][1].multiple == multiple


def test_a_push_has_no_multiple():
    assert play(ny(preset="chinchiro", ranked=True), 456, 456)[0][1] == settled(1, "push")


@pytest.mark.parametrize(
    ("reveals", "silent", "settlements"),
    [([1], 2, [(2, "banker")]), ([1, 2], 0, [(1, "challenger"), (2, "challenger")])],
)
def test_a_forfeit_pays_the_largest_multiple(reveals, silent, settlements):
    round_ = sealed("ny", 3, preset="chinchiro").begun().reveals(*reveals)
    paid = [ContestSettled(0, seat, outcome, 10, 5) for seat, outcome in settlements]
    round_.is_silent().then(SeatForfeited(silent), *paid, ...)


def test_a_pot_in_which_everyone_is_bust_goes_to_a_shootout_with_a_new_count():
    round_ = pot(2, max_throws=2)
    events, says = play(round_, 124, 124, 124, 124)
    assert events == [bust(1), ShootoutStarted((0, 1))]
    assert says[1].startswith("Ada's bust and Ben's bust tie for best.")
    assert play(round_, *[124] * 5)[0] == [threw(0, 124)]


def test_a_bust_beats_only_1_2_3_in_a_pot():
    assert play(pot(2, max_throws=1), 124, 123)[0][1] == PotWon(0, 20)
    assert play(pot(2, max_throws=1), 124, 661)[0][1] == PotWon(1, 20)


def test_a_head_crack_takes_the_pot_at_once_in_a_shootout_too():
    events, says = play(pot(head_crack_wins=True), 456)
    assert events[1] == PotWon(0, 30)
    assert says[1] == "Ada's 4-5-6 takes the pot of 30 at once, by this table's house rule."
    assert play(pot(head_crack_wins=True), 112, 115, 225, 456)[0][1] == PotWon(1, 30)


def test_a_settlement_that_leaves_a_seat_in_debt_fails_the_command(monkeypatch):
    monkeypatch.setattr(NewYorkRevision3, "buy_in", lambda *_: 49, raising=False)
    with pytest.raises(ArithmeticError, match="the buy-in of ny does not cover"):
        play(ny(preset="chinchiro"), 111)


def test_a_preset_may_set_only_house_rules():
    class Longer(NewYorkRevision3):
        revision = 4
        presets = (Preset("long", "Long", "", {"rounds": 7}),)

    with pytest.raises(ValueError, match="not a house rule"):
        registry.register(Longer())


def test_options_override_a_preset_and_payouts_do_so_key_by_key():
    chosen = choose(preset="chinchiro", max_throws=5, payouts={"trips": 4}, stake=10)
    assert (chosen.max_throws, chosen.payouts, chosen.buy_in) == (5, Payouts(2, 4, 5, 2), 150)


def test_triple_aces_pay_as_trips_by_default():
    assert choose(payouts={"trips": 3}).payouts == Payouts(1, 3, 3, 1)
    assert choose(payouts={"trips": 3, "triple_aces": 1}).payouts == Payouts(1, 3, 1, 1)


@pytest.mark.parametrize("name", ["ny", "street", "pot"])
@pytest.mark.parametrize("revision", [1, 2])
def test_released_revisions_have_no_house_rules(name, revision):
    with pytest.raises(Invalid, match="max_throws: Not an option"):
        registry.get_game(name, revision).choose_options({"max_throws": 3})
