"""Filing a dispute about each subject, and what follows: notes, a ruling, a reopening."""

import pytest

from ceelo_es import limits
from ceelo_es.domain.disputes.docket import docket_id
from tests.support import scenes
from tests.support.tools import ceelo

REJECTION = {"decision": "rejected", "note": "No."}


def file(api, who, **claim):
    return api.post("/v1/disputes", who, {"reason": "Why?", **claim})


def act(api, dispute, action, who, **body):
    return api.post(f"/v1/disputes/{dispute['id']}/{action}", who, body)


def test_a_dispute_has_evidence_and_one_ruling(api):
    *users, wen, eve = api.players(4)
    match, olu = scenes.play_with_side_bets(api, users, wen, stake=10), api.operator
    claim = {"match": match["id"], "round": 2, "reason": "My side bet\nnever paid."}
    assert api.post("/v1/disputes", eve, claim).refusal == (403, "not_your_match")
    assert api.post("/v1/disputes", wen, {**claim, "round": 4}).status == 422
    path = f"/v1/disputes/{api.post('/v1/disputes', wen, claim).ok()['id']}"
    twin = api.post("/v1/disputes", olu, {**claim, "claimant": wen.id})
    assert twin.refusal == (409, "already_disputed")
    assert api.get(path, users[0]).status == 404
    evidence = api.get(path, wen).ok()["evidence"]
    assert evidence["steps"] == api.get(f"/v1/matches/{match['id']}/replay?round=2").ok()["steps"]
    assert f'"{wen.name}"\'s side bet of 50' in evidence["text"]

    before, ruling = api.balance(wen), {"decision": "upheld", "note": "n", "compensation": 25}
    assert api.post(f"{path}/ruling", olu, {**ruling, "decision": "rejected"}).status == 422
    assert api.post(f"{path}/ruling", api.auditor, ruling).status == 403
    assert api.post(f"{path}/ruling", olu, ruling).ok()["ruled_by"] == "staff:Olu"
    assert api.post(f"{path}/ruling", olu, ruling).refusal == (409, "already_ruled")
    assert api.balance(wen) == before + 25
    queries = ("status=open", "status=upheld", f"player={eve.id}", f"match={match['id']}")
    assert [len(api.all(f"/v1/disputes?{query}", olu)) for query in queries] == [0, 1, 0, 1]


def test_each_subject_is_filed_and_all_are_listed_by_default(api):
    users = ada, ben, cy = api.players(3)
    match, paid = api.play(users[:2]), api.pay(ada, ben, 500).ok()
    claims = {
        "round": {"match": match["id"], "round": 1},
        "transfer": {"transfer": paid["id"]},
        "player": {"about": ben.id, "with": cy.id, "since": "2026-12-21T00:00:00.000000Z"},
        "self": {"until": "2030-01-01T00:00:00.000000Z"},
    }
    for subject, claim in claims.items():
        filed = file(api, ada, **claim).ok()
        assert {"subject": subject, "status": "open", "notes": [], **claim}.items() <= filed.items()
        (listed,) = api.all(f"/v1/disputes?subject={subject}", ada)
        assert listed.pop("evidence")["text"]
        assert [listed] == [filed] == api.all(f"/v1/disputes?subject={subject}&evidence=false", ada)
    for who in (ada, api.auditor):
        for query, subjects in {
            "": list(claims),
            "status=open": list(claims),
            "subject=any": list(claims),
            "subject=any&order=newest": list(claims)[::-1],
            f"about={ben.id}": ["player"],
            f"about={cy.id}": ["player"],
        }.items():
            assert [it["subject"] for it in api.all(f"/v1/disputes?{query}", who, 1)] == subjects
    assert [it["says"] for it in api.feed(ada)[-3:]] == [
        f"A dispute is opened for {ada.name}, about {what}."
        for what in ("a transfer", "another player", "their own account")
    ]
    assert ceelo("audit", at=api.location).status == 0


def test_a_claim_that_makes_no_sense_names_its_field(lite):
    users = ada, ben, cy = lite.players(3)
    match, paid = lite.play(users[:2])["id"], lite.pay(ada, ben, 5).ok()["id"]
    for claim, field in [
        ({"match": match, "tournament": match}, "tournament"),
        ({"round": 1}, "match"),
        ({"match": match, "round": 1, "transfer": paid}, "transfer"),
        ({"transfer": paid, "about": ben.id}, "about"),
        ({"transfer": paid, "since": "2026-12-01"}, "since"),
        ({"about": ada.id}, "about"),
        ({"with": ben.id}, "about"),
        ({"about": ben.id, "with": ben.id}, "with"),
        ({"about": ben.id, "with": ada.id}, "with"),
        ({"since": "2026-12-02", "until": "2026-12-01"}, "until"),
        ({"since": 5}, "since"),
        ({"since": "0001-01-01T00:00:00+05:00"}, "since"),
    ]:
        assert list(file(lite, ada, **claim).json["errors"]) == [field], claim
    assert list(file(lite, lite.operator).json["errors"]) == ["claimant"]
    assert list(file(lite, lite.operator, transfer=paid, claimant=cy.id).json["errors"]) == [
        "claimant"
    ]
    assert file(lite, ada, claimant=ben.id).refusal == (403, "not_yours")
    assert file(lite, lite.auditor, claimant=ben.id).refusal == (403, "wrong_role")
    assert file(lite, ada, about=match).refusal == (404, "not_found")


def test_a_transfer_is_disputed_once_by_each_side_and_is_unknown_to_others(api):
    ada, ben, cy = api.players(3)
    paid = api.pay(ada, ben, 5).ok()["id"]
    first = file(api, ada, transfer=paid.upper()).ok()
    assert file(api, ada, transfer=paid).json["dispute"] == first["id"]
    assert file(api, ben, transfer=paid).status == 201
    stranger, unknown = file(api, cy, transfer=paid), file(api, cy, transfer=cy.id)
    assert stranger.status == 404
    assert stranger.text.replace(paid, cy.id) == unknown.text


def test_a_suspended_player_appeals_and_follows_it(api):
    (ada, ben), olu = api.players(2), api.operator
    api.post(f"/v1/players/{ada.id}/suspension", olu, {"suspended": True, "memo": "Spam"}).ok()
    appeal = file(api, ada).ok()
    assert act(api, appeal, "notes", ada, note="It was my cat.").status == 201
    act(api, appeal, "ruling", olu, decision="upheld", note="Sorry.", compensation=5).ok()
    seen = api.get(f"/v1/disputes/{appeal['id']}", ada).ok()
    assert (seen["status"], seen["evidence"]["suspensions"][0]["memo"]) == ("upheld", "Spam")
    assert 'is suspended. Sent by the operator "Olu". Memo: "Spam".' in seen["evidence"]["text"]
    assert api.pay(ada, ben, 1).refusal == (403, "suspended")


def test_an_appeal_against_an_unranking_shows_its_memo(lite):
    ada, unranking = lite.register(), {"ranked": False, "memo": "Traded wins"}
    lite.post(f"/v1/players/{ada.id}/ranking", lite.operator, unranking).ok()
    evidence = lite.get(f"/v1/disputes/{file(lite, ada).ok()['id']}", ada).ok()["evidence"]
    assert unranking.items() <= evidence["rankings"][0].items()
    assert 'off the scoreboards. Sent by the operator "Olu". Memo: "Traded' in evidence["text"]


def test_ten_disputes_of_any_subject_may_be_open_at_once_however_they_came_to_be(api):
    (ada, ben), olu = api.players(2), api.operator
    match = api.play([ada], "pot", bots=1, rounds=12)["id"]
    first, *_ = [file(api, ada, match=match, round=round).ok() for round in range(1, 10)]
    file(api, olu, claimant=ada.id).ok()
    for refused in (file(api, ada, about=ben.id), file(api, ada, match=match, round=10)):
        assert refused.refusal == (409, "limit_reached")
    assert file(api, ben).status == 201
    act(api, first, "ruling", olu, **REJECTION).ok()
    act(api, first, "reopening", olu, note="Wait.").ok()
    assert file(api, ada).refusal == (409, "limit_reached")
    act(api, first, "ruling", olu, **REJECTION).ok()
    assert file(api, ada).status == 201


def test_a_claimant_at_their_limits_does_not_block_staff(lite, monkeypatch):
    monkeypatch.setattr(limits, "NOTES_PER_DISPUTE", 2)
    monkeypatch.setattr(limits, "STAFF_NOTES_PER_DISPUTE", 3)
    ada, olu = lite.register(), lite.operator
    ruled = act(lite, file(lite, ada).ok(), "ruling", olu, **REJECTION).ok()
    for _ in range(10):
        file(lite, ada).ok()
    act(lite, ruled, "reopening", olu, note="Wait.").ok()
    for _ in range(15):
        file(lite, olu, claimant=ada.id).ok()
    assert len(lite.store.find(docket_id(ada.id)).disputes) == 11
    assert file(lite, ada).refusal == (409, "limit_reached")
    for who, allowed in ((ada, 2), (olu, 3)):
        notes = [act(lite, ruled, "notes", who, note="n").status for _ in range(allowed + 1)]
        assert notes == [201] * allowed + [409]


def test_notes_rulings_and_reopenings_are_one_list_and_what_was_paid_stays_paid(api):
    (ada, ben), olu = api.players(2), api.operator
    dispute = file(api, ada, about=ben.id).ok()
    assert act(api, dispute, "reopening", olu, note="n").refusal == (409, "not_ruled")
    assert act(api, dispute, "notes", ben, note="n").status == 404
    assert act(api, dispute, "notes", api.auditor, note="n").status == 403
    act(api, dispute, "notes", olu, note="When?").ok()
    act(api, dispute, "ruling", olu, decision="upheld", note="Yes.", compensation=20).ok()
    act(api, dispute, "notes", ada, note="It was\nmore.").ok()
    assert act(api, dispute, "reopening", ada, note="n").status == 403
    again = act(api, dispute, "reopening", olu, note="Looking.").ok()
    nulls = dict.fromkeys(("decision", "note", "compensation", "ruled", "ruled_by"))
    assert {"status": "open", "paid": 20, **nulls}.items() <= again.items()
    assert len(api.all("/v1/disputes?subject=any&status=open", olu)) == 1
    ruled = act(api, dispute, "ruling", olu, decision="upheld", note="More.", compensation=5).ok()
    assert (ruled["paid"], ruled["compensation"], api.balance(ada)) == (25, 5, 10_025)
    assert [(it["kind"], it["by"], it["note"]) for it in ruled["notes"]] == [
        ("note", "staff:Olu", "When?"),
        ("ruling", "staff:Olu", "Yes."),
        ("note", ada.id, "It was\nmore."),
        ("reopening", "staff:Olu", "Looking."),
        ("ruling", "staff:Olu", "More."),
    ]
    assert [it.get("compensation") for it in ruled["notes"]] == [None, 20, None, None, 5]
    assert ruled["notes"][1]["decision"] == "upheld"
    assert ceelo("audit", at=api.location).status == 0


def test_notes_and_reopenings_have_limits_that_never_stop_a_ruling(lite):
    ada, olu = lite.register(), lite.operator
    dispute = file(lite, ada).ok()
    notes = [act(lite, dispute, "notes", ada, note="n" * 2000).status for _ in range(51)]
    assert notes == [201] * 50 + [409]
    for status in [200] * 20 + [409]:
        act(lite, dispute, "ruling", olu, **REJECTION).ok()
        assert act(lite, dispute, "reopening", olu, note="n").status == status


@pytest.mark.parametrize("action", ["", "notes"])
def test_a_repeat_under_its_key_has_no_second_effect(api, action):
    ada = api.register()
    path, body = "/v1/disputes", {"reason": "r", "since": "2026-12-01"}
    if action:
        path, body = f"{path}/{file(api, ada).ok()['id']}/notes", {"note": "n"}
    first, head = api.post(path, ada, body, Idempotency_Key="k"), api.store.head()
    assert api.post(path, ada, body, Idempotency_Key="k").body == first.body
    assert (first.status, api.store.head()) == (201, head)
