import pytest
from freezegun import freeze_time

from ceelo_es import system
from tests.support.client import mover

LONG = "k" * 32


@pytest.mark.quick
def test_a_repeat_gives_the_first_reply_on_any_process_and_has_no_effect(api, open_api):
    users = api.players(2)
    match = api.start(users, stake=10)
    path, roller = f"/v1/matches/{match['id']}/roll", mover(match, users)
    first = api.post(path, roller, Idempotency_Key="a")
    api.finish(first.ok()["match"], users)
    head = api.store.head()
    for server, key in ((api, "a"), (open_api(api.location), '"a"')):
        again = server.post(path, roller, {}, Idempotency_Key=key)
        assert (again.status, again.body) == (200, first.body)
        assert again.headers["ETag"] == first.headers["ETag"]
    assert api.store.head() == head


def test_every_kind_of_command_repeats_byte_for_byte(api):
    users = ada, ben = api.players(2)
    ended, olu = api.play(users), api.operator

    def twice(path, who, body):
        first, again = (api.post(path, who, body, Idempotency_Key=path) for _ in range(2))
        assert (again.status, again.body) == (first.status, first.body)
        return first.ok()

    twice("/v1/matches", ada, {"rules": "ny", "private": True})
    twice(f"/v1/matches/{ended['id']}/rematch", ada, {})
    twice("/v1/transfers", ada, {"to": ben.id, "amount": 9_500})
    twice("/v1/me/top-up", ada, {})
    twice("/v1/grants", olu, {"to": ben.id, "amount": 1, "memo": "m"})
    twice("/v1/reclaims", olu, {"from": ben.id, "amount": 1, "memo": "m"})
    claim = twice("/v1/disputes", ada, {"match": ended["id"], "round": 1, "reason": "r"})
    twice(f"/v1/disputes/{claim['id']}/ruling", olu, {"decision": "rejected", "note": "n"})
    twice(f"/v1/players/{ben.id}/name", olu, {"name": "Benedict"})
    twice(f"/v1/players/{ben.id}/token", olu, {})
    twice(f"/v1/players/{ada.id}/suspension", olu, {"suspended": True, "memo": "m"})


def test_a_key_belongs_to_one_caller_and_one_request(api):
    ada, ben = api.players(2)
    api.pay(ada, ben, 5, Idempotency_Key="k").ok()
    assert api.pay(ada, ben, 6, Idempotency_Key="k").refusal == (422, "idempotency_key_reused")
    api.pay(ben, ada, 2, Idempotency_Key="k").ok()
    assert api.balance(ada) == 9_997


def test_a_refusal_does_not_use_up_its_key(api):
    ada, ben = api.players(2)
    assert api.pay(ada, ben, 10_001, Idempotency_Key="k").status == 409
    api.pay(ben, ada, 1).ok()
    assert api.pay(ada, ben, 10_001, Idempotency_Key="k").status == 201


@pytest.mark.parametrize(("leaps", "kept_hours"), [(0, 72), (4, 48)])
def test_a_key_is_kept_for_two_days_though_the_clock_leaps_and_not_for_ever(api, leaps, kept_hours):
    def is_kept_after(hours):
        clock.tick(hours * 3600)
        api.pay(ben, ada, 1, Idempotency_Key=system.random_id()).ok()
        api.store.receipts.expire(system.now_micros())
        return api.pay(ada, ben, 1, Idempotency_Key="k").ok() == first

    ada, ben = api.players(2)
    with freeze_time("2030-01-01") as clock:
        first = api.pay(ada, ben, 1, Idempotency_Key="k").ok()
        assert all(is_kept_after(365 * 24) for _ in range(leaps))
        assert all(is_kept_after(3) for _ in range(3, kept_hours, 3))
        assert not is_kept_after(3)


def test_only_a_long_key_gets_a_registration_token_back(api):
    def register(name, key):
        return api.post("/v1/players", body={"name": name}, Idempotency_Key=key)

    assert register("Ada", LONG).ok() == register("Ada", LONG).ok()
    assert register("Ada", "x" * 32).refusal == (409, "name_taken")
    register("Ben", "short").ok()
    assert register("Ben", "short").refusal == (409, "name_taken")


def test_a_token_that_replaced_itself_can_repeat_only_that_request(api):
    ada = api.register()
    path = f"/v1/players/{ada.id}/token"
    new = api.post(path, ada, Idempotency_Key=LONG).ok()
    assert api.post(path, ada, Idempotency_Key=LONG).ok() == new
    assert api.post(path, ada, Idempotency_Key="x" * 32).status == 401
    assert api.get("/v1/me", ada).status == 401
    api.post(path, api.operator).ok()
    assert api.post(path, ada, Idempotency_Key=LONG).status == 401
