import http.client
import json
import re
import resource
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
from websockets.exceptions import InvalidStatus

from ceelo_es.store.location import Location
from tests.support import scenes
from tests.support.crowding import Burst, request
from tests.support.fault_injection import planted
from tests.support.server import CEELO
from tests.support.sockets import Socket
from tests.support.tools import ceelo, eventually, flags_of, on_its_own_machine
from tests.support.watchers import Watchers


def refused_start(*flags):
    ran = subprocess.run(
        [*CEELO, "serve", *map(str, flags)], capture_output=True, text=True, timeout=60
    )
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == 2
    return line


@contextmanager
def payments(server):
    """Pays 1 again and again from four threads, and lists the acknowledged."""
    (ada, ben), paid, stop = server.players(2), [], threading.Event()

    def pay():
        with suppress(OSError, http.client.HTTPException):
            while not stop.is_set():
                paid.append(server.pay(ada, ben, 1).ok()["id"])

    with ThreadPoolExecutor(4) as pool:
        payers = [pool.submit(pay) for _ in range(4)]
        try:
            eventually(lambda: len(paid) > 50)
            yield paid
        finally:
            stop.set()
    for payer in payers:
        payer.result()


def transfers(api, auditor):
    return {row["id"] for row in api.all("/v1/audit/ledger?kind=transfer", auditor)}


def test_serve_says_where_it_is_and_why_it_cannot_start(serve, tmp_path):
    server = serve()
    eventually(lambda: f"serving at {server.url}" in server.log.read_text())
    data = ("--data", tmp_path / "other")
    assert f"Port {server.port} is in use" in refused_start(*data, "--port", server.port)
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        assert "is in use" in refused_start(*data, "--port", stranger.getsockname()[1])
    assert "Cannot write in the folder" in refused_start("--port", 0, "--data", server.log / "x")


def test_after_kill_9_every_acknowledged_command_is_there_and_play_goes_on(serve, location):
    server = serve(location)
    users = server.players(2)
    match = server.start(users, stake=10)
    with payments(server) as paid:
        server.kill()
    assert set(paid) <= transfers(server.run(), server.auditor)
    assert server.finish(server.state(match), users)["status"] == "finished"


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGTERM, "2"), (signal.SIGINT, "1")])
def test_a_signal_finishes_the_commands_in_flight_signs_and_exits(serve, location, stop, workers):
    server = serve(location, "--workers", workers)
    with Watchers(server, server.create(server.register()), 5), payments(server) as paid:
        server.process.send_signal(stop)
        assert server.process.wait(30) == 0
    assert '"level": "error"' not in server.log.read_text()  # No request had to be cancelled.
    audited = ceelo("audit", at=location).out
    covered, size = re.search(r"cover (\d+) of the log's (\d+) event", audited).groups()
    assert covered == size
    assert set(paid) == transfers(server.run(), server.auditor)


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_server_that_is_told_to_stop_while_it_loads_stops(tmp_path, workers):
    command = [*CEELO, "serve", "--port", "0", "--workers", workers]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        assert "serving at" in server.stdout.readline()
        server.terminate()
        assert server.wait(60) == 0


def test_a_command_that_cannot_begin_before_the_server_stops_gets_a_503(serve):
    server = serve()
    ada, ben = server.players(2)
    payment = request("POST", "/v1/transfers", ada, {"to": ben.id, "amount": 7})
    with closing(sqlite3.connect(server.location.events_file)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        with Burst(server, [payment] * 20) as burst:
            server.balance(ben)
            server.process.terminate()
            assert burst.statuses() == [503] * 20
    assert server.process.wait(30) == 0
    assert server.run().balance(ben) == 10_000


WITH_A_HOOK = """
from flask import request
from api.routes.health import routes

@routes.before_app_request
def refuse_on_demand():
    if "X-Maintenance" in request.headers or request.path == "/v1/socket":
        return "Closed for maintenance.", 503"""


def test_a_before_request_hook_refuses_a_command_and_a_socket(serve):
    server = serve(command=planted(WITH_A_HOOK))
    ada, ben = server.players(2)
    refused = server.pay(ada, ben, 7, X_Maintenance="yes")
    assert (refused.status, refused.text) == (503, "Closed for maintenance.")
    assert server.balance(ben) == 10_000
    assert server.pay(ada, ben, 7).status == 201
    with pytest.raises(InvalidStatus, match="503"):
        Socket(server, ada)


def test_a_command_whose_body_is_cut_off_does_nothing(serve):
    server = serve()
    ada = server.register()
    match = server.create(ada)
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        head = f"POST /v1/matches/{match['id']}/leave HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n"
        connection.sendall(f"{head}Authorization: Bearer {ada.token}\r\n\r\n".encode())
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)
    assert server.act(match, "leave", ada).status == 200
    assert "Traceback" not in server.log.read_text()


def test_an_unwatched_log_is_signed_within_seconds(serve):
    server = serve()
    server.players(2)
    eventually(lambda: (server.location.data / "checkpoint").read_text().split("\n")[1] == "4")


def check_outage(server, begin, end):
    ada, ben = server.players(2)
    begin()
    refused = server.pay(ada, ben, 7, Idempotency_Key="k")
    assert (refused.refusal, refused.headers["Retry-After"]) == ((503, "store_unavailable"), "1")
    for _ in range(3):
        assert server.get("/healthz").status == 503
    end()
    eventually(server.healthy)
    assert server.pay(ada, ben, 7, Idempotency_Key="k").status == 201
    assert server.balance(ben) == 10_007
    assert ceelo("audit", at=server.location).status == 0


def test_a_full_disk_gives_503_and_service_resumes(serve):
    server = serve()

    def allow_files_of(size):
        for pid in server.pids():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    check_outage(server, lambda: allow_files_of(0), lambda: allow_files_of(resource.RLIM_INFINITY))


def test_a_lost_database_gives_503_and_service_resumes(serve, cluster, tmp_path):
    server = serve(Location(tmp_path / "data", cluster.new_database()))
    check_outage(server, cluster.crash, cluster.start)


@pytest.mark.parametrize("onto", ["sqlite", "postgres"])
def test_a_backup_taken_under_load_restores(serve, open_api, location, onto, request, tmp_path):
    server, file = serve(location), tmp_path / "backup"
    users, _, playing = scenes.everything(server)
    with payments(server) as paid:
        before = set(paid)
        assert ceelo("backup", file, at=location).status == 0
    events = server.all("/v1/audit/events", server.operator)
    for flags, status in ((["--resume"], "playing"), ([], "cancelled")):
        url = request.getfixturevalue("cluster").new_database() if onto == "postgres" else None
        target = on_its_own_machine(tmp_path / status, url)  # The first server still signs.
        assert ceelo("restore", file, *flags, at=target).status == 0
        api = open_api(target)
        assert before <= transfers(api, server.operator if flags else api.auditor)
        assert api.state(playing)["status"] == status
        assert (api.get("/v1/log/key").text == server.get("/v1/log/key").text) == bool(flags)
        if flags:
            restored = api.all("/v1/audit/events", server.operator)
            assert restored == events[: len(restored)]
            assert api.finish(playing, users)["status"] == "finished"
        assert ceelo("audit", at=target).status == 0


def test_a_rebuild_while_serving_shows_readers_all_or_nothing(serve, location):
    assert ceelo("simulate", "--matches", 100, at=location).status == 0
    server = serve(location)
    board = server.get("/v1/scoreboard").body
    flags = flags_of(location)
    with payments(server), subprocess.Popen([*CEELO, "rebuild", *flags]) as rebuild:
        while rebuild.poll() is None:
            reply = server.get("/v1/scoreboard")
            assert reply.status == 503 or reply.body == board
    assert (rebuild.returncode, server.get("/v1/scoreboard").body) == (0, board)
    assert ceelo("audit", at=location).status == 0


def test_each_request_has_a_log_line_and_a_count_and_no_secret_leaks(serve):
    server = serve(None, "--workers", "2")
    ada = server.register("Rumpel")
    made = server.post("/v1/matches", ada, {"rules": "ny", "private": True}).ok()
    path = f"/v1/matches/{made['match']['id']}"
    server.get(f"{path}?invite={made['invite']}&%0Aforged=1", ada)
    assert server.post(f"{path}/roll", ada, X_Request_ID="mine").headers["X-Request-ID"] == "mine"
    eventually(lambda: '"mine"' in server.log.read_text())
    log = server.log.read_text()
    line = next(json.loads(line) for line in log.splitlines() if '"mine"' in line)
    assert (line["status"], line["cause"], line["caller"]) == (409, "not_started", ada.id)
    assert [it for it in (ada.token, made["invite"], "Rumpel", "forged") if it in log] == []
    with Watchers(server, server.create(ada), 3):
        eventually(lambda: "ceelo_open_streams 3.0" in server.get("/metrics").text)
    eventually(lambda: "ceelo_open_streams 0.0" in server.get("/metrics").text)
    metrics = server.get("/metrics").text
    assert 'ceelo_commands_total{route="/v1/matches",status="201"} 2.0' in metrics
    for name in ("request_seconds_bucket", "conflicts_total", "projection_lag_events"):
        assert f"\nceelo_{name}" in metrics


WITH_A_BROKEN_SCOREBOARD = """
from api.cli import main
from projections.scoreboard import SCOREBOARD
vars(SCOREBOARD)["project"] = lambda db, batch: 1 / 0
main()"""


def test_a_broken_projection_is_in_the_log_the_metrics_and_health_and_the_clock_runs(serve):
    server = serve(command=[sys.executable, "-c", WITH_A_BROKEN_SCOREBOARD])
    match = server.start(server.players(2), turn_seconds=1)
    eventually(lambda: server.state(match)["version"] > match["version"])
    assert server.get(f"/v1/matches/{match['id']}/bundle").status == 200
    assert server.get("/healthz").ok()["broken"] == ["scoreboard"]
    eventually(lambda: 'broken{projection="scoreboard"} 1.0' in server.get("/metrics").text)
    eventually(lambda: "ZeroDivisionError" in server.log.read_text())
    assert server.log.read_text().count("the projection scoreboard has stopped") == 1


LISTS_ITS_MODULES = """
import sys, api.cli, api.server.serve, api.server.worker
from ceelo_es.tlog.policy import Policy
from ceelo_es.application.processes.witnesses import check_usable
check_usable(Policy())
print(*sys.modules)"""


def test_a_server_with_no_witnesses_loads_no_http_client():
    loaded = subprocess.check_output([sys.executable, "-c", LISTS_ITS_MODULES], text=True).split()
    assert "uvicorn" in loaded
    assert "httpx" not in loaded
