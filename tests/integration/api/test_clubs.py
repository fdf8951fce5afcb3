import pytest
from freezegun import freeze_time

from tests.support import tampering
from tests.support.client import User
from tests.support.reference_feeds import reference_feeds
from tests.support.tools import ceelo

NOBODY = "00000000-0000-4000-8000-000000000000"


@pytest.fixture
def club(api):
    return api.staff("club", "Chat")


def test_a_club_registers_members_and_acts_as_each(api, club):
    assert api.get("/v1/staff/me", club).ok() == {"id": club.id, "name": "Chat", "role": "club"}
    mia = api.member(club)
    users = mia, api.member(mia)._replace(club=club.id)  # though it names a member
    match = api.play(users, stake=10, private=True)
    assert api.balance(mia) == 10_000 - 30 + match["seats"][0]["stack"]
    cash_outs = 1 if match["seats"][0]["stack"] else 0  # The dice may have taken her whole buy-in.
    assert len(api.all(f"/v1/players/{mia.id}/ledger", mia)) == 2 + cash_outs
    log = api.all("/v1/audit/events", api.auditor)
    assert tampering.first(log, "PlayerRegistered")["data"]["club"] == club.id
    assert {it["actor"] for it in log} == {"system", *(user.id for user in users)}
    assert ceelo("audit", at=api.location).status == 0


def test_a_club_cannot_act_for_or_read_anyone_but_its_members(api, club):
    mia, ada = api.member(club), api.register()
    rivals = api.member(api.staff("club", "Rival"))
    paths = api.get("/openapi.json").json["paths"]
    tried = [(method.upper(), path) for path, it in paths.items() for method in it]
    for id in (ada.id, rivals.id, api.operator.id, club.id, NOBODY, "nonsense", ""):
        posing = User(id, "", club.token, club.id)
        for method, path in tried if id == ada.id else [("GET", "/v1/me"), ("POST", "/v1/matches")]:
            if path not in ("/healthz", "/v1/providers"):
                reply = api.request(method, path.replace("{id}", ada.id), posing)
                assert reply.refusal == (403, "not_your_member"), path
    for who in (club, mia):
        assert "balance" not in api.get(f"/v1/players/{ada.id}", who).ok()
        for part in ("ledger", "side-bets"):
            assert api.get(f"/v1/players/{ada.id}/{part}", who).status == 403
        assert api.post(f"/v1/players/{ada.id}/token", who).status == 403
    assert api.balance(ada) == 10_000


def test_a_club_has_no_wallet_and_no_staff_rights(api, club):
    ada = api.register()
    match = api.create(ada, private=True)
    for path in ("me", "disputes", "audit/ledger", "audit/log", "players?q=a"):
        assert api.get(f"/v1/{path}", club).refusal == (403, "wrong_role")
    grant = {"to": ada.id, "amount": 1, "memo": "m"}
    assert api.post("/v1/grants", club, grant).refusal == (403, "wrong_role")
    assert api.post("/v1/matches", club, {"rules": "ny"}).refusal == (403, "wrong_role")
    assert (api.get(f"/v1/matches/{match['id']}", club).status, api.all("/v1/matches", club)) == (
        404,
        [],
    )


def test_nobody_else_can_name_a_player(api, club):
    mia, ada = api.member(club), api.register()
    for who in (ada, api.operator):
        assert api.pay(who, ada, 1, Ceelo_Player=mia.id).refusal == (403, "not_your_member")
    assert api.get("/v1/odds", Ceelo_Player=mia.id).refusal == (401, "token_required")
    assert api.get("/v1/me", ada, Ceelo_Player=ada.id.upper()).ok()["id"] == ada.id


def test_a_revoked_club_does_nothing_and_its_members_play_on(api, club):
    made = api.post("/v1/players", club, {"name": "Mia"}).ok()
    own, ada = User(made["id"], "Mia", made["token"]), api.register()
    acting = own._replace(token=club.token, club=club.id)
    api.pay(acting, ada, 1).ok()
    api.revoke("Chat")
    assert api.pay(acting, ada, 1).refusal == (401, "invalid_token")
    assert api.post("/v1/players", club, {"name": "Late"}).refusal == (401, "invalid_token")
    api.pay(own, ada, 1).ok()


def test_a_club_keeps_its_members_when_its_token_is_replaced(api, club):
    mia = api.member(club)
    new = ceelo("token", "replace", "chat", at=api.location).out.strip()
    assert api.get("/v1/me", mia).refusal == (401, "invalid_token")
    assert api.post("/v1/players", club, {"name": "Late"}).refusal == (401, "invalid_token")
    assert api.balance(mia._replace(token=new)) == 10_000
    api.staff("auditor", "Chat")
    assert "Several tokens" in ceelo("token", "replace", "Chat", at=api.location).err


def test_a_key_is_the_members_and_a_registration_repeats_for_its_club(api, club):
    first, again = (
        api.post("/v1/players", club, {"name": "Mia"}, Idempotency_Key="k") for _ in "12"
    )
    assert first.ok() == again.ok()
    own, max_ = User(first.json["id"], "Mia", first.json["token"]), api.member(club)
    acting = own._replace(token=club.token, club=club.id)
    paid = api.pay(acting, max_, 5, Idempotency_Key="k").ok()
    assert api.pay(own, max_, 5, Idempotency_Key="k").ok() == paid
    api.pay(max_, own, 1, Idempotency_Key="k").ok()
    assert api.balance(own) == 9_996


def test_a_suspended_member_is_suspended_through_the_club_too(api, club):
    mia, max_ = api.member(club), api.member(club)
    api.suspend(mia)
    assert api.pay(mia, max_, 1).refusal == (403, "suspended")


def test_any_other_token_is_still_ignored_at_registration(lite):
    for number, who in enumerate((lite.register(), lite.operator, User("", "", "made.up"))):
        lite.post("/v1/players", who, {"name": f"N{number}"}).ok()
    assert not any("club" in event["data"] for event in tampering.log_of(lite.store))


def test_its_feed_its_scoreboard_and_its_matches(api, club):
    members = mia, max_ = api.member(club), api.member(club)
    ada, ben = api.players(2)
    for _ in range(4):
        api.play([ada, ben])
    shared, mixed = api.play(members, private=True), api.play([ada, mia])
    log = api.all("/v1/audit/events", api.auditor)
    assert [item["position"] for item in api.feed(club)] == reference_feeds(log)[club.id]
    assert [item["position"] for item in api.feed(mia)] == reference_feeds(log)[mia.id]
    states = api.get("/v1/me/feed?after=-1&limit=1000", club).ok()["matches"]
    assert states == {it["id"]: it for it in (shared, mixed)}

    everyone = api.all("/v1/scoreboard?order=score")
    due = [row["player"] for row in everyone if row["player"] in (mia.id, max_.id)]
    for period in ("", "&since=2020-01-01"):
        board = api.all(f"/v1/scoreboard?order=score&club={club.id}{period}", limit=1)
        assert ([row["player"] for row in board], board[0]["rank"]) == (due, 1)
    assert api.all(f"/v1/matches?club={club.id}") == [mixed]
    assert api.all(f"/v1/matches?club={club.id}", max_) == [mixed, shared]
    api.act(table := api.create(ada), "join", mia).ok()
    assert len(api.all(f"/v1/matches?club={club.id}&status=open&player={ada.id}")) == 1
    api.act(table, "leave", mia).ok()
    assert api.all(f"/v1/matches?club={club.id}&status=open") == []


def test_each_member_has_an_allowance_of_their_own(open_api, location):
    with freeze_time("2030-01-01"):
        api = open_api(location, rate_limit=3)
        club = api.staff("club", "Chat")
        mia, max_ = api.member(club), api.member(club)
        assert [api.get("/v1/me", mia).status for _ in range(4)] == [200, 200, 200, 429]
        assert (api.get("/v1/me", max_).status, api.get("/v1/me/feed", club).status) == (200, 200)


def test_verify_catches_a_member_of_no_club(lite, tmp_path):
    lite.member(lite.staff("club", "Chat"))
    events = tampering.log_of(lite.store)
    tampering.first(events, "StaffAppointed")["data"]["role"] = "auditor"
    (tmp_path / "log").write_text(tampering.signed_export(events))
    ran = ceelo("verify", tmp_path / "log", "--key", tampering.CHEAT.verifier)
    assert (ran.status, "names a club that does not exist" in ran.out) == (1, True)
