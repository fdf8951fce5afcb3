"""The exact odds of house rules, against a fixed table and against matches that are played."""

import math
from collections import Counter
from fractions import Fraction as F
from hashlib import sha256
from statistics import fmean, stdev

import msgspec
import pytest

from ceelo_es.domain.games import pot_odds, registry
from tests.support.playouts import play_out
from tests.support.tools import in_long_suite

# The chances that the banker wins, loses and pushes, and the banker's edge.
TABLE = {
    "none": ({}, (F(307, 648), F(97, 216), F(25, 324), F(2, 81))),
    "max_throws": (
        {"max_throws": 3},
        (F(18697, 41472), F(6775, 13824), F(1225, 20736), F(-407, 10368)),
    ),
    "chinchiro": (
        {"preset": "chinchiro"},
        (F(18697, 41472), F(6775, 13824), F(1225, 20736), F(37, 1944)),
    ),
    "ties": ({"ties": "banker"}, (F(119, 216), F(97, 216), 0, F(11, 108))),
    "ranked": ({"ranked": True}, (F(853, 1944), F(853, 1944), F(119, 972), 0)),
}
every_row = pytest.mark.parametrize(("asked", "row"), TABLE.values(), ids=TABLE)
MAX_STANDARD_ERRORS = 3.5


def odds_of(rules, players=2, **asked):
    game = registry.newest(rules)
    return game.oddsmaker.round_odds(game.choose_options(asked), players)


def assert_frequency(count, total, chance):
    error = math.sqrt(chance * (1 - chance) / total)
    assert abs(count / total - chance) <= MAX_STANDARD_ERRORS * error


@every_row
def test_the_odds_equal_the_table(asked, row):
    assert odds_of("ny", **asked)["contest"] == row


@every_row
@pytest.mark.parametrize("matches", [300, *in_long_suite(6000)])
def test_played_contests_agree_with_the_table(asked, row, matches):
    """Each match has two seats, so that no two contests share a throw."""
    settled = [
        event.data
        for seed in range(matches)
        for _, event in play_out("ny", seed, stake=1, rounds=7, **asked)
        if event.type == "ContestSettled"
    ]
    seen = Counter(it.outcome for it in settled)
    for outcome, chance in zip(("banker", "challenger", "push"), row[:3], strict=True):
        assert_frequency(seen[outcome], len(settled), chance)
    gains = [{"banker": 1, "challenger": -1, "push": 0}[it.outcome] * it.multiple for it in settled]
    error = stdev(gains) / math.sqrt(len(gains))
    assert abs(fmean(gains) - row[3]) <= MAX_STANDARD_ERRORS * error


@pytest.mark.parametrize("max_throws", [None, 1, 3, 10])
@pytest.mark.parametrize("seats", range(2, 9))
def test_only_a_head_crack_favours_the_early_places_in_a_pot(seats, max_throws):
    assert set(pot_odds.chances_by_place(seats, max_throws, False)) == {F(1, seats)}
    chances = pot_odds.chances_by_place(seats, max_throws, True)
    assert sum(chances) == 1
    assert list(chances) == sorted(set(chances), reverse=True)


@pytest.mark.parametrize("matches", [10, *in_long_suite(300)])
@pytest.mark.parametrize(
    "asked", [{"head_crack_wins": True}, {"head_crack_wins": True, "max_throws": 1}]
)
def test_played_pots_agree_with_the_odds_of_each_place(asked, matches):
    places, shootouts, exact = Counter(), 0, odds_of("pot", 5, **asked)["pot"]
    for seed in range(matches):
        for before, event in play_out("pot", seed, seats=5, rounds=100, **asked):
            if event.type == "PotWon":
                places[(event.data.seat - before.first) % 5] += 1
                shootouts += before.play.in_shootout
    assert_frequency(shootouts, places.total(), exact["shootout"])
    for place, chance in enumerate(exact["by_place"]):
        assert_frequency(places[place], places.total(), chance)


@pytest.mark.parametrize(
    ("rules", "asked", "digest"),
    [
        ("ny", {"stake": 10, "rounds": 7}, "56693dd73fad507c"),
        ("street", {"buy_in": 300, "triple_aces_push": True}, "70c016d010ce4b49"),
        ("pot", {"stake": 10}, "8c84dc23070465eb"),
    ],
)
def test_a_match_with_none_of_these_house_rules_stores_no_trace_of_them(rules, asked, digest):
    """The digests are of the events that rules with no such options give. Never update them."""
    matches = (play_out(rules, seed, seats=2 + seed % 7, **asked) for seed in range(70))
    events = [event for steps in matches for _, event in steps]
    assert sha256(msgspec.json.encode(events)).hexdigest()[:16] == digest
