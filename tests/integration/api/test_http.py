"""What holds for every route: the OpenAPI document, CORS, rate limits, the pages' policy."""

import json
import re

from freezegun import freeze_time


def test_reply_schemas_leave_every_set_of_values_open(lite):
    document = lite.get("/openapi.json").json
    schemas, seen = document["components"]["schemas"], set()
    replies = [op["responses"] for path in document["paths"].values() for op in path.values()]
    waiting = [json.dumps(replies)]
    while waiting:
        text = waiting.pop()
        assert '"enum"' not in text
        assert '"additionalProperties": false' not in text
        named = set(re.findall(r"#/components/schemas/(\w+)", text)) - seen
        seen |= named
        waiting += [json.dumps(schemas[name]) for name in named]
    assert {"Match", "Event", "Problem", "Settlement"} <= seen


def test_cors_answers_only_the_origins_named(open_api, location):
    api = open_api(location, cors_origins=("https://dice.example",))
    allowed = api.get("/v1/me", Origin="https://dice.example").headers
    assert allowed["Access-Control-Allow-Origin"] == "https://dice.example"
    assert {"ETag", "Retry-After"} <= set(allowed["Access-Control-Expose-Headers"].split(", "))
    for other in ("https://dice.example.test", "https://dicexexample"):
        assert "Access-Control-Allow-Origin" not in api.get("/v1/odds", Origin=other).headers
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "if-match"}
    preflight = api.request("OPTIONS", "/v1/matches", Origin="https://dice.example", **asked)
    assert preflight.headers["Access-Control-Allow-Headers"] == "if-match"


def test_each_caller_has_a_rate_of_his_own(open_api, location):
    with freeze_time("2030-01-01") as clock:
        api = open_api(location, rate_limit=3)
        ada, ben = api.players(2)
        assert [api.get("/v1/me", ada).status for _ in range(4)] == [200, 200, 200, 429]
        assert api.pay(ada, ben, 1).headers["Retry-After"] == "60"
        assert (api.get("/v1/me", ben).status, api.get("/healthz").status) == (200, 200)
        clock.tick(60)
        assert api.get("/v1/me", ada).status == 200


def test_a_forwarded_address_counts_only_behind_a_trusted_proxy(open_api, location):
    for proxies, statuses in ((0, [200, 429, 429]), (1, [200, 200, 429])):
        api = open_api(location, rate_limit=1, trusted_proxies=proxies)
        chains = ("192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.2")
        assert [api.get("/v1/odds", X_Forwarded_For=it).status for it in chains] == statuses


def test_invite_links_use_the_public_url(open_api, location):
    api = open_api(location, public_url="https://dice.example")
    made = api.post("/v1/matches", api.register(), {"rules": "ny", "private": True}).ok()
    link = f"https://dice.example/matches/{made['match']['id']}?invite={made['invite']}"
    assert made["invite_url"] == link


def test_every_page_has_a_strict_content_security_policy(lite):
    for path in ("/", "/matches/x", "/matches/x/replay", "/rules", "/audit", "/docs"):
        policy = lite.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy
