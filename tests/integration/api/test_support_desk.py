from tests.support.tools import ceelo


def test_grants_and_reclaims_name_who_made_them(api):
    ada, olu = api.register(), api.operator
    api.post("/v1/grants", olu, {"to": ada.id, "amount": 50, "memo": "prize"}).ok()
    reclaim = {"from": ada.id, "amount": 10_051, "memo": "error"}
    assert api.post("/v1/reclaims", olu, reclaim).refusal == (409, "insufficient_funds")
    api.post("/v1/reclaims", olu, {**reclaim, "amount": 20}).ok()
    acts = api.all("/v1/audit/events?actor=staff:Olu", api.auditor)
    assert [(act["data"]["kind"], act["data"]["amount"]) for act in acts] == [
        ("grant", 50),
        ("reclaim", 20),
    ]
    assert api.balance(ada) == 10_030


def test_each_act_takes_effect_at_once_on_another_process(api, open_api):
    other, (ada, ben), olu = open_api(api.location), api.players(2), api.operator
    match = other.create(ada)
    other.pay(ben, ada, 1).ok()
    api.post(f"/v1/players/{ada.id}/name", olu, {"name": "Adele"}).ok()
    assert other.act(match, "join", ben).ok()["match"]["seats"][0]["name"] == "Adele"
    api.post(f"/v1/players/{ben.id}/suspension", olu, {"suspended": True, "memo": "m"}).ok()
    assert other.pay(ben, ada, 1).refusal == (403, "suspended")
    token = api.post(f"/v1/players/{ada.id}/token", olu).ok()["token"]
    assert other.pay(ada, ben, 1).status == 401
    assert other.pay(ada._replace(token=token), ben, 1).status == 201
    assert other.get("/v1/audit/ledger", olu).status == 200
    api.revoke(olu.id)
    assert other.get("/v1/audit/ledger", olu).status == 401
    assert "revoked" in ceelo("token", "list", at=api.location).out


def test_a_suspended_player_leaves_every_match_until_it_is_lifted(api):
    users = ada, ben = api.players(2)
    hosted, playing = api.create(ada, stake=5), api.start(users)
    path = f"/v1/players/{ada.id}/suspension"
    api.post(path, api.operator, {"suspended": True, "memo": "m"}).ok()
    assert api.state(hosted)["status"] == "cancelled"
    assert api.state(playing)["seats"][0]["left"] is True
    assert api.finish(api.state(playing), [ben])["status"] == "finished"
    api.post(path, api.operator, {"suspended": False, "memo": "m"}).ok()
    assert api.pay(ada, ben, 1).status == 201
    assert ceelo("audit", at=api.location).status == 0


def test_staff_find_a_player_by_part_of_a_former_name(api):
    ada = api.register("Ada 100%")
    api.register("Ada 1000")
    api.post(f"/v1/players/{ada.id}/name", api.operator, {"name": "Lovelace"}).ok()
    found = {"id": ada.id, "name": "Lovelace", "former_names": ["Ada 100%"]}
    assert api.all("/v1/players?q=A%20100%25", api.auditor) == [found]
    assert found.items() <= api.get(f"/v1/players/{ada.id}", api.auditor).ok().items()
    for path in ("/v1/players", f"/v1/players/{ada.id}"):
        assert "former_names" not in api.get(path, ada).text


def test_a_forgotten_name_is_in_no_route_export_or_table_and_proofs_hold(api, tmp_path):
    made = api.post("/v1/players", body={"name": "Rumpelstiltskin"}, Idempotency_Key="k" * 32).ok()
    ben, olu = api.register(), api.operator
    gone = ben._replace(id=made["id"], token=made["token"])
    match = api.play([gone, ben], stake=10)
    api.post("/v1/disputes", gone, {"match": match["id"], "round": 1, "reason": "r"}).ok()
    path, bundle = f"/v1/matches/{match['id']}", tmp_path / "bundle.json"
    bundle.write_bytes(api.get(f"{path}/bundle").body)

    def traces():
        desk = ("settlements", "ledger", "balances", "statement", "events")
        routes = [
            *(f"/v1/audit/{name}?format={form}" for name in desk for form in ("json", "csv")),
            *("/v1/audit/ledger?format=hledger", "/v1/players?q=rumpel", "/v1/scoreboard"),
            *("/v1/matches", "/v1/disputes", f"{path}/replay", f"{path}/stream"),
        ]
        found = {route: api.get(route, olu).text for route in routes}
        for db in (api.store.db, api.services.projections.db):
            found |= {table: repr(db.rows(f"SELECT * FROM {table}")) for table in db.tables()}
        found |= {file.name: repr(file.read_bytes()) for file in api.location.data.iterdir()}
        return {place for place, text in found.items() if "rumpelstilt" in text.lower()}

    assert {"names", "/v1/disputes", f"{path}/stream"} <= traces()
    api.post(f"/v1/players/{gone.id}/name", olu, {"name": "Rumpelstiltskin II"}).ok()
    api.post(f"/v1/players/{gone.id}/name", olu, {"name": "Anon", "forget": True}).ok()
    api.store.scrubber.scrub()  # A real server does this in the background, twice a second.
    assert traces() == set()
    assert ceelo("verify", bundle, "--key", api.get("/v1/log/key").text).status == 0
    assert ceelo("audit", at=api.location).status == 0
