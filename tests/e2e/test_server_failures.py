"""A wrong clock, damaged files, a closed terminal and a dead worker, on a real server."""

import os
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.support.fault_injection import WallClock, planted
from tests.support.tools import ceelo, eventually
from tests.support.watchers import Watchers

YEAR = 365 * 86_400


def run_sql(server, *statements):
    with closing(sqlite3.connect(server.location.events_file)) as db, db:
        for statement in statements:
            db.execute(statement)


def test_after_the_wall_clock_leaps_and_comes_back_time_runs_on(serve, tmp_path):
    wall = WallClock(tmp_path)
    server = serve(command=wall.command)
    users = ada, ben = server.players(2)
    wall.set_ahead(YEAR)
    eventually(lambda: "s behind this machine's clock" in server.log.read_text())
    paid = datetime.fromisoformat(server.pay(ada, ben, 1).ok()["time"])
    assert abs((paid - datetime.now(UTC)).total_seconds()) < 60
    server.kill()  # A server that starts during the leap cannot know better.
    server.run().pay(ada, ben, 1).ok()
    wall.set_ahead(0)
    for _ in ("before a restart", "and after one"):
        first, second = (server.pay(ada, ben, 1).ok()["time"] for _ in range(2))
        assert first < second
        match = server.start(users, turn_seconds=1)
        eventually(lambda match=match: server.state(match)["version"] > match["version"], 15)
        health = server.get("/healthz")
        assert health.ok()["clock_skew_seconds"] == pytest.approx(YEAR, abs=60)
        assert (datetime.fromisoformat(health.headers["Ceelo-Time"]) - datetime.now(UTC)).days > 360
        eventually(lambda: "s ahead of this machine's clock" in server.log.read_text())
        server.kill()
        server.log.unlink()
        server.run()
    assert ceelo("audit", at=server.location).status == 0


def test_a_name_forgotten_during_a_backup_leaves_the_files_when_it_ends(serve):
    def is_on_disk():
        files = server.location.data.glob("*.sqlite*")
        return any(b"Rumpelstiltskin" in file.read_bytes() for file in files)

    server = serve()
    rumpel, ben, olu = server.register("Rumpelstiltskin"), server.register(), server.operator
    with closing(sqlite3.connect(server.location.events_file)) as backup:
        backup.executescript("BEGIN; SELECT * FROM names")
        server.post(f"/v1/players/{rumpel.id}/name", olu, {"name": "Anon", "forget": True}).ok()
        server.pay(rumpel, ben, 1).ok()
    eventually(lambda: not is_on_disk(), 10)


def test_there_is_no_304_once_a_name_that_is_shown_has_changed(serve, location):
    def statuses():
        known = f'"{match["version"]}"'
        paths = (f"/v1/matches/{match['id']}{end}" for end in ("", "/replay", "/events"))
        return [server.get(path, If_None_Match=known).status for path in paths]

    def rename(user):
        server.post(f"/v1/players/{user.id}/name", server.operator, {"name": f"{user.name}x"}).ok()

    server = serve(location)
    ada, ben, bettor, stranger = server.players(4)
    rename(ben)
    match = server.start([ada, ben])
    server.act(match, "side-bets", bettor, seat=match["turn"]["seat"], on="point", amount=50).ok()
    match = server.finish(match, [ada, ben])
    for user, due in (
        (stranger, [304, 304, 304]),
        (bettor, [304, 200, 304]),
        (ada, [200, 200, 304]),
    ):
        rename(user)
        assert statuses() == due


@pytest.mark.parametrize("at", [0, 8192], ids=["its header", "its tables"])
@pytest.mark.parametrize("healer", ["serve", "rebuild"])
def test_corrupt_projections_are_made_again(serve, at, healer):
    server = serve()
    server.play(server.players(2), stake=5)
    board = server.all("/v1/scoreboard")
    server.stop()
    with closing(sqlite3.connect(views := server.location.views_file)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    views.write_bytes(views.read_bytes()[:at].ljust(views.stat().st_size, b"\xaa"))
    if healer == "rebuild":
        assert ceelo("rebuild", at=server.location).status == 0
    assert server.run().all("/v1/scoreboard") == board
    assert healer == "rebuild" or "views.sqlite" in server.log.read_text()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE stored_snapshots SET state = x'7b'",
        "UPDATE stored_snapshots SET state = CAST(replace(state, 'nce\":', 'nce\":9') AS BLOB)",
        "UPDATE stored_snapshots SET originator_version = originator_version + 13",
        "DROP TABLE stored_snapshots",
    ],
    ids=["unreadable", "a wrong balance", "ahead of the log", "no table"],
)
def test_a_bad_snapshot_costs_nobody_anything(serve, damage):
    server = serve()
    users = ada, ben = server.players(2)
    for _ in range(60):
        server.pay(ada, ben, 1).ok()
    match = server.start(users, turn_seconds=1, rounds=3)
    server.kill()
    run_sql(server, damage)
    assert server.run().balance(ada) == 9_940
    server.pay(ada, ben, 1).ok()
    server.act(match, "leave", ben).ok()
    eventually(lambda: server.state(match)["status"] == "finished")
    assert ceelo("audit", at=server.location).status == 0


@pytest.mark.parametrize(
    "damage",
    [
        "state = CAST(substr(state, 1, 160) || x'ff' || substr(state, 162) AS BLOB)",
        "state = CAST(replace(state, '10000', '90000') AS BLOB)",
        "topic = 'CashDebited'",
    ],
    ids=["not text", "still readable", "a column"],
)
def test_a_bad_byte_in_the_log_costs_neither_the_projections_nor_the_last_backup(
    serve, tmp_path, damage
):
    server, file = serve(), tmp_path / "backup"
    server.play(server.players(2), stake=5)
    server.get("/v1/log/checkpoint")
    board = server.all("/v1/scoreboard")
    assert ceelo("backup", file, at=server.location).status == 0
    good = file.read_bytes()
    guard = "DROP TRIGGER stored_events_guard_update"
    run_sql(server, guard, f"UPDATE stored_events SET {damage} WHERE rowid = 2")
    for command in (["rebuild"], ["backup", file]):
        ran = ceelo(*command, at=server.location)
        assert (ran.status, "Run `ceelo audit`" in ran.out, ran.err) == (1, True, "")
    assert (server.all("/v1/scoreboard"), file.read_bytes()) == (board, good)


def test_an_empty_checkpoint_file_is_named_and_replaced(serve):
    server = serve()
    server.register()
    signed, file = server.get("/v1/log/checkpoint").text, server.location.data / "checkpoint"
    file.write_text("")
    assert (server.get("/v1/log/checkpoint").text, file.read_text()) == (signed, signed)
    eventually(lambda: "the file 'checkpoint' in the data folder" in server.log.read_text())


@pytest.mark.parametrize("value", ["{}", "[]", '{"a":{"b":0}}'])
def test_verify_refuses_45_mb_of_tiny_values_within_1_gb(lite, tmp_path, value):
    (tmp_path / "file").write_text("[" + ",".join([value] * (45 * 2**20 // (len(value) + 1))) + "]")
    ran = subprocess.run(
        [*planted(""), "verify", tmp_path / "file", "--key", lite.get("/v1/log/key").text],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, "at most 2,000,000 values" in ran.stderr) == (2, True), ran.stderr[
        -300:
    ]


def test_sighup_stops_the_server_unless_it_runs_under_nohup(serve):
    plain = serve(
        None, "--workers", "2", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    nohup = serve(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    pids = nohup.pids()
    for server in (nohup, plain):
        os.killpg(server.process.pid, signal.SIGHUP)
    assert plain.process.wait(15) == 0
    assert (nohup.healthy(), nohup.pids()) == (True, pids)


def test_a_dead_workers_gauge_goes_with_it(serve):
    def open_streams():
        return eventually(server.healthy) and server.get("/metrics").text

    server = serve(None, "--workers", "2")
    with Watchers(server, server.create(server.register()), 20):
        eventually(lambda: "ceelo_open_streams 20.0" in open_streams())
        workers = server.pids()[1:]
        for pid in workers:
            os.kill(pid, signal.SIGKILL)
        eventually(lambda: not set(workers) & set(server.pids()))
        eventually(lambda: "ceelo_open_streams 0.0" in open_streams(), 15)


def test_a_worker_that_hangs_is_replaced_when_it_dies_and_cannot_delay_a_stop(serve):
    server = serve(None, "--workers", "2")
    hung = server.pids()[1]
    os.kill(hung, signal.SIGSTOP)
    time.sleep(1)  # The supervisor looks at its workers twice a second.
    os.kill(hung, signal.SIGKILL)
    eventually(lambda: hung not in server.pids() and len(server.pids()) == 3, 20)
    os.kill(server.pids()[1], signal.SIGSTOP)
    assert server.stop() == 0
