"""How staff share out and annotate disputes, none of which a claimant can see."""

import csv
import io
import json

from freezegun import freeze_time

from ceelo_es import limits
from tests.support.disputes import act, new_token, opened
from tests.support.sockets import Socket

SECRET = "A serial complainer"


def ids(api, query):
    return [it["id"] for it in api.all(f"/v1/disputes?evidence=false&{query}", api.auditor)]


def csv_rows(api, query, who):
    text = api.get(f"/v1/disputes.csv?{query}", who).text
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_a_dispute_is_assigned_to_an_active_operator_or_to_nobody(api):
    ada, olu, pat = api.register(), api.operator, api.staff("operator", "Pat")
    first, second = opened(api, ada), opened(api, ada)
    assigned = act(api, first, "assignment", olu, assignee=pat.id).ok()
    assert (assigned["assignee"], assigned["assignee_name"]) == (pat.id, "Pat")
    assert (ids(api, f"assignee={pat.id}"), ids(api, "assignee=none")) == (
        [first["id"]],
        [second["id"]],
    )
    api.revoke(pat.id)
    for id in (pat.id, api.auditor.id, ada.id):
        assert act(api, second, "assignment", olu, assignee=id).status == 422
    for who in (ada, api.auditor):
        assert act(api, second, "assignment", who, assignee=olu.id).status == 403
    assert act(api, first, "assignment", olu, assignee=None).ok()["assignee"] is None
    assert ids(api, "assignee=none") == [first["id"], second["id"]]
    listed = api.all("/v1/staff?role=operator", olu)
    assert [(it["name"], bool(it["revoked"])) for it in listed] == [("Olu", False), ("Pat", True)]


def test_casework_changes_nothing_that_a_claimant_or_their_club_can_read(api):
    club, olu = api.staff("club", "Chat"), api.operator
    member = api.member(club)
    mia = new_token(api, member, member)._replace(club=None)
    dispute = opened(api, mia)

    def shown():
        paths = ["/v1/disputes", "/v1/disputes.csv", f"/v1/disputes/{dispute['id']}"]
        read = [api.get(path, mia).text.partition(',"size"')[0] for path in paths]
        export = api.get(f"/v1/players/{mia.id}/export", mia).ok()
        return read, export["disputes"], export["timeline"], api.feed(mia), api.feed(club)

    before = shown()
    with Socket(api, mia, after=-1) as socket:
        noted = act(api, dispute, "notes", olu, note=SECRET, internal=True).ok()
        act(api, dispute, "assignment", olu, assignee=olu.id).ok()
        assert shown() == before
        path, key = f"/v1/disputes/{dispute['id']}/notes", {"Idempotency_Key": "k" * 20}
        replies = [api.post(path, mia, {"note": "Well?"}, **key).ok() for _ in range(2)]
        socket.until(lambda: "Well?" in json.dumps(socket.items))
    for word in (SECRET, "assignee", "Olu"):
        assert word not in json.dumps([before, replies, socket.items])

    assert [(it["note"], it["internal"]) for it in noted["notes"]] == [(SECRET, True)]
    notes = api.get(f"/v1/disputes/{dispute['id']}", api.auditor).ok()["notes"]
    assert [(it["note"], it["internal"]) for it in notes] == [(SECRET, True), ("Well?", False)]
    assert act(api, dispute, "notes", mia, note="n", internal=True).status == 403
    assert act(api, dispute, "reopening", olu, note=SECRET, internal=True).status == 422
    assert api.get(f"/v1/disputes?assignee={olu.id}", mia).status == 403


def test_a_repeated_internal_note_is_added_once(lite):
    path = f"/v1/disputes/{opened(lite, lite.register())['id']}/notes"
    body, olu = {"note": SECRET, "internal": True}, lite.operator
    first, again = (lite.post(path, olu, body, Idempotency_Key="k" * 20).ok() for _ in range(2))
    assert (first, len(first["notes"])) == (again, 1)


def test_casework_is_limited(lite, monkeypatch):
    monkeypatch.setattr(limits, "INTERNAL_NOTES_PER_DISPUTE", 1)
    monkeypatch.setattr(limits, "ASSIGNMENTS_PER_DISPUTE", 1)
    dispute, olu = opened(lite, lite.register()), lite.operator
    for action, body in (
        ("notes", {"note": "n", "internal": True}),
        ("assignment", {"assignee": olu.id}),
    ):
        act(lite, dispute, action, olu, **body).ok()
        assert act(lite, dispute, action, olu, **body).refusal == (409, "limit_reached")


def test_the_queue_is_filtered_by_period_and_exported_as_it_was_shown(api):
    with freeze_time("2030-01-01") as clock:
        (ada, ben), olu = api.players(2), api.operator
        opened(api, ada)
        clock.move_to("2030-01-02")
        first, second = opened(api, ada, reason="=1+1"), opened(api, ben)
        query = "since=2030-01-02&status=open&assignee=none"
        shown = api.get(f"/v1/disputes?{query}", olu).ok()
        act(api, first, "ruling", olu, decision="rejected", note="No.").ok()
        act(api, second, "assignment", olu, assignee=olu.id).ok()
        third = opened(api, ben)
    rows = csv_rows(api, f"{query}&size={shown['size']}", olu)
    assert [it["id"] for it in shown["items"]] == [first["id"], second["id"]]
    assert [(it["id"], it["status"], it["reason"]) for it in rows] == [
        (first["id"], "open", "'=1+1"),
        (second["id"], "open", "Why?"),
    ]
    assert [it["id"] for it in csv_rows(api, query, olu)] == [third["id"]]
    assert {it["claimant"] for it in csv_rows(api, "", ada)} == {ada.id}
