from freezegun import freeze_time


def test_a_new_player_has_his_starting_cash_and_a_working_token(api):
    made = api.post("/v1/players", body={"name": "Ada"})
    assert (made.status, made.json["balance"]) == (201, 10_000)
    me = api.get("/v1/me", Authorization=f"bearer {made.json['token']}").ok()
    assert me == {"id": made.json["id"], "name": "Ada", "balance": 10_000}


def test_a_transfer_moves_cash_and_is_a_row_of_both_ledgers(api):
    ada, ben = api.players(2)
    paid = api.post("/v1/transfers", ada, {"to": ben.id.upper(), "amount": 70, "memo": "é"}).ok()
    assert (paid["from"], paid["to"], paid["amount"], paid["memo"]) == (ada.id, ben.id, 70, "é")
    for user, balance in ((ada, 9_930), (ben, 10_070)):
        rows = api.all(f"/v1/players/{user.id}/ledger", user)
        assert [row["balance"] for row in rows] == [10_000, balance]
        assert (rows[1]["id"], api.balance(user)) == (paid["id"], balance)


def test_a_wallet_cannot_be_overdrawn_or_pay_itself(api):
    ada, ben = api.players(2)
    assert api.pay(ada, ben, 10_001).refusal == (409, "insufficient_funds")
    assert api.pay(ada, ada, 1).refusal == (422, "invalid")
    assert api.pay(ada, ben, 10_000).status == 201


def test_the_top_up_counts_buy_ins_and_comes_once_a_utc_day(api):
    with freeze_time("2030-01-01 23:59:00") as clock:
        ada, ben = api.players(2)
        assert api.post("/v1/me/top-up", ada).refusal == (409, "limit_reached")
        api.create(ada, "street", buy_in=300)
        api.pay(ada, ben, 9_600).ok()
        assert api.post("/v1/me/top-up", ada).ok()["amount"] == 600
        api.pay(ada, ben, 700).ok()
        assert api.post("/v1/me/top-up", ada).refusal == (409, "limit_reached")
        clock.tick(60)
        assert api.post("/v1/me/top-up", ada).ok()["balance"] == 700


def test_each_role_reaches_only_its_own_routes(api):
    ada, ben = api.players(2)
    grant = {"to": ada.id, "amount": 1, "memo": "m"}
    for path, body, statuses in [
        ("/v1/me", None, (401, 200, 403, 403)),
        ("/v1/audit/ledger", None, (401, 403, 200, 200)),
        ("/v1/audit/log", None, (401, 403, 200, 200)),
        ("/v1/players?q=a", None, (401, 403, 200, 200)),
        (f"/v1/players/{ben.id}/ledger", None, (401, 403, 200, 200)),
        (f"/v1/players/{ben.id}/side-bets", None, (401, 403, 200, 200)),
        ("/v1/scoreboard", None, (200, 200, 200, 200)),
        ("/v1/grants", grant, (401, 403, 403, 201)),
        ("/v1/matches", {"rules": "ny"}, (401, 201, 403, 403)),
        (f"/v1/players/{ben.id}/token", {}, (401, 403, 403, 201)),
    ]:
        method = "GET" if body is None else "POST"
        callers = (None, ada, api.auditor, api.operator)
        assert tuple(api.request(method, path, who, body).status for who in callers) == statuses


def test_a_token_is_not_made_by_knowing_an_id(api):
    ada = api.register()
    for token in (ada.id, f"{ada.id}.guess", ada.token[:-1], "é", api.create(ada)["id"] + ".x"):
        assert api.get("/v1/me", ada._replace(token=token)).refusal == (401, "invalid_token")
