"""`ceelo webhook`, and what the other commands do to webhooks."""

import pytest

from ceelo_es import limits
from ceelo_es.store import webhooks
from tests.support.tools import ceelo, on_its_own_machine, rotate
from tests.support.webhooks import refuse

URL = "https://example.org/hooks"


def test_a_repeated_add_prints_the_same_secret_which_is_not_stored(api):
    api.staff("club", "Chat")
    add = ("webhook", "add", "https://me:hush@example.org/a", "--club", "Chat")
    first, again = ceelo(*add, at=api.location), ceelo(*add, at=api.location)
    assert first.out.startswith("whsec_")
    assert (again.status, again.out) == (0, first.out)
    assert "other settings" in ceelo(*add, "--type", "TurnBegan", at=api.location).err
    (webhook,) = api.store.webhooks.all()
    assert first.out.removeprefix("whsec_").strip() not in str(webhook)
    assert ceelo("webhook", "secret", webhook.id, at=api.location).out == first.out
    assert ceelo("webhook", "list", at=api.location).out.splitlines() == [
        f"{webhook.id}  ok        https://***@example.org/a",
        "  For the feed of the club Chat. At position 0, 0 events behind.",
    ]
    assert ceelo("webhook", "add", URL, at=api.location).out != first.out
    assert "at position 0" in ceelo("webhook", "remove", webhook.id, at=api.location).out
    assert [it.url for it in api.store.webhooks.all()] == [URL]


def test_bad_input_names_its_cause_and_adds_nothing(lite, monkeypatch):
    for role, name in (("club", "Chat"), ("club", "Twin"), ("club", "Twin"), ("auditor", "Aud")):
        lite.staff(role, name)
    for arguments, cause in (
        (["example.org/hush"], "must have the scheme"),
        (["ftp://example.org/hush"], "must have the scheme"),
        (["https:///hush"], "must have the scheme"),
        (["https://example.org:99999/hush"], "must have the scheme"),
        ([f"{URL}\r"], "invisible"),
        ([f"{URL}#hush"], "no #"),
        ([URL + "x" * 2048], "longer than"),
        ([URL, "--type", "turnbegan"], "Did you mean TurnBegan?"),
        ([URL, "--type", "TurnBegan,DiceRolled"], "one type to each"),
        ([URL, "--club", "Chat", "--type", "KeyRotated"], "never has KeyRotated"),
        ([URL, "--club", ""], "No active club"),
        ([URL, "--club", "Aud"], "No active club"),
        ([URL, "--club", "Twin"], "Several clubs"),
        ([URL, "--after", "4"], "at most 3"),
    ):
        ran = ceelo("webhook", "add", *arguments, at=lite.location)
        assert (ran.status, ran.out, cause in ran.err) == (2, "", True), (arguments, ran)
        assert "hush" not in ran.err
    for command in ("retry", "remove", "secret"):
        assert "No webhook has" in ceelo("webhook", command, "\0", at=lite.location).err
    assert lite.store.webhooks.all() == []
    monkeypatch.setattr(limits, "WEBHOOKS", 0)
    assert "at most 0 webhooks" in ceelo("webhook", "add", URL, at=lite.location).err


def test_a_store_from_before_webhooks_has_none(lite):
    with lite.store.db.write():
        lite.store.db.run(f"DROP TABLE {webhooks.TABLE}")
    listing = ceelo("webhook", "list", at=lite.location)
    assert (listing.status, listing.out) == (0, "")
    for command in ("retry", "remove", "secret"):
        assert "No webhook has" in ceelo("webhook", command, URL, at=lite.location).err
    assert "the secrets of 0 webhooks" in rotate(lite, "token")


def test_rotating_the_token_key_changes_the_secret_and_loses_nothing(lite, receiver, deliverer):
    target = receiver(lite.location)
    assert "the secrets of 1 webhook" in rotate(lite, "token")
    sender = deliverer(lite, target)
    sender.deliver()
    assert (len(target.unverified), target.attempts) == (1, [])
    target.unverified.clear()
    target.secret = ceelo("webhook", "secret", target.url, at=lite.location).out.strip()
    ceelo("webhook", "retry", target.id, at=lite.location)
    sender.deliver()
    assert target.messages[0]["type"] == "KeyRotated"


@pytest.mark.long
@pytest.mark.parametrize(("flags", "status"), [([], "paused"), (["--resume"], "ok")])
def test_a_restore_keeps_webhooks_and_after_a_loss_pauses_them_and_tells_a_club(
    api, open_api, receiver, deliverer, tmp_path, flags, status
):
    club = api.staff("club", "Chat")
    target, gone = receiver(api.location, "--club", "Chat"), receiver(api.location)
    gone.answer = refuse(410)
    api.member(club)
    deliverer(api, gone).deliver()
    deliverer(api, target).deliver()
    ids = [it.id for it in target.attempts]
    assert ceelo("backup", tmp_path / "backup", at=api.location).status == 0
    copy = on_its_own_machine(tmp_path / "copy")
    restoring = ceelo("restore", tmp_path / "backup", *flags, at=copy)
    assert (restoring.status, "webhook" in restoring.out) == (0, status == "paused")
    restored = open_api(copy)
    assert {"id": target.id, "status": status} in restored.get("/healthz").ok()["webhooks"]
    assert "responded with 410" in ceelo("webhook", "list", at=copy).out
    ceelo("webhook", "retry", target.id, at=copy)
    deliverer(restored, target).deliver()
    assert [it.id for it in target.attempts][:4] == ids * 2
    assert [it["type"] for it in target.messages[2:]] == ([] if flags else ["StoreRestored"])
