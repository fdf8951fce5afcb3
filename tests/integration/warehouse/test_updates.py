"""`ceelo warehouse`, with honest sources, lying ones, crashes and mistakes."""

import itertools
import json
import shutil
import sqlite3
import subprocess
import sys
from base64 import b64decode, b64encode
from contextlib import closing

import duckdb
import psutil
import pytest

from api.warehouse import loader, tables
from ceelo_es import limits
from ceelo_es.cli.light import main as light_main
from ceelo_es.proof.monitor.monitor import lock_state_folder
from ceelo_es.store.location import Location
from ceelo_es.tlog.policy_file import read_policy
from tests.support import tampering
from tests.support.fault_injection import Killed, killed_at_write, planted
from tests.support.forks import copy_of, key_of, saved, size_of
from tests.support.stub_server import passing_to, reply
from tests.support.tools import ceelo, eventually, is_alive, rotate
from tests.support.warehouse import Warehouse
from tests.support.witness import policy_text

long = pytest.mark.long
HANGS_AFTER_ITS_ROWS = """
import threading
from api.warehouse import loader
loader._MIN_EVENTS_FOR_A_WORKER = 1
def hang(_):
    print("made", flush=True)
    threading.Event().wait()
loader.Loader._drop_outdated_matches = hang"""


def with_last_leaf_changed(export):
    *lines, last = export.splitlines()
    line = json.loads(last)
    leaf = b64encode(b64decode(line["leaf"]) + b" ").decode()  # It is still a valid event.
    return b"\n".join([*lines, json.dumps(line | {"leaf": leaf}).encode(), b""])


def source_of(warehouse, source, api):
    """Returns the flags that make an update read `api`."""
    if source == "export":
        return "--log", warehouse.export(api)
    return "--url", api.url, "--token", api.auditor.token


def test_an_update_fetches_only_new_events_and_records_what_it_covers(lite, warehouse, stub_server):
    users, asked = lite.players(2), []
    match, size = lite.start(users, stake=5), size_of(lite)
    assert "It has no names" in warehouse.update("--log", warehouse.export())
    assert warehouse.tuples("SELECT status FROM matches") == [("playing",)]

    lite.finish(match, users)
    warehouse.url = stub_server(passing_to(lite, lambda path, it: asked.append(path) or it)).url
    assert f"({size_of(lite) - size} new)" in warehouse.update()
    assert [path for path in asked if "audit" in path] == [f"/v1/audit/log?from={size}"]
    seated = "SELECT status, name FROM matches JOIN seats ON id = match ORDER BY seat"
    assert warehouse.tuples(seated) == [("finished", user.name) for user in users]
    origin, size, root = lite.get("/v1/log/checkpoint").text.split("\n")[:3]
    assert warehouse.tuples("SELECT origin, size, root FROM coverage") == [
        (origin, int(size), root)
    ]


def test_a_forgery_at_the_very_end_of_an_export_leaves_nothing(lite, warehouse, monkeypatch):
    monkeypatch.setattr(loader, "_BATCH_EVENTS", 5)
    lite.play(lite.players(2), rounds=3)
    export = warehouse.export()
    export.write_bytes(with_last_leaf_changed(export.read_bytes()))
    warehouse.refuses(1, "at least one was changed", "--log", export)
    assert list(warehouse.file.parent.iterdir()) == []


@long
@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("edit", "status", "said"),
    [
        (with_last_leaf_changed, 1, "are not those that it signed"),
        (lambda export: export[: export.rindex(b"{")], 2, "The export stops at position"),
    ],
)
def test_a_lying_server_loads_nothing(
    lite, warehouse, stub_server, monkeypatch, is_first, edit, status, said
):
    monkeypatch.setattr(loader, "_BATCH_EVENTS", 5)
    users = lite.players(2)
    if not is_first:
        warehouse.update()
    lite.play(users)
    liar = stub_server(passing_to(lite, lambda path, it: edit(it) if "audit/log" in path else it))
    warehouse.refuses(status, said, "--url", liar.url, "--token", warehouse.token)
    if is_first:
        left = [it.name for it in warehouse.file.parent.glob("*/*")]
        assert left == ["evidence"] * (status == 1)
    warehouse.update()
    assert warehouse.value("SELECT count(*) FROM events") == size_of(lite)


@long
@pytest.mark.parametrize("position", [1, -1])
def test_a_forged_export_changes_nothing_even_where_it_has_no_new_event(lite, warehouse, position):
    lite.players(2)
    warehouse.update()
    lite.players(2)
    export = warehouse.export()
    lines = export.read_bytes().splitlines(keepends=True)
    lines[position] = with_last_leaf_changed(lines[position])
    export.write_bytes(b"".join(lines))
    warehouse.refuses(1, "at least one was changed", "--log", export)


@long
def test_a_signed_log_that_breaks_a_rule_or_fits_no_column_loads_nothing(lite, warehouse, tmp_path):
    lite.play(lite.players(2), stake=10)
    warehouse.key, export = str(tampering.CHEAT.verifier), tmp_path / "signed.jsonl"

    def in_a_13th_month(events):
        for event in events:
            event["time"] = "2030-13" + event["time"][7:]

    def with_a_huge_payment(events):
        tampering.first(events, "CashCredited")["data"]["amount"] = 10**30

    for forge, status, said in (
        (tampering.flip_outcome, 1, "ContestSettled"),
        (in_a_13th_month, 2, "fits no column"),
        (with_a_huge_payment, 2, "fits no column"),
    ):
        forge(events := tampering.log_of(lite.store))
        export.write_text(tampering.signed_export(events))
        warehouse.refuses(status, said, "--log", export)
        assert list(warehouse.file.parent.iterdir()) == []


@long
@pytest.mark.parametrize("has_state", [True, False])
@pytest.mark.parametrize("source", ["server", "export"])
def test_only_a_longer_history_of_the_same_log_is_taken(
    lite, warehouse, open_api, tmp_path, source, has_state
):
    fork, other = open_api(copy_of(lite)), open_api(Location(tmp_path / "other"))
    fork.auditor = lite.auditor
    lite.players(2)
    warehouse.update()

    def refuses(status, said, api):
        if not has_state:
            shutil.rmtree(warehouse.state)
            warehouse.state.mkdir()
        warehouse.refuses(status, said, *source_of(warehouse, source, api))

    refuses(1, "shorter" if source == "export" else "shrunk", fork)
    fork.players(3)
    refuses(1, "signed two histories", fork)
    refuses(1, "key", other)
    key, warehouse.key = warehouse.key, key_of(other)
    refuses(2, "holds a log that this key did not sign", other)
    warehouse.key = key
    lite.register()
    assert "(2 new)" in warehouse.update(*source_of(warehouse, source, lite))


@long
@pytest.mark.parametrize("source", ["server", "export"])
def test_it_follows_a_rotation_but_a_restore_needs_a_new_file(lite, warehouse, open_api, source):
    warehouse.update()
    rotate(lite)
    assert "confirm the new one" in warehouse.update(*source_of(warehouse, source, lite))
    warehouse.key = key_of(lite)
    assert "WARNING" not in warehouse.update(*source_of(warehouse, source, lite))

    restored = open_api(copy_of(lite, resume=False))
    restored.auditor = restored.staff("auditor", "After")
    flags, warehouse.key = source_of(warehouse, source, restored), key_of(restored)
    warehouse.refuses(2, "restored from a backup is a new log", *flags)
    warehouse.file.rename(warehouse.file.with_name("before.duckdb"))
    assert "the store was restored" in warehouse.update(*flags)


@long
def test_a_policy_needs_its_witnesses(open_api, witnesses, tmp_path):
    (policy := tmp_path / "policy").write_text(policy_text(witnesses, 2))
    api = open_api(Location(tmp_path / "data"), policy=read_policy(policy))
    warehouse = Warehouse(api, tmp_path / "desk")
    warehouse.refuses(
        1, "lacks the policy's quorum", "--log", warehouse.export(), "--policy", policy
    )
    for witness in witnesses:
        witness.trust(warehouse.key)
    api.services.notary.tick()
    for client in api.services.witnesses.clients:
        client.tick()
    size = size_of(api)
    api.register()
    said = warehouse.update(*source_of(warehouse, "server", api), "--policy", policy)
    assert f"covers the first {size} event" in said
    assert "2 later events extend that checkpoint" in said


@long
def test_an_update_that_dies_at_any_step_is_completed_by_the_next(lite, warehouse):
    users, was_replaced = lite.players(2), []
    warehouse.update()
    for countdown in itertools.count():
        lite.step(lite.start(users, stake=1), users)
        size_of(lite)  # The server signs now, and so writes nothing later.
        before = warehouse.content()
        with killed_at_write(countdown):
            try:
                warehouse.update()
                break
            except Killed:
                was_replaced.append(warehouse.content() != before)
        lite.pay(*users, 1).ok()
        warehouse.update()
    whole = Warehouse(lite, warehouse.file.parent, "whole.duckdb")
    whole.update()
    assert warehouse.everything() == whole.everything()
    # Only the syncs of the file's folder and of the draft's come after the file is replaced.
    earlier, last = was_replaced[:-2], was_replaced[-2:]
    assert (len(earlier) > 5, any(earlier), last) == (True, False, [True, True])


@long
def test_a_second_process_makes_the_same_rows(everything, tmp_path, monkeypatch):
    api, users, _, playing = everything
    here, there = (Warehouse(api, tmp_path / name) for name in ("here", "there"))
    with monkeypatch.context() as patches:
        patches.setattr(loader, "_MIN_EVENTS_FOR_A_WORKER", 1)
        patches.setattr(loader, "_BATCH_EVENTS", 70)
        there.update()
        api.finish(playing, users)
        there.update()
    here.update()
    assert there.everything() == here.everything()


@long
def test_a_killed_load_leaves_no_process_and_runs_again(lite, warehouse):
    lite.play(lite.players(2))
    program = planted(HANGS_AFTER_ITS_ROWS)
    command = [*program, "warehouse", warehouse.file, "--key", warehouse.key]
    with subprocess.Popen([*command, "--log", warehouse.export()], stdout=subprocess.PIPE) as load:
        assert load.stdout.readline() == b"made\n"
        children = psutil.Process(load.pid).children()
        load.kill()
    assert children
    eventually(lambda: not any(map(is_alive, children)))
    assert warehouse.content() is None
    warehouse.update()
    assert warehouse.value("SELECT count(*) FROM events") == size_of(lite)


@long
@pytest.mark.parametrize(
    ("name", "is_garbled"),
    [
        *itertools.product(["tables.duckdb", "checked.sqlite"], [False, True]),
        *itertools.product(["log.jsonl", "checkpoint", "an older copy of FILE"], [False]),
    ],
)
def test_it_recovers_from_a_lost_part_of_its_state(lite, warehouse, name, is_garbled):
    users = lite.players(2)
    match = lite.start(users, stake=5)
    warehouse.update()
    older = warehouse.content()
    match = lite.step(match, users)
    warehouse.update()
    if not (part := warehouse.state / name).exists():
        warehouse.file.write_bytes(older)
    elif is_garbled:
        part.write_bytes(b"noise" * 5000)
    else:
        part.unlink()
    lite.finish(match, users)
    warehouse.update()
    whole = Warehouse(lite, warehouse.file.parent, "whole.duckdb")
    whole.update()
    assert warehouse.everything() == whole.everything()


def test_a_former_or_erased_name_is_in_no_file_after_an_update(lite, warehouse):
    renamed, erased = lite.register("Quentin"), lite.register("Xerxes")
    lite.pay(renamed, erased, 5).ok()

    def files_with(name):
        files = (it for it in warehouse.file.parent.rglob("*") if it.is_file())
        return [file.name for file in files if name in file.read_bytes()]

    assert "It has 2 names. Names are unsigned" in warehouse.update()
    assert files_with(b"Quentin") == files_with(b"Xerxes") == ["audit.duckdb"]
    lite.post(f"/v1/players/{renamed.id}/name", lite.operator, {"name": "Ada"}).ok()
    lite.delete(erased).ok()
    warehouse.update()
    assert files_with(b"Quentin") == files_with(b"Xerxes") == []
    paid = warehouse.tuples("SELECT from_name, to_name FROM ledger WHERE kind = 'transfer'")
    assert paid == [("Ada", "a deleted player")]
    comment = "SELECT comment FROM duckdb_columns() WHERE column_name = 'from_name'"
    assert "Unsigned" in warehouse.value(comment)


@long
def test_names_come_in_pages_and_a_server_cannot_invent_players_or_page_forever(
    lite, warehouse, stub_server, monkeypatch
):
    users = lite.players(5)
    monkeypatch.setattr(limits, "PAGE_ROWS", 2)
    warehouse.update()
    assert dict(warehouse.tuples("SELECT id, name FROM players")) == {
        it.id: it.name for it in users
    }

    endless = json.dumps({"items": [{"id": "x" * 36, "name": "Ghost"}], "next": "more"}).encode()
    honest = passing_to(lite)
    liar = stub_server(lambda it: reply(it, 200, endless) if "players" in it.path else honest(it))
    warehouse.url = liar.url
    assert "It has 0 names" in warehouse.update()

    liar.answer = lambda it: reply(it, 503) if "players" in it.path else honest(it)
    lite.register()
    warehouse.refuses(2, "The request for /v1/players failed")


@long
def test_a_reader_neither_blocks_an_update_nor_sees_it(lite, warehouse):
    warehouse.update()
    warehouse.file.chmod(0o640)
    with duckdb.connect(warehouse.file, read_only=True) as reader:
        lite.register()
        assert "(2 new)" in warehouse.update()
        assert reader.sql("SELECT count(*) FROM players").fetchall() == [(0,)]
    assert warehouse.value("SELECT count(*) FROM players") == 1
    assert warehouse.file.stat().st_mode & 0o777 == 0o640
    with lock_state_folder(warehouse.state):
        warehouse.refuses(2, f"Another update of {warehouse.file} is running")
        assert warehouse.value("SELECT count(*) FROM players") == 1


@long
def test_a_file_of_another_version_can_be_read_and_is_made_again(lite, warehouse, monkeypatch):
    with monkeypatch.context() as patches:
        patches.setattr(tables, "EDITION", "0.9/abc")
        warehouse.update()
    ran = warehouse.query("FROM coverage")
    assert (ran.status, "was made by version '0.9'" in ran.err) == (0, True)
    assert "by another version" in warehouse.update()
    assert warehouse.tuples("SELECT edition FROM coverage") == [(tables.EDITION,)]


@long
def test_a_table_that_the_user_added_is_not_lost(warehouse):
    warehouse.update()
    with duckdb.connect(warehouse.file) as db:
        db.execute("CREATE TABLE findings AS SELECT 1; CREATE VIEW mine AS FROM ledger")
    warehouse.refuses(2, "would lose what was added to it: 'findings', 'mine'")


def _an_sqlite_file(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE coverage (checkpoint, edition)")


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda path: path.write_text("a,b\n1,2\n"), "is not a warehouse"),
        pytest.param(_an_sqlite_file, "is not a warehouse", marks=long),
        pytest.param(lambda path: path.mkdir(), "is not a warehouse", marks=long),
        pytest.param(lambda path: duckdb.connect(path).close(), "did not make it", marks=long),
    ],
)
def test_a_file_that_is_not_a_warehouse_is_left_alone(lite, tmp_path, make, said):
    warehouse = Warehouse(lite, tmp_path / "desk", "figures.csv")
    make(warehouse.file)
    warehouse.refuses(2, said)
    assert said in warehouse.query("SELECT 1").err
    assert list(warehouse.file.parent.iterdir()) == [warehouse.file]


@long
def test_any_path_will_do(lite, tmp_path):
    warehouse = Warehouse(lite, tmp_path / "Ada's [1] *size=7", "ledger.parquet")
    lite.register()
    warehouse.update()
    assert warehouse.value("SELECT count(*) FROM ledger") == 1


def test_each_mistake_is_named(lite, warehouse, tmp_path, monkeypatch, capsys):
    match = lite.create(player := lite.register())
    bundle = saved(lite, f"/v1/matches/{match['id']}/bundle", tmp_path / "bundle.json")
    warehouse.refuses(2, "Set CEELO_TOKEN", "--url", lite.url)
    warehouse.refuses(2, "with --url, or a log export with --log", "--token", "x")
    warehouse.refuses(2, "is a bundle", "--log", bundle)
    warehouse.refuses(2, "must be an auditor's", "--url", lite.url, "--token", player.token)
    here = ceelo("warehouse", ".", "--key", warehouse.key, "--log", warehouse.export())
    assert "is a folder" in here.err
    assert "Make it with `ceelo warehouse`" in warehouse.query("SELECT 1").err
    assert list(warehouse.file.parent.iterdir()) == []

    monkeypatch.setitem(sys.modules, "duckdb", None)
    for command in (["warehouse", "file"], ["query", "file", "SELECT 1"]):
        with pytest.raises(SystemExit):
            light_main(command)
        for said in (capsys.readouterr().err, ceelo(*command).err):
            assert "pip install '.[warehouse]'" in said
