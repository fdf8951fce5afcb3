"""Signing in with a provider, sessions on several devices, and managing one's own account."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from freezegun import freeze_time

from ceelo_es import limits
from ceelo_es.client import Client, Refused
from ceelo_es.store.location import Location
from ceelo_es.store.mapper import Snapshot
from tests.support.client import User
from tests.support.oidc_stub import OidcStub
from tests.support.tampering import log_of
from tests.support.tools import ceelo, rotate

KEY = "k" * 32
ENDED, BARRED = (401, "invalid_token"), (403, "identity_barred")


@pytest.fixture
def api(open_api, location, provider):
    return open_api(location, oidc=(provider.config,))


def sign_in(api, provider, subject, name=None, by=None, **body):
    return api.post(
        "/v1/sessions", by, {"id_token": provider.id_token(subject), "name": name, **body}
    )


def user_of(reply):
    return User(*(reply.ok()[field] for field in ("id", "name", "token")))


def link(api, provider, user, subject):
    return api.post("/v1/me/identities", user, {"id_token": provider.id_token(subject)})


def revoke(api, user, session, **headers):
    return api.post(f"/v1/me/sessions/{session}/revocation", user, **headers)


def test_one_identity_is_one_player_on_any_number_of_devices(api, provider):
    assert sign_in(api, provider, "ada@example.org").refusal == (422, "name_required")
    first = sign_in(api, provider, "ada@example.org", "Ada", device="Phone")
    second = sign_in(api, provider, "ada@example.org", "Ignored")
    assert (first.status, second.status) == (201, 200)
    phone, laptop = user_of(first), user_of(second)
    assert (phone.id, phone.name, api.balance(laptop)) == (laptop.id, laptop.name, 10_000)
    listed = [(it["id"], it["device"], it["current"]) for it in api.all("/v1/me/sessions", phone)]
    assert listed == [(first.json["session"], "Phone", True), (second.json["session"], None, False)]

    revoke(api, laptop, first.json["session"]).ok()
    assert (api.get("/v1/me", phone).refusal, api.get("/v1/me", laptop).status) == (ENDED, 200)
    assert revoke(api, laptop, first.json["session"]).status == 404
    assert revoke(api, api.register(), second.json["session"]).status == 404
    assert "ada@" not in str(log_of(api.store)) + str(
        api.store.db.rows("SELECT * FROM linked_identities")
    )
    assert ceelo("audit", at=api.location).status == 0


def test_the_same_subject_at_another_provider_is_another_player(open_api, tmp_path, provider):
    with OidcStub() as other:
        api = open_api(Location(tmp_path / "data"), oidc=(provider.config, other.config))
        assert sign_in(api, provider, "1", "Ada").status == 201
        assert sign_in(api, other, "1", "Ben").status == 201


def test_an_identity_outlasts_a_key_rotation_and_a_restore(api, provider, open_api, tmp_path):
    ada, copy = user_of(sign_in(api, provider, "ada", "Ada")), Location(tmp_path / "copy")
    rotate(api, "token")
    assert ceelo("backup", tmp_path / "backup", at=api.location).status == 0
    assert ceelo("restore", tmp_path / "backup", at=copy).status == 0
    assert sign_in(open_api(copy, oidc=(provider.config,)), provider, "ada").ok()["id"] == ada.id


def test_a_repeated_sign_in_gives_the_same_session(api, provider):
    body = {"id_token": provider.id_token("ada"), "name": "Ada"}
    first, again = (api.post("/v1/sessions", body=body, Idempotency_Key="1") for _ in range(2))
    assert (again.status, again.json) == (201, first.json)
    stranger = {"id_token": provider.id_token("ben"), "name": "Ben"}
    assert api.post("/v1/sessions", body=stranger, Idempotency_Key="1").ok()["name"] == "Ben"


def test_a_nonce_is_checked_if_the_app_gives_one(signing_in):
    api, provider = signing_in
    body = {"id_token": provider.id_token("ada", nonce="n"), "name": "Ada"}
    assert api.post("/v1/sessions", body=body | {"nonce": "m"}).refusal == (401, "invalid_id_token")
    assert api.post("/v1/sessions", body=body | {"nonce": "n"}).status == 201


def test_an_existing_player_links_and_unlinks_an_identity(api, provider):
    ada, ben = api.players(2)
    linked = link(api, provider, ada, "ada").ok()
    assert api.all("/v1/me/identities", ada) == [linked]
    for user in (ada, ben):
        assert link(api, provider, user, "ada").refusal == (409, "identity_taken")
    assert sign_in(api, provider, "ada").ok()["id"] == ada.id
    removal = f"/v1/me/identities/{linked['id']}/removal"
    assert (api.post(removal, ben).status, api.post(removal, ada).status) == (404, 200)
    assert sign_in(api, provider, "ada", "Ada again").refusal == BARRED
    link(api, provider, ben, "ada").ok()
    assert sign_in(api, provider, "ada").ok()["id"] == ben.id


def test_the_audit_finds_a_removed_link_that_was_put_back(signing_in):
    api, provider = signing_in
    ada = api.register()
    id = link(api, provider, ada, "thief").ok()["id"]
    api.post(f"/v1/me/identities/{id}/removal", ada).ok()
    api.store.db.run("UPDATE linked_identities SET player = ?, link = ?", (ada.id, id))
    assert "but no event does" in ceelo("audit", at=api.location).out


def test_a_returning_identity_gets_no_cash_for_thirty_days(open_api, location, provider):
    with freeze_time("2030-01-01") as time:
        api = open_api(location, oidc=(provider.config,))
        api.delete(user_of(sign_in(api, provider, "ada", "Ada"))).ok()
        time.tick(29 * 86_400)
        again = user_of(sign_in(api, provider, "ada", "Ada"))
        assert api.balance(again) == 0
        assert api.post("/v1/me/top-up", again).refusal == (409, "limit_reached")
        api.delete(again).ok()
        time.tick(30 * 86_400 + 1)
        api.services.eraser.tick()
        assert api.store.db.rows("SELECT * FROM linked_identities") == []
        assert sign_in(api, provider, "ada", "Ada").ok()["balance"] == 10_000


def test_deleting_an_account_is_no_way_out_of_a_suspension(api, provider):
    ada = user_of(sign_in(api, provider, "ada", "Ada"))
    api.suspend(ada)
    api.delete(ada).ok()
    assert sign_in(api, provider, "ada", "Ada").refusal == BARRED


def test_a_closed_server_registers_only_identities_and_members(open_api, tmp_path, provider):
    settings = {"oidc": (provider.config,), "registration": "oidc", "join_code": "sesame"}
    api = open_api(Location(tmp_path / "data"), **settings)
    refused = api.post("/v1/players", body={"name": "Ada", "code": "sesame"})
    assert refused.refusal == (403, "registration_closed")
    assert sign_in(api, provider, "ada", "Ada").refusal == (403, "join_code_required")
    assert sign_in(api, provider, "ada", "Ada", code="sesame").status == 201
    assert sign_in(api, provider, "ada").status == 200
    club = api.staff("club", "Studio")
    members = [api.member(club).id, sign_in(api, provider, "ben", "Ben", by=club).ok()["id"]]
    assert [it["id"] for it in api.all(f"/v1/players?club={club.id}", club, limit=1)] == members


def test_replacing_the_token_ends_every_session(lite):
    ada = lite.register()
    tablet = user_of(lite.post("/v1/me/sessions", ada))
    new = lite.post(f"/v1/players/{ada.id}/token", tablet).ok()["token"]
    assert [lite.get("/v1/me", it).refusal for it in (ada, tablet)] == [ENDED, ENDED]
    (only,) = lite.all("/v1/me/sessions", ada._replace(token=new))
    assert only["method"] == "replacement"


def test_an_operator_shuts_out_a_thief_who_linked_their_own_identity(signing_in):
    api, provider = signing_in
    ada = api.register()
    link(api, provider, ada, "thief").ok()
    api.post(f"/v1/players/{ada.id}/token", api.operator).ok()
    thief = user_of(sign_in(api, provider, "thief"))
    api.post(f"/v1/players/{ada.id}/token", api.operator, {"unlink": True}).ok()
    assert api.get("/v1/me", thief).refusal == ENDED
    assert sign_in(api, provider, "thief").refusal == BARRED
    assert ceelo("audit", at=api.location).status == 0


def test_a_hung_provider_takes_no_turn_from_other_commands(signing_in):
    api, provider = signing_in
    provider.hang()
    with ThreadPoolExecutor(20) as threads:  # One address may have 16 commands in progress.
        waiting = [threads.submit(sign_in, api, provider, f"s{n}", f"S {n}") for n in range(20)]
        while api.open_connections() < len(waiting):
            api.get("/v1/providers").ok()
        api.pay(*api.players(2), 1).ok()
        assert not any(it.done() for it in waiting)
        provider.resume()
    assert {it.result().status for it in waiting} == {201}


def test_a_snapshot_keeps_sessions_and_identities(signing_in):
    api, provider = signing_in
    ada = user_of(sign_in(api, provider, "ada", "Ada", device="Phone"))
    player, mapper = api.store.find(ada.id), api.store.snapshots.mapper
    snapshot = Snapshot(player.id, player.version, player)
    assert mapper.to_domain_event(mapper.to_stored_event(snapshot)) == snapshot


def test_a_session_that_ended_itself_can_repeat_only_that_request(lite):
    ada = lite.register()
    (own,) = lite.all("/v1/me/sessions", ada)
    first = revoke(lite, ada, own["id"], Idempotency_Key=KEY).ok()
    assert revoke(lite, ada, own["id"], Idempotency_Key=KEY).ok() == first
    assert revoke(lite, ada, own["id"]).refusal == ENDED
    assert lite.post("/v1/me/sessions", ada, Idempotency_Key=KEY).refusal == ENDED
    assert ada.id in ceelo("token", "list", "--players", at=lite.location).out


def test_at_the_limit_only_a_sign_in_makes_room(signing_in, monkeypatch):
    monkeypatch.setattr(limits, "SESSIONS", 2)
    api, provider = signing_in
    first = api.register()
    link(api, provider, first, "ada").ok()
    saved_link = user_of(api.post("/v1/me/sessions", first))
    assert api.post("/v1/me/sessions", first).refusal == (409, "limit_reached")
    phone, laptop = (user_of(sign_in(api, provider, "ada")) for _ in range(2))
    statuses = [api.get("/v1/me", it).status for it in (first, saved_link, phone, laptop)]
    assert statuses == [401, 200, 401, 200]


def test_revoking_a_session_closes_only_its_own_socket(lite):
    ada = lite.register()
    tablet = lite.post("/v1/me/sessions", ada).ok()
    with Client(lite.url, ada.token) as stays, Client(lite.url, tablet["token"]) as goes:
        feeds = [it.feed(socket=True) for it in (stays, goes)]
        stays.rename("Adele")
        assert [next(it).items[0].event.type for it in feeds] == ["PlayerRenamed"] * 2
        stays.revoke(tablet["session"])
        assert next(feeds[0]).items[0].event.type == "SessionEnded"
        with pytest.raises(Refused, match="revoked"):
            next(feeds[1])
        feeds[0].close()


def test_the_evidence_on_a_round_shows_a_new_session(lite):
    ada, ben = lite.players(2)
    lite.post("/v1/me/sessions", ada).ok()
    match = lite.play([ada, ben])
    opened = lite.post("/v1/disputes", ada, {"match": match["id"], "round": 1, "reason": "r"}).ok()
    text = lite.get(f"/v1/disputes/{opened['id']}", ada).ok()["evidence"]["text"]
    assert f'A NEW SESSION of "{ada.name}" started' in text


def test_a_player_or_their_club_renames_them_once_a_day(open_api, tmp_path):
    with freeze_time("2030-01-01") as time:
        api = open_api(Location(tmp_path / "data"))
        club, rival = api.staff("club", "Studio"), api.staff("club", "Rival")
        mia, ada = api.member(club), api.register()

        def rename(user, by, name, **more):
            return api.post(f"/v1/players/{user.id}/name", by, {"name": name, **more})

        for user, by in ((mia, ada), (mia, rival), (ada, club), (ada, mia), (ada, api.auditor)):
            assert rename(user, by, "Nope").status == 403
        assert rename(ada, ada, "Adele", forget=True).status == 403
        assert rename(ada, ada, "A Deleted Player").status == 422
        assert rename(ada, ada, "Adele").ok()["name"] == "Adele"
        assert rename(mia, club, "Mimi").ok()["name"] == "Mimi"
        for user, by in ((ada, ada), (mia, mia), (mia, club)):
            assert rename(user, by, "Again").refusal == (409, "limit_reached")
        rename(ada, api.operator, "Ada").ok()
        time.tick(86_400)
        rename(ada, ada, "Again").ok()


def test_only_a_club_and_staff_list_its_members(lite):
    club, rival = lite.staff("club", "Studio"), lite.staff("club", "Rival")
    mia, gone = lite.member(club), lite.member(club)
    lite.member(rival), lite.delete(gone, club).ok()
    path = f"/v1/players?club={club.id}"
    assert lite.all(path, club) == [{"id": mia.id, "name": mia.name}]
    assert [it["id"] for it in lite.all(path, lite.auditor)] == [mia.id]
    assert [lite.get(path, it).status for it in (None, mia, rival)] == [401, 403, 403]
    assert lite.get(f"{path}&name=x", club).status == 422


def test_the_python_client_signs_in_and_manages_its_account(signing_in):
    api, provider = signing_in
    with Client(api.url) as anyone:
        phone = anyone.sign_in(provider.id_token("ada"), "Ada", device="Phone")
        tablet = phone.new_session("Tablet")
        tablet.link(provider.id_token("work"))
        assert [it.device for it in tablet.sessions()] == ["Phone", "Tablet"]
        phone.revoke(phone.new_session().sessions()[-1])
        with pytest.raises(Refused, match="Send a token"):
            anyone.export()
        assert anyone.sign_in(provider.id_token("work")).export()["name"] == "Ada"
        assert phone.delete_account().erased
        with pytest.raises(Refused, match="revoked"):
            tablet.me()
