import json

import pytest

from tests.support import scenes, tampering
from tests.support.client import mover
from tests.support.tools import ceelo

READS = ("", "/events", "/replay", "/bundle", "/side-bets")


@pytest.mark.parametrize(("rules", "cash"), [("ny", {"stake": 10}), ("street", {"buy_in": 200})])
def test_a_match_is_played_paid_and_replayed_as_it_was_shown(api, rules, cash):
    users = api.players(3)
    shown = [api.start(users, rules, rounds=3, **cash)]
    while shown[-1]["turn"]:
        shown.append(api.step(shown[-1], users))
    match = shown[-1]
    assert match["status"] == "finished"
    for user, seat in zip(users, match["seats"], strict=True):
        assert api.balance(user) == 10_000 - seat["buy_in"] + seat["stack"]
    for state in shown:
        replay = api.get(f"/v1/matches/{match['id']}/replay?version={state['version']}").ok()
        assert (replay["match"], replay["verified"]) == (state, True)
        assert len(replay["steps"]) == state["version"]
    assert json.loads(ceelo("replay", match["id"], "--json", at=api.location).out) == replay
    told = ceelo("replay", match["id"], "--round", 2, at=api.location)
    assert (told.status, "Round 2:" in told.out, "Round 1:" in told.out) == (0, True, False)


def test_moves_against_the_rules_are_refused_by_name(api):
    ada, ben, cy = users = api.players(3)
    match = api.create(ada)
    assert api.act(match, "start", ada).refusal == (409, "too_few_players")
    assert api.act(match, "join", ada).refusal == (409, "already_seated")
    api.act(match, "join", ben).ok()
    assert api.act(match, "join", cy).refusal == (409, "match_full")
    assert api.act(match, "start", ben).refusal == (403, "not_host")
    match = api.act(match, "start", ada).ok()["match"]
    roller, waiter = (ada, ben) if mover(match, users) == ada else (ben, ada)
    assert api.act(match, "roll", waiter).refusal == (409, "not_your_turn")
    assert api.act(match, "roll", cy).refusal == (403, "not_your_seat")
    assert api.act(match, "fade", roller, amount=1).refusal == (409, "wrong_action")
    assert api.act(match, "roll", roller, dice=[4, 5, 6]).status == 422
    while match["round"] == 1:
        match = api.step(match, users)
    assert api.act(match, "roll", mover(match, users), round=1).refusal == (409, "round_over")


def test_a_buy_in_that_the_wallet_lacks_opens_no_table(api):
    reply = api.post("/v1/matches", api.register(), {"rules": "street", "buy_in": 10_001})
    assert reply.refusal == (409, "insufficient_funds")
    assert api.all("/v1/matches") == []


def test_the_etag_is_the_version(api):
    ada, ben = api.players(2)
    path = f"/v1/matches/{api.create(ada)['id']}"
    assert api.get(path).headers["ETag"] == '"2"'
    assert api.get(path, If_None_Match='"2"').status == 304
    assert api.post(f"{path}/join", ben, If_Match='"2"').headers["ETag"] == '"3"'
    assert api.post(f"{path}/start", ada, If_Match='"2"').refusal == (412, "stale_version")
    assert api.get(path, If_None_Match='"2"').status == 200


def test_events_page_from_any_version(api):
    match = api.play(api.players(2))
    events = api.all(f"/v1/matches/{match['id']}/events?after=4", limit=3)
    assert [event["version"] for event in events] == list(range(5, match["version"] + 1))


def test_a_replay_of_an_altered_outcome_names_the_event(api):
    match = api.play(api.players(2), stake=10)
    altered = tampering.flip_outcome(tampering.log_of(api.store))
    tampering.overwrite(api.store, altered)
    replay = api.get(f"/v1/matches/{match['id']}/replay").ok()
    first = replay["findings"][0]
    assert replay["verified"] is False
    assert (first["type"], first["version"]) == ("ContestSettled", altered["version"])
    assert ceelo("replay", match["id"], at=api.location).status == 1


def test_a_private_match_is_invisible_to_outsiders_on_every_route(api):
    users = ada, _ = api.players(2)
    eve = api.register()
    match = api.start(users, private=True, stake=10)
    path = f"/v1/matches/{match['id']}"
    invite = api.get(f"{path}/invite", ada).ok()["invite"]
    for part in (*READS, "/stream", "/frames"):
        for who, query in ((None, ""), (eve, ""), (eve, "?invite=guess")):
            assert api.get(path + part + query, who).refusal == (404, "not_found")
    for part in READS:
        for who, query in ((ada, ""), (api.auditor, ""), (None, f"?invite={invite}")):
            assert api.get(path + part + query, who).status == 200
    assert api.get(f"{path}/invite", eve).status == 404
    for action in ("join", "start", "roll", "leave", "rematch"):
        assert api.post(f"{path}/{action}", eve, If_Match='"1"').status == 404
    assert scenes.bet_on_the_roller(api, match, eve).status == 404
    claim = {"match": match["id"], "round": 1, "reason": "r"}
    assert api.post("/v1/disputes", eve, claim).status == 404
    for query in ("", f"?player={ada.id}", "?status=playing"):
        callers = (None, eve, ada, api.auditor)
        assert [len(api.all(f"/v1/matches{query}", who)) for who in callers] == [0, 0, 1, 1]
    bet = {"seat": match["banker"], "on": "trips", "amount": 1}
    assert api.post(f"{path}/side-bets?invite={invite}", eve, bet).status == 200
    for part in READS:  # a bettor needs the invite no more
        assert api.get(path + part, eve).status == 200


def test_a_rematch_seats_the_same_people_with_no_invite(api):
    users = ada, ben = api.players(2)
    match = api.start(users, private=True, stake=5)
    assert api.act(match, "rematch", ada).refusal == (409, "match_not_over")
    api.finish(match, users)
    hosted, joined = api.act(match, "rematch", ben), api.act(match, "rematch", ada)
    again = joined.json["match"]
    assert (hosted.status, joined.status) == (201, 200)
    assert again["rematch_of"] == match["id"]
    assert again["options"] == match["options"] | {"guests": [ada.id, ben.id]}
    assert [seat["player"] for seat in again["seats"]] == [ben.id, ada.id]
    assert again["commitment"] != match["commitment"]


def test_side_bets_are_offered_placed_and_accounted_for(api):
    *users, wen = api.players(3)
    match = api.start(users)
    offers = api.get(f"/v1/matches/{match['id']}/side-bets").ok()["offers"]
    trips = {"seat": match["banker"], "on": "trips", "odds": "17/1"}
    assert trips in offers
    stale = api.act(match, "side-bets", wen, **{**trips, "odds": "18/1"}, amount=1)
    assert stale.refusal == (409, "odds_changed")
    api.act(match, "side-bets", wen, **trips, amount=10).ok()
    assert len(api.all(f"/v1/players/{wen.id}/side-bets?status=open", wen)) == 1
    scenes.play_with_side_bets(api, users, wen, rounds=7)
    api.finish(match, users)
    bets = api.all(f"/v1/players/{wen.id}/side-bets", wen)
    assert api.balance(wen) == 10_000 + sum(bet["payout"] - bet["amount"] for bet in bets)


@pytest.mark.parametrize(
    ("query", "edge"),
    [
        ("", "2/81"),
        ("rules=street&triple_aces_push=true", "5/324"),
        ("rules=street&players=3", "53/279"),
        ("rules=street&players=3&triple_aces_push=true", "50/279"),
        ("rules=street&players=3&banker_ace=loses", "2/81"),
    ],
)
def test_the_odds_route_gives_the_exact_chances(lite, query, edge):
    odds = lite.get(f"/v1/odds?{query}").ok()
    assert odds["contest"]["edge"] == edge
    percents = [roll["percent"] for roll in odds["rolls"]]
    assert percents == ["2.78", "2.78", "6.94", "27.78", "6.94", "2.78", "50.00"]
