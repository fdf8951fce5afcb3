"""An old copy of the whole data folder, put back in its place."""

import shutil
from dataclasses import replace

import pytest

from ceelo_es.store.location import Location
from tests.support.tools import ceelo

WENT_BACK = (503, "store_went_back")


@pytest.fixture
def rolled_back(open_api, tmp_path):
    """Gives the location, and two players of a match whose lost round has shown its dice."""
    location = Location(tmp_path / "data")
    api = open_api(location)
    match = api.start(users := api.players(2))
    api.get("/v1/log/checkpoint")
    api.services.close()
    shutil.copytree(location.data, tmp_path / "old")
    assert ceelo("backup", tmp_path / "old.backup", at=location).status == 0
    api.finish(match, users)
    api.get("/v1/log/checkpoint")
    api.services.close()
    shutil.rmtree(location.data)
    (tmp_path / "old").rename(location.data)
    return location, users


def test_nothing_is_played_or_signed_again_until_a_restore(rolled_back, open_api, tmp_path):
    location, users = rolled_back
    api = open_api(location)
    assert api.pay(*users, 1).refusal == api.get("/v1/log/checkpoint").refusal == WENT_BACK
    assert ceelo("backup", tmp_path / "backup", at=location).status == 0
    restored = replace(location, data=tmp_path / "restored")
    assert ceelo("restore", tmp_path / "backup", at=restored).status == 0
    assert open_api(restored).pay(*users, 1).status == 201


def test_an_audit_finds_it_before_any_server_starts(rolled_back):
    ran = ceelo("audit", at=rolled_back[0])
    assert (ran.status, "has lost events" in ran.out) == (1, True)


def test_an_old_backup_cannot_be_resumed_in_a_new_folder(rolled_back, tmp_path):
    new = replace(rolled_back[0], data=tmp_path / "new")
    ran = ceelo("restore", tmp_path / "old.backup", "--resume", at=new)
    assert (ran.status, "second history" in ran.err) == (2, True)


def test_its_keys_alone_do_not_begin_another_store(rolled_back):
    location = rolled_back[0]
    for file in location.data.iterdir():
        if file.suffix != ".key":
            file.unlink()
    ran = ceelo("simulate", "--matches", 1, at=location)
    assert (ran.status, "never sign two histories" in ran.err) == (2, True)


def test_a_state_folder_that_cannot_be_written_is_named_once_and_stops_nothing(
    open_api, tmp_path, caplog
):
    (tmp_path / "file").touch()
    api = open_api(Location(tmp_path / "data", state=tmp_path / "file/ceelo"))
    for _ in range(2):
        api.register()
        assert api.get("/v1/log/checkpoint").status == 200
    assert caplog.text.count("set XDG_STATE_HOME") == 1
