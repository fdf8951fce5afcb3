import gzip
import json
import os
import stat
from hashlib import sha256

import pytest

from ceelo_es import atomic_files
from ceelo_es.store.location import Location
from tests.support.tampering import first, log_of
from tests.support.tools import ceelo


@pytest.fixture(params=["to-sqlite", "to-postgres"])
def target(request, tmp_path):
    url = request.getfixturevalue("cluster").new_database() if "post" in request.param else None
    return Location(tmp_path / "restored", url)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup"


@pytest.mark.quick
def test_with_resume_the_root_and_positions_are_the_same_and_matches_play_on(
    everything, target, file, open_api
):
    api, users, _, playing = everything
    paid = api.pay(users[0], users[1], 5, Idempotency_Key="before").ok()
    checkpoint = api.get("/v1/log/checkpoint").text
    assert ceelo("backup", file, at=api.location).status == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert ceelo("restore", file, "--resume", at=target).status == 0
    moved = open_api(target)
    assert moved.get("/v1/log/checkpoint").text == checkpoint
    for path in ("/v1/audit/events", "/v1/audit/ledger", "/v1/players"):
        assert moved.all(path, api.operator) == api.all(path, api.operator)
    assert moved.pay(users[0], users[1], 5, Idempotency_Key="before").ok() == paid
    assert moved.finish(playing, users)["status"] == "finished"
    assert ceelo("audit", at=target).status == 0


def test_without_resume_matches_are_cancelled_and_the_old_key_signs_nothing_more(
    everything, target, file, open_api, tmp_path
):
    api, users, _, playing = everything
    old_key, kept = api.get("/v1/log/key").text, api.get("/v1/log/checkpoint").text
    ceelo("backup", file, at=api.location)
    assert ceelo("restore", file, at=target).status == 0
    new = open_api(target)
    new_key, (_, size, root, *_) = new.get("/v1/log/key").text, kept.split("\n")
    assert new.get("/v1/log/checkpoint").text.split("\n")[0] != kept.split("\n")[0]
    assert not set(new.store.own_keys().dice) & set(api.store.own_keys().dice)
    assert first(log_of(new.store), "StoreRestored")["data"] == {
        "old_key": old_key.strip(),
        "size": int(size),
        "root": root,
        "new_key": new_key.strip(),
    }
    told = new.get(f"/v1/matches/{playing['id']}/replay").ok()
    assert (told["match"]["status"], told["verified"]) == ("cancelled", True)
    accounts = [row["account"] for row in new.all("/v1/audit/balances", new.auditor)]
    assert all(account == "house" or account.startswith("wallet:") for account in accounts)
    assert new.get("/v1/audit/reconciliation", new.auditor).ok()["ok"]
    new.play(users[:2])
    (tmp_path / "kept").write_text(kept)
    (tmp_path / "log").write_bytes(new.get("/v1/audit/log", new.auditor).body)
    held = ("--checkpoint", tmp_path / "kept")
    assert ceelo("audit", *held, at=target).status == 0
    assert ceelo("verify", tmp_path / "log", "--key", new_key, *held).status == 0
    api.register()
    (tmp_path / "kept").write_text(api.get("/v1/log/checkpoint").text)
    assert "restored from a backup" in ceelo("audit", *held, at=target).out
    assert new.get("/v1/log/checkpoint").status == 200


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[:-20],
        lambda whole: whole[:200] + bytes([whole[200] ^ 1]) + whole[201:],
        lambda whole: gzip.compress(gzip.decompress(whole).replace(b"10000", b"90000")),
        lambda whole: gzip.compress(b"".join(gzip.decompress(whole).splitlines(True)[:-1])),
        lambda whole: b"not a backup",
    ],
)
def test_a_damaged_backup_is_refused_before_anything_is_written(lite, file, tmp_path, damage):
    lite.play(lite.players(2))
    ceelo("backup", file, at=lite.location)
    file.write_bytes(damage(file.read_bytes()))
    ran = ceelo("restore", file, "--data", tmp_path / "new")
    assert (ran.status, "damaged" in ran.err) == (2, True)
    assert not (tmp_path / "new").exists()


def resealed(whole, change):
    """Rewrites the backup with its lines changed, and with a hash that matches them."""
    lines = b"".join(change(gzip.decompress(whole).splitlines(True)[:-1]))
    ending = {"type": "end", "sha256": sha256(lines).hexdigest()}
    return gzip.compress(lines + json.dumps(ending).encode() + b"\n")


def test_a_backup_of_an_edited_log_is_refused(lite, file, tmp_path):
    lite.play(lite.players(2))
    lite.get("/v1/log/checkpoint")
    ceelo("backup", file, at=lite.location)
    richer = resealed(file.read_bytes(), lambda it: [x.replace(b":10000", b":90000") for x in it])
    file.write_bytes(richer)
    assert ceelo("restore", file, "--data", tmp_path / "new").status == 1


@pytest.mark.parametrize(
    "line",
    [
        b'{"x":' + b"[" * 100_000,
        *(b'{"type":"%s","rows":[]}' % kind for kind in (b"checkpoints", b"names", b"receipts")),
        b'{"type":"events","leaves":[]}',
        b'{"type":"events","leaves":["[]"]}',
        b'{"type":"checkpoints","rows":[[99999999999999999999,"x"]]}',
        b'{"type":"checkpoints","rows":[[1,"x"]]}',
        b'{"type":"ceelo-backup","format":1,"keys":{}}',
        b'{"type":"ceelo-backup","format":1,"keys":{"signing.key":""}}',
    ],
    ids=lambda line: line[:40].decode(),
)
def test_a_backup_with_a_line_that_none_can_hold_gets_one_line(lite, file, tmp_path, line):
    ceelo("backup", file, at=lite.location)
    after = 0 if b"ceelo-backup" in line else 1
    file.write_bytes(resealed(file.read_bytes(), lambda it: [*it[:after], line + b"\n"]))
    ran = ceelo("restore", file, "--data", tmp_path / "new")
    assert (ran.status in (1, 2), len((ran.out + ran.err).splitlines())) == (True, 1)
    assert not (tmp_path / "new").exists()


def test_only_an_empty_store_is_filled(api, file):
    api.register()
    ceelo("backup", file, at=api.location)
    ran = ceelo("restore", file, at=api.location)
    assert (ran.status, "not empty" in ran.err) == (2, True)


def test_a_backup_never_overwrites_the_store_or_its_keys(lite):
    for name in ("ceelo.sqlite", "dice.key"):
        assert ceelo("backup", lite.location.data / name, at=lite.location).status == 2
    assert ceelo("audit", at=lite.location).status == 0


def test_the_lost_stores_folder_can_be_used_again_but_not_to_resume_past_its_signature(
    lite, file, cluster, open_api
):
    lite.register()
    ceelo("backup", file, at=lite.location)
    lite.register()
    lite.get("/v1/log/checkpoint")
    moved = Location(lite.location.data, cluster.new_database())
    assert "second history" in ceelo("restore", file, "--resume", at=moved).err
    assert ceelo("restore", file, at=moved).status == 0
    assert open_api(moved).get("/v1/log/checkpoint").status == 200
    assert ceelo("token", "auditor", "--name", "A", at=lite.location).status == 2


def test_the_lost_stores_files_are_retired_durably(lite, file, tmp_path, monkeypatch):
    ceelo("backup", file, at=lite.location)
    folder, synced = tmp_path / "lost", []
    folder.mkdir()
    lite.store.own_keys().write(folder)
    monkeypatch.setattr(atomic_files, "sync", lambda it: synced.append(os.fstat(it).st_ino))
    assert ceelo("restore", file, at=Location(folder)).status == 0
    (retired,) = folder.glob("retired-*")
    assert synced[:2] == [retired.stat().st_ino, folder.stat().st_ino]
