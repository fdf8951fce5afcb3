"""Two versions of Ceelo never both write to one store."""

from hashlib import sha256

import psycopg
import pytest

from ceelo_es.domain.catalog import event_types
from ceelo_es.errors import TooNew
from ceelo_es.store import names
from ceelo_es.store.location import Location
from ceelo_es.store.migrations import format_number
from projections.registry import PROJECTIONS
from tests.support.frozen import FORMAT_2, each_format, thaw
from tests.support.tools import ceelo

OUTDATED = (503, "server_outdated")


def test_a_running_server_stops_writing_once_a_newer_one_has_upgraded_the_store(api, monkeypatch):
    ada, ben = api.players(2)
    api.services.projections.keep_up()
    api.store.db.set_meta("format", str(format_number.FORMAT + 1))
    head = api.store.head()
    assert api.post("/v1/players", body={"name": "Cy"}).refusal == OUTDATED
    assert api.pay(ada, ben, 1).refusal == OUTDATED
    assert api.get("/v1/log/checkpoint").refusal == OUTDATED
    assert api.get("/healthz").refusal == OUTDATED
    with pytest.raises(TooNew):
        api.services.projections.reset(PROJECTIONS)
    assert "too old" in ceelo("token", "auditor", "--name", "A", at=api.location).err
    assert (api.store.head(), api.store.checkpoints.latest()) == (head, None)
    assert api.balance(ada) == 10_000


@each_format(last=2)
def test_only_a_command_that_writes_upgrades_a_released_store(location, folder, tmp_path):
    thaw(folder, location)

    def number():
        db = location.events_database()
        found = db.value("SELECT value FROM meta WHERE key = 'format'")
        db.close()
        return found

    assert (ceelo("backup", tmp_path / "backup", at=location).status, number()) == (0, "1")
    assert ceelo("token", "auditor", "--name", "A", at=location).status == 0
    assert number() == str(format_number.FORMAT)


@pytest.mark.long
def test_postgresql_refuses_the_inserts_of_a_released_version_that_is_still_running(
    cluster, open_api, tmp_path
):
    location = thaw(FORMAT_2, Location(tmp_path / "data", cluster.new_database()))
    inserts = (
        "INSERT INTO stored_events (originator_id, originator_version) VALUES ('x', 1)",
        "INSERT INTO checkpoints VALUES (-1, '')",
    )
    with psycopg.connect(location.url, autocommit=True) as old_server:
        with old_server.transaction(force_rollback=True):
            for insert in inserts:
                old_server.execute(insert)
        open_api(location).register()
        for insert in inserts:
            with pytest.raises(psycopg.Error, match="a newer version of Ceelo has upgraded"):
                old_server.execute(insert)


@pytest.mark.long
def test_a_role_that_does_not_own_the_tables_is_told_why_it_cannot_upgrade_them(cluster, tmp_path):
    owner = thaw(FORMAT_2, Location(tmp_path / "data", cluster.new_database()))
    cluster.run(
        owner.url,
        "CREATE ROLE guest LOGIN; GRANT ALL ON SCHEMA public TO guest; "
        "GRANT ALL ON ALL TABLES IN SCHEMA public TO guest",
    )
    guest = Location(owner.data, owner.url.replace("//ceelo@", "//guest@"))
    refused = ceelo("token", "auditor", "--name", "Guest", at=guest)
    assert refused.status != 0
    assert "connect as the role that owns its tables. (must be owner of" in refused.err
    assert ceelo("token", "auditor", "--name", "Guest", at=owner).status == 0


def test_the_format_number_stands_for_what_this_version_stores():
    """If this fails, and the number has been released, raise it. Then update the hash."""
    stored = (names.EDITION, sorted(event_types()), [it.schema_version for it in PROJECTIONS])
    digest = sha256(repr(stored).encode()).hexdigest()[:12]
    assert (format_number.FORMAT, digest) == (3, "ab9476444417")
