"""An auditor closes a period."""

import doctest

import pytest
from freezegun import freeze_time
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.application import commands
from ceelo_es.errors import Refusal
from projections.reports import closings
from tests.support.docs import blocks
from tests.support.tools import ceelo

JANUARY = {"since": "2030-01-01", "until": "2030-02-01"}
STATEMENT = "/v1/audit/statement?since=2030-01-01&until=2030-02-01"


@pytest.fixture
def clock():
    with freeze_time("2030-01-31 12:00") as frozen:
        yield frozen


def close(api, who=None, headers=(), **body):
    return api.post("/v1/audit/closings", who or api.auditor, JANUARY | body, **dict(headers))


def documented_digest(statement_csv):
    names = {}
    recipes = blocks("docs/reference/proof-formats.md", "pycon")
    exec("".join(it.source for it in doctest.DocTestParser().get_examples(recipes)), names)
    return names["digest"](statement_csv)


def test_a_closing_signs_the_statement_that_was_read(clock, api):
    ada, ben = api.players(2)
    api.play([ada, ben], stake=5, bots=1), api.auditor
    paid = api.post("/v1/transfers", ada, {"to": ben.id, "amount": 9, "memo": "m"}).ok()
    clock.move_to("2030-02-01")
    read = api.get(STATEMENT, api.auditor).ok()
    api.post(f"/v1/transfers/{paid['id']}/reversal", api.operator, {"memo": "m"}).ok()

    seen = {"size": read["size"], "root": read["root"], "note": "=Fine"}
    first = close(api, headers={"Idempotency_Key": "k"}, **seen)
    assert (first.status, seen.items() <= first.json.items()) == (201, True)
    assert (first.json["auditor"], first.json["auditor_name"]) == (api.auditor.id, "Audrey")
    assert close(api, headers={"Idempotency_Key": "k"}, **seen).body == first.body
    again = close(api)
    assert (again.refusal, again.json["closing"]) == ((409, "already_closed"), first.json["id"])
    (row,) = api.all("/v1/audit/closings", api.auditor)
    assert row == first.json | {"position": row["position"]}
    assert ",'=Fine," in api.get("/v1/audit/closings.csv", api.auditor).text

    api.post(f"/v1/players/{ada.id}/name", ada, {"name": "Adele"}).ok()
    api.delete(ben).ok()
    api.post("/v1/redactions", api.operator, {"position": row["position"], "memo": "m"}).ok()
    assert api.all("/v1/audit/closings", api.auditor) == [row | {"note": ""}]
    later = close(api, api.staff("auditor", "Second")).ok()
    assert (later["digest"], later["note"], later["size"] > row["size"]) == (
        row["digest"],
        None,
        True,
    )
    as_csv = api.get(f"{STATEMENT}&size={row['size']}&format=csv", api.auditor).text
    assert documented_digest(as_csv) == row["digest"]
    assert "2 closings of periods have the root" in ceelo("audit", at=api.location).out


def test_only_an_auditor_closes_and_only_a_final_statement(clock, lite, monkeypatch):
    ada, _, _ = lite.register(), lite.auditor, lite.operator
    early = lite.get(STATEMENT, lite.auditor).ok()
    lite.register()
    assert close(lite).refusal == (409, "period_not_ended")
    clock.move_to("2030-02-01")
    final = lite.get(STATEMENT, lite.auditor).ok()
    assert [close(lite, who).status for who in (ada, lite.operator)] == [403, 403]
    assert close(lite, size=early["size"]).refusal == (409, "period_changed")
    assert close(lite, size=final["size"], root=early["root"]).refusal == (409, "period_changed")
    for wrong, field in (
        ({"until": "2030-01-01"}, "until"),
        ({"since": None}, "since"),
        ({"size": final["size"] + 1}, "size"),
        ({"size": 1}, "size"),
        ({"root": final["root"]}, "size"),
    ):
        assert list(close(lite, **wrong).json["errors"]) == [field]
    monkeypatch.setattr(limits, "CLOSINGS_PER_AUDITOR", 1)
    close(lite).ok()
    assert close(lite, since="2029-01-01").refusal == (409, "limit_reached")


def test_an_event_of_the_same_commit_that_falls_in_the_period_is_noticed(clock, lite):
    bus, ada, ben = lite.services.bus, *lite.players(2)
    command = commands.ClosePeriod("2030-01-01T00:00:00.000000Z", "2030-02-01T00:00:00.000000Z")
    auditor, payer = bus.identify(lite.auditor.token), bus.identify(ada.token)
    statement = closings.statement_to_sign(lite.services.projections, command)
    with bus.group() as group:
        group.handle(payer, commands.Transfer(ben.id, 1))
        clock.move_to("2030-02-01")
        with pytest.raises(Refusal, match="The period has events after"):
            group.handle(auditor, replace(command, statement=statement))


def test_a_clock_that_goes_back_puts_no_event_in_a_closed_period(clock, lite, open_api):
    ada, ben = lite.players(2)
    other_server = open_api(lite.location)
    clock.move_to("2030-02-01")
    digest = close(lite).ok()["digest"]
    clock.move_to("2030-01-31 13:00")
    for server in (lite, other_server):
        assert server.pay(ada, ben, 1).ok()["time"] >= "2030-02-01"
    assert documented_digest(lite.get(f"{STATEMENT}&format=csv", lite.auditor).text) == digest


def test_the_list_has_the_closings_that_overlap_a_period(clock, lite):
    for month in range(1, 7):
        close(lite, since=f"2029-0{month}-01", until=f"2029-0{month + 1}-01").ok()

    def months(query):
        rows = lite.all(f"/v1/audit/closings?{query}", lite.auditor, limit=1)
        return [int(row["since"][5:7]) for row in rows]

    assert months("since=2029-04-15&until=2029-06-01") == [4, 5]
    assert months("until=2029-03-01&order=newest") == [2, 1]
    assert months("since=2029-07-01") == []
