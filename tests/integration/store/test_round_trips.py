"""The commands of a group share their queries, and get the same results as they would alone."""

import pytest

from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Unavailable
from ceelo_es.store.store import Store
from tests.support.split_tables import round_trips_of_groups
from tests.support.tampering import log_of, overwrite

pytestmark = pytest.mark.quick

AWKWARD_TEXTS = ["'; DROP TABLE t; --", "\\'", '"\\u0000"', "? $1 %s", "null", "", "a\nb", "🎲"]


@pytest.mark.parametrize("servers", [1, 2, 8])
def test_a_group_takes_at_most_four_round_trips(cluster, tmp_path, servers):
    trips = round_trips_of_groups(cluster, tmp_path, servers, tables=8 * servers, turns=20)
    assert 2 <= min(trips) <= max(trips) <= 4


def test_a_group_sees_a_name_and_a_balance_that_another_server_changed(api, open_api):
    other = open_api(api.location)
    ada, ben = api.players(2)
    match = api.create(ada, stake=5)
    other.post(f"/v1/players/{ada.id}/name", ada, {"name": "Countess"}).ok()
    other.pay(ada, ben, 100).ok()
    joined = api.act(match, "join", ben).ok()["match"]
    assert joined["seats"][0]["name"] == "Countess"
    assert api.pay(ada, ben, other.balance(ada) + 1).refusal == (409, "insufficient_funds")


def test_many_aggregates_load_as_each_does_alone_or_are_left_out(api):
    fresh, snapshotted, badly_snapshotted, unreadable = api.players(4)
    for _ in range(60):
        api.pay(snapshotted, badly_snapshotted, 1).ok()
    long = api.create(fresh, "pot", seats=8, bots=7, rounds=20, auto_start=True)
    assert api.act(long, "leave", fresh).ok()["match"]["version"] > 256
    damage = "UPDATE stored_snapshots SET state = ? WHERE originator_id = ?"
    api.store.db.run(damage, (b"{}", badly_snapshotted.id))
    registered = next(it for it in log_of(api.store) if it["stream"] == unreadable.id)
    overwrite(api.store, registered | {"data": {}})

    ids = [fresh.id, snapshotted.id, badly_snapshotted.id, unreadable.id, long["id"], "missing"]
    together, alone = Store.existing(api.location), Store.existing(api.location)
    for _ in ("from the log", "from the cache"):
        with together.db.write():
            loaded = together.repository.get_many(ids)
        assert loaded == {id: alone.load(Player, id) for id in (fresh.id, snapshotted.id)}
        api.pay(fresh, snapshotted, 1).ok()


def test_queued_text_stays_text(api):
    db = api.store.db
    db.define("CREATE TABLE t (n INTEGER, text TEXT, bytes BLOB)")
    rows = [(n, text, text.encode() + b"\0") for n, text in enumerate(AWKWARD_TEXTS)]
    with db.write(), db.pipelining():
        db.insert("t", rows)
        by_text = [db.submit("SELECT * FROM t WHERE text = ?", (it,)) for it in AWKWARD_TEXTS]
        by_bytes = db.submit_for_each("SELECT * FROM t WHERE bytes = ?", [it[2:] for it in rows])
    assert [reply() for reply in by_text] == [[row] for row in rows]
    assert sorted(by_bytes()) == rows


def test_a_queued_write_that_fails_undoes_the_others(api):
    db = api.store.db
    db.define("CREATE TABLE t (n INTEGER PRIMARY KEY)")

    def insert(*numbers):
        with db.write(), db.pipelining():
            for number in numbers:
                db.insert("t", [(number,)])

    with pytest.raises(Unavailable):
        insert(1, 2, 1)
    insert(3)
    assert db.rows("SELECT n FROM t") == [(3,)]
