"""Guests, auto_start, quick match, and rolling to a result."""

import json
from base64 import b64decode

import pytest

from ceelo_es import limits
from ceelo_es.domain.match import decide
from ceelo_es.domain.match.queue import Queue, TableQueued
from ceelo_es.store import repository
from tests.support import scenes, tampering
from tests.support.client import mover
from tests.support.tools import ceelo

NOBODY = "00000000-0000-4000-8000-000000000000"
CASH = {"ny": {"stake": 5}, "street": {"buy_in": 200}, "pot": {"stake": 5}}


def ids(matches):
    return [match["id"] for match in matches]


def created(api, match):
    first = api.get(f"/v1/matches/{match['id']}/bundle", api.auditor).ok()["entries"][0]
    return json.loads(b64decode(first["leaf"]))["data"]


def is_verified(api, match):
    return api.get(f"/v1/matches/{match['id']}/replay", api.auditor).ok()["verified"]


def test_a_seat_is_kept_for_each_guest(api):
    ada, ben, cy, dee = api.players(4)
    match = api.create(ada, seats=3, guests=[ben.id.upper()])
    assert (match["options"]["guests"], created(api, match)["revision"]) == ([ben.id], 3)
    api.act(match, "join", cy).ok()
    assert api.act(match, "join", dee).refusal == (403, "seat_reserved")
    assert ids(api.all("/v1/matches?guest=me", ben)) == [match["id"]]
    api.act(match, "join", ben).ok()
    assert api.all("/v1/matches?guest=me", ben) == []
    assert api.act(match, "join", dee).refusal == (409, "match_full")
    api.act(match, "leave", ben).ok()
    assert api.act(match, "join", dee).refusal == (403, "seat_reserved")
    assert ids(api.all("/v1/matches?guest=me", ben)) == [match["id"]]
    api.act(match, "start", ada).ok()
    assert api.all("/v1/matches?guest=me", ben) == []


def test_a_guest_needs_no_invite(api):
    ada, ben, eve = api.players(3)
    match = api.create(ada, private=True, guests=[ben.id])
    assert api.state(match, ben) == match
    assert [len(api.all("/v1/matches", who)) for who in (ben, eve)] == [1, 0]
    assert api.act(match, "join", eve).status == 404
    api.act(match, "join", ben).ok()


def test_bad_guests_are_refused_with_the_cause(api):
    ada, ben, cy = api.players(3)
    for options, status, cause in [
        ({"guests": ben.id}, 422, "a list"),
        ({"guests": ["Ben"]}, 422, "ids"),
        ({"guests": [None]}, 422, "ids"),
        ({"guests": [ben.id] * 9}, 422, "at most 8"),
        ({"guests": [ben.id, ben.id], "seats": 3}, 422, "different"),
        ({"guests": [ben.id, cy.id]}, 422, "at most 1"),
        ({"guests": [ben.id], "bots": 1}, 422, "at most 0"),
        ({"guests": [NOBODY]}, 404, f"no player with the id {NOBODY}"),
    ]:
        reply = api.post("/v1/matches", ada, {"rules": "ny", **options})
        assert (reply.status, cause in reply.json["detail"]) == (status, True), reply.json


def test_a_rematch_keeps_its_seats_and_tells_the_friend(api):
    *users, eve = ada, ben, _ = api.players(3)
    api.quick_match(ada).ok()
    ended = api.finish(api.quick_match(ben).ok()["match"], users)
    now = api.get("/v1/me/feed", ben).ok()["after"]
    again = api.act(ended, "rematch", ada).ok()["match"]
    assert (again["options"]["auto_start"], created(api, again)["revision"]) == (False, 3)
    assert api.act(again, "join", eve).refusal == (403, "seat_reserved")
    (told,) = api.feed(ben, now)
    assert told["says"].endswith(f"Seats are kept for {ada.name} and {ben.name}.")
    assert ids(api.all(f"/v1/matches?rematch_of={ended['id']}&guest=me", ben)) == [again["id"]]
    assert api.quick_match(eve).status == 201


@pytest.mark.parametrize("rules", CASH)
def test_auto_start_starts_with_the_last_person(api, rules):
    users = ada, ben = api.players(2)
    match = api.create(ada, rules, seats=3, bots=1, auto_start=True, seed="host", **CASH[rules])
    assert (match["status"], created(api, match)["revision"]) == ("open", 3)
    joined = api.act(match, "join", ben, seed="guest").ok()
    started = next(it for it in joined["events"] if it["type"] == "MatchStarted")
    assert started["data"]["seeds"] == ["host", "guest", ""]
    assert len({it["command"] for it in joined["events"]}) == 1
    assert is_verified(api, api.finish(joined["match"], users))
    assert api.create(ada, rules, bots=1, auto_start=True, **CASH[rules])["status"] == "playing"
    assert created(api, api.create(ada, rules, auto_start=False, **CASH[rules]))["revision"] == 3


def test_quick_match_seats_you_at_the_oldest_table_with_your_options(api):
    ada, ben, cy = api.players(3)
    api.create(cy, stake=5, auto_start=True)  # which quick match did not open
    first, second, third = (api.quick_match(ada, stake=5) for _ in range(3))
    assert {first.status, second.status, third.status} == {201}
    assert api.quick_match(ben, stake=6).status == 201
    assert api.quick_match(ben, "pot", stake=5).status == 201
    api.act(second.json["match"], "leave", ada).ok()
    for table in (first, third):
        seated = api.quick_match(ben, stake=5, rounds=3, seats=2, auto_start=True, seed="s")
        assert (seated.status, seated.json["match"]["status"]) == (200, "playing")
        assert seated.json["match"]["id"] == table.json["match"]["id"]
    assert api.quick_match(ben, stake=5).status == 201
    assert ceelo("audit", at=api.location).status == 0


def test_quick_match_refuses_what_would_keep_strangers_out(api):
    ada = api.register()
    for field, value in {"private": True, "guests": [], "bots": 1, "auto_start": False}.items():
        assert list(api.quick_match(ada, **{field: value}).json["errors"]) == [field]
    assert api.quick_match(ada, stake=5_000).refusal == (409, "insufficient_funds")
    assert api.all("/v1/matches") == []


def test_quick_match_passes_over_a_table_that_takes_no_more_seatings(lite, monkeypatch):
    monkeypatch.setattr(limits, "SEATINGS_PER_MATCH", 2)
    ada, ben = lite.players(2)
    lite.quick_match(ada, seats=3).ok()
    lite.act(lite.quick_match(ben, seats=3).ok()["match"], "leave", ben).ok()
    assert lite.quick_match(ben, seats=3).status == 201


def test_a_long_queue_is_read_from_its_last_event(api, open_api, monkeypatch):
    monkeypatch.setattr(repository, "_MILESTONE_EVERY", 4)
    ada = api.register()
    tables = [api.quick_match(ada).ok()["match"]["id"] for _ in range(20)]
    id, store = next(api.store.of_type(TableQueued)).stream, open_api(api.location).store
    assert store.load(Queue, id, 9).tables == tuple(tables[:9])
    assert store.find(id, defer_long_reads=True).tables == tuple(tables)


@pytest.mark.parametrize("rules", CASH)
def test_a_roll_to_a_result_is_one_request_and_a_command_for_each_throw(api, rules):
    *users, wen = api.players(3)
    match, most = api.start(users, rules, bots=1, rounds=7, **CASH[rules]), 0
    while turn := match["turn"]:
        if turn["action"] != "roll":
            match = api.step(match, users)
            continue
        scenes.bet_on_the_roller(api, match, wen).ok()
        path, who = f"/v1/matches/{match['id']}/roll", mover(match, users)
        key = str(match["version"])
        rolled, again = (
            api.post(path, who, {"until": "result"}, Idempotency_Key=key) for _ in "12"
        )
        assert again.json == rolled.ok()
        events, match = rolled.json["events"], rolled.json["match"]
        own = [it for it in events if it["type"] == "DiceRolled" and it["actor"] == who.id]
        assert len({it["command"] for it in events}) == len(own)
        *undecided, last = (it["data"]["result"] for it in own)
        banks = rules == "street" and turn["seat"] == own[0]["data"]["seat"]
        assert set(undecided) <= {"no_point", "pair_one" if banks else ""}
        assert last != "no_point"
        most = max(most, len(own))
    assert most > 1
    assert is_verified(api, match)


def test_a_roll_to_a_result_is_all_or_nothing(lite, monkeypatch):
    def fails(decision):
        raise limits_reached

    users = lite.players(2)
    match, limits_reached = lite.start(users), decide.Refusal("limit_reached", "planted")
    monkeypatch.setattr(decide, "must_throw_again", fails)
    assert lite.act(match, "roll", mover(match, users), until="result").status == 409
    assert lite.state(match) == match
    assert lite.act(match, "roll", mover(match, users), until="six").status == 422


def test_turn_me_finds_your_turns(api):
    users = api.players(2)
    matches = [api.start(users) for _ in range(4)]
    while playing := [match for match in matches if match["turn"]]:
        for user in users:
            due = [match for match in playing[::-1] if mover(match, users) == user]
            assert api.all("/v1/matches?turn=me", user, limit=2) == due
        matches = [api.step(match, users) for match in playing]
    assert api.all("/v1/matches?turn=me", users[0]) == []
    assert api.get("/v1/matches?turn=me").refusal == (401, "token_required")
    assert api.get("/v1/matches?guest=me", api.auditor).refusal == (403, "wrong_role")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda it: it["options"].update(guests=[NOBODY]), "kept for a guest"),
        (lambda it: it.update(revision=1), "auto_start"),
        (lambda it: it["options"].pop("auto_start"), "the rules produce no event here"),
    ],
)
def test_verify_holds_a_match_to_its_guests_and_to_auto_start(lite, tmp_path, change, said):
    users = lite.players(2)
    match = lite.finish([lite.quick_match(it).ok()["match"] for it in users][-1], users)
    events = [it for it in tampering.log_of(lite.store) if it["stream"] == match["id"]]
    change(events[0]["data"])
    (tmp_path / "bundle").write_text(tampering.signed_bundle(events))
    ran = ceelo("verify", tmp_path / "bundle", "--key", tampering.CHEAT.verifier)
    assert (ran.status, said in ran.out) == (1, True), ran
