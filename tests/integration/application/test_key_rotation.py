"""`ceelo keys rotate`, beside running servers."""

import io
import json
import re
import shutil
import stat
import sys
from dataclasses import replace

import pytest

from ceelo_es import limits
from ceelo_es.application.rotation import derivable_tokens
from ceelo_es.domain.admin.rotation import KEY_KINDS
from ceelo_es.errors import Unavailable
from ceelo_es.proof.dice import CommittedDice
from ceelo_es.store.keys import FILES
from ceelo_es.store.location import Location
from ceelo_es.store.writer import Transaction
from tests.simulator.keys import old_token
from tests.support import tournaments
from tests.support.client import User
from tests.support.forks import copy_of, key_of
from tests.support.frozen import FORMAT_2, read_known, repeat_keyed_requests, thaw
from tests.support.sockets import Socket
from tests.support.tampering import log_of
from tests.support.tools import ceelo, rotate

every_key = pytest.mark.parametrize("kind", KEY_KINDS)


def audits(api):
    return ceelo("audit", at=api.location).status == 0


@every_key
def test_play_and_idempotency_keys_survive_it(everything, kind):
    api, users, _, playing = everything
    paid, before = api.pay(*users[:2], 5, Idempotency_Key="k").ok(), api.store.own_keys().ids
    said = rotate(api, kind)
    after = api.store.own_keys().ids
    assert [name for name in KEY_KINDS if before.of(name) != after.of(name)] == [kind]
    assert api.pay(*users[:2], 5, Idempotency_Key="k").ok() == paid
    assert api.finish(playing, users)["status"] == api.play(users[:2])["status"] == "finished"
    assert key_of(api) == after.signing
    assert stat.S_IMODE((api.location.data / f"{kind}.key").stat().st_mode) == 0o600
    secrets = re.findall("[0-9a-f]{64}", str(api.store.own_keys().texts()))
    stored = repr([api.store.db.rows(f"SELECT * FROM {it}") for it in api.store.db.tables()])
    assert [secret in said + stored for secret in secrets] == [False] * 4
    audit = ceelo("audit", at=api.location)
    assert (audit.status, f"the operator rotated (replaced) the {kind} key" in audit.out) == (
        0,
        True,
    )


def test_what_exists_keeps_its_dice_key_and_the_old_key_predicts_nothing_new(lite, open_api):
    users, leaked = lite.players(4), CommittedDice(lite.store.own_keys().dice[-1])
    old, sealed = lite.start(users[:2]), lite.start(users[:2], sealed=True)
    cup = lite.post("/v1/tournaments", users[0], {"title": "Cup"}).ok()
    for user in users[1:]:
        lite.post(f"/v1/tournaments/{cup['id']}/join", user).ok()
    rotate(lite, "dice")
    between = lite.start(users[:2])
    rotate(lite, "dice")
    assert [leaked.commitment(it["id"], 3) == it["commitment"] for it in (old, between)] == [1, 0]
    moved = open_api(copy_of(lite))
    for match in (old, sealed, between):
        assert moved.finish(match, users)["status"] == "finished"
    moved.post(f"/v1/tournaments/{cup['id']}/start", users[0]).ok()
    moved.organise()
    assert tournaments.play_out(moved, tournaments.state(moved, cup), users)["champion"]
    assert audits(moved)


def test_an_ended_match_is_still_refused_as_ended_after_a_restore_drops_its_key(lite, open_api):
    match = lite.play(users := lite.players(2))
    restored = open_api(copy_of(lite, resume=False))
    assert restored.act(match, "roll", users[0]).refusal == (409, "match_over")


@every_key
@pytest.mark.long
def test_a_server_with_its_own_folder_refuses_until_it_has_the_file(
    cluster, open_api, tmp_path, kind
):
    api = open_api(Location(tmp_path / "data", cluster.new_database()))
    folder = shutil.copytree(api.location.data, tmp_path / "other")
    other, users = open_api(replace(api.location, data=folder)), api.players(2)
    rotate(api, kind)
    for refused in (other.pay(*users, 1), other.get("/healthz"), other.get("/v1/log/checkpoint")):
        assert refused.refusal == (503, "keys_outdated")
    assert f"{kind}.key in {folder}" in ceelo("keys", "rotate", "dice", at=other.location).err
    assert other.balance(users[0]) == 10_000
    shutil.copy(api.location.data / f"{kind}.key", folder)
    other.services.bus.writer.failed_at = None  # A failed write counts against it for a second.
    assert other.get("/healthz").status == 200
    assert other.play(users)["status"] == "finished"
    assert other.get("/v1/log/checkpoint").text == api.get("/v1/log/checkpoint").text
    assert audits(other)


@every_key
def test_one_that_fails_before_its_commit_changes_nothing(lite, open_api, monkeypatch, kind):
    def fails(transaction, save=Transaction.save):
        if transaction.size:
            raise Unavailable("store_unavailable", "Gone.")
        save(transaction)

    before = lite.store.own_keys()
    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "save", fails)
        assert ceelo("keys", "rotate", kind, "--yes", at=lite.location).status == 2
    unused = (lite.location.data / f"{kind}.key").read_text().split()[-1]
    assert lite.store.own_keys() == before
    assert open_api(lite.location).play(lite.players(2))["status"] == "finished"
    rotate(lite, kind)
    assert unused not in (lite.location.data / f"{kind}.key").read_text()


def test_a_store_that_lost_its_rotations_can_still_be_backed_up_and_restored(lite, tmp_path):
    lite.register()
    lite.services.close()
    shutil.copy(lite.location.events_file, tmp_path / "replica")
    for kind in KEY_KINDS * 2:
        rotate(lite, kind)
    shutil.copy(tmp_path / "replica", lite.location.events_file)
    assert ceelo("audit", at=copy_of(lite, resume=False)).status == 0


def test_a_backup_has_no_replaced_signing_key(lite):
    old = (lite.location.data / "signing.key").read_text().split()[1]
    rotate(lite, "signing")
    assert old not in (copy_of(lite).data / "signing.key").read_text()


@every_key
def test_the_limit(lite, monkeypatch, kind):
    monkeypatch.setattr(limits, "KEY_ROTATIONS", 1)
    rotate(lite, kind)
    ran = ceelo("keys", "rotate", kind, "--yes", at=lite.location)
    assert (ran.status, "which is the limit" in ran.err) == (2, True)


def test_invites_end_and_so_do_the_streams_that_they_opened(lite):
    ada, ben = lite.players(2)
    created = lite.post("/v1/matches", ada, {"rules": "ny", "private": True}).ok()
    match, old = created["match"], created["invite"]
    with Socket(lite, ben) as socket:
        socket.send(watch=match["id"], invite=old, after=match["version"] - 1)
        while not socket.frames:
            socket.hear()
        assert "the invites of 1 private match" in rotate(lite, "token")
        assert socket.next()["status"] == 404
    assert lite.get(f"/v1/matches/{match['id']}?invite={old}").status == 404
    assert lite.act(match, "join", ben, invite=old).status == 404
    new = lite.get(f"/v1/matches/{match['id']}/invite", ada).ok()["invite"]
    assert lite.act(match, "join", ben, invite=new).status == 200


@pytest.fixture
def released(open_api, location):
    """A store of version 1.1, in which every token can be derived."""
    folder = FORMAT_2 / "served"
    known = read_known(folder)
    api = open_api(thaw(folder, location))
    api.operator = User(*known["operator"])
    return api, [User(*user) for user in known["users"]], known


def working_derived_tokens(api, keys):
    issued = [event for event in log_of(api.store) if "token_digest" in event["data"]]
    tokens = [old_token(keys, it["stream"], it["command"]) for it in issued]
    return [it for it in tokens if api.get("/v1/me", User("", "", it)).status != 401]


@pytest.mark.parametrize("typed", ["", "n\n", "\n"])
def test_the_token_key_is_rotated_only_after_a_yes(released, monkeypatch, typed):
    api, head = released[0], released[0].store.head()
    files = [(api.location.data / name).read_text() for name in FILES]
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    ran = ceelo("keys", "rotate", "token", at=api.location)
    assert (ran.status, "Rotating the token key ends" in ran.out, "--yes" in ran.err) == (2, 1, 1)
    assert (api.store.head(), [(api.location.data / it).read_text() for it in FILES]) == (
        head,
        files,
    )


def test_every_token_that_a_leaked_backup_gives_ends_and_no_other(released, monkeypatch):
    api, (ada, ben, cy, *_), _ = released
    leaked, newcomer = api.store.own_keys(), api.register()

    def renewed(user, **headers):
        token = api.post(f"/v1/players/{user.id}/token", user, **headers).ok()["token"]
        return user._replace(token=token)

    # A short key adds too little to a bearer token that can itself be derived.
    safe, unsafe = renewed(ada, Idempotency_Key="k" * 32), renewed(ben, Idempotency_Key="k")
    count = len(working_derived_tokens(api, leaked)) + 1
    with Socket(api, cy) as socket:
        monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
        ran = ceelo("keys", "rotate", "token", at=api.location)
        assert socket.next()["code"] == "invalid_token"
    ended = [it["type"] for it in log_of(api.store) if it["type"].endswith("TokenEnded")]
    assert len(ended) == count > 3
    assert f"{ended.count('TokenEnded')} tokens of players" in ran.out
    assert f"{ended.count('StaffTokenEnded')} token of staff and clubs" in ran.out
    assert f"That ended {count} tokens" in ran.out
    assert working_derived_tokens(api, leaked) == []
    assert [api.get("/v1/me", it).status for it in (safe, newcomer, unsafe)] == [200, 200, 401]

    assert "  ended  " in ceelo("token", "list", at=api.location).out
    locked_out = ceelo("token", "list", "--players", at=api.location).out.splitlines()
    assert len(locked_out) == ended.count("TokenEnded")
    token = ceelo("token", "replace", api.operator.id, at=api.location).out.strip()
    again = api.post(f"/v1/players/{cy.id}/token", api.operator._replace(token=token)).ok()
    left = ceelo("token", "list", "--players", at=api.location).out.splitlines()
    assert set(locked_out) - set(left) == {f"{cy.id}  {cy.name}"}
    feed = json.dumps(api.feed(cy._replace(token=again["token"])))
    assert "token has ended, because the server replaced its token key" in feed
    assert audits(api)
    assert "That ended 0 tokens" in rotate(api, "token")


def test_a_restore_says_whose_tokens_the_backup_still_gives(released, tmp_path):
    def restored(name):
        ceelo("backup", tmp_path / "backup", at=api.location)
        return ceelo("restore", tmp_path / "backup", "--data", tmp_path / name).out

    api, _, _ = released
    players = len(derivable_tokens(api.store).players)
    assert f"can sign in as {players} players" in restored("before")
    rotate(api, "token")
    assert "can sign in" not in restored("after")


def test_a_club_replaces_a_members_token_and_is_told_how(lite):
    club = lite.staff("club", "Chat")
    path = f"/v1/players/{(member := lite.member(club)).id}/token"
    assert "Ceelo-Player" in lite.post(path, club).json["detail"]
    token = lite.post(path, club, Ceelo_Player=member.id).ok()["token"]
    assert lite.balance(member._replace(token=token)) == 10_000


def test_a_released_stores_idempotency_keys_survive_the_other_rotations(released):
    api, _, known = released
    rotate(api, "signing"), rotate(api, "dice")
    repeat_keyed_requests(api, known)
