"""Each limit at its value and just past it, on a real server with its memory and time capped."""

import resource

import pytest

from ceelo_es.store.store import Store
from tests.support import scenes
from tests.support.watchers import Watchers


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (768 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (300, 300))


@pytest.fixture
def server(serve):
    return serve(None, "--starting-cash", str(10**9), rate_limit=10**9, preexec_fn=cap)


def refused(reply, status, figure):
    assert reply.refusal[0] == status
    assert (figure if isinstance(figure, str) else f"{figure:,}") in reply.json["detail"]


def test_sizes_and_amounts(server):
    users = ada, ben = server.players(2)
    match = server.play(users)
    claim = {"match": match["id"], "round": 1}

    def padded(size):
        return server.post("/v1/matches", ada, b'{"rules": "ny"}'.ljust(size))

    for send, most, status in [
        (padded, 65_536, 413),
        (lambda n: server.pay(ada, ben, 1, Idempotency_Key="k" * n), 255, 422),
        (lambda n: server.post("/v1/matches", ada, {"rules": "ny", "stake": n}), 10**8, 422),
        (lambda n: server.post("/v1/matches", ada, {"rules": "street", "buy_in": n}), 10**8, 422),
        (lambda n: server.pay(ben, ada, n), 10**9, 422),
        (lambda n: server.post("/v1/players", body={"name": "x" * n}), 32, 422),
        (
            lambda n: server.post(
                "/v1/transfers", ada, {"to": ben.id, "amount": 1, "memo": "m" * n}
            ),
            200,
            422,
        ),
        (lambda n: server.post("/v1/disputes", ada, {**claim, "reason": "r" * n}), 2_000, 422),
        (lambda n: server.get(f"/v1/matches?limit={n}"), 1_000, 422),
    ]:
        refused(send(most + 1), status, most)
        send(most).ok()
    refused(padded(20 * 2**20), 413, 65_536)
    chunks = (b" " * 2**16 for _ in range(300))
    refused(server.send("POST", "/v1/players", {}, chunks), 413, 65_536)


def test_side_bets(server):
    users, crowd = server.players(2), server.players(11)
    match = server.start(users, "street", buy_in=10**6, rounds=100, turn_seconds=86_400)
    for round in range(1, 27):
        while match["round"] < round or match["turn"]["action"] != "roll":
            match = server.step(match, users)
        for bettor in crowd[:10] if round <= 25 else ():
            for _ in range(20):
                scenes.bet_on_the_roller(server, match, bettor).ok()
            refused(scenes.bet_on_the_roller(server, match, bettor), 409, "20 side bets by one")
        most = "200 side bets in a round" if round <= 25 else "5,000 side bets in a match"
        refused(scenes.bet_on_the_roller(server, match, crowd[10]), 409, most)
    assert server.get(f"/v1/matches/{match['id']}/replay").ok()["verified"] is True
    assert len(server.get(f"/v1/matches/{match['id']}/bundle").ok()["entries"]) > 10_000


def test_seatings_and_unfinished_matches(server):
    ada, ben = server.players(2)
    match, *_ = [server.create(ada) for _ in range(100)]
    refused(server.post("/v1/matches", ada, {"rules": "ny"}), 409, 100)
    for _ in range(10):
        server.act(match, "join", ben).ok()
        server.act(match, "leave", ben).ok()
    refused(server.act(match, "join", ben), 409, 10)


def test_registrations_and_streams(server):
    ada, *_ = server.players(600)
    refused(server.post("/v1/players", body={"name": "Late"}), 429, 600)
    match = server.create(ada)
    with Watchers(server, match, 50) as watchers:
        assert watchers.statuses() == [200] * 50
        refused(server.get(f"/v1/matches/{match['id']}/stream"), 429, 50)


def test_waiting_for_the_store(serve, location):
    server = serve(location, preexec_fn=cap)
    ada, ben = server.players(2)
    store = Store.existing(location)
    with store.db.write():
        assert server.pay(ada, ben, 1).refusal == (503, "store_busy")
        assert server.balance(ben) == 10_000
    store.close()
    assert server.pay(ada, ben, 1).status == 201
