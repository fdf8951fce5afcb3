"""Replies match their schemas, and the OpenAPI document describes the API correctly."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from api.app import BLUEPRINTS
from api.http import openapi
from api.schemas import serializers
from api.schemas.requests import (
    SOME_ID_TOKEN,
    SOME_MATCH,
    SOME_PLAYER,
    SOME_POSITION,
    SOME_TRANSFER,
)
from projections import scoreboard
from tests.support import scenes, sealing
from tests.support.client import mover


@pytest.mark.parametrize(
    ("plant", "fault"),
    [
        (lambda it: it["seats"][0].update(luck="s"), r"unknown field `luck` .*match.seats\[0\]"),
        (lambda it: it["seats"][0].pop("bet"), r"missing required field `bet` .*match.seats\[0\]"),
        (lambda it: it["seats"][0].update(score="0"), r"got `str` .*match.seats\[0\].score"),
        (lambda it: it["seats"][0].update(score=True), r"got `bool` .*match.seats\[0\].score"),
        (lambda it: it.update(bank=None), "got `null` .*match.bank"),
    ],
)
def test_a_reply_that_strays_from_its_schema_fails_any_test(lite, monkeypatch, plant, fault):
    ada, state = lite.register(), serializers.state

    def faulty_state(*arguments):
        reply = msgspec.to_builtins(state(*arguments))
        plant(reply)
        return reply

    monkeypatch.setattr(serializers, "state", faulty_state)
    with pytest.raises(AssertionError, match=fault):
        lite.create(ada)


def test_event_data_that_strays_from_its_schema_fails_any_test(lite, monkeypatch):
    ada, event = lite.register(), serializers.event
    monkeypatch.setattr(serializers, "event", lambda it: replace(event(it), data={"seat": 0}))
    with pytest.raises(AssertionError, match=r"unknown field `seat` .*events\[0\].data"):
        lite.create(ada)


def test_a_marshmallow_reply_omits_what_its_schema_does_not_have(lite, monkeypatch):
    figures = scoreboard.figures_of
    monkeypatch.setattr(scoreboard, "figures_of", lambda *it: figures(*it) | {"secret": 1})
    assert "secret" not in lite.get(f"/v1/players/{lite.register().id}").ok()


@pytest.mark.parametrize(
    ("union", "event_type", "required"),
    [
        ("Event", "DiceRolled", "dice"),
        ("Frame", "DiceRolled", "dice"),
        ("FeedEvent", "DisputeOpened", "reason"),
        ("LoggedEvent", "PlayerRegistered", "name_digest"),
        ("TournamentEvent", "TournamentCreated", "title"),
    ],
)
def test_events_are_discriminated_by_type_and_other_types_are_allowed(union, event_type, required):
    schemas = openapi.document(BLUEPRINTS)["components"]["schemas"]
    variants = [it["$ref"] for it in schemas[union]["oneOf"]]
    discriminator = schemas[union]["discriminator"]
    assert discriminator["propertyName"] == "type"
    assert variants == [*discriminator["mapping"].values(), f"#/components/schemas/Other{union}"]
    variant = schemas[discriminator["mapping"][event_type].rpartition("/")[2]]["properties"]
    assert variant["type"]["const"] == event_type
    assert variant["data"] == {"$ref": f"#/components/schemas/{event_type}"}
    assert required in schemas[event_type]["required"]


def test_each_export_has_a_route_of_its_own_with_the_same_bytes(lite):
    scenes.everything(lite)
    paths = lite.get("/openapi.json").json["paths"]
    exports = [path for path in paths if "." in path]
    assert len(exports) == 13
    player = lite.all("/v1/players", lite.auditor)[0]["id"]
    exports.remove("/v1/audit/access.csv")  # Each read of it adds a row to it.
    for path in exports:
        list_, _, ending = path.replace("{id}", player).partition(".")
        own = lite.get(f"{list_}.{ending}", lite.auditor)
        by_format = lite.get(f"{list_}?format={ending.replace('journal', 'hledger')}", lite.auditor)
        assert (own.status, own.body) == (200, by_format.body)
        (media,) = paths[path]["get"]["responses"]["200"]["content"]
        assert own.headers["Content-Type"].startswith(media)
    log = lite.get("/v1/audit/log", lite.auditor, Accept="text/plain")
    assert log.headers["Content-Type"].startswith("text/plain")
    assert log.body == lite.get("/v1/audit/log", lite.auditor).body


def test_the_csv_of_events_has_a_column_for_each_field_of_the_json(lite):
    lite.register()
    row = lite.get("/v1/audit/events", lite.auditor).ok()["items"][0]
    header = lite.get("/v1/audit/events.csv", lite.auditor).body.decode("utf-8-sig").split()[0]
    assert sorted(header.split(",")) == sorted(row)


class Examples:
    """Sends the document's examples, with real ids in place of the placeholders."""

    def __init__(self, api):
        self.api, self.paths = api, api.get("/openapi.json").json["paths"]
        self.unsent = {path for path, it in self.paths.items() if "post" in it}

    def post(self, path, who, id="", real=()):
        self.unsent.discard(path)
        body = self.paths[path]["post"].get("requestBody")
        examples = body["content"]["application/json"]["examples"] if body else {"": {"value": {}}}
        assert examples, path
        for example in examples.values():
            text = json.dumps(example["value"])
            for placeholder in real:
                text = text.replace(placeholder, real[placeholder])
            target = path.replace("{id}", id() if callable(id) else id)
            reply = self.api.post(target, who, text.encode()).ok()
        return reply


def test_every_example_works_when_sent(signing_in):
    lite, provider = signing_in
    examples, olu = Examples(lite), lite.operator
    users = ben, cy = lite.players(2)
    ada = examples.post("/v1/players", None)["id"]
    examples.post("/v1/matches", ben)
    examples.post("/v1/quick-match", ben)

    match = lite.create(ben, "street", buy_in=100, rounds=1)
    examples.post("/v1/matches/{id}/join", cy, match["id"])
    match = examples.post("/v1/matches/{id}/start", ben, match["id"])["match"]
    for action in ("bank", "fade", "side-bets", "roll"):
        who = ben if action == "side-bets" else mover(match, users)
        match = examples.post(f"/v1/matches/{{id}}/{action}", who, match["id"])["match"]
    lite.finish(match, users)
    again = examples.post("/v1/matches/{id}/rematch", ben, match["id"])["match"]
    examples.post("/v1/matches/{id}/leave", ben, again["id"])
    invited = (
        lite.create(ben, guests=[cy.id])["id"],
        lite.post("/v1/tournaments", ben, {"title": "t", "guests": [cy.id]}).ok()["id"],
    )
    for kind, id in zip(("matches", "tournaments"), invited, strict=True):
        for act, who in (("decline", cy), ("cancellation", olu)):
            examples.post(f"/v1/{kind}/{{id}}/{act}", who, id)
    examples.post("/v1/me/blocks", cy, real={SOME_PLAYER: ada})
    sealed = lite.create(ben, sealed=True)
    lite.sit(sealed, "join", cy).ok(), lite.sit(sealed, "start", ben).ok()
    due = sealing.moving(
        sealed := examples.post("/v1/matches/{id}/ready", cy, sealed["id"])["match"]
    )
    real = {"00" * 64: due["signature"], "00" * 32: due["link"]}
    examples.post("/v1/matches/{id}/reveal", mover(sealed, users), sealed["id"], real)

    cup = examples.post("/v1/tournaments", ben)["id"]
    for act, who in (("join", cy), ("leave", cy), ("join", cy), ("start", ben)):
        examples.post(f"/v1/tournaments/{{id}}/{act}", who, cup)

    def a_dispute():
        paid, played = lite.pay(ben, cy, 1).ok()["id"], lite.play(users)["id"]
        real = {SOME_PLAYER: ada, SOME_TRANSFER: paid, SOME_MATCH: played}
        return examples.post("/v1/disputes", ben, real=real)["id"]

    ruled = examples.post("/v1/disputes/{id}/ruling", olu, a_dispute)["id"]
    for act in ("notes", "reopening", "assignment"):
        examples.post(f"/v1/disputes/{{id}}/{act}", olu, ruled)
    examples.post("/v1/transfers/{id}/reversal", olu, lite.pay(ben, cy, 1).ok()["id"])
    for path, who in (("transfers", ben), ("grants", olu), ("reclaims", olu)):
        examples.post(f"/v1/{path}", who, real={SOME_PLAYER: ada})
    for act in ("token", "name", "suspension", "ranking"):
        examples.post(f"/v1/players/{{id}}/{act}", olu, ada)
    lite.pay(cy, ben, lite.balance(cy)).ok()
    examples.post("/v1/me/top-up", cy)

    dee = examples.post("/v1/sessions", None, real={SOME_ID_TOKEN: provider.id_token("dee")})
    link = examples.post("/v1/me/identities", ben, real={SOME_ID_TOKEN: provider.id_token("ben")})
    examples.post("/v1/me/identities/{id}/removal", ben, link["id"])
    session = examples.post("/v1/me/sessions", ben)["session"]
    examples.post("/v1/me/sessions/{id}/revocation", ben, session)
    examples.post("/v1/players/{id}/deletion", olu, dee["id"])
    granted = lite.all("/v1/audit/ledger?kind=grant", olu)[0]["position"]
    examples.post("/v1/redactions", olu, real={str(SOME_POSITION): str(granted)})
    examples.post("/v1/audit/closings", lite.auditor)
    assert examples.unsent == set()

    ids = {"matches": match["id"], "players": ada, "disputes": ruled, "tournaments": cup}
    for path, operations in examples.paths.items():
        if "get" in operations:
            needed = [it for it in operations["get"]["parameters"] if "example" in it["schema"]]
            query = "&".join(
                f"{it['name']}={it['schema']['example']}" for it in needed if it["in"] == "query"
            )
            collection = path.partition("/{id}")[0].split("/")[-1]
            target = path.replace("{id}", ids.get(collection, ""))
            assert (
                lite.get(f"{target}?{query}", ben if path.startswith("/v1/me") else olu).status
                == 200
            )
