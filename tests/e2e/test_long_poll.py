import json

import psutil

from tests.support.tools import eventually


def poll(server, who, wait=60):
    connection = server.connect()
    headers = {"Authorization": f"Bearer {who.token}"}
    connection.request("GET", f"/v1/me/feed?wait={wait}", headers=headers)
    return connection


def waiting(server, count):
    eventually(lambda: f"ceelo_open_listeners {count}.0" in server.get("/metrics").text)


def test_it_waits_with_no_thread_for_its_own_news_from_any_server(serve, location):
    one, other = serve(location), serve(location)
    ada, *crowd = one.players(101)
    polls = [poll(other, who) for who in crowd]
    waiting(other, 100)
    assert psutil.Process(other.pids()[-1]).num_threads() < 50
    for who, connection in zip(crowd[:50], polls, strict=False):
        one.pay(ada, who, 1).ok()
        (item,) = json.load(connection.getresponse())["items"]
        assert item["event"]["stream"] == who.id
    waiting(other, 50)
    for connection in polls:
        connection.close()
    waiting(other, 0)


def test_it_ends_with_its_wait_or_its_token_and_counts_as_one_request(serve):
    server = serve(rate_limit=3)
    ada, ben = server.players(2)
    assert [server.get("/v1/me/feed?wait=1", ada).status for _ in range(4)] == [200] * 3 + [429]
    connection = poll(server, ben)
    waiting(server, 1)
    server.post(f"/v1/players/{ben.id}/token", ben).ok()
    assert json.load(connection.getresponse())["code"] == "invalid_token"
