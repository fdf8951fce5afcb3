"""Keys that the operator supplies with --keys, as mounted secrets are."""

import errno
import shutil
import stat
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from ceelo_es.application.bus import Bus
from ceelo_es.domain.admin.rotation import KEY_KINDS
from ceelo_es.errors import Unusable
from ceelo_es.store.keys import FILES, Keys
from ceelo_es.store.location import Location
from tests.support.tools import ceelo, on_its_own_machine, rotate

pytestmark = pytest.mark.long


@pytest.fixture
def secrets(tmp_path):
    assert ceelo("keys", "generate", tmp_path / "secrets").status == 0
    return tmp_path / "secrets"


@pytest.fixture
def supplied(secrets, tmp_path):
    return Location(tmp_path / "data", keys=secrets)


@pytest.fixture
def make_read_only(monkeypatch):
    """Fails as a read-only mount does. Permissions would not stop root, who runs CI."""

    def make(folder):
        def refusing(create):
            def attempt(*arguments, dir=None, **others):
                if dir and Path(dir) == folder:
                    raise OSError(errno.EROFS, "Read-only file system")
                return create(*arguments, dir=dir, **others)

            return attempt

        for name in ("mkstemp", "TemporaryFile"):
            monkeypatch.setattr(tempfile, name, refusing(getattr(tempfile, name)))

    return make


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def back_up(api, tmp_path):
    assert ceelo("backup", tmp_path / "backup", at=api.location).status == 0
    return tmp_path / "backup"


def refusal(ran):
    assert ran.status == 2, ran
    return ran.err


def test_generated_keys_are_private_and_are_those_of_the_log(open_api, tmp_path):
    folder = tmp_path / "new/secrets"
    said = ceelo("keys", "generate", folder).out
    modes = {it.name: stat.S_IMODE(it.stat().st_mode) for it in (folder, *folder.iterdir())}
    assert modes == {"secrets": 0o700, **dict.fromkeys(FILES, 0o600)}
    assert said.endswith(open_api(Location(tmp_path / "data", keys=folder)).get("/v1/log/key").text)
    assert not [name for name in FILES if (folder / name).read_text().split()[-1] in said]


@pytest.mark.parametrize("name", FILES)
def test_no_key_is_ever_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert "never overwritten" in refusal(ceelo("keys", "generate", tmp_path))
    with pytest.raises(Unusable, match="File exists"):  # Another process was faster.
        Keys.generate().write_new(tmp_path)
    assert files_in(tmp_path) == {name: b"mine"}


def test_every_command_works_with_read_only_keys_and_copies_none(
    location, secrets, open_api, make_read_only, tmp_path, caplog
):
    make_read_only(secrets)
    before, api = files_in(secrets), open_api(replace(location, keys=secrets))
    assert caplog.text.count("Creating a new store with the keys in") == 1
    match = api.play(api.players(2))
    assert api.get("/v1/audit/log", api.auditor).status == 200
    said = caplog.text
    for command in (["audit"], ["rebuild"], ["token", "list"], ["replay", match["id"]]):
        ran = ceelo(*command, at=api.location)
        assert ran.status == 0, ran
        said += ran.out + ran.err
    back_up(api, tmp_path)
    written = str([said, files_in(location.data), files_in(location.state)])
    assert not [name for name, text in before.items() if text.split()[-1].decode() in written]
    assert files_in(secrets) == before


def as_folder(file):
    file.unlink()
    file.mkdir()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: shutil.rmtree(file.parent), "No such file.*ceelo keys generate"),
        (Path.unlink, "Cannot read the key .*token.key: No such file"),
        (as_folder, "token.key: Is a directory"),
        (lambda file: file.write_text(""), "token.key must have 64 hexadecimal digits"),
        (lambda file: file.write_text(file.read_text()[:40]), "token.key must have 64"),
        (lambda file: file.write_text(f'"{file.read_text().strip()}"'), "token.key must have 64"),
        (lambda file: file.write_bytes(b"\xff\x00" * 16), "token.key is not text"),
        (lambda file: shutil.copy(file, file.with_name("signing.key")), "the log's name"),
    ],
)
def test_a_bad_secret_is_named_and_no_key_is_made(supplied, secrets, spoil, cause):
    secret = (secrets / "token.key").read_text()[:40]
    spoil(secrets / "token.key")
    before = sorted(secrets.parent.rglob("*.key"))
    with pytest.raises(Unusable, match=cause) as raised:
        Bus.open(supplied)
    assert secret not in raised.value.detail
    assert sorted(secrets.parent.rglob("*.key")) == before
    assert "There is no store" in refusal(ceelo("audit", at=supplied))


def test_keys_in_the_data_folder_never_stand_in_for_wrong_secrets(lite, secrets):
    with pytest.raises(Unusable, match=f"in {secrets} .*do not belong to this store"):
        Bus.open(replace(lite.location, keys=secrets))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.strip().encode(),
        lambda text: f"\n {text}\n\n".replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["no final newline", "BOM, CRLF and blank lines", "UTF-16"],
)
def test_keys_are_read_however_they_were_saved(secrets, save):
    clean = Keys.read(secrets)
    for file in secrets.iterdir():
        file.write_bytes(save(file.read_text()))
    assert Keys.read(secrets) == clean


@pytest.mark.parametrize("survivor", ["data", "state", "rotated keys"])
def test_used_keys_never_begin_a_second_history(secrets, open_api, cluster, tmp_path, survivor):
    first = replace(on_its_own_machine(tmp_path / "first", cluster.new_database()), keys=secrets)
    api = open_api(first)
    api.get("/v1/log/checkpoint")
    second = replace(on_its_own_machine(tmp_path / "second", cluster.new_database()), keys=secrets)
    if survivor == "rotated keys":
        rotate(api, "dice")
    else:
        second = replace(second, **{survivor: getattr(first, survivor)})
    with pytest.raises(Unusable, match="never sign two histories"):
        Bus.open(second)
    assert "There is no store" in refusal(ceelo("audit", at=second))


def test_new_keys_do_not_take_over_another_stores_data_folder(lite, secrets, cluster):
    lite.get("/v1/log/checkpoint")
    with pytest.raises(Unusable, match="data folder of another store"):
        Bus.open(Location(lite.location.data, cluster.new_database(), keys=secrets))


@pytest.mark.parametrize("kind", KEY_KINDS)
def test_read_only_keys_are_rotated_in_a_copy(supplied, open_api, make_read_only, tmp_path, kind):
    make_read_only(supplied.keys)
    api = open_api(supplied)
    users, head, before = api.players(2), api.store.head(), files_in(supplied.keys)
    said = refusal(ceelo("keys", "rotate", kind, "--yes", at=supplied))
    assert ("Read-only file system" in said, "a writable copy" in said) == (True, True)
    assert (api.store.head(), files_in(supplied.keys)) == (head, before)

    copy = shutil.copytree(supplied.keys, tmp_path / "copy")
    ran = ceelo("keys", "rotate", kind, "--yes", at=replace(supplied, keys=copy))
    assert f"Only {copy / kind}.key has the new key" in ran.out
    assert api.pay(*users, 1).refusal == (503, "keys_outdated")
    shutil.copy(copy / f"{kind}.key", supplied.keys)
    assert api.play(users)["status"] == "finished"
    assert list(supplied.data.glob("*.key")) == []


def test_a_restore_after_a_loss_needs_a_new_folder_for_its_keys(
    supplied, open_api, make_read_only, tmp_path
):
    api = open_api(supplied)
    ada, before = api.register(), files_in(supplied.keys)
    backup, target = back_up(api, tmp_path), replace(supplied, data=tmp_path / "restored")
    # A drill with CEELO_KEYS still set must not replace the keys of the live store.
    assert "already has keys" in refusal(ceelo("restore", backup, at=target))
    make_read_only(tmp_path / "mounted")
    said = refusal(ceelo("restore", backup, at=replace(target, keys=tmp_path / "mounted")))
    assert ("Read-only file system" in said, "a new, writable folder" in said) == (True, True)
    assert (target.data.exists(), files_in(supplied.keys)) == (False, before)

    target = replace(target, keys=tmp_path / "new-secrets")
    assert f"Only {target.keys} has the new keys" in ceelo("restore", backup, at=target).out
    restored = open_api(target)
    assert restored.balance(ada) == api.balance(ada)
    assert restored.get("/v1/log/key").text != api.get("/v1/log/key").text
    assert list(target.data.rglob("*.key")) == []


def test_a_restore_accepts_only_the_lost_stores_data_folder(
    secrets, open_api, cluster, lite, tmp_path
):
    lost = open_api(Location(tmp_path / "lost", cluster.new_database(), keys=secrets))
    for api in (lost, lite):
        api.register()
        api.get("/v1/log/checkpoint")
    backup = back_up(lost, tmp_path)
    target = Location(lite.location.data, cluster.new_database(), keys=tmp_path / "new-secrets")
    assert "data folder of another store" in refusal(ceelo("restore", backup, at=target))
    target = replace(target, data=lost.location.data)
    assert ceelo("restore", backup, at=target).status == 0
    assert open_api(target).get("/v1/log/checkpoint").status == 200


@pytest.mark.parametrize("folder", ["secrets", "new-secrets"])
def test_a_planned_move_keeps_the_keys(supplied, open_api, make_read_only, tmp_path, folder):
    api = open_api(supplied)
    rotate(api, "signing")
    make_read_only(supplied.keys)
    match, before = api.start(users := api.players(2)), files_in(supplied.keys)
    target = Location(tmp_path / "moved", keys=tmp_path / folder)
    assert ceelo("restore", back_up(api, tmp_path), "--resume", at=target).status == 0
    assert open_api(target).finish(match, users)["status"] == "finished"
    assert (files_in(supplied.keys), list(target.data.glob("*.key"))) == (before, [])


def test_a_planned_move_refuses_other_keys_and_an_old_backup(supplied, open_api, tmp_path):
    api = open_api(supplied)
    backup, target = back_up(api, tmp_path), on_its_own_machine(tmp_path / "moved")
    ceelo("keys", "generate", tmp_path / "other")
    ran = ceelo("restore", backup, "--resume", at=replace(target, keys=tmp_path / "other"))
    assert "keys of another store. Choose a new --keys" in refusal(ran)
    rotate(api, "dice")
    ran = ceelo("restore", backup, "--resume", at=replace(target, keys=supplied.keys))
    assert "would sign a second history" in refusal(ran)
