"""After a restore from a backup, nothing that a client kept may silently mean something else."""

import pytest

from ceelo_es.application.handlers import rematches
from ceelo_es.client import Client, Refused
from ceelo_es.domain.ids import child_id
from tests.support.forks import copy_of
from tests.support.sockets import Socket
from tests.support.tools import ceelo

CHANGED = (409, "history_changed")


@pytest.fixture
def histories(lite, open_api):
    """Gives two players, and a server restored from a backup that is four payments old."""
    users = lite.players(2)
    restored = open_api(copy_of(lite, resume=False))
    for _ in range(4):
        lite.pay(*users, 1).ok()
    for _ in range(6):
        restored.pay(*users, 2).ok()
    return users, restored


def test_a_position_in_a_feed_is_refused(lite, histories):
    (ada, _), restored = histories
    page = lite.get("/v1/me/feed", ada).ok()
    for query in (f"after={page['after']}", f"after={page['after']}&wait=5", "after=999"):
        assert restored.get(f"/v1/me/feed?{query}&log={page['log']}", ada).refusal == CHANGED
    with Socket(restored, ada, after=page["after"], log=page["log"]) as socket:
        assert (socket.greeting["status"], socket.greeting["code"]) == CHANGED
    log = restored.get("/v1/me/feed", ada).ok()["log"]
    with Socket(restored, ada, after=-1, log=log) as socket:
        while not socket.pages:
            socket.hear()
        assert socket.pages[0]["log"] == log != page["log"]


def test_a_move_or_a_rotation_keeps_the_id(lite, open_api):
    ada = lite.register()
    log = lite.get("/v1/me/feed", ada).ok()["log"]
    assert ceelo("keys", "rotate", "signing", at=lite.location).status == 0
    assert open_api(copy_of(lite)).get(f"/v1/me/feed?log={log}", ada).status == 200


@pytest.mark.parametrize("socket", [False, True], ids=["long poll", "socket"])
def test_the_clients_bookmark_is_refused_and_kept(lite, histories, tmp_path, socket):
    (ada, _), restored = histories
    bookmark = tmp_path / "bookmark"
    with Client(lite.url, ada.token) as client:
        client.feed(bookmark=bookmark)
    kept = bookmark.read_text()
    with Client(restored.url, ada.token) as client:
        with pytest.raises(Refused) as refused:
            next(client.feed(bookmark=bookmark, socket=socket))
        assert (refused.value.code, bookmark.read_text()) == ("history_changed", kept)
        bookmark.write_text(f'{{"owner":"{ada.id}","after":-1}}')  # Version 1.1 wrote this form.
        page = next(client.feed(bookmark=bookmark, socket=socket))
        assert page.log in bookmark.read_text()


def test_the_clients_bookmark_in_the_log_is_refused(lite, histories, tmp_path):
    _, restored = histories
    with Client(lite.url, lite.auditor.token) as client:
        client.follow_log(bookmark=tmp_path / "bookmark")
    with Client(restored.url, restored.auditor.token) as client:
        with pytest.raises(Refused) as refused:
            next(client.follow_log(bookmark=tmp_path / "bookmark"))
        assert refused.value.code == "history_changed"


def test_a_cursor_is_refused(lite, histories):
    (ada, _), restored = histories
    path = f"/v1/players/{ada.id}/ledger?limit=3"
    cursor = lite.get(path, ada).ok()["next"]
    assert restored.get(f"{path}&cursor={cursor}", ada).refusal == CHANGED


def test_a_rematch_never_has_the_id_of_a_lost_one(lite, open_api):
    users = lite.players(2)
    match = lite.play(users, sealed=True)
    servers = [lite, *(open_api(copy_of(lite, name, resume=False)) for name in "ab")]
    assert len({it.act(match, "rematch", users[0]).ok()["match"]["id"] for it in servers}) == 3


def test_a_rematch_that_a_released_version_opened_is_still_joined(lite, monkeypatch):
    users = lite.players(2)
    match = lite.play(users)
    with monkeypatch.context() as patch:
        patch.setattr(rematches, "_rematch_id", lambda id, _, n: child_id(id, f"rematch|{n}"))
        opened = lite.act(match, "rematch", users[0]).ok()["match"]
    assert lite.act(match, "rematch", users[1]).ok()["match"]["id"] == opened["id"]


def test_the_tokens_of_staff_and_clubs_end_and_can_be_issued_again(lite, open_api, tmp_path):
    club, operator = lite.staff("club", "Chat"), lite.operator
    member = lite.member(club)
    lite.revoke(lite.auditor.id)
    assert ceelo("backup", tmp_path / "backup", at=lite.location).status == 0
    ran = ceelo("restore", tmp_path / "backup", "--data", tmp_path / "new")
    assert "Ended 2 tokens of staff and clubs" in ran.out
    restored = open_api(copy_of(lite, resume=False))
    assert {restored.get("/v1/me", it).status for it in (member, operator)} == {401}
    token = ceelo("token", "replace", "Chat", at=restored.location).out.strip()
    assert restored.balance(member._replace(token=token)) == 10_000
    assert ceelo("token", "replace", "Audrey", at=restored.location).status == 2
    assert ceelo("audit", at=restored.location).status == 0
