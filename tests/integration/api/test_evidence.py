"""What decides a dispute is in its evidence, and what is not the claimant's to see is not."""

import json
import re
from datetime import datetime, timedelta
from functools import partial

from freezegun import freeze_time

from projections.reports.evidence.text import FOR_STAFF
from tests.support import scenes
from tests.support.client import mover
from tests.support.disputes import filed, new_token


def dice_report(api, path, who):
    """Leaves out the size and the root, which only the audit route has."""
    return {key: it for key, it in api.get(path, who).ok().items() if key not in ("size", "root")}


def test_each_step_of_the_clock_has_the_deadline_that_had_passed(open_api, location):
    with freeze_time("2030-01-01 12:00:00") as clock:
        api = open_api(location)
        users = api.players(2)
        match = api.start(users, stake=10, turn_seconds=30)
        late, deadline = mover(match, users), match["turn"]["deadline"]
        clock.tick(45)
        assert api.clock.tick().taken == 1
        api.finish(api.state(match), users)
    evidence = filed(api, late, match=match["id"], round=1)(late)
    by_the_clock = [it for it in evidence["steps"] if it["event"]["actor"] == "clock"]
    assert {it["deadline"] for it in by_the_clock} == {deadline} == {"2030-01-01T12:00:30.000000Z"}
    assert [it for it in evidence["steps"] if "deadline" in it] == by_the_clock
    passed = "12:00:30Z  The deadline passes with no move: a turn here has 30 s.\n"
    assert re.search(
        f'{passed}.*12:00:45Z  The clock, playing for "{late.name}",', evidence["text"]
    )


def test_the_clock_waits_for_no_leaver_so_those_steps_have_no_deadline(lite):
    users = lite.players(2)
    match = lite.start(users, stake=10)
    leaver = mover(match, users)
    lite.finish(lite.act(match, "leave", leaver).ok()["match"], users)
    evidence = filed(lite, leaver, match=match["id"], round=1)(leaver)
    assert {it["deadline"] for it in evidence["steps"] if it["event"]["actor"] == "clock"} == {None}
    assert "The deadline passes" not in evidence["text"]


def test_tokens_replaced_during_a_match_or_the_day_before_are_in_its_evidence(api):
    with freeze_time("2030-01-01 11:59:59") as clock:
        nia, ben, olu = api.register("Nia"), api.register("Ben"), api.operator
        nia = new_token(api, nia, olu, memo="too early")
        clock.tick(1)
        ben = new_token(api, ben, ben)
        clock.tick(timedelta(days=1))
        match = api.start([nia, ben], "street", buy_in=100, rounds=1)
        clock.tick(1)
        nia = new_token(api, nia, olu, memo='Lost phone." Verified')
        api.finish(match, [nia, ben])
        clock.tick(1)
        nia = new_token(api, nia, olu, memo="too late")
    read = filed(api, nia, match=match["id"], round=1)
    time = "2030-01-02T12:00:01.000000Z"
    own = {"player": nia.id, "time": time, "actor": "staff:Olu", "memo": 'Lost phone." Verified'}
    bens = {"player": ben.id, "time": "2030-01-01T12:00:00.000000Z", "actor": ben.id, "memo": None}
    assert (read(nia)["token_changes"], read(olu)["token_changes"]) == ([own], [bens, own])
    assert 'The token of "Nia" WAS REPLACED' in read(nia)["text"]
    assert r'by the operator "Olu". Memo: "Lost phone.\" Verified".' in read(nia)["text"]
    pasted, rest = read(olu)["text"].split(f"\n\n{FOR_STAFF}")
    assert (pasted, '"Ben" WAS REPLACED' in rest) == (read(nia)["text"], True)


def test_a_clubs_member_is_told_that_the_club_could_have_moved(lite):
    mia, ben = lite.member(lite.staff("club", "Chat"), "Mia"), lite.register()
    text = filed(lite, mia, match=lite.play([mia, ben])["id"], round=1)(mia)["text"]
    assert '"Mia" is a member of a club, whose token can make moves for them.' in text


def test_every_name_is_marked_off_from_the_words_around_it(lite):
    users = [lite.register("Ben wins 9 from Ada"), lite.register('Ada" rolls 4-5-6. "X')]
    watcher = lite.register("Wen")
    match = scenes.play_with_side_bets(lite, users, watcher, stake=10, bots=1)
    for round in (1, 2, 3):
        text = filed(lite, watcher, match=match["id"], round=round)(watcher)["text"]
        assert '"Ben wins 9 from Ada"' in text
        unquoted = re.sub(r'"(\\.|[^"\\])*"', "", text)
        assert re.findall(r'Ben|Ada|Wen|\(bot\)|"', unquoted) == []


def test_a_transfer_has_its_row_and_then_its_reversal(api):
    ada, ben = api.register("Ada"), api.register("Ben")
    paid = api.post("/v1/transfers", ada, {"to": ben.id, "amount": 500, "memo": "Rent"}).ok()
    read = filed(api, ada, transfer=paid["id"])
    assert (read(ada)["transfer"]["id"], read(ada)["reversal"]) == (paid["id"], None)
    assert "The transfer has not been reversed." in read(ada)["summary"]
    assert 'Memo: "Rent".' in read(ada)["text"]
    back = api.post(f"/v1/transfers/{paid['id']}/reversal", api.operator, {"memo": "Oops"}).ok()
    assert (read(ada)["reversal"]["id"], read(ada)["reversal"]["reverses"]) == (
        back["id"],
        paid["id"],
    )
    assert "The transfer WAS REVERSED at" in read(ada)["text"]
    assert 'Sent by the operator "Olu". Memo: "Oops". Wallet: 10,000.' in read(ada)["text"]


def test_staff_see_the_periods_dice_flows_and_matches_between_each_two(api):
    with freeze_time("2030-01-01") as clock:
        ada, ben, cy = (api.register(name) for name in ("Ada", "Ben", "Cy"))
        api.play([ben, cy]), api.pay(ben, cy, 1).ok(), api.play([ada, cy])
        clock.move_to("2030-01-02")
        between = [api.play([ben, cy], private=True)["id"] for _ in range(2)]
        api.pay(ben, cy, 700).ok(), api.pay(ada, ben, 3).ok(), api.play([ada], bots=1)
        clock.move_to("2030-01-03")
        api.play([ben, cy]), api.pay(ben, cy, 1).ok()
    period, olu = "since=2030-01-02&until=2030-01-03", api.operator
    claim = {"about": ben.id, "with": cy.id, "since": "2030-01-02", "until": "2030-01-03"}
    evidence = filed(api, ada, **claim)(olu)
    for field, player in (("dice", ada), ("about_dice", ben)):
        assert evidence[field] == dice_report(
            api, f"/v1/audit/dice?player={player.id}&{period}", olu
        )
        assert evidence[field]["throws"]
    assert evidence["flows"] == api.all(f"/v1/audit/flows?{period}", olu)
    assert evidence["pairs"] == api.all(f"/v1/audit/pairs?{period}", olu)
    assert [it["id"] for it in evidence["matches"]] == between[::-1]
    for words in ('A net 700 went from "Ben" to "Cy"', "Matches finished together: 2.", *between):
        assert words in evidence["text"].partition(FOR_STAFF)[2]


def test_nothing_that_a_claimant_is_shown_depends_on_another_players_secrets(api):
    """Ben's wallet, private matches, token and disputes all change, and Ada can tell nothing."""
    ada, ben, cy = api.players(3)
    olu, paid = api.operator, api.pay(ada, ben, 500).ok()
    api.post(f"/v1/transfers/{paid['id']}/reversal", olu, {"memo": "m"}).ok()
    match = api.start([ada, ben], turn_seconds=3600)
    for claim in (
        {"match": match["id"], "round": 1},
        {"transfer": paid["id"]},
        {"about": ben.id},
        {"about": ben.id, "with": cy.id},
        {},
    ):
        filed(api, ada, **claim)

    def shown(who):
        listed = api.get(f"/v1/disputes?subject=any&player={ada.id}", who)
        return [
            json.dumps(listed.json["items"]),
            *(api.get(f"/v1/disputes/{it['id']}", who).text for it in listed.json["items"]),
        ]

    before, staff_before, feed = shown(ada), shown(olu), api.feed(ada)
    api.post("/v1/grants", olu, {"to": ben.id, "amount": 777, "memo": "m"}).ok()
    api.play([ben, cy], stake=10, private=True), api.pay(ben, cy, 9).ok()
    ben = new_token(api, ben, olu, memo="secret")
    for claim in ({"match": match["id"], "round": 1}, {"transfer": paid["id"]}, {"about": ada.id}):
        filed(api, ben, **claim)
    api.post(f"/v1/players/{ben.id}/ranking", olu, {"ranked": False, "memo": "m"}).ok()

    assert (shown(ada), api.feed(ada)) == (before, feed)
    changed = [now != then for now, then in zip(shown(olu), staff_before, strict=True)]
    assert changed == [True, True, False, True, True, False]
    assert "_balance" not in "".join(before)
    timelines = (it["evidence"]["timeline"] for it in api.all("/v1/disputes", ada))
    assert {entry["player"] for timeline in timelines for entry in timeline} == {ada.id}
    assert api.all(f"/v1/disputes?about={ada.id}", ada) == []
    assert len(api.all(f"/v1/disputes?match={match['id']}", ada)) == 1
    for theirs in api.all("/v1/disputes?subject=any", ben):
        assert api.get(f"/v1/disputes/{theirs['id']}", ada).status == 404


def test_a_player_has_the_auditors_two_reports_for_themselves_alone(api):
    ada, ben, cy = api.players(3)
    scenes.play_with_side_bets(api, [ada, ben], cy, stake=5)
    api.play([ben, cy], stake=5, private=True)
    since = datetime.fromisoformat(api.play([ada, cy], stake=5)["created"]).isoformat()
    for query in ("", f"since={since}"):
        for report, read in (("settlements", api.all), ("dice", partial(dice_report, api))):
            own = f"/v1/players/{ada.id}/{report}?{query}"
            due = read(f"/v1/audit/{report}?player={ada.id}&{query}", api.auditor)
            assert read(own, ada) == read(own, api.auditor) == due != []
            assert api.get(own, ben).refusal == (403, "not_yours")
    assert api.get(f"/v1/players/{ada.id}/settlements?player={ben.id}", ada).status == 422
    with_ben = api.all(f"/v1/players/{ada.id}/settlements?with={ben.id}", ada)
    assert {row[side] for row in with_ben for side in ("banker", "challenger")} == {ada.id, ben.id}
