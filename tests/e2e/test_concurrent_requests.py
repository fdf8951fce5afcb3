"""Requests sent at the same moment, to two real servers on one store."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest

from tests.support.tools import ceelo, eventually


@pytest.fixture
def servers(serve, location):
    return [serve(location), serve(location)]


def at_once(servers, send, callers):
    gate = threading.Barrier(len(callers))

    def one(server, caller):
        gate.wait()
        return send(server, caller)

    with ThreadPoolExecutor(len(callers)) as pool:
        return list(pool.map(one, cycle(servers), callers))


def outcomes(replies):
    return Counter(reply.json.get("code", "ok") for reply in replies)


def test_requests_sent_at_once_have_one_effect(servers):
    one, twenty = servers[0], range(20)
    ada, ben, *crowd = one.players(22)

    clicks = at_once(servers, lambda s, _: s.pay(ada, ben, 5, Idempotency_Key="k"), twenty)
    assert len({(reply.status, reply.body) for reply in clicks}) == 1
    assert one.balance(ben) == 10_005

    match = one.create(ada, stake=1)
    joins = at_once(servers, lambda s, guest: s.act(match, "join", guest), crowd)
    assert outcomes(joins) == {"ok": 1, "match_full": 19}

    table = {"rules": "street", "buy_in": 4_000}
    tables = at_once(servers, lambda s, _: s.post("/v1/matches", ben, table), twenty)
    assert outcomes(tables) == {"ok": 2, "insufficient_funds": 18}

    names = at_once(servers, lambda s, _: s.post("/v1/players", body={"name": "Twin"}), twenty)
    assert outcomes(names) == {"ok": 1, "name_taken": 19}

    assert outcomes(at_once(servers, lambda s, payer: s.pay(payer, ben, 1), crowd)) == {"ok": 20}
    assert one.balance(ben) == 2_025
    times = [event["time"] for event in one.all("/v1/audit/events", one.auditor)]
    assert times == sorted(times)


def test_a_reversal_sent_many_times_at_once_moves_the_cash_once(servers):
    one, twenty = servers[0], range(20)
    (ada, ben), olu = one.players(2), one.operator

    def reversed_at_once(**headers):
        path = f"/v1/transfers/{one.pay(ada, ben, 500).ok()['id']}/reversal"
        return at_once(servers, lambda s, _: s.post(path, olu, {"memo": "m"}, **headers), twenty)

    assert outcomes(reversed_at_once()) == {"ok": 1, "already_reversed": 19}
    assert outcomes(reversed_at_once(Idempotency_Key="k")) == {"ok": 20}
    assert (one.balance(ada), one.balance(ben)) == (10_000, 10_000)
    complaints = at_once(servers, lambda s, _: s.post("/v1/disputes", ada, {"reason": "r"}), twenty)
    assert outcomes(complaints) == {"ok": 10, "limit_reached": 10}
    assert ceelo("audit", at=one.location).status == 0


def test_what_one_server_acknowledges_the_other_shows_at_once(servers):
    users, auditor = servers[0].players(2), servers[0].auditor
    match = servers[0].start(users, rounds=7)
    while match["turn"]:
        servers.reverse()
        match = servers[0].step(match, users)
        assert servers[1].state(match) == servers[1].all("/v1/matches")[0] == match
        size = int(servers[1].get("/v1/log/checkpoint").text.split("\n")[1])
        assert size == len(servers[0].all("/v1/audit/events", auditor))


def test_a_silent_match_ends_by_itself_across_a_restart_with_each_turn_played_once(servers):
    match = servers[0].start(servers[0].players(2), stake=10, turn_seconds=1)
    eventually(lambda: servers[1].state(match)["version"] > match["version"])
    for server in servers:
        server.kill()
    for server in servers:
        server.run()
    eventually(lambda: servers[0].state(match)["status"] == "finished")
    # The referee refuses a turn of the clock's that comes before its deadline.
    assert servers[1].get(f"/v1/matches/{match['id']}/replay").ok()["verified"] is True
    assert ceelo("audit", at=servers[0].location).status == 0


def test_40_who_ask_for_a_quick_match_at_once_are_in_20_started_matches(servers):
    crowd = servers[0].players(40)
    replies = at_once(servers, lambda server, who: server.quick_match(who, stake=5), crowd)
    assert Counter(reply.status for reply in replies) == {200: 20, 201: 20}
    matches = servers[1].all("/v1/matches")
    assert [match["status"] for match in matches] == ["playing"] * 20
    seated = [seat["player"] for match in matches for seat in match["seats"]]
    assert sorted(seated) == sorted(who.id for who in crowd)
    assert ceelo("audit", at=servers[0].location).status == 0
