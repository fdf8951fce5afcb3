"""PostgreSQL behind PgBouncer, and what a process does with its connections."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from ceelo_es.store.location import Location
from tests.support import scenes
from tests.support.pgbouncer import PgBouncer
from tests.support.postgres import Cluster
from tests.support.tools import ceelo, eventually

SESSIONS = "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()"
SETTINGS = (
    "SELECT name, setting FROM pg_settings WHERE name !~ '^(application_name|plpgsql)' ORDER BY 1"
)


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_everything_works_in_a_schema_that_the_url_chooses(serve, cluster, tmp_path, mode):
    url = cluster.new_database()
    cluster.run(url, "CREATE SCHEMA ceelo; CREATE TABLE public.meta AS SELECT 'theirs'")
    with PgBouncer(cluster, mode) as pooler:
        chosen = f"{pooler.before(url)}?options=-csearch_path%3Dceelo"
        server = serve(location := Location(tmp_path / "data", chosen))
        scenes.everything(server, short=True)
        for command in (["keys", "rotate", "dice"], ["rebuild"], ["backup", tmp_path / "b"]):
            assert ceelo(*command, at=location).status == 0
        assert ceelo("audit", at=location).status == 0
        eventually(lambda: not cluster.run(url, "SELECT 1 FROM ceelo.meta WHERE key = 'scrub'"))
    assert cluster.run(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [
        ("meta",)
    ]


def test_a_session_that_ceelo_has_used_is_as_it_was(open_api, cluster, tmp_path):
    with PgBouncer(cluster, "transaction", default_pool_size=4) as pooler:
        url = pooler.before(cluster.new_database())
        before, api = cluster.run(url, SETTINGS), open_api(Location(tmp_path / "data", url))
        api.play(api.players(2))
        api.get("/v1/audit/statement", api.auditor).ok()
        api.services.close()
        sessions = [psycopg.connect(url) for _ in range(4)]  # Each holds one in a transaction.
        for session in sessions:
            assert session.execute(SETTINGS).fetchall() == before
            assert session.execute("TABLE pg_prepared_statements").fetchall() == []
        for session in sessions:
            session.close()


def test_no_registration_is_lost_in_a_crash_whatever_others_left_in_a_session(open_api, tmp_path):
    with Cluster() as cluster, PgBouncer(cluster, "transaction") as pooler:
        direct = cluster.new_database()
        api = open_api(Location(tmp_path / "data", pooler.before(direct)))
        cluster.run(direct, "ALTER SYSTEM SET wal_writer_delay = '10s'")
        cluster.run(direct, "SELECT pg_reload_conf()")
        for _ in range(6):
            api.services.projections.keep_up()
            cluster.run(api.location.url, "SET synchronous_commit = off")
            api.register()
        cluster.crash()
        cluster.start()
        assert cluster.run(direct, "SELECT COUNT(*) FROM names") == [(6,)]


def test_a_long_statement_is_waited_for_on_whichever_session_it_runs(cluster, tmp_path):
    with PgBouncer(cluster, "transaction") as pooler:
        url = pooler.before(cluster.new_database())
        with (
            closing(Location(tmp_path, url).events_database()) as db,
            psycopg.connect(url) as other,
        ):
            first_session = db.value("SELECT pg_backend_pid()")
            assert other.execute("SELECT pg_backend_pid()").fetchone() == (first_session,)
            assert db.value("SELECT 1 FROM pg_sleep(3.5)") == 1


def test_four_idle_workers_give_their_connections_back(serve, cluster, tmp_path):
    url = cluster.new_database()
    server = serve(Location(tmp_path / "data", url), "--workers", "4")
    users = server.players(8)
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(lambda n: server.get("/v1/matches", users[n % 8]).ok(), range(400)))
    # PgBouncer's default pool has 20, and one of these sessions is the test's own.
    eventually(lambda: cluster.run(url, SESSIONS)[0][0] <= 13, 90)
