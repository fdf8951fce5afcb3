"""The access log of what staff have read."""

import csv
import io
from datetime import timedelta

from freezegun import freeze_time

from api.app import BLUEPRINTS
from ceelo_es import limits
from tests.support import disputes
from tests.support.erasure import WORD, containing, files_of
from tests.support.forks import copy_of
from tests.support.frozen import each_format, thaw
from tests.support.sockets import Socket


def reads_of(api, who, query=""):
    return api.all(f"/v1/audit/access?staff={who.id}&{query}", api.auditor, limit=50)


def test_a_row_says_who_read_what_with_which_filters(api, open_api):
    with freeze_time("2030-01-01") as clock:
        (ada, ben), olu = api.players(2), api.operator
        dispute = api.post("/v1/disputes", ada, {"about": ben.id, "reason": "r"}).ok()
        api.pay(ada, ben, 1).ok(), api.get("/v1/me", ada).ok(), api.get("/v1/matches").ok()
        path = f"/v1/audit/ledger?since=2030-01-01&account=wallet:{ben.id}"
        assert len(api.all(path, olu, limit=1)) == 2
        clock.tick(60)
        api.get(f"/v1/disputes/{dispute['id'].upper()}", olu).ok()

        other_server = open_api(api.location)
        other_server.auditor = api.auditor
        ledger, evidence = reads_of(other_server, olu)
        assert ledger == {
            **dict.fromkeys(("time", "last_time"), "2030-01-01T00:00:00.000000Z"),
            "staff": olu.id,
            "staff_name": "Olu",
            "role": "operator",
            "via": "http",
            **dict.fromkeys(("route", "path"), "/v1/audit/ledger"),
            "filters": {"account": f"wallet:{ben.id}", "limit": "1", "since": "2030-01-01"},
            "players": [ben.id],
            "count": 2,
        }
        assert evidence["path"] == f"/v1/disputes/{dispute['id']}"
        assert (evidence["route"], {*evidence["players"]}) == (
            "/v1/disputes/{id}",
            {ada.id, ben.id},
        )
        for query, due in {
            f"player={ada.id}": [evidence],
            f"player={ben.id}&order=newest": [evidence, ledger],
            "until=2030-01-01T00:01Z": [ledger],
            "since=2030-01-01T00:01Z": [evidence],
        }.items():
            assert api.all(f"/v1/audit/access?staff={olu.id}&{query}", api.auditor, 1) == due
    assert {row["role"] for row in api.all("/v1/audit/access", olu)} == {"operator", "auditor"}
    assert [api.get("/v1/audit/access", who).status for who in (ada, None)] == [403, 401]

    path = f"/v1/audit/access.csv?staff={olu.id}&player={ben.id}"
    text = api.get(path, api.auditor).body.decode("utf-8-sig")
    first, second = csv.DictReader(io.StringIO(text))
    assert first["filters"] == f"account=wallet:{ben.id}&limit=1&since=2030-01-01"
    assert second["players"].split() == evidence["players"]
    as_format = api.get(f"{path.replace('.csv', '')}&format=csv", api.auditor)
    assert as_format.body.decode("utf-8-sig") == text


def test_every_way_to_read_is_recorded(lite):
    olu, users = lite.operator, lite.players(2)
    match, due = lite.play(users, private=True), set()
    for route in (route for it in BLUEPRINTS for route in it.declared):
        is_for_staff = route.checks_token and (not route.who or "operator" in route.who)
        if route.method == "GET" and is_for_staff:
            path = route.path.replace("<id>", match["id"])
            if lite.get(path, olu).status != 422:
                due.add(("http", path))
    stream = f"/v1/matches/{match['id']}/stream"
    assert {("http", stream), ("http", "/v1/audit/log"), ("http", "/v1/disputes")} < due
    with Socket(lite, olu) as socket:
        socket.send(watch=match["id"])
        socket.until(lambda: socket.frames)
    rows = reads_of(lite, olu)
    assert {(row["via"], row["path"]) for row in rows} == {*due, ("socket", stream)}
    assert set(rows[-1]["players"]) == {user.id for user in users}


def test_no_token_and_no_typed_name_is_kept(api, request):
    ada, olu = api.register(f"{WORD} one"), api.operator
    match = api.create(ada, private=True)
    for path in (
        f"players?q={WORD}",
        f"players?name={WORD} one",
        f"players?q={olu.token}",
        f"audit/events?actor=staff:{olu.token}",
        f"matches/{match['id']}?invite={ada.token}",
        "audit/events?actor=staff:Olu",
    ):
        api.get(f"/v1/{path}", olu).ok()
    rows = reads_of(api, olu)
    assert [it for row in rows for it in row["filters"].values()] == [
        *["[not kept]"] * 5,
        "staff:Olu",
    ]
    assert [row["players"] for row in rows[:3]] == [[ada.id], [ada.id], []]
    api.delete(ada).ok()
    api.store.scrubber.scrub()
    for secret in (WORD, olu.token.partition(".")[2], ada.token.partition(".")[2]):
        assert containing(files_of(api, request), secret) == []


def test_a_flood_pushes_out_only_ones_own_rows_and_only_slowly(api, monkeypatch):
    monkeypatch.setattr(limits, "ACCESS_ROWS_PER_DAY", 3)
    monkeypatch.setattr(limits, "ACCESS_ROWS_PER_MEMBER", 5)

    def read(who, number):
        return api.get(f"/v1/matches?limit={number}", who)

    def kept(who):
        entries = api.store.staff_reads.page({"staff": who.id}, 99, None, False)
        return [int(it.read.filters.removeprefix("limit=")) for it in entries]

    with freeze_time("2030-01-01") as clock:
        olu, audrey = api.operator, api.auditor
        assert [read(who, 1).status for who in (audrey, olu, olu, olu, olu)] == [200] * 5
        assert [read(olu, number).status for number in (2, 3, 4)] == [200, 200, 429]
        assert read(olu, 4).json["retry_after"] in (86_400, 86_401)
        assert read(audrey, 2).status == 200
        clock.tick(86_401)
        assert [read(olu, number).status for number in (4, 5, 6, 7)] == [200, 200, 200, 429]
        assert (kept(olu), kept(audrey)) == ([2, 3, 4, 5, 6], [1, 2])
        clock.tick(timedelta(limits.ACCESS_DAYS - 1))
        api.services.access_log.tick()
        assert (kept(olu), kept(audrey)) == ([4, 5, 6], [])


def test_reads_wait_in_memory_while_the_store_is_locked(api, monkeypatch):
    monkeypatch.setattr(limits, "ACCESS_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(limits, "UNSAVED_ACCESS_ROWS", 2)
    olu, _ = api.operator, api.auditor
    api.get("/v1/matches").ok()
    with api.store.db.write():
        statuses = [api.get("/v1/staff/me", olu).status, api.get("/v1/games", olu).status]
        assert [*statuses, api.get("/v1/odds", olu).status] == [200, 200, 503]
    api.services.access_log.tick()
    assert [row["path"] for row in reads_of(api, olu)] == ["/v1/staff/me", "/v1/games"]


def test_reading_a_dispute_is_about_everyone_in_its_evidence(lite):
    users = ada, ben = lite.players(2)
    claims = {"transfer": lite.pay(ada, ben, 5).ok()["id"]}, {"match": lite.play(users)["id"]}
    for claim in claims:
        disputes.filed(lite, ada, **claim)(lite.operator)
    rows = lite.all(f"/v1/audit/access?player={ben.id}&staff={lite.operator.id}", lite.auditor)
    assert [row["route"] for row in rows] == ["/v1/disputes/{id}"] * 2


def test_a_backup_has_the_access_log(api, open_api):
    api.get("/v1/audit/ledger?kind=grant", api.operator).ok()
    rows, restored = reads_of(api, api.operator), open_api(copy_of(api))
    restored.auditor = api.auditor
    assert reads_of(restored, api.operator) == rows != []


@each_format(last=2)
def test_a_released_store_gets_an_access_log(open_api, location, folder):
    api = open_api(thaw(folder, location))
    who = api.staff("auditor", "New")
    (row,) = api.all("/v1/audit/access", who)
    assert row["path"] == "/v1/audit/access"
