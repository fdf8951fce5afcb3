"""The log tells operators apart, has their real acts only, and has every setting."""

import json

import pytest

from ceelo_es.store.location import Location
from tests.support.forks import key_of, saved
from tests.support.tampering import log_of
from tests.support.tools import ceelo, rotate


@pytest.mark.parametrize("name", ["Olu", "OLU", "OIu"])
def test_no_two_active_operators_share_a_name(api, name):
    olu, head = api.operator, api.store.head()
    refused = ceelo("token", "operator", "--name", name, at=api.location)
    assert (refused.status, refused.out) == (2, "")
    assert f"ceelo token replace {olu.id}" in refused.err
    assert api.store.head() == head
    api.revoke(olu.id)
    assert api.get("/v1/staff/me", api.staff("operator", name)).status == 200


def test_lifting_a_sanction_that_is_not_there_writes_nothing(lite):
    ada, olu = lite.register(), lite.operator
    lifted = lite.post(f"/v1/players/{ada.id}/suspension", olu, {"suspended": False, "memo": "m"})
    ranked = lite.post(f"/v1/players/{ada.id}/ranking", olu, {"ranked": True, "memo": "m"})
    assert (lifted.refusal, ranked.refusal) == ((409, "not_suspended"), (409, "already_ranked"))


def test_each_change_of_the_ways_in_is_one_event(open_api, tmp_path, provider):
    location = Location(tmp_path / "data")

    def start(**settings):
        api = open_api(location, **settings)
        return api, [it["data"] for it in log_of(api.store) if it["type"] == "AccessConfigured"]

    assert start()[1] == []
    api, _ = start(join_code="open sesame")
    rotate(api, "token")
    assert len(start(join_code="open sesame")[1]) == 1
    start(join_code="swordfish")
    start(cors_origins=("https://b.example", "https://a.example"))
    start(cors_origins=("https://a.example", "https://b.example"))
    start(oidc=(provider.config,), registration="oidc")
    api, (first, second, with_origins, with_provider, default) = start()

    assert None not in (first["join_code"], second["join_code"])
    assert first["join_code"] != second["join_code"]
    assert with_origins["origins"] == ["https://a.example", "https://b.example"]
    assert with_provider["providers"][0].startswith(f"{provider.config.issuer}=")
    assert (with_provider["requires_identity"], any(default.values())) == (True, False)
    assert "sesame" not in json.dumps(log_of(api.store))
    log = saved(api, "/v1/audit/log", tmp_path / "log", api.auditor)
    assert 'Origins: "https://a.example"' in ceelo("verify", log, "--key", key_of(api)).out
