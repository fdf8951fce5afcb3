"""When SQLite checkpoints its write-ahead log, and how files reach the disk."""

import fcntl
import sqlite3
import sys
from contextlib import closing

import psycopg
import pytest
from freezegun import freeze_time

from ceelo_es import atomic_files
from ceelo_es.client.vault import Vault
from ceelo_es.store import sqlite
from ceelo_es.store.location import Location


@pytest.fixture
def statements(monkeypatch):
    """A test may append a function here, which then sees each statement before it runs."""
    watchers, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: [watch(sql) for watch in watchers])
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    return watchers


@pytest.mark.parametrize("durable", [True, False], ids=["events", "projections"])
def test_no_other_process_can_commit_during_any_checkpoint(
    statements, tmp_path, monkeypatch, durable
):
    monkeypatch.setattr(sqlite, "_CHECKPOINT_BYTES", limit := 200_000)
    file, could_write = tmp_path / "db", []

    def try_to_write(sql):
        if "wal_checkpoint" in sql:
            with closing(sqlite3.Connection(file, timeout=0)) as other:
                try:
                    could_write.append(bool(other.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    could_write.append(False)

    statements.append(try_to_write)
    with closing(sqlite.Sqlite(file, durable=durable)) as db, freeze_time(auto_tick_seconds=1):
        db.run("CREATE TABLE t (x)")
        for _ in range(100):
            with db.write():
                assert db.value("PRAGMA wal_autocheckpoint") == 0
                db.run("INSERT INTO t VALUES (randomblob(20000))")
            assert (tmp_path / "db-wal").stat().st_size < 2 * limit
        assert db.scrub(["t"])
        assert (tmp_path / "db-wal").stat().st_size < 5_000
        assert db.value("SELECT COUNT(*) FROM t") == 100
    assert len(could_write) > 10
    assert set(could_write) == {False}


def test_on_macos_files_and_the_vault_ask_the_drive_to_flush(statements, tmp_path, monkeypatch):
    flushes, run = [], []
    with monkeypatch.context() as macos:
        macos.setattr(sys, "platform", "darwin")
        macos.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        macos.setattr(fcntl, "fcntl", lambda _, request: flushes.append(request))
        atomic_files.write_text(tmp_path / "key", "text")
    assert flushes == [51, 51]  # These are for the file and its folder.
    statements.append(run.append)
    Vault(tmp_path / "vault").keep_secret("player")
    assert "PRAGMA fullfsync = ON" in run


@pytest.mark.long
def test_on_postgresql_a_forgotten_name_waits_for_another_roles_backup(cluster, open_api, tmp_path):
    url = cluster.new_database()
    cluster.run(url, "CREATE ROLE plain LOGIN; GRANT ALL ON SCHEMA public TO plain")
    api = open_api(Location(tmp_path / "data", url.replace("//ceelo@", "//plain@")))
    ada, operator = api.register("Ada"), api.operator
    is_due = "SELECT 1 FROM meta WHERE key = 'scrub'"
    with psycopg.connect(url) as backup:
        backup.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        backup.execute("TABLE names")
        api.post(f"/v1/players/{ada.id}/name", operator, {"name": "Bo", "forget": True}).ok()
        api.store.scrubber.scrub()
        assert cluster.run(url, is_due)
    api.store.scrubber.scrub()
    assert not cluster.run(url, is_due)
