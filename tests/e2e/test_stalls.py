"""One caller cannot stall the rest. `make bench` times it; these count what it costs."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from ceelo_es.store.location import Location
from tests.support import big_match, crowding
from tests.support.client import mover
from tests.support.crowding import Burst, request
from tests.support.fault_injection import planted
from tests.support.tools import eventually

# It prints a line for each read of a stream, with the thread and how many events it gave.
COUNTS_ITS_READS = """
import os, threading
from eventsourcing.sqlite import SQLiteAggregateRecorder as Recorder
from ceelo_es.store.repository import VerifyingRepository as Repository
def counting(read):
    def counted(*arguments, **more):
        rows = read(*arguments, **more)
        os.write(1, f"<{threading.current_thread().name} read {len(rows)}>\\n".encode())
        return rows
    return counted
Recorder.select_events = counting(Recorder.select_events)
Repository._read_page = counting(Repository._read_page)"""

HAS_A_SLOW_DISK = """
import time
from ceelo_es.application.group_commit import GroupCommit
commit = GroupCommit._commit
def slowly(self):
    outcomes = commit(self)
    time.sleep(1)
    return outcomes
GroupCommit._commit = slowly"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    location = Location(tmp_path_factory.mktemp("big") / "data")
    return location, big_match.build(location)


@pytest.fixture
def store(original):
    return original[1]


@pytest.fixture
def serve_big(serve, original, tmp_path):
    location = Location(shutil.copytree(original[0].data, tmp_path / "data"))
    return lambda **how: serve(location, rate_limit=1200, **how)


def cost_of(server, ask, thread):
    """The reply, and the queries and events that such threads took for it."""
    start = server.log.stat().st_size
    reply = ask()
    reads = re.findall(rf"<{thread}\S* read (\d+)>", server.log.read_text()[start:])
    return reply, len(reads) + sum(map(int, reads))


@pytest.mark.parametrize(
    "way",
    [crowding.unread_streams, crowding.unread_exports, crowding.unread_replays],
    ids=lambda way: way.__name__,
)
def test_what_is_never_read_is_not_piled_up(serve_big, store, way):
    met = crowding.beside(way, server := serve_big(), store, 4)
    assert met.statuses.keys() == {200, 201}
    assert met.told[200] > 0
    assert met.grew_megabytes < 100
    # What they held is given back when they go.
    eventually(lambda: "ceelo_open_streams 0.0" in server.get("/metrics").text)
    assert way(server, store, 0)[200] >= min(met.told[200], 3)


def test_a_slow_reader_still_gets_all_of_it(serve_big, store):
    server = serve_big()
    path = f"/v1/matches/{store.big}/replay"
    with closing(server.connect()) as slow, closing(server.connect()) as export:
        slow.request("GET", path)
        export.request(
            "GET", "/v1/audit/log", None, {"Authorization": f"Bearer {store.auditor.token}"}
        )
        waiting = slow.getresponse(), export.getresponse()
        page = server.get("/v1/disputes?limit=99", store.auditor).ok()
        replay, log = (response.read() for response in waiting)
    assert (replay, log) == (server.get(path).body, server.get("/v1/audit/log", store.auditor).body)
    last = page["items"][-1]
    assert (len(page["items"]), last) == (
        99,
        server.get(f"/v1/disputes/{last['id']}", store.auditor).ok(),
    )
    assert len(server.get(f"/v1/disputes?cursor={page['next']}", store.auditor).ok()["items"]) == 1


def test_no_history_is_read_under_the_write_lock(serve_big, store):
    server = serve_big(command=planted(COUNTS_ITS_READS))
    claim = {"match": store.big, "round": 1, "reason": "Why?"}

    def move():
        match = server.state({"id": store.big})
        turn, path = match["turn"], f"/v1/matches/{store.big}"
        sent = f"{path}/{turn['action']}", mover(match, store.players), {"amount": turn["min"]}
        server.post(*sent, Idempotency_Key="k").ok()
        return server.post(*sent, Idempotency_Key="k")

    for ask, status in [
        (lambda: server.post("/v1/disputes", store.outsider, claim), 403),  # with nothing cached
        (lambda: server.post("/v1/disputes", store.outsider, claim), 403),
        (lambda: server.post("/v1/disputes", store.bettors[0], claim), 201),
        (move, 200),
        (lambda: server.act({"id": store.rematched}, "rematch", store.players[0]), 201),
        (lambda: server.act({"id": store.rematched}, "rematch", store.players[0]), 409),
    ]:
        reply, cost = cost_of(server, ask, "commands")
        assert (reply.status, cost < 700) == (status, True), cost


def test_only_the_first_look_at_a_long_match_pays_for_all_of_it(serve_big, store):
    server = serve_big(command=planted(COUNTS_ITS_READS))
    path, hidden = (f"/v1/matches/{id}/replay" for id in (store.big, store.private))
    version = server.state({"id": store.big})["version"]
    server.state({"id": store.private}, store.auditor)

    def cheap(status, path, who=None, **headers):
        reply, cost = cost_of(server, lambda: server.get(path, who, **headers), "")
        assert (reply.status, cost < 700) == (status, True), cost
        return reply

    cheap(304, path, If_None_Match=f'"{version}"')
    cheap(404, hidden)
    whole = server.get(path).ok()
    for round in (1, 60, 100):
        steps = cheap(200, f"{path}?round={round}").json["steps"]
        assert steps == [step for step in whole["steps"] if step["round"] == round]
    for step in whole["steps"][5000::1500]:
        then = cheap(200, f"{path}?round=0&version={step['event']['version']}").json["match"]
        assert (then["version"], then["round"]) == (step["event"]["version"], step["round"])
    cheap(200, "/v1/disputes", store.auditor)

    server.step(whole["match"], store.players)
    grown = cheap(200, f"{path}?round=100").json
    assert (grown["steps"][-1]["event"]["version"], grown["verified"]) == (version + 1, True)


def test_replays_whose_clients_have_gone_are_dropped(serve_big, store):
    server = serve_big()
    with Burst(server, [request("GET", f"/v1/matches/{store.big}/replay")] * 24):
        server.get("/v1/me", store.outsider).ok()
    eventually(lambda: server.log.read_text().count("/replay") == 24, 60)
    assert server.log.read_text().count('"cause": "client_gone"') >= 20


@pytest.mark.parametrize(
    ("fault", "expected"),
    [("", {201, 429}), (HAS_A_SLOW_DISK, {201, 429, 503})],
    ids=["this disk", "a slow disk"],
)
def test_of_7000_commands_at_once_none_that_is_refused_is_applied(
    serve_big, store, fault, expected
):
    """A command that waits too long gets 503, which a busy machine can cause with any disk."""
    server = serve_big(command=planted(fault))
    before = server.balance(store.outsider)
    met = crowding.beside(crowding.many_commands, server, store, 1)
    assert met.statuses.keys() == {200, 201}
    assert expected <= met.told.keys() <= {201, 429, 503}
    assert server.balance(store.outsider) - before == met.told[201]


@pytest.mark.parametrize(
    "way", [crowding.unfinished_messages, crowding.silent_connections], ids=lambda way: way.__name__
)
def test_no_anonymous_caller_takes_the_memory_or_the_connections(serve_big, store, way):
    met = crowding.beside(way, server := serve_big(), store, 1)
    assert (met.statuses.keys(), met.grew_megabytes < 100) == ({200, 201}, True)
    eventually(lambda: crowding.BUSY_ADDRESS in server.log.read_text())


def test_commands_whose_clients_have_gone_are_dropped(serve):
    server = serve()
    ada, ben = server.players(2)
    payments = [request("POST", "/v1/transfers", ada, {"to": ben.id, "amount": 1})] * 40
    with closing(sqlite3.connect(server.location.events_file)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        with Burst(server, payments):
            server.balance(ben)
        eventually(lambda: server.log.read_text().count("client_gone") == 40, 4)
    server.pay(ada, ben, 1).ok()
    assert server.balance(ada) == 9_999


def test_a_host_whose_tables_write_too_much_opens_no_more_on_any_server(serve):
    command = planted("from ceelo_es import limits; limits.TABLE_EVENTS_PER_HOST = 200")
    one, other = (serve(command=command, rate_limit=10**6) for _ in range(2))
    unlimited = serve(command=command)
    host, guest = one.players(2)
    ended = one.act(one.create(host, bots=1), "leave", host).ok()["match"]
    # All are opened before any plays, or on a slow machine the limit would refuse the last.
    options = {"seats": 8, "bots": 7, "buy_in": 100, "rounds": 100, "turn_seconds": 1}
    for table in [one.create(host, "street", **options) for _ in range(10)]:
        one.act(table, "start", host).ok()

    def is_refused(server):
        made = server.post("/v1/matches", host, {"rules": "ny"})
        if made.status == 429:
            return made
        server.act(made.ok()["match"], "leave", host)
        return None

    for server in (one, other):
        refused = eventually(lambda server=server: is_refused(server), 20)
        assert (refused.json["code"], "200 events" in refused.json["detail"]) == (
            "rate_limited",
            True,
        )
        assert int(refused.headers["Retry-After"]) > 0
    assert one.act(ended, "rematch", host).status == 429
    one.act(one.create(guest), "join", host).ok()
    unlimited.create(host)
