"""Other people's tables, odd schemas and encodings, VACUUM, a hang and a failover."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import quote

import psycopg
import pytest

from ceelo_es.store.location import Location
from tests.support import frozen, scenes
from tests.support.fault_injection import planted
from tests.support.postgres import Cluster
from tests.support.postgres_proxy import Proxy
from tests.support.tools import ceelo, eventually, flags_of

RELATIONS = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1"


@pytest.fixture
def url(cluster):
    return cluster.new_database()


def searching(url, path):
    return f"{url}?options={quote(f'-c search_path={path}')}"


@pytest.mark.parametrize("schema", ["ceelo", "Ceelo", "ceelo-app"])
def test_a_store_keeps_to_its_own_schema_whatever_it_is_called(
    serve, cluster, url, tmp_path, schema
):
    theirs = ("ledger", "results", "log", "meta", "progress", "followers")
    cluster.run(url, f'CREATE SCHEMA "{schema}"')
    for table in theirs:
        cluster.run(url, f"CREATE TABLE public.{table} AS SELECT 'theirs' AS whose")
    server = serve(Location(tmp_path / "data", searching(url, f'"{schema}",public')))
    scenes.everything(server, short=True)
    assert [ceelo(it, at=server.location).status for it in ("rebuild", "audit")] == [0, 0]
    assert cluster.run(url, RELATIONS) == [(table,) for table in sorted(theirs)]
    assert {cluster.run(url, f"TABLE public.{table}")[0] for table in theirs} == {("theirs",)}


@pytest.mark.parametrize(
    ("name", "making"),
    [
        *((it, f"CREATE TABLE {it} (x int)") for it in ("ledger", "followers", "stored_events")),
        ("meta", "CREATE TABLE meta (key text, value text)"),
        ("log", "CREATE VIEW log AS SELECT 1"),
        ("ledger_0", "CREATE TABLE theirs (x int); CREATE INDEX ledger_0 ON theirs (x)"),
        ("refuse_change", "CREATE FUNCTION refuse_change() RETURNS int LANGUAGE sql AS 'SELECT 1'"),
    ],
)
def test_a_clash_is_refused_by_name_and_nothing_is_made(cluster, url, tmp_path, name, making):
    cluster.run(url, making)
    before = cluster.run(url, RELATIONS)
    ran = ceelo("simulate", "--matches", 1, at=Location(tmp_path / "data", url))
    assert (ran.status, f"already has {name}, which Ceelo did not make" in ran.err) == (2, True)
    assert cluster.run(url, RELATIONS) == before


def test_a_later_strangers_table_outlives_a_rebuild_or_stops_an_upgrade(cluster, url, tmp_path):
    location = frozen.thaw(frozen.FIXTURES / "format-1/served", Location(tmp_path / "data", url))
    cluster.run(url, "CREATE TABLE deadlines AS SELECT 'theirs'")
    assert "already has deadlines" in ceelo("rebuild", at=location).err
    cluster.run(url, "ALTER TABLE deadlines RENAME TO plans")
    assert ceelo("rebuild", at=location).status == 0
    cluster.run(url, "ALTER TABLE plans RENAME TO progress")
    cluster.run(url, "COMMENT ON TABLE ledger IS NULL")  # as pg_dump --no-comments leaves it
    assert ceelo("rebuild", at=location).status == 0
    assert cluster.run(url, "TABLE progress") == [("theirs",)]


def test_no_store_is_made_in_latin_1(cluster, tmp_path):
    location = Location(tmp_path / "data", cluster.new_database("LATIN1"))
    ran = ceelo("serve", "--port", 0, at=location)
    assert (ran.status, "LATIN1, not UTF8" in ran.err) == (2, True)
    assert cluster.run(location.url, RELATIONS) == []


@pytest.mark.parametrize(
    ("pretence", "said"),
    [
        ("import sqlite3; sqlite3.sqlite_version_info = (3, 31, 1)", "SQLite 3.32 or later"),
        ("import psycopg; psycopg.ConnectionInfo.server_version = 110_022", "12 or later, not 11"),
    ],
    ids=["sqlite", "postgres"],
)
def test_an_engine_that_is_too_old_is_refused(url, tmp_path, pretence, said):
    location = Location(tmp_path / "data", url if "psycopg" in pretence else None)
    command = [*planted(pretence), "simulate", "--matches", "1", *flags_of(location)]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, said in ran.stderr) == (2, True)


def test_commands_go_on_beside_a_vacuum(serve, url, tmp_path):
    server = serve(Location(tmp_path / "data", url))
    ada, ben = server.players(2)
    with psycopg.connect(url) as vacuum:
        vacuum.execute("LOCK stored_events IN SHARE UPDATE EXCLUSIVE MODE")  # the lock it takes
        assert server.pay(ada, ben, 1).status == 201


def test_reads_get_503_while_postgresql_hangs_and_then_resume(serve, cluster, url, tmp_path):
    with Proxy(cluster.port) as proxy:
        server = serve(Location(tmp_path / "data", proxy.before(url)))
        users = ada, ben, *_ = server.players(5)

        def read_at_once():
            paths = ["/v1/me", "/v1/matches", "/healthz", "/v1/log/checkpoint"]
            with ThreadPoolExecutor(20) as pool:
                asked = [pool.submit(server.get, path, who) for path in paths for who in users]
            return {it.result().status for it in asked}

        for _ in range(3):  # so that there are open connections to hang on
            assert read_at_once() == {200}
        proxy.flowing.clear()
        assert read_at_once() == {503}
        assert server.pay(ada, ben, 1, Idempotency_Key="k").status == 503
        proxy.flowing.set()
        eventually(lambda: server.pay(ada, ben, 1, Idempotency_Key="k").status == 201)
        assert server.balance(ben) == 10_001


def test_a_query_that_is_only_long_is_waited_for(url, tmp_path):
    db = Location(tmp_path, url).events_database()
    assert db.value("SELECT 1 FROM pg_sleep(3.5)") == 1
    db.close()


def test_a_failover_to_a_replica_that_lagged_is_noticed_before_any_write(serve, tmp_path):
    def turn_to(name):
        cluster.switch_to(name)
        for _ in range(20):  # each finds one of the connections that were lost
            server.get("/v1/me", ada)

    with Cluster() as cluster:
        location = Location(tmp_path / "data", cluster.new_database())
        server = serve(location)
        ada, ben = server.players(2)
        cluster.copy_as("replica")
        eventually(lambda: server.pay(ada, ben, 100, Idempotency_Key="lost").status == 201)
        cluster.copy_as("primary")
        turn_to("replica")
        refused = server.pay(ada, ben, 1)
        assert refused.refusal == (503, "store_went_back")
        assert "`ceelo restore`" in refused.json["detail"]
        assert server.get("/healthz").refusal == (503, "store_went_back")
        eventually(lambda: "The store has lost events" in server.log.read_text())
        assert "has lost events" in ceelo("token", "auditor", "--name", "A", at=location).err
        assert cluster.run(location.url, "SELECT COUNT(*) FROM stored_events") == [(4,)]

        restored = replace(location, data=tmp_path / "restored", url=None)
        assert ceelo("backup", tmp_path / "backup", at=location).status == 0
        assert ceelo("restore", tmp_path / "backup", at=restored).status == 0
        (new := serve(restored)).pay(ada, ben, 1).ok()
        assert new.balance(ada) == 9_999

        turn_to("primary")
        eventually(server.healthy)
        server.pay(ada, ben, 1).ok()
        assert server.balance(ada) == 9_899
        assert ceelo("audit", at=location).status == 0
