"""This version reads everything that a released version wrote. Never remake the fixtures."""

import json
import re
from base64 import b64decode
from collections import defaultdict

import msgspec

from ceelo_es.application.identity import Identity
from ceelo_es.domain.catalog import event_types, from_leaf
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.proof.referee import Referee
from ceelo_es.proof.verify import verify
from ceelo_es.store.location import Location
from tests.support import tournaments
from tests.support.client import User
from tests.support.frozen import (
    FIXTURES,
    FORMATS,
    each_format,
    holds,
    openapi_names,
    read_known,
    repeat_keyed_requests,
    thaw,
)
from tests.support.tools import ceelo, ceelo_ok
from tests.support.wording import reworded, without_shootout, without_slang


def check_store(api, folder):
    known = read_known(folder)
    users = ada, ben, *_ = [User(*user) for user in known["users"]]
    assert api.get("/v1/log/key").text == (folder / "key.txt").read_text()
    for route, rows in known["lists"].items():
        assert holds(api.all(f"/v1/{route}", User(*known["operator"])), rows), route
    if "webhooks" in known:
        check_what_format_3_added(api, users, known)
    if "feed" in known:
        check_what_format_2_added(api, folder, users, known)
    assert holds(api.pay(ada, ben, 7, Idempotency_Key="kept").ok(), known["paid"])
    assert api.post("/v1/players", body={"name": "ADA"}).refusal == (409, "name_taken")
    assert api.finish(known["playing"], users)["status"] == "finished"
    assert (
        ceelo("audit", "--checkpoint", folder / "old-checkpoint.txt", at=api.location).status == 0
    )


def plain(feed):
    return [item | {"says": without_shootout(without_slang(item["says"]))} for item in feed]


def check_what_format_2_added(api, folder, users, known):
    assert holds(plain(api.feed(users[0])), plain(reworded(known["feed"])))
    assert ceelo("audit", "--policy", folder / "policy.txt", at=api.location).status == 0
    assert api.finish(known["sealed"], users)["status"] == "finished"
    assert tournaments.play_out(api, known["cup"], users)["champion"]


def check_what_format_3_added(api, users, known):
    operator, ada = User(*known["operator"]), users[0]
    assert api.get("/v1/me", User(*known["second_session"])).ok()["id"] == ada.id
    identity = Identity.of(api.store.own_keys(), **known["identity"])
    assert api.store.identities.find(identity.fingerprint, 0).player == ada.id
    refusals, reads = reworded(known["refusals"]), known["staff_reads"]
    assert holds(api.all(f"/v1/{refusals['route']}", operator), refusals["rows"])
    assert holds(api.all("/v1/audit/access", operator)[: len(reads)], reads)
    webhooks = known["webhooks"]
    statuses = {it.url: it.health.status for it in api.store.webhooks.all()}
    assert statuses == {webhooks["paused"]: "paused", webhooks["working"]: "ok"}
    secret = ceelo_ok("webhook", "secret", webhooks["working"], at=api.location).out
    assert secret == webhooks["secret"]


@each_format()
def test_its_store_opens_and_plays_on(open_api, location, folder):
    check_store(open_api(thaw(folder, location)), folder)


@each_format()
def test_its_backup_restores_on_either_engine(open_api, location, folder):
    assert ceelo("restore", folder / "backup", "--resume", at=location).status == 0
    check_store(open_api(location), folder)


@each_format()
def test_a_key_that_its_server_took_over_http_has_no_second_effect(open_api, location, folder):
    api, known = open_api(thaw(folder / "served", location)), read_known(folder / "served")
    head = api.store.head()
    repeat_keyed_requests(api, known)
    assert api.store.head() == head
    users = [User(*user) for user in known["users"]]
    assert api.finish(known["playing"], users)["status"] == "finished"
    assert api.get("/v1/audit/reconciliation", User(*known["operator"])).ok()["ok"]
    assert ceelo("audit", at=location).status == 0


@each_format()
def test_reads_give_what_its_server_gave(open_api, location, folder):
    known = reworded(read_known(folder / "served"))
    old_url = re.search(r"http://[^/]+", known["dispute"]["evidence"]["text"])[0]
    api = open_api(thaw(folder / "served", location), public_url=old_url)
    operator = User(*known["operator"])
    for route, response in known["reads"].items():
        assert holds(api.get(f"/v1/{route}", operator).ok(), response), route
    # One more match began after these were recorded, so they may now have more rows.
    for route, rows in known["lists"].items():
        assert holds(api.all(f"/v1/{route}", operator)[: len(rows)], rows), route
    for route, old in known["csv"].items():
        new = api.get(f"/v1/{route}?format=csv", operator).text.splitlines()[: len(old)]
        assert all(now.startswith(then) for now, then in zip(new, old, strict=True)), route

    dispute = api.get(f"/v1/disputes/{known['dispute']['id']}", operator).ok()
    # Since version 1.0, the evidence has gained lines, and quotes around names. It no longer
    # mentions a token that was not replaced.
    old, new = (it["evidence"].pop("text").replace('"', "") for it in (known["dispute"], dispute))
    assert all("was not replaced" in it for it in set(old.splitlines()) - set(new.splitlines()))
    assert holds(dispute, known["dispute"])


@each_format()
def test_a_generated_client_keeps_the_names_that_it_had(lite, folder):
    released = set((folder / "openapi-names.txt").read_text().splitlines())
    assert "POST /v1/matches/{id}/start uses Seed" in released
    assert released - openapi_names(lite.get("/openapi.json").ok()) == set()


@each_format()
def test_its_bundle_and_export_verify(folder):
    key = (folder / "key.txt").read_text()
    assert verify(folder / "bundle.json", key)
    assert verify(folder / "log.jsonl", key, checkpoint=folder / "old-checkpoint.txt")


@each_format(first=2)
def test_its_sealed_bundle_and_witnessed_checkpoint_verify(folder):
    policy, witnessed = folder / "policy.txt", folder / "witnessed-checkpoint.txt"
    checked = " ".join(verify(folder / "sealed-bundle.json", policy=policy))
    assert "cosigned by 'north', 'east'" in checked
    assert "every player signature and revealed link" in checked
    assert (
        ceelo("compare", witnessed, folder / "sealed-bundle.json", "--policy", policy).status == 0
    )
    assert verify(folder / "log.jsonl", (folder / "key.txt").read_text(), checkpoint=witnessed)


@each_format(first=3)
def test_its_proofs_verify_with_the_key_that_was_replaced(folder):
    replaced = (folder / "replaced-key.txt").read_text()
    assert replaced != (folder / "key.txt").read_text()
    assert verify(folder / "bundle.json", replaced)
    assert verify(folder / "log.jsonl", replaced)


@each_format(first=3)
def test_the_tokens_that_its_rotation_ended_stay_ended(open_api, location, folder):
    api, known = open_api(thaw(folder / "upgraded", location)), read_known(folder / "upgraded")
    events = api.all("/v1/audit/events", User(*known["operator"]))
    assert holds(events, known["lists"]["audit/events"])
    for user in known["ended"]:
        assert api.get("/v1/me", User(*user)).refusal == (401, "invalid_token")
    assert api.get("/v1/me", User(*known["renewed"])).status == 200
    assert ceelo("audit", at=location).status == 0


@each_format()
def test_the_rules_run_again_give_its_leaves_byte_for_byte(folder):
    lines = (folder / "log.jsonl").read_text().splitlines()[1:]
    by_match = defaultdict(list)
    for leaf in (b64decode(json.loads(line)["leaf"]) for line in lines):
        event = from_leaf(leaf)
        assert msgspec.json.encode(event) == leaf
        if isinstance(event.data, MatchEventData):
            by_match[event.stream].append(leaf)
    for leaves in by_match.values():
        referee = Referee()
        decided = referee.review(map(from_leaf, leaves))
        assert referee.findings == []
        assert [msgspec.json.encode(event) for _, event in decided] == leaves


def test_every_event_type_is_in_a_fixture():
    """If this fails, add the new type to `tests.fixtures.make`, and freeze a new format."""
    lists = (read_known(it.parent).get("lists", {}) for it in FIXTURES.rglob("known.json.gz"))
    frozen_types = {event["type"] for it in lists for event in it.get("audit/events", ())}
    assert frozen_types == event_types().keys()


def test_every_table_has_rows_in_the_newest_fixture(open_api, tmp_path):
    """Opening the store creates any table that this version has added since."""
    db = open_api(thaw(FORMATS[-1], Location(tmp_path / "data"))).store.db
    assert [table for table in db.tables() if not db.rows(f"SELECT 1 FROM {table} LIMIT 1")] == []
