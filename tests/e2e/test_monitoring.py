"""Real servers, a real fork, and those who watch them."""

import json
import random
import shlex
import shutil
import signal
import subprocess
import time

import pytest

from ceelo_es.client import Client
from ceelo_es.store.location import Location
from tests.support import stub_server as ways
from tests.support.forks import copy_of, key_of, play_out, saved, size_of
from tests.support.server import CEELO
from tests.support.tools import eventually
from tests.support.witness import policy_text


@pytest.fixture
def policy(tmp_path, witnesses):
    (tmp_path / "policy").write_text(policy_text(witnesses, 2))
    return tmp_path / "policy"


def introduce(server, witnesses, policy):
    policy.write_text(policy_text(witnesses, 2, key_of(server)))
    for witness in witnesses:
        witness.trust(key_of(server))


def statuses(server):
    return [it["status"] for it in server.get("/healthz").ok()["witnesses"]]


def all_have_cosigned(server):
    shown = server.get("/healthz").ok()["witnesses"]
    return {(it["size"], it["status"]) for it in shown} == {(size_of(server), "ok")}


def run(*arguments):
    return subprocess.run([*CEELO, *map(str, arguments)], capture_output=True, text=True)


def test_compare_the_monitor_and_a_witness_each_catch_a_fork(serve, witnesses, policy, tmp_path):
    first = serve(None, "--policy", policy)
    introduce(first, witnesses, policy)
    users, key, token = first.players(2), key_of(first), first.auditor.token
    match = first.start(users, "street", buy_in=500, rounds=3, turn_seconds=600)
    eventually(lambda: all_have_cosigned(first))
    copy = copy_of(first)
    play_out(first, match, users, 10)
    eventually(lambda: all_have_cosigned(first))
    watching = ("--key", key, "--state", tmp_path / "state", "--token", token)
    assert run("monitor", first.url, *watching).returncode == 0

    second = serve(copy, "--policy", policy)
    eventually(lambda: statuses(second) == ["ahead"] * 3)
    play_out(second, match, users, 400)
    path = f"/v1/matches/{match['id']}/bundle"
    bundles = [saved(it, path, tmp_path / f"{it.port}.json") for it in (first, second)]
    assert [run("verify", it, "--key", key).returncode for it in bundles] == [0, 0]
    compared = run("compare", *bundles, "--key", key)
    assert (compared.returncode, "differs between the files" in compared.stdout) == (1, True)

    while size_of(second) <= size_of(first):
        second.register()
    caught = run("monitor", second.url, *watching)
    assert (caught.returncode, "signed two histories" in caught.stdout) == (1, True)
    assert run("monitor", first.url, *watching).returncode == 0

    eventually(lambda: statuses(second) == ["inconsistent"] * 3)
    assert second.get(f"{path}?witnessed=true").refusal == (503, "not_witnessed")
    alarm = 'ceelo_witness_status{status="inconsistent",witness="w1"} 1.0'
    eventually(lambda: alarm in second.get("/metrics").text)
    eventually(lambda: "ALARM: the witness 'w1' is now 'inconsistent'" in second.log.read_text())
    assert statuses(first) == ["ok"] * 3

    first.kill(), second.kill()
    convinced = run(*shlex.split(caught.stdout.splitlines()[-1])[1:])
    assert (convinced.returncode, "signed two histories" in convinced.stdout) == (1, True)


def test_witnesses_that_hang_hold_up_nothing(serve, witnesses, policy, tmp_path):
    server = serve(None, "--policy", policy)
    introduce(server, witnesses, policy)
    users, asked = server.players(2), []
    eventually(lambda: all_have_cosigned(server))
    witnesses[2].instead = ways.SLOW["headers by the byte"]
    match = server.play(users)
    with Client(server.url) as anyone:
        assert "cosigned by 'w1', 'w2'" in anyone.verify(match["id"], policy=policy)[1]
    file = saved(server, f"/v1/matches/{match['id']}/bundle?witnessed=true", tmp_path / "bundle")
    assert run("verify", file, "--key", key_of(server)).returncode == 0

    witnesses[1].instead = lambda request: (asked.append(request), request.stopped.wait())
    server.register()
    eventually(lambda: asked)
    # That request stays unanswered all through this match.
    path = f"/v1/matches/{server.play(users)['id']}/bundle"
    assert server.get(path).status == 200
    assert server.get(f"{path}?witnessed=true").refusal == (503, "not_witnessed")
    eventually(lambda: statuses(server) == ["ok", "slow", "slow"], 40)
    eventually(lambda: "the witness 'w2' is now 'slow'" in server.log.read_text())
    eventually(
        lambda: f'witness_size{{witness="w1"}} {size_of(server)}.0' in server.get("/metrics").text
    )
    assert server.stop() == 0


def test_several_servers_share_the_witnesses(serve, cluster, witnesses, policy, tmp_path):
    one = serve(Location(tmp_path / "data", cluster.new_database()), "--policy", policy)
    introduce(one, witnesses, policy)
    shutil.copytree(one.location.data, tmp_path / "other")
    other = serve(
        Location(tmp_path / "other", one.location.url), "--policy", policy, "--workers", "2"
    )
    sizes = set()
    while len(sizes) < 6:
        for server in (one, other):
            server.register()
            note = server.get("/v1/log/checkpoint?witnessed=true")
            if note.status == 200:
                sizes.add(note.text.split("\n")[1])
    eventually(lambda: all_have_cosigned(one) and all_have_cosigned(other))
    assert [it.answers[422] + it.answers[400] for it in witnesses] == [0, 0, 0]
    assert "'wrong'" not in one.log.read_text() + other.log.read_text()
    one.kill(), other.kill()
    for witness in witnesses:
        witness.server.stop()
    assert one.run().get("/v1/log/checkpoint?witnessed=true").text.count("— ") == 4


def test_a_monitor_that_is_killed_again_and_again_keeps_a_whole_log(serve, tmp_path):
    server, state, chance = serve(), tmp_path / "state", random.Random(0)
    users, key = server.players(2), key_of(server)
    watching = [
        "monitor",
        server.url,
        "--key",
        key,
        "--state",
        state,
        "--token",
        server.auditor.token,
    ]
    for stop in (*[signal.SIGKILL] * 12, signal.SIGINT):
        command = [*CEELO, *map(str, watching), "--every", "0.001"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as monitor:
            try:
                assert " OK: " in monitor.stdout.readline()
                server.play(users)
                time.sleep(chance.random() / 30)  # to vary the moment, not to wait for anything
            finally:
                monitor.send_signal(stop)
    assert monitor.returncode == -signal.SIGINT
    assert run(*watching).returncode == 0
    lines = (state / "log.jsonl").read_text().splitlines()
    assert [json.loads(line)["index"] for line in lines[1:]] == list(range(size_of(server)))
    assert run("verify", state / "log.jsonl", "--key", key).returncode == 0
