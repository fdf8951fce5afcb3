import json

import pytest
from websockets.exceptions import InvalidStatus

from api.live import session, subscription
from ceelo_es import limits
from ceelo_es.store.location import Location
from tests.support import scenes
from tests.support.sockets import Socket
from tests.support.tools import eventually


@pytest.fixture
def hurried(lite, monkeypatch):
    monkeypatch.setattr(session, "_BEAT_SECONDS", 0.2)
    monkeypatch.setattr(limits, "HELLO_SECONDS", 0.5)
    monkeypatch.setattr(subscription, "MAX_BUFFERED_ITEMS", 3)
    return lite


def test_the_feed_comes_as_it_happens_on_another_server_and_from_any_position(open_api, location):
    one, other = open_api(location), open_api(location)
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


def test_a_watch_tells_what_the_stream_does_until_it_is_unwatched(lite):
    users = ada, _ = lite.players(2)
    watched, dropped = lite.start(users, private=True), lite.start(users)
    id, invite = (
        watched["id"],
        lite.get(f"/v1/matches/{watched['id']}/invite", ada).ok()["invite"],
    )
    with Socket(lite) as socket:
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
        lite.finish(dropped, users)
        ended = lite.finish(watched, users)
        socket.until(lambda: len(socket.frames) >= ended["version"])
        assert socket.frames == lite.get(f"/v1/matches/{id}/stream", ada).frames
        socket.send(watch=id, invite=invite, after=ended["version"])
        assert socket.next() == {"watch": id, "status": 204, "body": None}
    eventually(lambda: lite.app.broadcaster.watchers.open == 0)


def test_a_bad_message_gets_a_problem_and_the_socket_lives_on(lite, caplog):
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
        ('{"ref": 7, "post": "v1/players"}', 7, 422, "a full path, such as /v1/matches"),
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
        (post % f'"body": {{"name": "{"x" * 66_000}"}}', 7, 413, "65,536"),
        (post % f'"body": {{"name": "{"x" * 120_000}"}}', 7, 413, "65,536"),
    ]
    with Socket(lite) as socket:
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
        socket.line.send(" " * (128 * 1024 + 1))
        assert socket.farewell() == ([], 1009)
    assert [record for record in caplog.records if record.exc_info] == []


def test_a_bad_greeting_gets_a_problem_and_a_close(hurried, capsys):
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
    hurried.app.dispatcher.log.write()
    log = capsys.readouterr().err
    assert ("invalid_token" in log, ada.token in log) == (True, False)
    assert hurried.get("/v1/socket").refusal == (426, "upgrade_required")


def test_a_browser_may_open_it_only_from_this_site_or_a_cors_origin(open_api, tmp_path):
    sites = {"cors_origins": ("https://friend.example",), "public_url": "https://dice.example"}
    lite = open_api(Location(tmp_path / "data"), **sites)
    for origin in (lite.url, "https://friend.example", "https://dice.example", None):
        with Socket(lite, origin=origin) as socket:
            assert socket.greeting == {"ready": True}
    for terms, status in [
        ({"origin": "https://friend.example.test"}, 403),
        ({"origin": "http://127.0.0.1"}, 403),
        ({"origin": "null"}, 403),
        ({"path": "/v1/matches"}, 404),
    ]:
        with pytest.raises(InvalidStatus) as refused:
            Socket(lite, **terms)
        assert json.loads(refused.value.response.body)["status"] == status
