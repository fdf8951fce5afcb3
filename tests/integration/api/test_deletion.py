"""Exporting and deleting an account, and what others see afterwards."""

import pytest
from freezegun import freeze_time

from tests.support import scenes, tournaments
from tests.support.client import User
from tests.support.tools import ceelo

DELETED = (409, "account_deleted")
KEY = "k" * 32


def assert_books_balance(api):
    assert api.get("/v1/audit/reconciliation", api.auditor).ok()["ok"]
    audit = ceelo("audit", at=api.location)
    assert audit.status == 0, audit.out


def test_a_deleted_player_is_signed_out_and_cannot_be_paid_or_invited(api):
    ada, ben = api.register("Ada"), api.register()
    match = api.play([ada, ben], stake=5)
    tablet = ada._replace(token=api.post("/v1/me/sessions", ada).ok()["token"])
    paid, olu = api.pay(ada, ben, 1).ok()["id"], api.operator
    received = api.pay(ben, ada, 1).ok()["id"]
    reply = api.delete(ada).ok()
    assert (reply["erased"], reply["erase_by"]) == (True, reply["deleted"])

    assert [api.get("/v1/me", it).status for it in (ada, tablet)] == [401, 401]
    for who, path, body in (
        (ben, "transfers", {"to": ada.id, "amount": 1}),
        (ben, "matches", {"rules": "ny", "guests": [ada.id]}),
        (ben, "tournaments", {"title": "Cup", "guests": [ada.id]}),
        (ben, f"matches/{match['id']}/rematch", {}),
        (olu, "grants", {"to": ada.id, "amount": 1, "memo": "m"}),
        (olu, f"transfers/{paid}/reversal", {"memo": "m"}),
        (olu, f"transfers/{received}/reversal", {"memo": "m"}),
        (olu, "disputes", {"claimant": ada.id, "reason": "r"}),
        (olu, f"players/{ada.id}/token", {}),
        (olu, f"players/{ada.id}/name", {"name": "Back"}),
        (olu, f"players/{ada.id}/ranking", {"ranked": True, "memo": "m"}),
        (olu, f"players/{ada.id}/deletion", {}),
    ):
        assert api.post(f"/v1/{path}", who, body).refusal == DELETED, path

    profile = api.get(f"/v1/players/{ada.id}", olu).ok()
    assert (profile["deleted"], profile["balance"], profile["former_names"]) == (True, 0, [])
    path, unchanged = f"/v1/matches/{match['id']}", {"If-None-Match": f'"{match["version"]}"'}
    assert api.get(path, **unchanged).ok()["seats"][0]["name"] == "a deleted player"
    assert "a deleted player" in api.get(f"{path}/replay").text
    assert [it["player"] for it in api.all("/v1/scoreboard")] == [ben.id]
    assert [it["id"] for it in api.all("/v1/players")] == [ben.id]
    assert api.register("Ada").id != ada.id
    assert_books_balance(api)


def test_only_the_player_their_club_and_an_operator_delete_or_export(lite):
    club, rival = lite.staff("club", "Studio"), lite.staff("club", "Rival")
    mia, other, ada = lite.member(club), lite.member(club), lite.register()
    export = f"/v1/players/{mia.id}/export"
    for stranger in (ada, rival, other):
        assert (lite.delete(mia, stranger).status, lite.get(export, stranger).status) == (403, 403)
    assert (lite.get(export).status, lite.delete(mia, lite.auditor).status) == (401, 403)
    assert [lite.get(export, it).status for it in (mia, club, lite.auditor)] == [200] * 3
    lite.delete(mia, club).ok()
    assert lite.feed(club)[-3]["event"]["data"] == {"club": club.id}
    assert lite.get("/v1/me", mia).refusal == lite.pay(mia, ada, 1).refusal == DELETED


@pytest.mark.parametrize("by_club", [False, True])
def test_a_deletion_whose_reply_was_lost_can_be_repeated(lite, by_club):
    user = lite.member(lite.staff("club", "Studio")) if by_club else lite.register()
    first = lite.delete(user, Idempotency_Key=KEY).ok()
    assert lite.delete(user, Idempotency_Key=KEY).ok() == first
    assert lite.delete(user, Idempotency_Key="o" * 32).status == (409 if by_club else 401)


@pytest.mark.parametrize("by_operator", [False, True])
def test_play_goes_on_and_all_later_cash_reaches_the_house(open_api, location, by_operator):
    with freeze_time("2030-01-01") as time:
        api = open_api(location)
        users = ada, ben, cy = api.players(3)
        waiting = api.create(ada, stake=5)
        playing = api.start([ada, ben], "street", buy_in=300, rounds=4)
        sealed = scenes.sealed_match(api, [ada, ben])
        watched = api.start([ben, cy], stake=5)
        for on in ("wins", "loses", "point", "trips"):
            scenes.bet_on_the_roller(api, watched, ada, on)
        hosted = tournaments.opened(api, [ada, ben], entry_fee=10)
        entered = tournaments.opened(api, [ben, ada], entry_fee=20)
        begun = tournaments.started(api, users, entry_fee=30, runner_up_percent=50)

        api.delete(ada, api.operator if by_operator else ada).ok()
        assert api.state(waiting)["status"] == "cancelled"
        assert api.get(f"/v1/tournaments/{hosted['id']}").ok()["cancelled_as"] == "host_left"
        assert len(api.get(f"/v1/tournaments/{entered['id']}").ok()["entrants"]) == 1
        while api.all("/v1/matches?status=playing") or api.all("/v1/tournaments?status=playing"):
            time.tick(3600)
            api.organise(), api.clock.tick()
        assert all(api.state(it)["ended"] for it in (playing, sealed, watched))
        assert api.get(f"/v1/tournaments/{begun['id']}").ok()["champion"]

        balances = api.all("/v1/audit/balances", api.auditor)
        assert [it for it in balances if ada.id in it["account"]] == []
        reclaims = api.all("/v1/audit/ledger?kind=reclaim", api.auditor)
        assert len({it["time"] for it in reclaims}) > 1
        assert {it["actor"] for it in reclaims} == {"system"}
        assert_books_balance(api)


@pytest.mark.parametrize("subject", ["about", "with", "transfer", "match"])
@pytest.mark.parametrize("is_ruled", [True, False])
def test_an_open_dispute_delays_the_erasure(open_api, location, subject, is_ruled):
    with freeze_time("2030-01-01") as time:
        api = open_api(location)
        ada, ben, cy = api.register("Ada"), *api.players(2)
        paid = api.post("/v1/transfers", ada, {"to": ben.id, "amount": 1, "memo": "Threat"}).ok()
        claim = {
            "about": {"about": ada.id},
            "with": {"about": cy.id, "with": ada.id},
            "transfer": {"transfer": paid["id"]},
            "match": {"match": api.play([ada, ben])["id"], "round": 1},
        }[subject]
        dispute = api.post("/v1/disputes", ben, claim | {"reason": "Abuse"}).ok()["id"]

        def evidence():
            api.services.eraser.tick()
            (row,) = api.all("/v1/audit/ledger?kind=transfer", api.auditor)
            return row["from_name"], row["memo"]

        reply = api.delete(ada).ok()
        assert (reply["erased"], reply["erase_by"][:10]) == (False, "2030-01-31")
        assert api.pay(ben, ada, 1).refusal == DELETED
        time.tick(30 * 86_400 - 1)
        assert evidence() == ("Ada", "Threat")
        if is_ruled:
            ruling = {"decision": "upheld", "note": "Yes."}
            api.post(f"/v1/disputes/{dispute}/ruling", api.operator, ruling).ok()
        else:
            time.tick(1)
        assert evidence() == ("a deleted player", "")
        assert_books_balance(api)


def test_a_players_own_dispute_delays_nothing_and_pays_nothing(lite):
    ada, ben = lite.players(2)
    claim = {"match": lite.play([ada, ben])["id"], "round": 1, "reason": "Mine"}
    path = f"/v1/disputes/{lite.post('/v1/disputes', ada, claim).ok()['id']}/ruling"
    assert lite.delete(ada).ok()["erased"]
    ruling = {"decision": "upheld", "note": "Sorry."}
    assert lite.post(path, lite.operator, ruling | {"compensation": 5}).refusal == DELETED
    ruled = lite.post(path, lite.operator, ruling).ok()
    assert (ruled["reason"], ruled["note"]) == ("", "Sorry.")


def test_the_export_has_what_the_routes_give_and_nothing_of_a_dispute_about_them(everything):
    api, (ada, *_, dee), *_ = everything
    for user in (ada, dee):
        export = api.get(f"/v1/players/{user.id}/export", user).ok()
        for part in ("ledger", "settlements"):
            assert export[part] == api.all(f"/v1/players/{user.id}/{part}", user) != []
        assert export["events"] == api.feed(user)
        assert export["disputes"] == api.all("/v1/disputes?evidence=false", user) != []
        assert export["sessions"] == api.all("/v1/me/sessions", user)
        assert (export["name"], export["balance"]) == (user.name, api.balance(user))
    assert "They lose on purpose" not in str(export)
    nobody = User("00000000-0000-4000-8000-000000000000", "", "")
    assert api.get(f"/v1/players/{nobody.id}/export", api.auditor).status == 404


def test_the_export_has_every_page_of_the_feed(lite, monkeypatch):
    monkeypatch.setattr("api.routes.accounts.PAGE_ITEMS", 2)
    ada, ben = lite.players(2)
    for amount in range(1, 6):
        lite.pay(ada, ben, amount).ok()
    events = lite.get(f"/v1/players/{ada.id}/export", ada).ok()["events"]
    assert events == lite.feed(ada)
    assert len(events) > 4
