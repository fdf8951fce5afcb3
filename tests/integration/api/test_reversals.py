from freezegun import freeze_time

from tests.support.tools import ceelo


def reverse(api, id, who=None, **headers):
    return api.post(
        f"/v1/transfers/{id}/reversal", who or api.operator, {"memo": "Oops"}, **headers
    )


def test_it_moves_the_whole_amount_back_once(api):
    ada, ben = api.register("Ada"), api.register("Ben")
    paid, _ = api.pay(ada, ben, 500).ok(), api.pay(ada, ben, 7).ok()
    back = reverse(api, paid["id"], Idempotency_Key="k")
    due = {"from": ben.id, "to": ada.id, "amount": 500, "memo": "Oops", "reverses": paid["id"]}
    assert (back.status, due.items() <= back.json.items()) == (201, True)
    assert reverse(api, paid["id"], Idempotency_Key="k").body == back.body
    assert reverse(api, paid["id"]).refusal == (409, "already_reversed")
    assert (api.balance(ada), api.balance(ben)) == (9_993, 10_007)

    (row,) = api.all("/v1/audit/ledger?kind=reversal", api.auditor)
    assert (row["id"], row["reverses"], row["actor"]) == (back.json["id"], paid["id"], "staff:Olu")
    assert api.all(f"/v1/players/{ben.id}/ledger", ben)[-1]["reverses"] == paid["id"]
    (flow,) = api.all("/v1/audit/flows", api.auditor)
    assert (flow["transfers"], flow["net"]) == (7, 7)
    by_kind = api.all("/v1/audit/statement", api.auditor)[1]["by_kind"]
    assert by_kind == {"starting_cash": 10_000, "transfer": -507, "reversal": 500}
    assert api.feed(ada)[-1]["says"] == "A transfer is reversed: Ada gets 500 back from Ben."
    assert api.feed(ben)[-1]["says"] == "A transfer is reversed: 500 goes back from Ben to Ada."
    assert api.get("/v1/audit/reconciliation", api.auditor).ok()["ok"]
    assert ceelo("audit", at=api.location).status == 0


def test_one_that_is_spent_says_how_much_is_there_and_moves_nothing(api):
    ada, ben, cy = api.players(3)
    paid = api.pay(ada, ben, 500).ok()
    api.pay(ben, cy, 10_001).ok()
    refused = reverse(api, paid["id"])
    assert (refused.refusal, refused.json["balance"]) == ((409, "insufficient_funds"), 499)
    assert "the payee's wallet has only 499" in refused.json["detail"]
    assert (api.balance(ada), api.balance(ben)) == (9_500, 499)
    api.pay(cy, ben, 1).ok()
    assert reverse(api, paid["id"]).status == 201


def test_only_an_operator_reverses_and_only_a_transfer(lite):
    ada, ben = lite.players(2)
    paid = lite.pay(ada, ben, 5).ok()["id"]
    assert [reverse(lite, paid, who).status for who in (ada, ben, lite.auditor)] == [403] * 3
    taken = {"from": ada.id, "amount": 1, "memo": "m"}
    others = [lite.post("/v1/reclaims", lite.operator, taken), reverse(lite, paid)]
    for id in (ada.id, *(it.ok()["id"] for it in others)):
        assert reverse(lite, id).refusal == (404, "not_found")


def test_a_false_row_of_the_projection_moves_no_cash(api):
    ada, ben = api.players(2)
    small, _ = api.pay(ada, ben, 5).ok(), api.pay(ada, ben, 900).ok()
    api.all("/v1/audit/ledger", api.auditor)
    api.services.projections.db.run("UPDATE ledger_transfers SET version = version + 1")
    assert reverse(api, small["id"]).status == 404


def test_in_a_later_period_it_passes_for_no_payment_of_the_payees(open_api, location):
    with freeze_time("2030-01-01") as clock:
        api = open_api(location)
        ada, ben = api.players(2)
        paid = api.pay(ada, ben, 500).ok()
        clock.move_to("2030-01-02")
        reverse(api, paid["id"]).ok()
    periods = ("until=2030-01-02", "since=2030-01-02", "since=2030-01-01")
    flows = [api.all(f"/v1/audit/flows?{period}", api.auditor) for period in periods]
    fields = ("from", "transfers", "earlier_reversals", "net")
    assert [[tuple(map(row.get, fields)) for row in rows] for rows in flows] == [
        [(ada.id, 500, 0, 500)],
        [(ben.id, 0, 500, 500)],
        [],
    ]
