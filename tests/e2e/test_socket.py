import json
import os
import signal
import sys
from contextlib import ExitStack

import pytest

from ceelo_es.store.location import Location
from tests.support.client import User
from tests.support.fault_injection import planted
from tests.support.sockets import Socket, bare_socket
from tests.support.tools import ceelo, eventually


def listeners(server):
    lines = server.get("/metrics").text.splitlines()
    return float(next(it for it in lines if it.startswith("ceelo_open_listeners ")).split()[1])


def test_it_closes_when_its_token_ends_on_any_server_and_tells_nothing_later(serve, location):
    one, other = serve(location), serve(location)
    ada, ben = one.players(2)
    club = one.staff("club", "Chat")
    one.member(club)
    with (
        Socket(other, ada) as players,
        Socket(other, club) as clubs,
        Socket(other, one.auditor) as auditors,
        Socket(other, ben) as own,
    ):
        one.post(f"/v1/players/{ada.id}/token", one.operator).ok()
        one.pay(ben, ada, 1).ok()
        assert ceelo("token", "replace", "Chat", at=location).status == 0
        one.revoke("Audrey")
        for socket in (players, clubs, auditors):
            assert (socket.farewell(), socket.items) == ((["invalid_token"], 1008), [])
        replaced = own.post(f"/v1/players/{ben.id}/token")
        assert own.farewell() == (["invalid_token"], 1008)
    assert one.get("/v1/me", User("", "", replaced["body"]["token"])).status == 200
    eventually(lambda: listeners(other) == 0)


def test_it_has_the_limits_and_the_log_lines_of_http(serve):
    server = serve(rate_limit=60)
    ada, ben = server.players(2)
    sockets = [Socket(server, ada) for _ in range(51)]
    assert [it.greeting.get("status") for it in sockets] == [None] * 50 + [429]
    assert server.get("/v1/me/feed?wait=1", ada).refusal == (429, "rate_limited")
    first, payment = sockets[0], {"to": ben.id, "amount": 1}
    for _ in range(4):
        assert first.post("/v1/transfers", payment)["status"] == 201
        first.line.send("nonsense")
        assert first.next()["status"] == 400
    assert first.post("/v1/transfers", payment)["body"]["code"] == "rate_limited"
    assert server.get("/v1/me", ada).status == 429
    for socket in sockets:
        socket.__exit__()

    def payments():
        lines = [json.loads(it) for it in server.log.read_text().splitlines() if it[0] == "{"]
        return [(it["status"], it["caller"]) for it in lines if it.get("route") == "/v1/transfers"]

    eventually(lambda: payments() == [(201, ada.id)] * 4 + [(429, None)])


def test_a_client_that_never_reads_is_dropped_and_comes_back(serve):
    hurried = serve(command=planted("from ceelo_es import limits; limits.STALL_SECONDS = 1"))
    ada = hurried.register()
    with bare_socket(hurried, token=ada.token):
        eventually(lambda: listeners(hurried) == 1)
        while listeners(hurried):
            match = hurried.create(ada, "pot", seats=8, bots=7, rounds=100, auto_start=True)
            hurried.act(match, "leave", ada).ok()
    newest = hurried.get("/v1/me/feed", ada).ok()["after"]
    with Socket(hurried, ada, after=newest - 500) as socket:
        socket.until(lambda: socket.pages and socket.pages[-1]["after"] == newest)
    assert [item["position"] for item in socket.items] == list(range(newest - 499, newest + 1))


def test_a_server_that_stops_closes_its_sockets_and_answers_its_long_polls(serve, tmp_path):
    server = serve(Location(tmp_path / "data"))
    ada, poll = server.register(), server.connect()
    with Socket(server, ada) as socket, Socket(server, greets=False) as silent:
        socket.send(watch=server.create(server.register())["id"])
        poll.request("GET", "/v1/me/feed?wait=60", headers={"Authorization": f"Bearer {ada.token}"})
        eventually(lambda: listeners(server) == 2)
        server.process.send_signal(signal.SIGTERM)
        assert socket.farewell() == silent.farewell() == ([], 1001)
        assert json.load(poll.getresponse())["items"] == []
    assert server.process.wait(30) == 0


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to the server", "to its workers too"])
def test_a_server_that_stops_sends_each_of_many_sockets_its_close_code(serve, tmp_path, send):
    server = serve(Location(tmp_path / "data"), "--workers", "2")
    with ExitStack() as held:
        tokens = [server.register().token for _ in range(10)] * 20
        lines = [held.enter_context(bare_socket(server, token=token)) for token in tokens]
        send(server.process.pid, signal.SIGINT)
        last_words = [line.makefile("rb").read()[-4:] for line in lines]
    assert set(last_words) == {b"\x88\x02" + (1001).to_bytes(2)}
    assert server.process.wait(30) == 0


SLOW_TO_COMMIT = """
import os, signal, threading
from api.cli import main
from ceelo_es.application.group_commit import GroupCommit
submit = GroupCommit.submit
def stop_first(commits, job):
    if job.envelopes[0].key:
        os.kill(os.getpid(), signal.SIGTERM)
        threading.Timer(0.3, submit, (commits, job)).start()
    else:
        submit(commits, job)
GroupCommit.submit = stop_first
main()"""


def test_a_command_in_flight_on_a_socket_is_answered_before_the_server_stops(serve, tmp_path):
    server = serve(Location(tmp_path / "data"), command=[sys.executable, "-c", SLOW_TO_COMMIT])
    with Socket(server, server.register()) as socket:
        assert socket.post("/v1/matches", {"rules": "ny", "stake": 10}, key="k")["status"] == 201
        assert socket.farewell() == ([], 1001)
    assert server.process.wait(30) == 0
