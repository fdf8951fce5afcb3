"""This version goes on from the files that a released version kept outside its store."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest

from ceelo_es.client.terminal.sign_ins import SignIns
from ceelo_es.client.vault import Vault
from ceelo_es.store.location import Location
from tests.support.client import User
from tests.support.frozen import FILE_VAULT, SERVER_URL, each_format, read_known, thaw, unpack
from tests.support.tools import ceelo, ceelo_ok, need

READ_JAVASCRIPT_VAULT = """
const [module, folder, player, match] = process.argv.slice(1);
const vault = new (await import(module)).FileVault(folder);
console.log(await vault.secretOf(player), await vault.digestOf(player, match));
"""


@pytest.fixture
def known(folder):
    return read_known(folder)


@pytest.fixture
def ada(known):
    return User(*known["users"][0])


@pytest.fixture
def server(open_api, folder, known, ada, tmp_path):
    """The frozen store, after one more payment."""
    api = open_api(thaw(folder, Location(tmp_path / "data")))
    api.pay(ada, User(*known["users"][1]), 123).ok()
    return api


@pytest.fixture
def as_staff(folder, known):
    return "--key", folder / "key.txt", "--token", User(*known["operator"]).token


@each_format(first=2)
def test_its_vault_opens(folder, known, ada, tmp_path):
    shutil.copy(folder / "vault.sqlite", tmp_path)
    vault, kept = Vault(tmp_path / "vault.sqlite"), known["vault"]
    assert vault.secret_of(ada.id) == kept["secret"]
    assert vault.last_signed(ada.id, kept["match"]).digest == kept["digest"]


@each_format(first=3)
def test_its_javascript_vault_opens(folder, known, ada):
    node, kept = (need("node"), "--input-type=module", "--eval"), known["vault"]
    arguments = (FILE_VAULT, folder / "javascript-vault", ada.id, kept["match"])
    found = subprocess.check_output([*node, READ_JAVASCRIPT_VAULT, *arguments], text=True)
    assert found.split() == [kept["secret"], kept["digest"]]


@each_format(first=3)
def test_its_sign_in_and_its_bookmark_resume_a_feed(folder, server, ada, tmp_path):
    sign_ins = tmp_path / "sign-ins.json"
    sign_ins.write_text((folder / "sign-ins.json").read_text().replace(SERVER_URL, server.url))
    bookmark = shutil.copy(folder / "bookmark.json", tmp_path)
    with (
        SignIns(sign_ins).sign_in(server.url, None, None, None) as client,
        closing(client.feed(bookmark=bookmark)) as feed,
    ):
        (item,) = next(feed).items
    assert (item.event.stream, item.event.data["amount"]) == (ada.id, 123)


@each_format(first=3)
def test_its_monitor_downloads_only_the_new_events(folder, server, as_staff, tmp_path):
    state = unpack(folder / "monitor-state.tar.gz", tmp_path / "state")
    assert " 2 of them new" in ceelo_ok("monitor", server.url, "--state", state, *as_staff).out
    ceelo_ok("verify", state / "log.jsonl", "--key", folder / "replaced-key.txt")


@each_format(first=3)
def test_its_monitors_evidence_still_proves_a_fork(folder):
    kept, served = (folder / f"fork-evidence/{it}.checkpoint" for it in ("kept", "served"))
    assert ceelo("compare", kept, served, "--key", folder / "key.txt").status == 1


@pytest.mark.long
@each_format(first=3)
def test_its_warehouse_is_queried_and_updated(folder, known, server, as_staff, tmp_path):
    def count_events():
        ran = ceelo_ok("query", file, "SELECT count(*) AS events FROM events", "--format", "json")
        return json.loads(ran.out)[0]["events"]

    file = unpack(folder / "warehouse.tar.gz", tmp_path / "warehouse") / "audit.duckdb"
    assert count_events() == len(known["lists"]["audit/events"])
    ceelo_ok("warehouse", file, "--url", server.url, *as_staff)
    assert count_events() == server.store.count()


@each_format(first=3)
def test_its_state_folder_exposes_an_older_copy_of_the_store(open_api, folder, tmp_path):
    state = shutil.copytree(folder / "later-state", tmp_path / "state/ceelo")
    api = open_api(thaw(folder, Location(tmp_path / "data", state=state)))
    assert api.post("/v1/players", body={"name": "Late"}).refusal == (503, "store_went_back")
