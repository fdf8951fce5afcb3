"""Following the whole log with `GET /v1/audit/events?after=&wait=`."""

import json

import pytest

from tests.support.tools import eventually

PATH = "/v1/audit/events"


def begin_poll(api, who, query):
    connection = api.connect()
    connection.request("GET", f"{PATH}?wait=60&{query}", headers=api.headers_of(who))
    eventually(lambda: api.app.broadcaster.listeners.open == 1)
    return connection


def end_of_log(api, auditor):
    return api.get(f"{PATH}?order=newest&limit=1", auditor).ok()["after"]


@pytest.mark.parametrize("filters", ["", "type=DiceRolled", "actor=bot"])
def test_resuming_on_any_server_skips_and_repeats_nothing(open_api, location, filters):
    servers = one, _ = open_api(location), open_api(location)
    auditor, users = one.auditor, one.players(2)
    match, after, followed, polls = one.start(users, bots=1), -1, [], 0
    while True:
        polls += 1
        page = servers[polls % 2].get(f"{PATH}?after={after}&limit=3&{filters}", auditor).ok()
        followed, after = followed + page["items"], page["after"]
        if match["turn"]:
            match = one.step(match, users)
        elif not page["items"]:
            break
    assert followed == one.all(f"{PATH}?{filters}", auditor) != []
    assert after == end_of_log(one, auditor) == page["size"] - 1


def test_a_poll_waits_for_an_event_that_passes_its_filters(open_api, location):
    one, other = open_api(location), open_api(location)
    auditor, (ada, ben) = one.auditor, one.players(2)
    poll = begin_poll(other, auditor, f"after={end_of_log(one, auditor)}&type=CashDebited")
    one.register()
    one.pay(ada, ben, 5).ok()
    page = json.load(poll.getresponse())
    assert [(it["type"], it["stream"]) for it in page["items"]] == [("CashDebited", ada.id)]
    assert page["after"] == end_of_log(one, auditor)
    assert other.app.broadcaster.listeners.open == 0


@pytest.mark.long
def test_a_poll_that_finds_nothing_still_moves_on(lite):
    auditor = lite.auditor
    lite.register()
    page = lite.get(f"{PATH}?after=-1&type=DiceRolled&wait=1", auditor).ok()
    assert (page["items"], page["after"]) == ([], end_of_log(lite, auditor))


def test_a_poll_ends_with_its_token(lite):
    auditor = lite.auditor
    poll = begin_poll(lite, auditor, f"after={end_of_log(lite, auditor)}")
    lite.revoke("Audrey")
    assert json.load(poll.getresponse())["code"] == "invalid_token"


def test_the_polls_share_one_row_of_the_access_log(lite):
    auditor, _ = lite.auditor, lite.players(2)
    for after in range(3):
        lite.get(f"{PATH}?after={after}&wait=5", auditor).ok()
    lite.services.access_log.save()
    reads = [it for it in lite.all("/v1/audit/access", auditor) if it["route"] == PATH]
    assert [(it["filters"], it["count"]) for it in reads] == [({"wait": "5"}, 3)]


def test_a_position_from_elsewhere_and_a_mixed_request_are_refused(lite):
    auditor, ada = lite.auditor, lite.register()
    first = lite.get(f"{PATH}?limit=1", auditor).ok()
    for wait in ("", "&wait=60"):
        assert lite.get(f"{PATH}?log=another{wait}", auditor).refusal == (409, "history_changed")
        assert lite.get(f"{PATH}?after=-1{wait}", ada).status == 403
    for query, field in {
        "after=999": "after",
        "after=999&wait=60": "after",
        "after=999&format=csv": "after",
        "after=0&order=newest": "after",
        "wait=61": "wait",
        "wait=5&size=0": "wait",
        "wait=5&order=newest": "wait",
        f"wait=5&cursor={first['next']}": "wait",
    }.items():
        assert list(lite.get(f"{PATH}?{query}", auditor).json["errors"]) == [field], query
    resumed = lite.get(f"{PATH}?after={first['after']}&log={first['log']}&limit=1", auditor).ok()
    assert resumed["items"][0]["position"] == 1
