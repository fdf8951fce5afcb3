"""A rematch that starts by itself."""

import pytest

from ceelo_es.client import Client
from ceelo_es.domain.match import decide
from tests.support.tools import ceelo


def asked(api, ended, user, auto_start=False):
    action = f"rematch?auto_start={str(auto_start).lower()}"
    return api.act(ended, action, user, seed=f"of-{user.id[:4]}").ok()["match"]


def verdict(api, match):
    replay = api.get(f"/v1/matches/{match['id']}/replay").ok()
    return replay["verified"], [caveat.partition(":")[0] for caveat in replay["caveats"]]


def test_only_its_host_chooses_whether_it_starts_by_itself(lite):
    ada, ben = users = lite.players(2)
    for hosts_choice, status in ((True, "playing"), (False, "open")):
        ended = lite.play(users)
        assert asked(lite, ended, ben, auto_start=hosts_choice)["status"] == "open"
        assert asked(lite, ended, ada, auto_start=not hosts_choice)["status"] == status


@pytest.mark.parametrize("answers", [("join", "decline"), ("decline", "join"), ("join", "block")])
def test_it_starts_with_the_last_answer_and_verifies(lite, answers):
    host, *guests = users = lite.players(3)
    match = asked(lite, lite.play(users, "pot", stake=5, bots=1, rounds=1), host, auto_start=True)
    for guest, answer in zip(guests, answers, strict=True):
        assert lite.state(match)["status"] == "open"
        body = {"seed": "fresh"} if answer == "join" else {}
        (
            lite.block(guest, host) if answer == "block" else lite.act(match, answer, guest, **body)
        ).ok()
    match = lite.finish(lite.state(match), users)
    assert (match["status"], len(match["seats"])) == ("finished", 3)
    assert verdict(lite, match) == (True, [])
    assert ceelo("audit", at=lite.location).status == 0


@pytest.mark.parametrize("bots", [0, 1])
def test_a_host_whom_everyone_declines_is_not_started_with_a_known_seed(lite, bots):
    ada, ben = users = lite.players(2)
    match = asked(lite, lite.play(users, bots=bots), ada, auto_start=True)
    assert lite.act(match, "decline", ben).ok()["match"]["status"] == "open"
    started = lite.act(match, "start", ada, seed="fresh")
    if bots:
        assert verdict(lite, lite.finish(started.ok()["match"], users)) == (True, [])
    else:
        assert started.refusal == (409, "too_few_players")


def test_against_bots_alone_it_starts_at_once_and_is_not_proved(lite):
    (ada,) = users = lite.players(1)
    match = lite.finish(asked(lite, lite.play(users, bots=1), ada, auto_start=True), users)
    assert verdict(lite, match) == (True, ["NOT PROVED"])


def test_a_sealed_rematch_refuses_it_and_names_the_cause(lite):
    users = lite.players(2)
    refused = lite.act(lite.play(users, sealed=True), "rematch?auto_start=true", users[0])
    assert (refused.status, "cannot have auto_start" in refused.json["detail"]) == (422, True)


def test_the_verdict_fails_if_the_server_holds_back_the_start(lite, monkeypatch):
    ada, ben, cy = users = lite.players(3)
    ended = lite.play(users)
    match = asked(lite, ended, ada, auto_start=True)
    asked(lite, ended, ben)
    with monkeypatch.context() as patch:
        patch.setattr(decide, "_start_if_due", lambda dealer: None)
        lite.act(match, "decline", cy).ok()
    assert verdict(lite, match)[0] is False


def test_the_python_client_asks_for_it(lite):
    users = lite.players(2)
    ended = lite.play(users)["id"]
    with (
        Client(lite.url, token=users[0].token) as ada,
        Client(lite.url, token=users[1].token) as ben,
    ):
        assert ada.rematch(ended, auto_start=True).status == "open"
        assert ben.rematch(ended).status == "playing"
