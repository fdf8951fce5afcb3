"""No new token follows from the store and its keys, and a repeated request still gets its token."""

import shutil

import pytest

from ceelo_es import system
from ceelo_es.store.location import Location
from tests.simulator.keys import old_token
from tests.support.client import User
from tests.support.tampering import log_of
from tests.support.tools import ceelo

LONG_KEY = "k" * 32


def replace_token(api, player, by, key=None):
    headers = {"Idempotency_Key": key} if key else {}
    return api.post(f"/v1/players/{player.id}/token", by, **headers)


def test_none_is_derived_as_released_versions_did(lite):
    club, operator = lite.staff("club", "Chat"), lite.operator
    ada = lite.register()
    tokens = {
        *(it.token for it in (club, operator, ada)),
        lite.post("/v1/players", body={"name": "Ben"}, Idempotency_Key=LONG_KEY).ok()["token"],
        lite.post("/v1/players", club, {"name": "Cy"}, Idempotency_Key="k").ok()["token"],
        *(replace_token(lite, ada, operator, key).ok()["token"] for key in (None, "k", LONG_KEY)),
        ceelo("token", "replace", "Chat", at=lite.location).out.strip(),
    }
    issued = [event for event in log_of(lite.store) if "token_digest" in event["data"]]
    derived = {old_token(lite.store.own_keys(), it["stream"], it["command"]) for it in issued}
    assert (len(tokens), len(derived), tokens & derived) == (9, 9, set())
    assert {event["data"]["derivable"] for event in issued} == {False}


@pytest.mark.parametrize("secret", ["key", "bearer"])
def test_with_the_same_keys_and_ids_another_secret_gives_another_token(
    lite, open_api, tmp_path, monkeypatch, secret
):
    ada, operators = lite.register(), [lite.staff("operator", name) for name in "AB"]
    lite.services.close()
    twin = open_api(Location(shutil.copytree(lite.location.data, tmp_path / "twin")))
    monkeypatch.setattr(system, "random_id", lambda: "00000000-0000-4000-a000-000000000000")
    if secret == "key":
        asked = [(operators[0], LONG_KEY), (operators[0], LONG_KEY.upper())]
    else:
        asked = [(operator, "k") for operator in operators]
    one, other = (
        replace_token(api, ada, *it).ok() for api, it in zip((lite, twin), asked, strict=True)
    )
    assert one["token"] != other["token"]


@pytest.mark.parametrize("key", ["k", LONG_KEY])
def test_a_repeat_on_another_server_gets_the_same_token_after_every_rotation(api, open_api, key):
    club, ada = api.staff("club", "Chat"), api.register()

    def tokens(server):
        member = server.post("/v1/players", club, {"name": "Cy"}, Idempotency_Key=key)
        anonymous = server.post("/v1/players", body={"name": "Ben"}, Idempotency_Key=LONG_KEY)
        replaced = replace_token(server, ada, api.operator, key)
        return [reply.ok()["token"] for reply in (member, anonymous, replaced)]

    first = tokens(api)
    for kind in ("token", "token", "dice", "signing"):
        assert ceelo("keys", "rotate", kind, "--yes", at=api.location).status == 0
        assert tokens(open_api(api.location)) == tokens(api) == first
    assert {api.balance(User("", "", token)) for token in first} == {10_000}


def test_a_player_may_repeat_a_replacement_with_the_old_token_or_the_new(lite):
    ada = lite.register()
    new = replace_token(lite, ada, ada, LONG_KEY).ok()["token"]
    for bearer in (ada, ada._replace(token=new)):
        assert replace_token(lite, ada, bearer, LONG_KEY).ok()["token"] == new


def test_a_repeat_with_another_bearer_token_gets_no_false_token(lite):
    ada = lite.register()
    replace_token(lite, ada, lite.operator, "k").ok()
    token = ceelo("token", "replace", "Olu", at=lite.location).out.strip()
    repeated = replace_token(lite, ada, lite.operator._replace(token=token), "k")
    assert repeated.refusal == (409, "token_not_repeatable")


@pytest.mark.parametrize("command", ["operator --name A", "list", "revoke A", "replace A"])
def test_ceelo_token_makes_no_store(location, command):
    ran = ceelo("token", *command.split(), at=location)
    assert (ran.status, "There is no store" in ran.err, location.data.exists()) == (2, True, False)
