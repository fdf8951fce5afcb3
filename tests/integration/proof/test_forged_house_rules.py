"""A server that breaks a match's house rules, and signs the log."""

import json
import random
import re

import msgspec
import pytest

from ceelo_es.domain.games import contest
from ceelo_es.domain.games.ny import NewYorkRevision3
from tests.support import tampering, tournaments
from tests.support.house_rules import random_house_rules
from tests.support.playouts import play_out
from tests.support.tools import ceelo

CASH = {"ny": {"stake": 10, "rounds": 7}, "street": {"buy_in": 500}, "pot": {"stake": 10}}


def log_of(rules, seed, **asked):
    events = [
        event for _, event in play_out(rules, seed, seats=2 + seed % 4, **CASH[rules] | asked)
    ]
    return json.loads(msgspec.json.encode(events))


def verify(events, tmp_path):
    (tmp_path / "bundle").write_text(tampering.signed_bundle(events))
    return ceelo("verify", tmp_path / "bundle", "--partial", "--key", tampering.CHEAT.verifier)


@pytest.mark.parametrize("rules", CASH)
@pytest.mark.parametrize("seed", range(8))
def test_a_throw_past_the_limit_fails(rules, seed, tmp_path):
    """The server promises a limit in MatchCreated, and then plays with one more throw."""
    mix = random_house_rules(random.Random(seed), rules) | {"max_throws": 2 + seed % 2}
    events = log_of(rules, seed, **mix)
    assert verify(events, tmp_path).status == 0
    events[0]["data"]["options"]["max_throws"] -= 1
    ran = verify(events, tmp_path)
    # A street banker's last throw may instead be an ace, which must then lose.
    assert ran.status == 1
    assert re.search("bust is False, but should be True|ContestSettled at .* is missing", ran.out)


@pytest.mark.parametrize("seed", range(12))
def test_a_wrong_multiple_fails(seed, tmp_path):
    chance = random.Random(seed)
    events = log_of("ny", seed, **random_house_rules(chance, "ny"))
    assert verify(events, tmp_path).status == 0
    guilty = chance.choice([it for it in events if it["type"] == "ContestSettled"])
    true = guilty["data"].get("multiple", 1)
    guilty["data"]["multiple"] = false = chance.choice([it for it in range(6) if it != true])
    ran = verify(events[: guilty["version"]], tmp_path)
    assert (ran.status, f"multiple is {false}, but should be {true}" in ran.out) == (1, True)


def test_a_server_that_pays_no_multiples_fails_although_its_cash_adds_up(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(contest, "multiple", lambda *_: 1)
        events = log_of("ny", 3, preset="chinchiro")
    assert "multiple is 1, but should be" in verify(events, tmp_path).out


def test_a_buy_in_that_does_not_cover_the_largest_multiple_fails(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(NewYorkRevision3, "buy_in", lambda *_: 70, raising=False)
        events = log_of("ny", 0, preset="chinchiro")
    assert "MatchCreated at version 1" in verify(events, tmp_path).out


def test_a_released_revision_with_a_house_rule_fails(tmp_path):
    events = log_of("ny", 0, ties="banker")
    events[0]["data"]["revision"] = 2
    assert "MatchCreated at version 1" in verify(events, tmp_path).out


def test_a_replay_shows_a_turn_that_no_prompt_fits(lite):
    users = lite.players(2)
    match = lite.start(users, "pot", rounds=100, max_throws=2)
    while True:
        match = lite.step(match, users)
        shootout, throw = tampering.log_of(lite.store)[-2:]
        if shootout["type"] == "ShootoutStarted" and throw["data"]["result"] == "no_point":
            break
    shootout["data"]["seats"] = [7]
    tampering.overwrite(lite.store, shootout)
    replay = lite.get(f"/v1/matches/{match['id']}/replay").ok()
    assert (replay["verified"], replay["match"]["turn"]["prompt"]) == (False, "")


def test_a_tournaments_match_must_have_the_tournaments_house_rules(lite, tmp_path):
    tournaments.started(lite, lite.players(2), ties="banker")
    events = tampering.log_of(lite.store)
    del tampering.first(events, "MatchCreated")["data"]["options"]["ties"]
    (tmp_path / "log").write_text(tampering.signed_export(events))
    ran = ceelo("verify", tmp_path / "log", "--key", tampering.CHEAT.verifier)
    assert (ran.status, "did not open with these options" in ran.out) == (1, True)
