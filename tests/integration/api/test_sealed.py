"""Sealed matches over HTTP: their state, their refusals, and what is said of them."""

import json
from hashlib import sha256

import pytest
from freezegun import freeze_time

from projections.reports.evidence.text import FOR_STAFF
from tests.support import sealing
from tests.support.client import mover
from tests.support.scenes import leaves_of, sealed_match, until
from tests.support.tools import ceelo


@pytest.mark.parametrize("rules", ["ny", "street", "pot"])
def test_each_game_is_played_and_every_check_names_the_keys(api, tmp_path, rules):
    users = api.players(3)
    match = api.finish(sealed_match(api, users, rules), users)
    keys = {user.id: sealing.key_of(user.id) for user in users}
    assert {seat["player"]: seat["key"] for seat in match["seats"]} == keys
    created = leaves_of(api, match)[0]
    assert match["digest"] == sha256(created).hexdigest()
    assert json.loads(created)["data"]["dice_scheme"] == 2

    replay = api.get(f"/v1/matches/{match['id']}/replay").ok()
    signed = ("SeatSealed", "LinkRevealed", "BetSigned", "BankPosted")
    signed += ("BetPlaced",) if rules == "street" else ()
    for step in replay["steps"]:
        event = step["event"]
        assert step.get("key") == (keys[event["actor"]] if event["type"] in signed else None)
    assert (replay["verified"], [it["key"] for it in replay["seals"]]) == (True, [*keys.values()])

    (file := tmp_path / "bundle").write_bytes(api.get(f"/v1/matches/{match['id']}/bundle").body)
    ran = ceelo("verify", file, "--key", api.get("/v1/log/key").text)
    assert all(f"the player {id}: the key {key} signed" in ran.out for id, key in keys.items())
    links = sum(it["reveals"] for it in replay["seals"])
    signed = f"and {links} revealed links (players' shares of the dice) are signed by the key"
    assert signed in ceelo("audit", at=api.location).out


def test_a_plain_match_shows_nothing_of_seals(lite):
    match = lite.play(lite.players(2))
    assert not {"digest", "forfeited", "key", "chain", "seed"} & {*match, *match["seats"][0]}
    assert b"sealed" not in leaves_of(lite, match)[0]


def test_what_is_missing_or_false_has_its_code_and_writes_nothing(lite):
    users = ada, ben = lite.players(2)
    match = lite.create(ada, "street", buy_in=100, sealed=True)
    assert (match["seats"][0]["key"], match["seats"][0]["chain"]) == (None, None)
    for seal in (None, {}, {"key": "\ud800"}, {"key": "é" * 64, "chain": "", "signature": ""}):
        assert lite.act(match, "join", ben, seal=seal).refusal == (422, "bad_signature")
    for seal in ("text", [], {"key": 1}, {"keys": ""}):
        assert lite.act(match, "join", ben, seal=seal).refusal == (422, "invalid")
    lite.sit(match, "join", ben).ok()
    assert lite.act(match, "start", ada).refusal == (422, "bad_signature")
    match = lite.ready(lite.sit(match, "start", ada).ok()["match"], users)
    assert lite.act(match, "bank", mover(match, users), amount=5).refusal == (422, "bad_signature")
    match = until(lite, match, users, "reveal")
    who, body = mover(match, users), sealing.moving(match)
    assert lite.act(match, "reveal", who, link=body["link"]).refusal == (422, "bad_signature")
    later = sealing.link(match, who.id, "seed", 2)
    for link in (None, later):
        refused = lite.act(match, "reveal", who, **body | {"link": link})
        assert (refused.refusal, later in refused.text) == ((422, "bad_link"), False)
    match, watcher = until(lite, match, users, "roll"), lite.register()
    bet = lite.act(match, "side-bets", watcher, seat=0, on="trips", amount=10)
    assert bet.refusal == (409, "bet_not_offered")
    assert lite.get(f"/v1/matches/{match['id']}/side-bets").ok()["offers"] == []
    assert lite.quick_match(ada, sealed=True).refusal == (422, "invalid")


def test_a_replaced_token_cannot_post_fade_or_reveal(api):
    users = api.players(2)
    match = sealed_match(api, users)
    stolen = [
        it._replace(token=api.post(f"/v1/players/{it.id}/token", api.operator).ok()["token"])
        for it in users
    ]
    for action in ("bank", "fade", "reveal"):
        body = sealing.moving(match, 10)
        by_the_operator = sealing.moving(match, 10, "the operator")["signature"]
        for signature in (None, by_the_operator):
            refused = api.act(
                match, action, mover(match, stolen), **body | {"signature": signature}
            )
            assert refused.refusal == (422, "bad_signature")
        match = api.step(match, stolen)  # the player, with their new token and their own key


def test_a_rematch_is_sealed_and_tells_a_guest_which_table_to_sign_for(lite):
    users = ada, ben = lite.players(2)
    old = lite.finish(sealed_match(lite, users, "ny", private=True), users)
    assert lite.sit(old, "rematch", ben).refusal == (422, "bad_signature")
    new = lite.act(old, "rematch", ben).ok()["match"]
    refused = lite.act(old, "rematch", ada)
    assert (refused.refusal, refused.json["match"]) == ((422, "bad_signature"), new["id"])
    lite.act(old, "rematch", ada, **sealing.sitting(new, ada.id, "fresh")).ok()
    assert lite.finish(lite.sit(new, "start", ben).ok()["match"], users)["status"] == "finished"


def test_after_an_outage_a_reveal_has_the_clocks_grace(open_api, location):
    with freeze_time("2030-01-01") as time:
        api = open_api(location)
        match = sealed_match(api, api.players(2), "ny", turn_seconds=20)
        time.tick(86_400)
        restarted = open_api(location)
        time.tick(29)
        assert restarted.clock.tick() == (0, 0)
        time.tick(1)
        assert restarted.clock.tick() == (1, 0)
        news = api.all(f"/v1/matches/{match['id']}/events?after={match['version']}")
    assert (news[0]["type"], news[0]["actor"]) == ("SeatExcused", "clock")


@pytest.mark.parametrize("who", [0, 1, 2])
def test_a_failed_ready_check_names_who_was_absent(open_api, location, who):
    with freeze_time("2030-01-01") as time:
        api = open_api(location)
        host, *guests = users = api.players(3)
        match = api.create(host, seats=3, stake=1000, sealed=True)
        for guest in guests:
            api.sit(match, "join", guest).ok()
        api.sit(match, "start", host).ok()
        if who == 1:
            time.tick(60)
            api.clock.tick()
        else:
            api.suspend(users[who])
        said = f"cancelled: {users[who].name} was not there for the first round, so everyone is"
        assert said in api.feed(host)[-2]["says"]
        assert [api.balance(user) for user in users] == [10_000] * 3
    assert ceelo("audit", at=location).status == 0


def test_forfeits_are_told_apart_from_throws_and_counted_for_the_pair(api, older_rules):
    users = ada, ben = api.players(2)
    match = api.finish(api.act(sealed_match(api, users, "ny"), "leave", ben).ok()["match"], users)
    said = [it["says"] for it in api.get(f"/v1/matches/{match['id']}/replay").ok()["steps"]]
    assert said.count(f"{ben.name} is no longer at the table, and forfeits the round.") == 3
    assert (
        said.count(f"{ada.name} wins 10 from {ben.name}: {ben.name} forfeited, with no throw.") == 3
    )
    rows = api.all("/v1/audit/settlements", api.auditor)
    assert {(it["banker_dice"], it["challenger_dice"]) for it in rows} == {(None, None)}
    (pair,) = api.all("/v1/audit/pairs", api.auditor)
    assert (pair["other"], pair["forfeits"], pair["other_forfeits"]) == (ben.id, 3, 3)
    id = api.post("/v1/disputes", ada, {"about": ben.id, "reason": "Why?"}).ok()["id"]
    text = api.get(f"/v1/disputes/{id}", api.operator).ok()["evidence"]["text"]
    assert f'"{ben.name}" forfeited 3 rounds in them.' in text
    assert f'"{ada.name}" forfeited' not in text


def test_the_evidence_says_whether_a_key_is_the_players_usual_one(api):
    users = ada, ben = api.players(2)

    def evidence(match):
        claim = {"match": match["id"], "round": 1, "reason": "I never placed that"}
        id = api.post("/v1/disputes", ben, claim).ok()["id"]
        return lambda who: api.get(f"/v1/disputes/{id}", who).ok()["evidence"]

    def standing(found):
        return [(it["player"], it["same_key"], it["other_keys"], it["usual"]) for it in found]

    own = evidence(sealed_match(api, users))
    assert standing(own(ben)["seat_keys"]) == [(ben.id, 0, 0, None)]
    assert "nothing ties this key to them" in own(ben)["text"]
    sealed_match(api, users), sealed_match(api, users)
    table = api.create(ada, "street", buy_in=100, sealed=True)
    api.sit(table, "join", ben, secret="the operator").ok()
    forged = evidence(api.ready(api.sit(table, "start", ada).ok()["match"], users))(api.auditor)
    assert standing(forged["seat_keys"]) == [(ben.id, 0, 3, False), (ada.id, 3, 0, True)]
    for_ben, for_staff = forged["text"].split(FOR_STAFF)
    assert f'The key of "{ben.name}" IS NOT THEIR USUAL ONE.' in for_ben
    assert f"the key {sealing.key_of('the operator')} signed for taking the seat" in for_ben
    assert f'The key of "{ada.name}" is their usual one.' in for_staff
    assert standing(own(ben)["seat_keys"]) == [(ben.id, 0, 0, None)]


def test_a_new_token_cannot_make_its_key_the_usual_one(api):
    ada, ben = api.players(2)
    before = sealed_match(api, [ada, ben])
    thief = ben._replace(token=api.post(f"/v1/players/{ben.id}/token", api.operator).ok()["token"])
    for _ in range(3):
        after = api.create(ada, "street", buy_in=100, sealed=True)
        api.sit(after, "join", thief, secret="the thief").ok()
        api.ready(api.sit(after, "start", ada).ok()["match"], [thief])

    def evidence(match):
        claim = {"match": match["id"], "round": 1, "reason": "I never placed that"}
        id = api.post("/v1/disputes", thief, claim).ok()["id"]
        return api.get(f"/v1/disputes/{id}", thief).ok()["evidence"]["text"]

    assert "before the replacement, so the new token could roll or leave" in evidence(before)
    text = evidence(after)
    assert "sealed AFTER a token replacement" in text
    assert "NOT THEIR USUAL ONE. Their earlier sealed matches: 0 with this key, and 1 with" in text


def test_a_deadline_that_ended_a_round_is_no_evidence_on_the_next(open_api, location):
    with freeze_time("2030-01-01") as time:
        api = open_api(location)
        match = sealed_match(api, users := api.players(3), "ny", turn_seconds=20)
        api.step(api.step(match, users), users)
        time.tick(30)
        assert api.clock.tick() == (1, 0)
        for round, is_told in ((1, True), (2, False)):
            claim = {"match": match["id"], "round": round, "reason": "Why?"}
            id = api.post("/v1/disputes", users[0], claim).ok()["id"]
            said = "The deadline passes with no move: a turn here has 30 s."
            assert (said in api.get(f"/v1/disputes/{id}", users[0]).text) == is_told
