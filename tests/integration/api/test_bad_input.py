import json
import re

import pytest

NOBODY = "00000000-0000-4000-8000-000000000000"


@pytest.mark.parametrize("amount", [-1, 0, 1.5, "1", True, [], 10**9 + 1, 10**30])
def test_an_amount_is_a_whole_number_in_range(lite, amount):
    reply = lite.pay(*lite.players(2), amount)
    assert reply.status == 422
    assert reply.json["errors"] == {"amount": ["Must be a whole number from 1 to 1,000,000,000."]}


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"name=Ada", 400, "not JSON"),
        (b'{"name": "Ada"', 400, "not JSON"),
        (b'["Ada"]', 400, "JSON object"),
        (b'{"name": "\xe9"}', 400, "UTF-8"),
        (b'{"name": NaN}', 400, "NaN"),
        (b'{"name": "a", "name": "b"}', 400, "twice"),
        pytest.param(b"[" * 60_000, 400, "nested too deep", id="deep"),
        pytest.param(b'{"name": %s}' % (b"9" * 9_000), 400, "too many digits", id="long"),
        (b"", 422, "name: Missing"),
        (b'{"nmae": "Ada"}', 422, "Did you mean name?"),
        (b'{"name": "\\ud800"}', 422, "U+D800"),
        (b'{"\\ud800": 1}', 422, "Unknown field"),
        (b'{"name": "a\\u0000"}', 422, "U+0000"),
        ('{"name": "Аda"}'.encode(), 422, "Cyrillic"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(api, body, status, cause):
    reply = api.post("/v1/players", body=body)
    assert reply.refusal[0] == status
    assert cause in reply.json["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain", ""])
def test_a_body_is_json_whatever_its_label_or_byte_order_mark(lite, encoding, kind):
    body = json.dumps({"name": "Zoë"}, ensure_ascii=False).encode(encoding)
    assert lite.post("/v1/players", body=body, Content_Type=kind).ok()["name"] == "Zoë"


def test_the_id_of_the_wrong_kind_of_thing_is_not_found(api):
    ada = api.register()
    match = api.create(ada)
    assert api.state({"id": match["id"].upper()})["id"] == match["id"]
    for id in (ada.id, api.operator.id, NOBODY, "nonsense"):
        for part in ("", "/events", "/replay", "/bundle", "/stream", "/side-bets"):
            assert api.get(f"/v1/matches/{id}{part}").refusal == (404, "not_found")
        assert api.act({"id": id}, "roll", ada).status == 404
        assert api.get(f"/v1/disputes/{id}", api.operator).status == 404
    for id in (match["id"], api.operator.id, NOBODY):
        assert api.get(f"/v1/players/{id}").status == 404
        assert api.pay(ada, ada._replace(id=id), 1).status == 404


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("playr=x", "Did you mean player?"),
        ("limit=0", "from 1 to 1,000"),
        ("limit=1&limit=2", "only once"),
        ("cursor=nonsense", "earlier page"),
        ("kind=gift", "one of"),
        ("since=12/01/2026", "like 2026-12-25"),
        ("since=2026-12-01T10:00:00", "with its zone"),
        ("since=2026-02-30", "like 2026-12-25"),
        ("since=2026-12-02&until=2026-12-01", "since=2026-12-01&until=2026-12-25"),
    ],
)
def test_a_bad_parameter_is_refused_with_an_accepted_form(lite, query, cause):
    reply = lite.get(f"/v1/audit/ledger?{query}", lite.auditor)
    assert reply.status == 422
    assert cause in reply.json["detail"]


def test_a_cursor_of_another_list_is_refused(lite):
    lite.players(2)
    cursor = lite.get("/v1/players?limit=1").json["next"]
    assert lite.get(f"/v1/matches?cursor={cursor}").status == 422


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"rules": "ny", "rounds": 4}, "rounds"),
        ({"rules": "ny", "buy_in": 5}, "buy_in"),
        ({"rules": "street"}, "buy_in"),
        ({"rules": "street", "buy_in": 1001, "bots": 1}, "buy_in"),
        ({"rules": "ny", "bots": 2}, "bots"),
        ({"rules": "ny", "dice": [4, 5, 6]}, "dice"),
        ({"rules": "craps"}, "rules"),
    ],
)
def test_a_bad_option_names_its_field(lite, options, field):
    reply = lite.post("/v1/matches", lite.register(), options)
    assert (reply.status, list(reply.json["errors"])) == (422, [field])


def test_unknown_routes_and_methods_are_problems_too(lite):
    assert lite.get("/v1/nothing").refusal == (404, "not_found")
    assert lite.request("DELETE", "/v1/matches").refusal == (405, "method_not_allowed")
    assert lite.get("/static/../app.py").status == 404


@pytest.mark.parametrize(
    ("number", "paid"),
    [
        *(("10.0", 10), ("1e1", 10), ("1.00E+2", 100), ("100e-1", 10)),
        *(
            (it, None)
            for it in ("10.5", "10.00000000000000000001", "1e999", "1e-" + "9" * 30, "0.0")
        ),
    ],
)
def test_a_number_that_is_exactly_whole_is_an_integer_however_it_is_written(lite, number, paid):
    ada, ben = lite.players(2)
    reply = lite.post("/v1/transfers", ada, f'{{"to": "{ben.id}", "amount": {number}}}'.encode())
    assert (reply.status, reply.json.get("amount")) == (201 if paid else 422, paid)


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("disputes?as_of=2026-12-01", None),
        ("audit/ledger?amount=5", None),
        ("audit/ledger?wait=5", None),
        ("audit/ledger?acount=house", "account"),
        ("audit/ledger?LIMIT=5", "limit"),
        ("audit/ledger?snice=2026-12-01", "since"),
        ("audit/settlements?minAmount=5", "min_amount"),
    ],
)
def test_an_unknown_name_gets_the_known_ones_and_a_hint_only_for_a_typo(lite, path, hint):
    detail = lite.get(f"/v1/{path}", lite.auditor).json["detail"]
    assert re.findall(r"Did you mean (\w+)\?", detail) == ([hint] if hint else [])
    assert re.search(r"This route takes .*\bcursor\b", detail)
