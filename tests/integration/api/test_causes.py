"""The evidence alone shows the cause of a complaint, and shows a claimant only their own side."""

import json
from datetime import timedelta

from freezegun import freeze_time

from ceelo_es import limits
from ceelo_es.store.location import Location
from projections.reports.evidence.text import FOR_STAFF
from tests.support import tournaments
from tests.support.client import mover
from tests.support.disputes import act, filed, new_token, opened


def entries(evidence, **fields):
    return [it for it in evidence["timeline"] if fields.items() <= it.items()]


def summary_of(evidence):
    return " ".join(evidence["summary"])


def assert_only_own(evidence, claimant):
    assert {it["player"] for it in evidence["timeline"]} == {claimant.id}
    assert "staff_summary" not in evidence
    assert FOR_STAFF not in evidence["text"]


def test_a_transfer_with_a_token_that_an_operator_issued(api):
    with freeze_time("2030-01-01 12:00:00") as clock:
        nia, thief, olu = api.register("Nia"), api.register("Tam"), api.operator
        api.pay(nia, thief, 7).ok()
        clock.tick(timedelta(days=3))
        stolen = new_token(api, nia, olu, memo="Lost phone")
        clock.tick(300)
        paid = api.pay(stolen, thief, 5000).ok()
        nia = new_token(api, nia, olu)
    read = filed(api, nia, transfer=paid["id"])
    assert (
        '5,000 left the wallet of "Nia" in 1 payment, sent by the token that the operator "Olu" '
        "issued at 2030-01-04 12:00:00Z. That access goes back to an act of the operator "
        '"Olu" at 2030-01-04 12:00:00Z, 5 minutes earlier.'
    ) in summary_of(read(nia))
    assert [(it["type"], it["amount"]) for it in read(nia)["timeline"]] == [
        ("TokenReplaced", None),
        ("CashDebited", -5000),
        ("TokenReplaced", None),
    ]
    assert_only_own(read(nia), nia)
    assert "15,007" not in read(nia)["text"]
    assert [it["balance"] for it in entries(read(olu), player=thief.id)] == [15_007]

    # The payee is a party to the same transfer, and learns nothing of the payer's account.
    payees = filed(api, thief, transfer=paid["id"])(thief)
    assert_only_own(payees, thief)
    for secret in ("Olu", "Lost phone", "4993", "4,993"):
        assert secret not in json.dumps(payees)


def test_a_thief_cannot_hide_behind_a_second_session_or_by_waiting(lite):
    with freeze_time("2030-01-01 12:00:00") as clock:
        nia, thief = lite.register("Nia"), lite.register()
        stolen = new_token(lite, nia, lite.operator)
        clock.tick(timedelta(days=20))
        added = stolen._replace(token=lite.post("/v1/me/sessions", stolen, {}).ok()["token"])
        clock.tick(timedelta(days=20))
        paid = lite.pay(added, thief, 5000).ok()
        evidence = filed(lite, stolen, transfer=paid["id"])(lite.operator)
    assert 'an act of the operator "Olu" at 2030-01-01 12:00:00Z, 40 days' in summary_of(evidence)


def test_a_transfer_with_the_players_first_token_blames_nobody(lite):
    nia, ben = lite.register("Nia"), lite.register()
    evidence = filed(lite, nia, transfer=lite.pay(nia, ben, 5).ok()["id"])(nia)
    assert [it["by"] for it in entries(evidence, amount=-5)] == ["the token from the registration"]
    assert evidence["summary"][1:] == ["The transfer has not been reversed."]


def test_a_clubs_spending_is_not_shown_as_the_members_own(api):
    club = api.staff("club", "Chat")
    mia, ben = api.member(club, "Mia"), api.register()
    match, paid = api.play([mia, ben], stake=40), api.pay(mia, ben, 900).ok()
    own_device = new_token(api, mia, mia)._replace(club=None)
    for claim in ({"transfer": paid["id"]}, {"match": match["id"]}, {}):
        evidence = filed(api, own_device, **claim)(own_device)
        assert 'sent by the club "Chat". A club acts for its members' in summary_of(evidence)
        debits = entries(evidence, type="CashDebited")
        assert {(it["club"], it["club_name"], it["session"]) for it in debits} == {
            (club.id, "Chat", None)
        }
        assert_only_own(evidence, mia)


def test_who_acted_is_in_no_feed_reply_match_event_or_replay(lite):
    club = lite.staff("club", "Chat")
    mia, ben = lite.member(club, "Mia"), lite.register()
    match = lite.play([ben, mia], stake=40)
    replies = [lite.pay(mia, ben, 9).ok(), lite.pay(ben, mia, 9).ok()]
    public = [lite.get(f"/v1/matches/{match['id']}/{it}").ok() for it in ("events", "replay")]
    assert "acting" not in json.dumps([lite.feed(ben), lite.feed(club), replies, public])
    debits = lite.all("/v1/audit/events?type=CashDebited", lite.auditor)
    assert [[*it["data"]["acting"]] for it in debits] == [
        ["session"],
        ["club"],
        ["club"],
        ["session"],
    ]


def test_a_late_move_is_shown_with_how_late_it_came(open_api, location):
    with freeze_time("2030-01-01 12:00:00") as clock:
        api = open_api(location)
        users = api.players(2)
        match = api.start(users, "street", buy_in=100, rounds=2, turn_seconds=30)
        late, move = mover(match, users), {"amount": 20, "round": 1}
        (other,) = (user for user in users if user != late)
        clock.tick(31)
        assert api.clock.tick().taken == 1
        clock.tick(3)
        assert api.act(match, match["turn"]["action"], late, **move).status == 409
        for claim in ({"round": 1}, {}):
            read = filed(api, late, match=match["id"], **claim)
            assert (
                "ARRIVED LATE and was refused. It came at 2030-01-01 12:00:34Z, 4 seconds after "
                "the deadline."
            ) in summary_of(read(late))
            assert len(entries(read(late), type="MoveRefused", round=1)) == 1
            assert_only_own(read(late), late)

        read = filed(api, other, match=match["id"], round=1)
        assert "refused" not in json.dumps(read(other)).lower()
        assert "ARRIVED LATE" in " ".join(read(api.operator)["staff_summary"])


def test_a_move_that_never_came_is_told_apart_from_a_late_one(open_api, tmp_path):
    with freeze_time("2030-01-01 12:00:00") as clock:
        lite = open_api(Location(tmp_path / "data"))
        users = lite.players(2)
        match = lite.start(users, turn_seconds=30)
        absent = mover(match, users)
        clock.tick(31)
        assert lite.clock.tick().taken == 1
        summary = summary_of(filed(lite, absent, match=match["id"], round=1)(absent))
    assert "missed 1 deadline, so the clock acted for them. No late move of theirs" in summary


def test_a_move_that_came_in_time_and_was_refused_is_the_cause(open_api, tmp_path):
    with freeze_time("2030-01-01 12:00:00") as clock:
        api = open_api(Location(tmp_path / "data"))
        users = api.players(2)
        match = api.start(users, "street", buy_in=200, turn_seconds=30)
        banker = mover(match, users)
        detail = api.act(match, "bank", banker, amount=5000).json["detail"]
        clock.tick(31)
        assert api.clock.tick().taken == 1
        summary = summary_of(filed(api, banker, match=match["id"], round=1)(banker))
    assert f'(bank of 5,000) is refused with "{detail}"' in summary
    assert "late" not in summary.lower()


def test_cash_that_vanished_is_traced_in_the_ledger(api):
    with freeze_time("2030-01-01") as clock:
        ada, ben, olu = api.register("Ada"), api.register("Ben"), api.operator
        api.pay(ada, ben, 11).ok()
        clock.move_to("2030-01-02")
        api.post("/v1/reclaims", olu, {"from": ada.id, "amount": 533, "memo": "A bonus"}).ok()
        api.pay(ben, ada, 20).ok()
    evidence = filed(api, ada, since="2030-01-02")(ada)
    by_kind = {"reclaim": -533, "transfer": 20}
    assert evidence["wallet"] == {"opening": 9989, "by_kind": by_kind, "closing": 9476}
    assert evidence["summary"][0] == (
        'The wallet of "Ada" went from 9,989 to 9,476 (transfers +20; reclaimed by the house -533).'
    )
    (taken,) = entries(evidence, amount=-533)
    assert (taken["by"], taken["memo"], taken["balance"]) == ('the operator "Olu"', "A bonus", 9456)
    assert "The dice of" not in evidence["text"]
    assert_only_own(evidence, ada)


def test_cash_that_was_lost_or_is_still_at_a_table_links_to_its_match(lite):
    users = lite.players(2)
    lost = lite.play(users, stake=533)
    loser = min(users, key=lite.balance)
    loss, waiting = 10_000 - lite.balance(loser), lite.create(loser, "street", buy_in=250)
    summary = summary_of(filed(lite, loser)(loser))
    assert loss >= 533
    assert f"lost {loss:,} in the match {lite.url}/matches/{lost['id']}/replay" in summary
    assert f"250 is at the table of a match that is not over: {lite.url}" in summary
    assert waiting["id"] in summary


def test_later_entries_do_not_crowd_out_the_largest_losses(api, monkeypatch):
    monkeypatch.setattr(limits, "EVIDENCE_ROWS", 3)
    users = api.players(2)
    lost = api.play(users, stake=900)
    loser, winner = sorted(users, key=api.balance)
    for amount in (533, 1, 1, 1, 1, 1, 1):
        api.pay(loser, winner, amount).ok()
    evidence = filed(api, loser)(loser)
    assert (evidence["timeline_truncated"], len(entries(evidence, amount=-533))) == (True, 1)
    assert (lost["id"] in evidence["summary"][1], "533." in evidence["summary"][2]) == (True, True)


def test_cash_that_may_have_repaid_a_transfer_is_pointed_out(lite):
    pat, quin, olu = lite.register("Pat"), lite.register("Quin"), lite.operator
    lite.pay(quin, pat, 9).ok()
    paid = lite.pay(pat, quin, 500).ok()["id"]
    lite.pay(quin, pat, 400).ok(), lite.pay(pat, quin, 3).ok()
    for who, claim, cash in ((pat, {}, 533), (quin, {"transfer": paid}, 7)):
        ruling = {"decision": "upheld", "note": "n", "compensation": cash}
        act(lite, opened(lite, who, **claim), "ruling", olu, **ruling).ok()
    evidence = filed(lite, pat, transfer=paid)(olu)
    assert '"Pat" has had 533 in other grants and compensation. CHECK' in summary_of(evidence)
    assert '"Pat" has had 400 from "Quin". CHECK' in summary_of(evidence)
    assert evidence["staff_summary"] == ['"Quin" WAS COMPENSATED for this transfer, with 7.']


def test_collusion_evidence_covers_both_accused_and_says_who_walked_out(lite):
    fay, gus, hal = (lite.register(name) for name in ("Fay", "Gus", "Hal"))
    match = lite.start([hal, gus], stake=10)
    lite.finish(lite.act(match, "leave", hal).ok()["match"], [hal, gus])
    lite.play([gus], bots=1), lite.play([hal], bots=1)
    read = filed(lite, fay, about=gus.id, **{"with": hal.id})
    evidence = read(lite.operator)
    (shared,) = evidence["matches"]
    assert (shared["id"], shared["left"]) == (match["id"], [hal.id])
    assert lite.get(shared["replay"].removeprefix(lite.url)).status == 200
    assert '"Hal" WALKED OUT of 1 of them.' in evidence["staff_summary"]
    for field, player in (("about_dice", gus), ("with_dice", hal)):
        due = lite.get(f"/v1/audit/dice?player={player.id}", lite.auditor).ok()["throws"]
        assert evidence[field]["throws"] == due > 0
    assert match["id"] not in json.dumps(read(fay))


def test_a_whole_match_has_the_claimants_settlements_and_the_verdict(api):
    users, stranger = api.players(3), api.register()
    match = api.play(users, "street", buy_in=100, rounds=3)
    evidence = filed(api, users[0], match=match["id"])(users[0])
    due = api.all(f"/v1/players/{users[0].id}/settlements?match={match['id']}", users[0])
    assert (evidence["settlements"], evidence["verified"]) == (due, True)
    assert [it["reason"] for it in entries(evidence, kind="cash")] == ["buy_in", "cash_out"]
    claim = {"match": match["id"], "reason": "Why?"}
    assert api.post("/v1/disputes", users[0], claim).refusal == (409, "already_disputed")
    assert api.post("/v1/disputes", stranger, claim).refusal == (403, "not_your_match")
    assert api.post("/v1/disputes", users[0], {**claim, "round": 1}).status == 201


def test_a_tournament_has_the_claimants_way_through_it(api):
    users, stranger = api.players(4), api.register()
    cup = tournaments.started(api, users, entry_fee=15)
    tournaments.play_out(api, cup, users)
    loser = min(users, key=api.balance)
    evidence = filed(api, loser, tournament=cup["id"])(loser)
    assert evidence["matches"]
    assert all(loser.id in match["players"] for match in evidence["matches"])
    assert entries(evidence, tournament=cup["id"])[0]["amount"] == -15
    assert_only_own(evidence, loser)
    (listed,) = api.all(f"/v1/disputes?tournament={cup['id']}", api.auditor)
    assert (listed["subject"], listed["tournament"]) == ("tournament", cup["id"])
    claim = {"tournament": cup["id"], "reason": "Why?"}
    assert api.post("/v1/disputes", loser, claim).refusal == (409, "already_disputed")
    assert api.post("/v1/disputes", stranger, claim).refusal == (403, "not_entered")
