from collections import Counter

from api.http.streams import Hub
from ceelo_es.domain.match.state import Match
from tests.support import scenes
from tests.support.watchers import Watchers


def test_a_stream_tells_the_replay_with_the_state_after_each_command(api):
    *users, wen = api.players(3)
    match = scenes.play_with_side_bets(api, users, wen, "street", buy_in=99, bots=3, rounds=12)
    path = f"/v1/matches/{match['id']}"
    frames = api.get(f"{path}/stream").frames
    steps = api.get(f"{path}/replay").ok()["steps"]
    assert [frame["says"] for frame in frames] == [step["says"] for step in steps]
    lasts = {frame["command"]: frame["version"] for frame in frames}
    assert [frame["match"]["version"] for frame in frames if "match" in frame] == [*lasts.values()]
    assert frames[-1]["match"] == match
    assert api.get(f"{path}/stream", Last_Event_ID=str(match["version"])).status == 204
    assert api.get(f"{path}/stream", Last_Event_ID="soon").status == 422


def test_a_resumed_stream_skips_and_repeats_nothing_across_servers(serve, location):
    one, other = serve(location), serve(location)
    users, heard = one.players(2), []
    match = one.start(users, rounds=7)
    while match["turn"]:
        with Watchers(other, match, 1, f"Last-Event-ID: {len(heard)}\r\n") as watcher:
            match = one.step(match, users)
            heard += watcher.listen(match["version"])[0][: None if match["ended"] else -1]
    assert heard == list(range(1, match["version"] + 1))


def test_a_thousand_watchers_hear_each_event_in_under_300_mb(serve):
    server = serve()
    users = server.players(3)
    match = server.start(users, rounds=7)
    with Watchers(server, match, 1000) as crowd:
        match = server.step(match, users)
        crowd.listen(match["version"])
        held = server.megabytes()
        match = server.finish(match, users)  # nobody reads meanwhile, and that holds nothing up
        assert Counter(map(tuple, crowd.listen())) == {tuple(range(1, match["version"] + 1)): 1000}
    assert max(held, server.megabytes()) < 300


def test_watchers_cost_no_query_of_their_own_while_nothing_happens(api, monkeypatch):
    ada, hub = api.register(), Hub(api.services.bus)
    for _ in range(20):
        hub.watch(api.store.load(Match, api.create(ada)["id"]), 0, "", lambda _: None)
    hub.pulse()
    queries, connection = [], api.store.db.connection
    monkeypatch.setattr(api.store.db, "connection", lambda: queries.append(1) or connection())
    hub.pulse()
    assert len(queries) == 1
