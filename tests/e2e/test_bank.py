"""BANK_KILLS=1000 makes the long run."""

import os
import random
import shutil
import signal
import sys
from dataclasses import replace

import pytest

from ceelo_es.domain.admin.rotation import KEY_KINDS
from ceelo_es.store.location import Location
from tests.support.bank import Bank
from tests.support.pgbouncer import PgBouncer
from tests.support.postgres import Cluster
from tests.support.postgres_proxy import Proxy
from tests.support.tools import ceelo, eventually

KILLS = int(os.environ.get("BANK_KILLS", 4))


def test_on_sqlite_with_two_workers(serve):
    server = serve(None, "--workers", "2")

    def nemesis(strike):
        if strike % 4 == 1:
            os.kill(server.pids()[-1], signal.SIGKILL)  # one worker, which is replaced
        else:
            server.kill()
            server.run()

    bank = Bank([server])
    assert bank.run(nemesis, KILLS) == []
    print(f"\n{KILLS} kills: {bank.summary()}")


def test_on_postgresql_with_two_servers(serve, cluster, tmp_path):
    location = Location(tmp_path / "data", cluster.new_database())
    servers, chance = [serve(location), serve(location)], random.Random(0)

    def nemesis(strike):
        if strike % 4 == 1:
            cluster.crash()
            cluster.start()
        server = chance.choice(servers)
        server.kill()
        server.run()

    bank = Bank(servers)
    assert bank.run(nemesis, KILLS) == []
    print(f"\n{KILLS} kills and {(KILLS + 2) // 4} crashes of PostgreSQL: {bank.summary()}")


def test_behind_pgbouncer_in_transaction_mode_while_postgresql_crashes(serve, tmp_path):
    with Cluster() as cluster, PgBouncer(cluster, "transaction") as pooler:
        location = Location(tmp_path / "data", pooler.before(cluster.new_database()))

        def nemesis(_):
            cluster.crash()
            cluster.start()

        bank = Bank([serve(location), serve(location)])  # Neither is ever restarted.
        assert bank.run(nemesis, KILLS) == []
        print(f"\n{KILLS} crashes behind PgBouncer: {bank.summary()}")


@pytest.mark.parametrize("is_standby_first", [False, True], ids=["primary first", "standby first"])
def test_across_a_failover_to_a_synchronous_standby(serve, tmp_path, is_standby_first):
    with Cluster() as primary, Cluster(standby_of=primary) as standby:
        hosts = [f"127.0.0.1:{it.port}" for it in (primary, standby)]
        both = ",".join(reversed(hosts) if is_standby_first else hosts)
        location = Location(tmp_path / "data", primary.new_database().replace(hosts[0], both))

        def nemesis(strike):
            if strike == 1:
                primary.crash()
                standby.promote()

        bank = Bank([serve(location), serve(location)])  # Neither is ever restarted.
        assert bank.run(nemesis, KILLS) == []
        print(f"\nA failover: {bank.summary()}")


def test_while_every_key_is_rotated_under_two_servers(serve, cluster, tmp_path):
    location = Location(tmp_path / "data", cluster.new_database())
    first = serve(location)
    other = shutil.copytree(location.data, tmp_path / "other")

    def nemesis(strike):
        kind = KEY_KINDS[strike % 3]
        assert ceelo("keys", "rotate", kind, "--yes", at=location).status == 0
        shutil.copy(location.data / f"{kind}.key", other)

    bank = Bank([first, serve(replace(location, data=other))])
    assert bank.run(nemesis, max(KILLS, 6)) == []
    for server in bank.servers:
        eventually(server.healthy)
        assert server.get("/healthz").ok()["signing"]


PLANTED = {
    "doubled": """
from api.http import dispatch
key_of = dispatch._idempotency_key
dispatch._idempotency_key = lambda *it: None if "to" in it[1].body else key_of(*it)""",
    "lost": """
from ceelo_es.store.writer import Transaction
save = Transaction.save
def sometimes(transaction):
    if all(event.type.startswith("Cash") for event in transaction._events):
        transaction._events.clear()
        transaction._cache.aggregates.clear()
    else:
        save(transaction)
Transaction.save = sometimes""",
}


@pytest.mark.parametrize("fault", PLANTED)
def test_it_catches_a_planted_fault(serve, fault):
    program = f"{PLANTED[fault]}\nfrom api.cli import main\nmain()"
    server = serve(command=[sys.executable, "-c", program])
    assert fault in Bank([server]).run(lambda strike: None, 15)


@pytest.mark.quick
def test_a_lost_reply_to_a_commit_pays_once(open_api, cluster, tmp_path):
    location = Location(tmp_path / "data", cluster.new_database())
    with Proxy(cluster.port) as proxy:
        api = open_api(replace(location, url=proxy.before(location.url)))
        ada, ben = api.players(2)
        proxy.loses_a_commits_reply = True
        assert api.pay(ada, ben, 7, Idempotency_Key="k").refusal == (503, "store_unavailable")
        assert api.balance(ben) == 10_007
        assert api.pay(ada, ben, 7, Idempotency_Key="k").status == 201
        assert api.balance(ben) == 10_007
