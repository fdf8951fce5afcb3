"""A wrong payment is repaid once, and no payout is larger than the server's limit."""

import pytest

from ceelo_es.store.location import Location
from tests.support.disputes import act, opened


@pytest.fixture
def slip(api):
    """Ada pays Ben 500 by mistake, and disputes it."""
    ada, ben = api.players(2)
    transfer = api.pay(ada, ben, 500).ok()["id"]
    return ada, ben, transfer, opened(api, ada, transfer=transfer)


def reverse(api, transfer, **more):
    return api.post(f"/v1/transfers/{transfer}/reversal", api.operator, {"memo": "m", **more})


def uphold(api, dispute, compensation, **more):
    ruling = {"decision": "upheld", "note": "n", "compensation": compensation}
    return act(api, dispute, "ruling", api.operator, **ruling, **more)


def test_a_compensated_transfer_is_reversed_only_on_purpose(api, slip):
    ada, _, transfer, dispute = slip
    uphold(api, dispute, 500).ok()
    act(api, dispute, "reopening", api.operator, note="n").ok()
    refused = reverse(api, transfer)
    assert (refused.refusal, refused.json["paid"]) == ((409, "already_compensated"), 500)
    assert uphold(api, dispute, 500).refusal == (409, "already_compensated")
    assert api.balance(ada) == 10_000
    evidence = api.get(f"/v1/disputes/{dispute['id']}", ada).ok()["evidence"]
    assert "WAS COMPENSATED for this transfer, with 500." in evidence["text"]
    reverse(api, transfer, even_if_compensated=True).ok()
    assert api.balance(ada) == 10_500


def test_a_reversed_transfer_is_compensated_only_on_purpose(api, slip):
    ada, ben, transfer, dispute = slip
    reverse(api, transfer).ok()
    refused = uphold(api, dispute, 500)
    assert (refused.refusal, refused.json["paid"]) == ((409, "already_reversed"), 500)
    assert uphold(api, opened(api, ben, transfer=transfer), 0).status == 200
    uphold(api, dispute, 20, even_if_repaid=True).ok()
    assert api.balance(ada) == 10_020


def test_a_ruling_with_no_compensation_leaves_the_reversal_open(api, slip):
    ada, _, transfer, dispute = slip
    uphold(api, dispute, 0).ok()
    reverse(api, transfer).ok()
    assert api.balance(ada) == 10_000


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ({}, 1_000_000),
        ({"starting_cash": 50}, 5000),
        ({"starting_cash": 0}, 1_000_000),
        ({"payout_limit": 70}, 70),
    ],
)
def test_a_grant_and_a_compensation_have_the_same_limit(open_api, tmp_path, settings, limit):
    api = open_api(Location(tmp_path / "data"), **settings)
    ada, olu = api.register(), api.operator
    dispute, before = opened(api, ada), api.balance(ada)

    def pay(amount):
        grant = api.post("/v1/grants", olu, {"to": ada.id, "amount": amount, "memo": "m"})
        return grant, uphold(api, dispute, amount)

    for refused in pay(limit + 1):
        assert refused.status == 422
        assert f"at most {limit:,}, this server's payout limit" in refused.text
    assert [reply.status for reply in pay(limit)] == [201, 200]
    assert api.balance(ada) == before + 2 * limit
