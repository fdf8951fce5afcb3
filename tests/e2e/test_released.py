"""The released version itself, beside this one."""

import json
import re
import subprocess
from typing import NamedTuple
from urllib.parse import quote

import pytest

from ceelo_es.store.location import Location
from tests.support import cups, scenes
from tests.support.client import User, mover
from tests.support.released import holds, released_ceelo
from tests.support.server import Server
from tests.support.tools import ceelo, eventually, flags_of

LISTS = ("matches", "scoreboard", "audit/ledger", "audit/settlements", "audit/events", "disputes")


def released(*arguments):
    command = [*released_ceelo(), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


class ReleasedServer(Server):
    """Only the released version writes to its store."""

    def staff(self, role, name):
        token = released("token", role, "--name", name, *flags_of(self.location)).stdout.strip()
        return User(token.partition(".")[0], name, token)

    def revoke(self, which):
        assert released("token", "revoke", which, *flags_of(self.location)).returncode == 0


def all_that_it_says(server, operator):
    said = {path: server.all(f"/v1/{path}", operator) for path in LISTS}
    for match in said["matches"]:
        said[match["id"]] = server.get(f"/v1/matches/{match['id']}/replay", operator).ok()
    for name in ("settlements", "ledger"):
        lines = server.get(f"/v1/audit/{name}?format=csv", operator).text.splitlines()
        said[f"{name}.csv"] = lines
    return said


def test_a_store_that_it_made_opens_says_the_same_and_plays_on(location):
    assert released("simulate", "--matches", 60, *flags_of(location)).returncode == 0
    server = ReleasedServer(location, command=released_ceelo())
    try:
        users, _, with_a_side_bet = scenes.everything(server.run(), as_released=True)
        ada, ben, *_ = users
        olu = server.operator
        faded = server.step(server.start(users, "street", buy_in=100, rounds=3), users)
        path, roller = f"/v1/matches/{with_a_side_bet['id']}/roll", mover(with_a_side_bet, users)
        rolled = server.post(path, roller, Idempotency_Key="before").ok()
        cursors = {
            name: server.get(f"/v1/audit/{name}?limit=101", olu).ok()["next"]
            for name in ("ledger", "settlements")
        }
        then = all_that_it_says(server, olu)
        silent = server.start([ada, ben], stake=5, turn_seconds=1)
        server.kill()

        server.command = None
        server.run()
        eventually(lambda: server.state(silent)["status"] == "finished", 60)
        now = all_that_it_says(server, olu)
        for name, cursor in cursors.items():
            rest = server.get(f"/v1/audit/{name}?limit=5&cursor={cursor}", olu).ok()["items"]
            assert holds(rest, then[f"audit/{name}"][101:106])
            old, new = then.pop(f"{name}.csv"), now[f"{name}.csv"]
            assert all(b.startswith(a) for a, b in zip(old, new, strict=False))
        # Evidence now has names in quotes, and more lines.
        old, new = (it["disputes"][0]["evidence"].pop("text") for it in (then, now))
        assert set(old.splitlines()) <= set(new.replace('"', "").splitlines())
        del now["matches"][0], then["scoreboard"]  # the silent match has changed these since
        for name, said in then.items():
            assert holds(now[name][: len(said)] if name in LISTS else now[name], said), name

        assert holds(server.post(path, roller, Idempotency_Key="before").ok(), rolled)
        for match in (rolled["match"], faded):
            assert server.finish(match, users)["status"] == "finished"
        assert server.get("/v1/audit/reconciliation", olu).ok()["ok"]
    finally:
        server.kill()
    assert ceelo("audit", at=location).status == 0
    # Nothing new was used, so the released version can still run the rules on every event.
    assert released("audit", *flags_of(location)).returncode == 0


def names_in(document):
    """What a generated client names its classes and functions after, and what each is for."""
    names = {("schema", name) for name in document["components"]["schemas"]}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            names.add((method, path, operation["tags"][0], operation["operationId"]))
            replies = [it for status, it in operation["responses"].items() if status < "300"]
            for part in (operation.get("requestBody"), *replies):
                schemas = re.findall(r'/schemas/(\w+)"', json.dumps(part))
                names.update((method, path, name) for name in schemas)
    return names


def test_a_generated_client_keeps_the_names_that_it_had(lite, tmp_path):
    server = ReleasedServer(Location(tmp_path / "released"), command=released_ceelo())
    try:
        then = names_in(server.run().get("/openapi.json").ok())
    finally:
        server.kill()
    assert ("post", "/v1/matches/{id}/start", "Seed") in then
    assert then - names_in(lite.get("/openapi.json").ok()) == set()


class Promise(NamedTuple):
    """The statuses that the released `ceelo verify` may give on an honest match's bundle."""

    play: object
    statuses: tuple[int, ...]


def left_midway(api, users, rules, **options):
    match = api.start(users, rules, **options)
    return api.finish(api.act(match, "leave", mover(match, users)).ok()["match"], users)


def rematch(api, users):
    ended = api.play(users[:2], stake=5)
    match = [api.act(ended, "rematch", user).ok()["match"] for user in users[:2]][-1]
    return api.finish(api.act(match, "start", users[0]).ok()["match"], users)


def rolled_to_results(api, users):
    match = api.start(users[:3], "street", buy_in=99, bots=1, rounds=9)
    while turn := match["turn"]:
        body = {"until": "result"} if turn["action"] == "roll" else {"amount": min(turn["max"], 9)}
        match = api.act(match, turn["action"], mover(match, users), **body).ok()["match"]
    return match


def quick_match(api, users):
    return api.finish([api.quick_match(it).ok()["match"] for it in users[:2]][-1], users)


def among_members(api, users):
    club = api.staff("club", "Chat")
    return api.play([api.member(club), api.member(club)], stake=5)


def in_a_tournament(api, users):
    final = cups.play_out(api, cups.started(api, users[:3], entry_fee=5), users)["stages"][-1][0]
    return {"id": final["matches"][-1]}


# Whatever adds an option, a game or an event type adds a match here.
PROMISES = {
    "ny": Promise(lambda api, it: scenes.play_with_side_bets(api, it[:3], it[3], stake=10), (0,)),
    "ny with a leaver": Promise(lambda api, it: left_midway(api, it, "ny", stake=5), (0,)),
    "street with bots": Promise(
        lambda api, it: scenes.play_with_side_bets(api, it[:2], it[3], "street", buy_in=99, bots=3),
        (0,),
    ),
    "street with a leaver": Promise(
        lambda api, it: left_midway(api, it, "street", buy_in=50, triple_aces_push=True), (0,)
    ),
    "pot": Promise(lambda api, it: api.play(it, "pot", stake=10), (2,)),
    "sealed": Promise(lambda api, it: api.play(it, "street", buy_in=50, sealed=True), (2,)),
    "a rematch": Promise(rematch, (0,)),
    "guests": Promise(lambda api, it: api.play(it[:2], guests=[it[1].id], auto_start=False), (0,)),
    "rolls to a result": Promise(rolled_to_results, (0,)),
    "a club's members": Promise(among_members, (0,)),
    "auto_start": Promise(
        lambda api, it: api.finish(api.create(it[0], bots=1, auto_start=True, seed="s"), it), (2,)
    ),
    "a quick match": Promise(quick_match, (2,)),
    "a tournament's match": Promise(in_a_tournament, (2,)),
    "a cancelled match": Promise(
        lambda api, it: api.act(api.create(it[0], stake=5), "leave", it[0]).ok()["match"], (0,)
    ),
}


@pytest.mark.parametrize("name", PROMISES)
def test_its_verifier_passes_what_it_knows_and_calls_nothing_honest_false(open_api, tmp_path, name):
    api, file = open_api(Location(tmp_path / "data")), tmp_path / "file"
    match = PROMISES[name].play(api, api.players(4))
    key = api.get("/v1/log/key").text
    for path in (f"/v1/matches/{match['id']}/bundle", "/v1/audit/log"):
        file.write_bytes(api.get(path, api.auditor).body)
        ran = released("verify", file, "--key", key)
        assert ran.returncode in PROMISES[name].statuses, ran.stdout + ran.stderr
        assert ceelo("verify", file, "--key", key).status == 0


TWINS = (
    *("D’Arcy", "D'Arcy", "DʼArcy", "O’Neil", "OʼNeil"),
    *("İpek", "ipek", "ıpek", "Strauß", "Strauss"),
    *("Alice", "AIice", "Coco", "Сосо", "house", "Bones (bot)", "The clock, playing for Nia,"),
)


def test_every_name_that_it_stored_is_still_found_and_paid(location, open_api, tmp_path):
    server = ReleasedServer(location, command=released_ceelo())
    try:
        users = [server.run().register("Díaz"), *map(server.register, TWINS)]
        olu = server.operator
        server.post(f"/v1/players/{users[0].id}/name", olu, {"name": "N’Dour"}).ok()
    finally:
        server.kill()
    backup, restored = tmp_path / "backup", Location(tmp_path / "restored")
    assert released("backup", backup, *flags_of(location)).returncode == 0
    assert ceelo("restore", backup, "--resume", at=restored).status == 0

    for api in map(open_api, (location, restored)):
        payer, *twins = users
        for twin in twins:
            (row,) = api.all(f"/v1/players?name={quote(twin.name)}")
            assert row == {"id": twin.id, "name": twin.name}
            api.pay(payer, twin, 1).ok()
            again = {"name": twin.name, "forget": True}
            api.post(f"/v1/players/{twin.id}/name", olu, again).ok()
            assert api.all(f"/v1/players?name={quote(twin.name)}") == [row]
        for query in ("name=n%27dour", "q=diaz"):
            assert [row["id"] for row in api.all(f"/v1/players?{query}", olu)] == [payer.id]
        for name in ("O'Neil", "N'Dour", "A1ice"):
            assert api.post("/v1/players", body={"name": name}).refusal == (409, "name_taken")
        match = api.play([twins[-1], payer])
        steps = api.get(f"/v1/matches/{match['id']}/replay").ok()["steps"]
        assert any(it["says"].startswith('"The clock, playing for Nia," rolls') for it in steps)
        assert not any(it["says"].startswith("The clock") for it in steps)
        for gone in (0, 1, 5, 6):
            api.post(f"/v1/players/{twins[gone].id}/name", olu, {"name": f"New {gone}"}).ok()
        for name, last in (("D'Arcy", twins[2]), ("ipek", twins[7])):
            assert [row["id"] for row in api.all(f"/v1/players?name={quote(name)}")] == [last.id]
            assert api.post("/v1/players", body={"name": name}).refusal == (409, "name_taken")
        assert ceelo("audit", at=api.location).status == 0


def reversal(api, ada, ben):
    return api.post(
        f"/v1/transfers/{api.pay(ada, ben, 5).ok()['id']}/reversal", api.operator, {"memo": "m"}
    )


def reopened(api, *users):
    claim = {"match": api.play(users)["id"], "round": 1, "reason": "r"}
    path = f"/v1/disputes/{api.post('/v1/disputes', users[0], claim).ok()['id']}"
    ruling = {"decision": "upheld", "note": "n", "compensation": 5}
    api.post(f"{path}/ruling", api.operator, ruling).ok()
    api.post(f"{path}/reopening", api.operator, {"note": "n"}).ok()
    return api.post(f"{path}/ruling", api.operator, ruling)


def complaint(api, ada, _):
    id = api.post("/v1/disputes", ada, {"reason": "r"}).ok()["id"]
    ruling = {"decision": "upheld", "note": "n", "compensation": 5}
    return api.post(f"/v1/disputes/{id}/ruling", api.operator, ruling)


def token_with_a_memo(api, ada, _):
    return api.post(f"/v1/players/{ada.id}/token", api.operator, {"memo": "m"})


@pytest.mark.parametrize(
    ("act", "status"), [(reversal, 2), (reopened, 2), (complaint, 2), (token_with_a_memo, 0)]
)
def test_its_verifier_calls_no_act_of_the_desk_false(lite, tmp_path, act, status):
    act(lite, *lite.players(2)).ok()
    (tmp_path / "log").write_bytes(lite.get("/v1/audit/log", lite.auditor).body)
    ran = released("verify", tmp_path / "log", "--key", lite.get("/v1/log/key").text)
    assert ran.returncode == status, ran.stdout + ran.stderr
