"""The broadcaster, through all three ways to it: the stream, the long poll and the socket."""

import json
import threading
from contextlib import ExitStack, closing

import pytest

from api.live import subscription, tail
from projections.tree import TREE
from tests.support import scenes, tampering
from tests.support.sockets import Socket
from tests.support.tools import ceelo, eventually
from tests.support.watchers import Watchers
from tests.support.wording import without_slang


def begin_request(api, path, who):
    connection = api.connect()
    connection.request("GET", path, headers=api.headers_of(who))
    return connection


def rest_of_stream(response):
    lines = response.read().decode().split("\n")
    return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]


def next_frame(response):
    while not (line := response.readline()).startswith(b"data: "):
        assert line, "the stream has ended"
    return json.loads(line[6:])


def test_a_stream_tells_the_replay_with_the_state_after_each_command(api):
    *users, wen = api.players(3)
    match = scenes.play_with_side_bets(api, users, wen, "street", buy_in=99, bots=3, rounds=12)
    path = f"/v1/matches/{match['id']}"
    frames = api.get(f"{path}/stream").frames
    steps = api.get(f"{path}/replay").ok()["steps"]
    assert [without_slang(frame["says"]) for frame in frames] == [step["says"] for step in steps]
    lasts = {frame["command"]: frame["version"] for frame in frames}
    assert [frame["match"]["version"] for frame in frames if "match" in frame] == [*lasts.values()]
    assert frames[-1]["match"] == match
    assert api.get(f"{path}/stream", Last_Event_ID=str(match["version"])).status == 204
    assert api.get(f"{path}/stream", Last_Event_ID="soon").status == 422


def test_a_resumed_stream_skips_and_repeats_nothing_across_servers(open_api, location):
    one, other = open_api(location), open_api(location)
    users, heard = one.players(2), []
    match = one.start(users, rounds=7)
    while match["turn"]:
        with Watchers(other, match, 1, f"Last-Event-ID: {len(heard)}\r\n") as watcher:
            match = one.step(match, users)
            heard += watcher.listen(match["version"])[0][: None if match["ended"] else -1]
    assert heard == list(range(1, match["version"] + 1))


def replace_own_token(api, ada, club):
    return ada, lambda: api.post(f"/v1/players/{ada.id}/token", api.operator).ok()


def revoke_staff(api, ada, club):
    return api.auditor, lambda: api.revoke("Audrey")


def revoke_club(api, ada, club):
    return ada._replace(token=club.token, club=club.id), lambda: api.revoke("Chat")


def replace_club_token(api, ada, club):
    member = ada._replace(token=club.token, club=club.id)
    return member, lambda: ceelo("token", "replace", "Chat", at=api.location)


@pytest.mark.parametrize(
    "ending", [replace_own_token, revoke_staff, revoke_club, replace_club_token]
)
def test_each_ends_with_its_token_on_any_server_and_tells_nothing_later(open_api, location, ending):
    one, other = open_api(location), open_api(location)
    club, ben, _ = one.staff("club", "Chat"), one.register(), one.operator
    made = one.post("/v1/players", club, {"name": "Ada"}).ok()
    ada = ben._replace(id=made["id"], token=made["token"])
    match = one.start([ben, ada], private=True)
    who, end_token = ending(one, ada, club)
    has_feed = who.id == ada.id

    path = f"/v1/matches/{match['id']}/stream?after={match['version']}"
    stream = begin_request(other, path, who).getresponse()
    poll = begin_request(other, "/v1/me/feed?wait=60", who) if has_feed else None
    with Socket(other, who) as socket:
        # The watch must have begun, or the token's end would refuse it instead of ending it.
        socket.send(watch=match["id"], after=match["version"] - 1, player=who.club and who.id)
        socket.until(lambda: socket.frames)
        broadcaster = other.app.broadcaster
        eventually(
            lambda: (broadcaster.watchers.open, broadcaster.listeners.open) == (2, 1 + has_feed)
        )
        end_token()
        one.act(match, "leave", ben).ok()

        assert (stream.status, rest_of_stream(stream)) == (200, [])
        assert not poll or json.load(poll.getresponse())["code"] == "invalid_token"
        assert socket.farewell() == (["invalid_token"], 1008)
        assert ([it["version"] for it in socket.frames], socket.items) == ([match["version"]], [])
    eventually(lambda: broadcaster.watchers.open == broadcaster.listeners.open == 0)


def test_a_stream_under_the_new_token_outlives_the_old_one(lite):
    ada, ben = lite.players(2)
    match = lite.start([ada, ben], private=True)
    with Socket(lite, ben):  # This keeps the broadcaster reading the log.
        ada = ada._replace(token=lite.post(f"/v1/players/{ada.id}/token", ada).ok()["token"])
        stream = begin_request(lite, f"/v1/matches/{match['id']}/stream", ada).getresponse()
        ended = lite.finish(match, [ada, ben])
        versions = [frame["version"] for frame in rest_of_stream(stream)]
    assert versions == list(range(1, ended["version"] + 1))


@pytest.mark.parametrize("buffered_items", [3, 1000])
def test_what_comes_live_is_what_the_store_gives(api, monkeypatch, buffered_items):
    for module in (subscription, tail):
        monkeypatch.setattr(module, "MAX_BUFFERED_ITEMS", buffered_items)
    club = api.staff("club", "Chat")
    users = [api.member(club), api.register(), api.member(club)]
    start = api.get("/v1/me/feed", club).ok()["after"]
    with ExitStack() as opened:
        sockets = {who: opened.enter_context(Socket(api, who)) for who in (club, users[1])}
        scenes.play_with_side_bets(api, users[:2], users[2], "pot", stake=5, bots=1)
        match = api.start(users[:2], "street", buy_in=99, bots=2, rounds=5)
        sockets[club].send(watch=match["id"])
        ended = api.finish(match, users)
        api.pay(users[0], users[1], 5).ok()
        for who, socket in sockets.items():
            due = api.feed(who, start)
            socket.until(lambda socket=socket, due=due: len(socket.items) >= len(due))
            assert socket.items == due
            assert [it for page in socket.pages for it in page["matches"].values()][-1] == ended
        sockets[club].until(lambda: len(sockets[club].frames) >= ended["version"])
    assert sockets[club].frames == api.get(f"/v1/matches/{match['id']}/stream").frames


def test_those_who_wait_cost_no_query_of_their_own(lite, monkeypatch):
    broadcaster, users = lite.app.broadcaster, lite.players(10)
    matches = [lite.create(who) for who in users]
    broadcaster.stop()  # The test polls in its place.
    with ExitStack() as opened:
        for who, match in zip(users, matches, strict=True):
            opened.enter_context(Socket(lite, who)).send(watch=match["id"])
        eventually(lambda: broadcaster.watchers.open == 10)
        broadcaster.poll()
        queries, connection = [], lite.store.db.connection

        def counted():
            queries.append(threading.current_thread())
            return connection()

        monkeypatch.setattr(lite.store.db, "connection", counted)
        broadcaster.poll()
        assert queries.count(threading.current_thread()) == 1
    eventually(lambda: broadcaster.watchers.open == broadcaster.listeners.open == 0)
    broadcaster.poll()
    assert queries.count(threading.current_thread()) == 1


def test_after_an_event_that_does_not_fit_a_subscriber_gets_the_stores_error(lite):
    users, broadcaster = lite.players(2), lite.app.broadcaster
    broadcaster.stop()
    with Socket(lite, users[0]) as socket:
        broadcaster.poll()
        lite.pay(*users, 1).ok()
        broadcaster.poll()
        socket.until(lambda: socket.items)
        lite.play(users)
        thrown = tampering.first(tampering.log_of(lite.store), "DiceRolled")
        thrown["data"]["seat"] = 7
        tampering.overwrite(lite.store, thrown)
        broadcaster.poll()
        assert socket.farewell() == (["log_damaged"], 1008)


def test_a_stream_goes_on_while_the_projections_are_rebuilt(lite):
    users = lite.players(2)
    match = lite.start(users)
    with Socket(lite, users[0]):
        lite.services.projections.reset([TREE])
        path = f"/v1/matches/{match['id']}/stream?after={match['version']}"
        with closing(begin_request(lite, path, users[0])) as connection:
            stream = connection.getresponse()
            lite.step(match, users)
            assert next_frame(stream)["version"] == match["version"] + 1
