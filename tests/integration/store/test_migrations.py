"""The upgrades in `store/migrations`, run on stores that released versions wrote."""

from urllib.parse import quote

import pytest

from ceelo_es.store.location import Location
from ceelo_es.tlog.policy_file import read_policy
from tests.support.client import User
from tests.support.frozen import FIXTURES, holds, read_known, repeat_keyed_requests, thaw
from tests.support.tools import ceelo

# Version 1.0 registered names here that now count as the same name, or that are now refused.
TWIN_NAMES = FIXTURES / "format-1/twin-names"
# Version 1.0 created this store, and version 1.1 added names and cosignatures with escapes.
LATIN_1 = FIXTURES / "format-2/latin-1"


def search(api, query, who=None):
    return [row["id"] for row in api.all(f"/v1/players?{query}", who)]


def check_twin_names(api):
    known = read_known(TWIN_NAMES)
    operator = User(*known["operator"])
    payer, *twins = (User(*user) for user in known["users"])
    by_name = {twin.name: twin for twin in twins}
    for twin in twins:
        (row,) = api.all(f"/v1/players?name={quote(twin.name)}")
        assert row == {"id": twin.id, "name": twin.name}
        api.pay(payer, twin, 1).ok()
        api.post(f"/v1/players/{twin.id}/name", operator, {"name": twin.name, "forget": True}).ok()
        assert api.all(f"/v1/players?name={quote(twin.name)}") == [row]
    for query in ("name=n%27dour", "q=diaz"):  # These are the payer's current and former names.
        assert search(api, query, operator) == [payer.id]
    for name in ("O'Neil", "N'Dour", "A1ice"):
        assert api.post("/v1/players", body={"name": name}).refusal == (409, "name_taken")

    match = api.play([by_name["The clock, playing for Nia,"], payer])
    steps = api.get(f"/v1/matches/{match['id']}/replay").ok()["steps"]
    assert any(it["says"].startswith('"The clock, playing for Nia," rolls') for it in steps)
    assert not any(it["says"].startswith("The clock") for it in steps)

    for number, name in enumerate(("D’Arcy", "D'Arcy", "İpek", "ipek")):
        api.post(f"/v1/players/{by_name[name].id}/name", operator, {"name": f"New {number}"}).ok()
    for name, last_twin in (("D'Arcy", "DʼArcy"), ("ipek", "ıpek")):
        assert search(api, f"name={quote(name)}") == [by_name[last_twin].id]
        assert api.post("/v1/players", body={"name": name}).refusal == (409, "name_taken")
    assert ceelo("audit", at=api.location).status == 0


def test_every_name_that_version_1_0_stored_is_still_found_and_paid(open_api, location):
    check_twin_names(open_api(thaw(TWIN_NAMES, location)))


def test_names_in_a_backup_of_version_1_0_are_upgraded_too(open_api, tmp_path):
    location = Location(tmp_path / "data")
    assert ceelo("restore", TWIN_NAMES / "backup", "--resume", at=location).status == 0
    check_twin_names(open_api(location))


def test_the_projection_tables_of_version_1_0_are_replaced(open_api, location):
    db = thaw(FIXTURES / "format-1/served", location).views_database()
    assert "progress" in db.tables()
    open_api(location)
    assert "progress" not in db.tables()
    db.close()


def test_a_dropped_snapshots_table_is_created_again(open_api, location):
    db = thaw(FIXTURES / "format-2/served", location).events_database()
    db.run("DROP TABLE stored_snapshots")
    api = open_api(location)
    ada, ben = api.players(2)
    for _ in range(50):
        api.pay(ada, ben, 1).ok()
    assert db.value("SELECT COUNT(*) FROM stored_snapshots") == 2
    db.close()


@pytest.fixture
def latin_1_on_postgres(cluster, tmp_path):
    return thaw(LATIN_1, Location(tmp_path / "data", cluster.new_database("LATIN1")))


def test_a_postgres_store_in_latin_1_is_refused_with_the_steps_to_move_it(
    latin_1_on_postgres, cluster
):
    location, count = latin_1_on_postgres, "SELECT COUNT(*) FROM stored_events"
    before = cluster.run(location.url, count)
    for command in (
        ("serve", "--port", 0),
        ("simulate", "--matches", 1),
        ("token", "auditor", "--name", "Audrey"),
        ("token", "revoke", "Olu"),
        ("rebuild",),
        ("audit",),
    ):
        ran = ceelo(*command, at=location)
        assert ran.status == 2, command
        for words in ("LATIN1, not UTF8", "ceelo backup FILE", "ceelo restore FILE --resume"):
            assert words in ran.err, command
    assert cluster.run(location.url, count) == before


def test_a_postgres_store_in_latin_1_moves_whole_by_backup_and_restore(
    latin_1_on_postgres, open_api, cluster, tmp_path
):
    old, known = latin_1_on_postgres, read_known(LATIN_1)
    assert cluster.run(old.url, "SELECT 1 FROM names WHERE strpos(name, chr(1)) > 0")
    new = Location(old.data, cluster.new_database())
    assert ceelo("backup", tmp_path / "backup", at=old).status == 0
    assert ceelo("restore", tmp_path / "backup", "--resume", at=new).status == 0

    api = open_api(new, policy=read_policy(LATIN_1 / "policy.txt"))
    operator, users = User(*known["operator"]), [User(*user) for user in known["users"]]
    assert api.get("/v1/log/key").text == known["key"]
    assert api.get("/v1/log/checkpoint?witnessed=true").text == known["witnessed"]
    for route, rows in known["lists"].items():
        assert holds(api.all(f"/v1/{route}", operator), rows), route
    assert [user.name for user in users] == ["Zoe", "Бен", "李雷", "René"]
    for user in users:
        assert search(api, f"name={quote(user.name)}") == [user.id]
    assert search(api, f"q={quote('雷')}", operator) == [users[2].id]
    assert ceelo("audit", "--policy", LATIN_1 / "policy.txt", at=new).status == 0
    repeat_keyed_requests(api, known)
    assert api.finish(known["playing"], users)["status"] == "finished"
