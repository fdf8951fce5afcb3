"""What a client needs to show a table with no rule of its own."""

import pytest

CASH = {"ny": {"stake": 10}, "street": {"buy_in": 20}, "pot": {"stake": 10}}


def frames_of(api, match):
    frames = []
    path = f"/v1/matches/{match['id']}/frames?after="
    while items := api.get(f"{path}{len(frames)}").ok()["items"]:
        frames += items
    return frames


@pytest.mark.parametrize("rules", CASH)
def test_each_frame_has_the_table_as_the_replay_has_it(lite, rules):
    match = lite.play(lite.players(1), rules, bots=7, rounds=5, **CASH[rules])
    path, frames = f"/v1/matches/{match['id']}", frames_of(lite, match)
    assert frames == lite.get(f"{path}/stream").frames
    steps = lite.get(f"{path}/replay").ok()["steps"]
    assert [bool(step["round"]) for step in steps] == ["scene" in frame for frame in frames]
    for frame, step in list(zip(frames, steps, strict=True))[::7]:
        if scene := frame.get("scene"):
            state = lite.get(f"{path}/replay?version={frame['version']}&round=0").ok()["match"]
            seats = scene.pop("seats")
            idle = scene.pop("idle", None)
            assert not state["turn"] or idle == state["turn"].get("idle")
            assert scene.items() <= state.items()
            assert [seat.pop("cash") for seat in seats] == step["cash"]
            assert all(a.items() <= b.items() for a, b in zip(seats, state["seats"], strict=True))
    assert lite.get(f"{path}/frames?after={match['version'] + 1}").refusal == (422, "invalid")


def test_a_seat_is_out_with_no_cash_or_outside_the_shootout(lite):
    street = lite.play(lite.players(4), "street", buy_in=10, rounds=100)
    assert street["out"] == [seat["seat"] for seat in street["seats"] if not seat["stack"]] != []
    frames = frames_of(lite, lite.play(lite.players(1), "pot", bots=7, rounds=20))
    shootouts = [frame for frame in frames if frame["type"] == "ShootoutStarted"]
    assert shootouts
    for frame in shootouts:
        assert sorted(frame["scene"]["out"] + frame["data"]["seats"]) == list(range(8))
    assert all(it["scene"]["out"] == [] for it in frames if it["type"] == "RoundStarted")


def test_a_state_says_which_seats_are_free_and_who_is_awaited(lite):
    ada, ben, cy = lite.players(3)
    states = [lite.create(ada, seats=5, bots=1, guests=[ben.id])]
    for action, who in (("join", cy), ("join", ben), ("start", ada)):
        states.append(lite.act(states[0], action, who).ok()["match"])
    seen = [(state["free_seats"], state["awaited"]) for state in states]
    assert seen == [(2, [ben.id]), (1, [ben.id]), (1, []), (0, [])]


@pytest.mark.parametrize("rules", CASH)
def test_the_options_of_a_table_are_known_before_it_is_opened(lite, rules):
    asked = {"rules": rules, "seats": 4, "private": True, **CASH[rules]}
    query = "&".join(f"{name}={value}" for name, value in asked.items())
    foretold = lite.get(f"/v1/options?{query}").ok()
    assert foretold == lite.create(lite.register(), **asked)["options"]
    assert list(lite.get(f"/v1/options?{query}&bots=4").json["errors"]) == ["bots"]


def test_an_offer_says_what_a_bet_would_pay(lite):
    users, wen = lite.players(2), lite.register()
    match, promised = lite.start(users, rounds=7), []
    path = f"/v1/matches/{match['id']}/side-bets"
    assert all("payout" not in offer for offer in lite.get(path).ok()["offers"])
    while match["turn"]:
        offers = lite.get(f"{path}?amount=7", wen).ok()["offers"]
        offer = next(it for it in offers if it["on"] == "point")
        promised.append(offer.pop("payout"))
        lite.post(path, wen, {**offer, "amount": 7}).ok()
        match = lite.step(match, users)
    won = lite.all(f"/v1/players/{wen.id}/side-bets?status=won", wen)
    assert {bet["payout"] for bet in won} == set(promised) == {12}


def test_a_right_to_left_name_is_isolated_in_every_sentence_and_nowhere_else(lite):
    users = sara, ben = lite.register("שרה"), lite.register("Ben")
    match = lite.play(users, stake=5)
    lite.pay(sara, ben, 5).ok()
    lite.post("/v1/disputes", sara, {"match": match["id"], "round": 1, "reason": "r"}).ok()
    steps = lite.get(f"/v1/matches/{match['id']}/replay").ok()["steps"]
    for told in (steps, frames_of(lite, match), lite.feed(sara)):
        text = " ".join(it["says"] for it in told)
        assert text.count("שרה") == text.count("\u2068שרה\u2069") == text.count("\u2068") > 0
    assert match["seats"][0]["name"] == "שרה"


def test_each_event_says_whom_it_is_about(everything):
    api, users, _, _ = everything
    events = api.all("/v1/audit/events", api.auditor)
    about = {event["type"]: (event["about"], event["about_name"]) for event in events}
    assert about["SuspensionChanged"][1] == "Evelyn"
    assert about["DisputeOpened"] == (users[0].id, "Ada")
    assert about["DisputeRuled"] == (users[3].id, "Dee")
    assert about["SideBetPlaced"] == (users[3].id, "Dee")
    assert about["StaffRevoked"] == ("staff:Temp", "Temp")
    assert about["RoundEnded"] == (None, None)
    of_a_match = {event["type"]: event["match"] == event["stream"] for event in events}
    assert (of_a_match["CashedOut"], of_a_match["CashCredited"]) == (True, False)
    heading = api.get("/v1/audit/events.csv", api.auditor).text.splitlines()[0]
    assert heading.endswith(",position,actor_name,about,about_name,match")


def test_only_a_browser_gets_a_page_for_an_unknown_path(lite):
    browser = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
    for path in ("/nothing", "/static/nothing.js"):
        page = lite.get(path, **browser)
        assert (page.status, page.headers.get_content_type()) == (404, "text/html")
        assert "script-src 'self'" in page.headers["Content-Security-Policy"]
    assert lite.get("/nothing", Accept="*/*").refusal == (404, "not_found")
    assert lite.get("/v1/nothing", **browser).refusal == (404, "not_found")
