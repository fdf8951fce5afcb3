import json
import os
import signal
import sys
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus

from ceelo_es.store.location import Location
from tests.support import scenes
from tests.support.client import User
from tests.support.sockets import Socket, bare_socket
from tests.support.tools import ceelo, eventually

HURRIED = """
from api.cli import main
from api.feed import news
from api.socket import feeding, line, session
feeding._BEAT_SECONDS = session._HELLO_SECONDS = 0.3
line._SEND_SECONDS = 1
news._MOST_ITEMS_HELD = 3
main()"""


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def hurried(serve):
    return serve(command=[sys.executable, "-c", HURRIED])


def listeners(server):
    lines = server.get("/metrics").text.splitlines()
    return float(next(it for it in lines if it.startswith("ceelo_open_listeners ")).split()[1])


def test_the_feed_comes_as_it_happens_on_another_server_and_from_any_position(serve, location):
    one, other = serve(location), serve(location)
    *users, wen = one.players(3)
    start = one.get("/v1/me/feed", wen).ok()["after"]
    with Socket(other, users[0]) as player, Socket(other, wen) as bettor:
        match = scenes.play_with_side_bets(one, users, wen, "street", buy_in=99, bots=2, rounds=20)
        for socket, who in ((player, users[0]), (bettor, wen)):
            due = one.feed(who, start)
            socket.until(lambda socket=socket, due=due: len(socket.items) >= len(due))
            assert socket.items == due
    assert [page["matches"] for page in player.pages if page["matches"]][-1] == {match["id"]: match}
    whole = one.feed(users[0])
    assert len(whole) > 100
    with Socket(other, users[0], after=-1) as late:
        late.until(lambda: len(late.items) >= len(whole))
    assert late.items == whole


def test_a_socket_that_falls_behind_reads_on_from_the_projection_and_a_quiet_one_beats(hurried):
    ada = hurried.register()
    with Socket(hurried, ada, after=-1) as socket:
        for _ in range(3):
            hurried.act(hurried.create(ada, "pot", bots=1, auto_start=True), "leave", ada).ok()
        due = hurried.feed(ada)
        socket.until(lambda: len(socket.items) >= len(due) and socket.beats)
    assert socket.items == due


def test_commands_run_in_the_order_sent(server):
    ada, ben = server.players(2)
    with Socket(server, ada) as socket:
        for ref in range(200):
            socket.send(
                ref=ref, post="/v1/transfers", body={"to": ben.id, "amount": 1, "memo": str(ref)}
            )
        assert [(it["ref"], it["status"]) for it in (socket.next() for _ in range(200))] == [
            (ref, 201) for ref in range(200)
        ]
    paid = server.all(f"/v1/players/{ben.id}/ledger", ben)[1:]
    assert [row["memo"] for row in paid] == list(map(str, range(200)))


def test_a_watch_tells_what_the_stream_does_until_it_is_unwatched(server):
    users = ada, _ = server.players(2)
    watched, dropped = server.start(users, private=True), server.start(users)
    id, invite = (
        watched["id"],
        server.get(f"/v1/matches/{watched['id']}/invite", ada).ok()["invite"],
    )
    with Socket(server) as socket:
        for message, status in (
            ({"watch": id}, 404),
            ({"watch": "a/b?c"}, 404),
            ({"watch": id, "invite": invite, "after": 999}, 422),
        ):
            socket.send(**message)
            answer = socket.next()
            assert (answer["watch"], answer["status"]) == (message["watch"], status)
        socket.send(watch=dropped["id"], after=dropped["version"])
        socket.send(unwatch=dropped["id"])
        socket.send(watch=id, invite=invite)
        socket.until(lambda: len(socket.frames) == watched["version"])
        server.finish(dropped, users)
        ended = server.finish(watched, users)
        socket.until(lambda: len(socket.frames) >= ended["version"])
        assert socket.frames == server.get(f"/v1/matches/{id}/stream", ada).frames
        socket.send(watch=id, invite=invite, after=ended["version"])
        assert socket.next() == {"watch": id, "status": 204, "body": None}
    eventually(lambda: "ceelo_open_streams 0" in server.get("/metrics").text)


def test_a_bad_message_gets_a_problem_and_the_socket_lives_on(server):
    post = '{"ref": 7, "post": "/v1/players", %s}'
    cases = [
        ("", None, 400, "not JSON"),
        ("hello", None, 400, "not JSON"),
        (b"{}", None, 400, "binary"),
        ("[1]", None, 400, "JSON object"),
        ("[" * 60_000, None, 400, "nested too deep"),
        ("{}", None, 422, "post, watch, unwatch"),
        ('{"token": "again"}', None, 422, "post, watch, unwatch"),
        ('{"post": "/v1/players"}', None, 422, "`ref`"),
        ('{"ref": {}, "post": "/v1/players"}', None, 422, "ref"),
        ('{"ref": 1e999, "post": "/v1/players"}', None, 422, "ref"),
        ('{"ref": 7, "get": "/v1/me"}', 7, 422, "post, watch, unwatch"),
        ('{"ref": 7, "post": 5}', 7, 422, "post"),
        ('{"ref": 7, "post": "/v1/nothing"}', 7, 404, "no such route"),
        ('{"ref": 7, "post": "v1/players"}', 7, 422, "^/"),
        ('{"ref": 7, "post": "/v1/\\u00e9\\n"}', 7, 404, "no such route"),
        ('{"ref": 7, "post": "/v1/me"}', 7, 405, "GET"),
        ('{"ref": 7, "post": "/v1/matches"}', 7, 401, "token"),
        ('{"ref": "\\ud800", "post": "/v1/matches"}', "\ud800", 401, "token"),
        (post % '"bdy": {}', 7, 422, "`bdy`"),
        (post % '"\\ud800": {}', 7, 422, "post message"),
        (post % '"body": "Ada"', 7, 400, "JSON object"),
        (post % '"body": {"name": NaN}', 7, 400, "NaN"),
        (post % '"body": {"name": "a", "name": "b"}', 7, 400, "twice"),
        (post % '"body": {"name": "\\ud800"}', 7, 422, "U+D800"),
        (post % '"body": {"name": "Ada"}, "key": ""', 7, 422, "1 to 255"),
        (post % f'"body": {{"name": "{"x" * 66_000}"}}', 7, 413, "65536"),
        (post % f'"body": {{"name": "{"x" * 500_000}"}}', 7, 413, "65536"),
    ]
    with Socket(server) as socket:
        for text, ref, status, cause in cases:
            socket.line.send(text)
            answer = socket.next()
            problem = answer.get("body", answer)
            assert (answer.get("ref"), answer["status"]) == (ref, status), (text[:80], answer)
            assert cause in problem["detail"], problem
        for depth in range(900, 1000):  # where reading it works, and writing it again may not
            socket.line.send(post % f'"body": {"[" * depth + "]" * depth}')
            assert socket.next()["status"] == 400
        assert socket.post("/v1/players", {"name": "Ada"})["status"] == 201
        socket.line.send(" " * (2**20 + 1))
        assert socket.farewell() == (["body_too_large"], 1008)
    assert "Traceback" not in server.log.read_text()


def test_a_bad_greeting_gets_a_problem_and_a_close(hurried):
    ada = hurried.register()
    for hello, code in [
        ({"token": "made.up"}, "invalid_token"),
        ({"token": "é\n\ud800"}, "invalid_token"),
        ({"token": ""}, "token_required"),
        ({"after": -1}, "token_required"),
        ({"token": hurried.auditor.token, "after": -1}, "wrong_role"),
        ({"token": ada.token, "after": 99}, "invalid"),
        ({"token": ada.token, "after": 10**30}, "invalid"),
        ({"token": ada.token, "after": -2}, "invalid"),
        ({"ref": 1, "post": "/v1/players"}, "invalid"),
        (None, "request_timeout"),
    ]:
        with Socket(hurried, greets=False) as socket:
            if hello:
                socket.send(**hello)
            assert socket.farewell() == ([code], 1008), hello
    assert ada.token not in hurried.log.read_text()
    assert hurried.get("/v1/socket").refusal == (426, "upgrade_required")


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


def test_a_browser_may_open_it_only_from_this_site_or_a_cors_origin(serve):
    server = serve(
        None, "--cors-origin", "https://friend.example", "--public-url", "https://dice.example"
    )
    for origin in (server.url, "https://friend.example", "https://dice.example", None):
        with Socket(server, origin=origin) as socket:
            assert socket.greeting == {"ready": True}
    for terms, status in [
        ({"origin": "https://friend.example.test"}, 403),
        ({"origin": "http://127.0.0.1"}, 403),
        ({"origin": "null"}, 403),
        ({"path": "/v1/matches"}, 404),
    ]:
        with pytest.raises(InvalidStatus) as refused:
            Socket(server, **terms)
        assert json.loads(refused.value.response.body)["status"] == status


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


def test_a_client_that_never_reads_is_dropped_and_comes_back(hurried):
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
    server = serve(Location(tmp_path / "data"))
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
from ceelo_es.service.group_commit import GroupCommit
submit = GroupCommit.submit
def stop_first(commits, job):
    if job.key:
        os.kill(os.getppid(), signal.SIGTERM)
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
