"""Complaints as a player files them and an operator works them; and the join code."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.desk import column, disputed, heading, page_of, part
from tests.browser.interactions import (
    button,
    fault_beside,
    go_back,
    in_both_browsers,
    in_full_chromium,
    new_tab,
    press,
    type_in,
    unfold,
)
from tests.browser.lobby import go_to, news_bar


def complain(page, boxes):
    type_in(page, {**boxes, "What went wrong?": "Please look."})
    press(page, "Open a dispute")
    expect(page.locator("main")).to_contain_text("The dispute is open.")


@in_both_browsers
def test_a_wrong_payment_is_disputed_reversed_ruled_and_reopened(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    paid = site.pay(ada, ben, 500).ok()["id"]
    lobby = visit("/disputes", player=ada)
    unfold(lobby, "Make a complaint")
    complain(lobby, {"It is about": "transfer", "Which payment": paid})
    unfold(lobby, "Evidence")
    expect(lobby.locator("#claims")).to_contain_text("The transfer has not been reversed.")
    unfold(lobby, "Say more")
    type_in(lobby, {"A note": "I meant Bea"})

    desk = visit("/audit#disputes", staff=site.operator)
    desk.locator("tbody a").click()
    type_in(desk, {"Why it is reversed": "A slip"})
    press(desk, "Reverse")
    expect(desk.locator("article")).to_contain_text("The payment has been reversed.")
    expect(button(desk, "Reverse")).to_have_count(0)
    expect(lobby.locator("#claims")).to_contain_text('500 back from "Ben"')
    expect(lobby.locator("#claims h2")).to_have_text("About the payment of 500 CC from Ada to Ben")
    type_in(desk, {"Note to the claimant": "Done.", "Decision": "upheld", "Compensation": "5"})
    desk.expects_refusals = True
    press(desk, "Rule")
    expect(lobby.locator("#claims")).to_contain_text("Olu (staff) upheld it, with 5 CC")
    assert "already been reversed" in desk.questions[-1]
    expect(new_tab(lobby, "/wallet").locator("#wallet")).to_contain_text("reversal from Ben")

    press(lobby, "Add the note")  # typed before the news came
    expect(lobby.locator("#claims .thread")).to_contain_text("I meant Bea")
    type_in(desk, {"Why it is reopened": "One more look"})
    press(desk, "Reopen")
    expect(desk.locator("article")).to_contain_text("this dispute has changed meanwhile")
    expect(desk.locator(".thread")).to_contain_text(re.compile("Ada opened it.*Ada wrote.*Bea"))
    press(desk, "Reopen")
    expect(desk.locator("article")).to_contain_text("Open. Earlier rulings paid 5 CC.")
    expect(desk.get_by_label("Compensation")).to_have_value("")
    assert (site.balance(ada), site.balance(ben)) == (10_005, 10_000)


@in_full_chromium
def test_a_ruling_outlasts_a_look_up_and_is_not_sent_over_another_operators(site, visit):
    ada = site.register("Ada")
    address = disputed(site, ada)
    desk, path = visit(address, staff=site.operator), address.replace("/audit#", "/v1/")
    type_in(desk, {"Note to the claimant": "Half written"})
    desk.get_by_role("link", name="Look up Ada").click()
    expect(heading(desk)).to_have_text("Ada")
    go_back(desk)
    expect(desk.get_by_label("Note to the claimant")).to_have_value("Half written")

    pia, ruling = site.staff("operator", "Pia"), {"decision": "upheld", "compensation": 50}
    site.post(f"{path}/ruling", pia, {**ruling, "note": "Yes."}).ok()
    site.post(f"{path}/reopening", pia, {"note": "Wait."}).ok()
    type_in(desk, {"Decision": "upheld", "Compensation": "50"})
    press(desk, "Rule")
    expect(desk.locator("article")).to_contain_text("Open. Earlier rulings paid 50 CC.")
    assert (desk.questions, site.balance(ada)) == ([], 10_050)
    press(desk, "Rule")
    expect(desk.locator("article")).to_contain_text("Upheld by Olu")
    assert "Earlier rulings already paid 50 CC." in desk.questions[0]


def test_collusion_is_reported_and_one_of_the_two_appeals(site, visit, inspect):
    fay, gus, hal = map(site.register, ("Fay", "Gus", "Hal"))
    site.play([gus, hal], stake=10)
    lobby = visit("/disputes", player=fay, timezone_id="America/New_York")
    unfold(lobby, "Make a complaint")
    type_in(lobby, {"It is about": "player", "Which player": "fay", "What went wrong?": "?"})
    press(lobby, "Open a dispute")
    expect(fault_beside(lobby, "Which player")).to_contain_text("That is you.")
    days = {"First day (if any)": "2020-01-01", "Last day (if any)": "2999-01-01"}
    complain(lobby, {"Which player": "gus", "Acting with (if anyone)": "hal", **days})
    expect(lobby.locator("#claims h2")).to_have_text("About Gus and Hal")
    (filed,) = site.all("/v1/disputes?subject=any", fay)
    assert (filed["since"][:13], filed["until"][:13]) == ("2020-01-01T05", "2999-01-02T05")
    unfold(lobby, "Evidence")
    expect(part(lobby, "What stands out")).to_be_visible()
    expect(lobby.locator("#claims .badge.internal")).to_have_count(0)
    inspect(lobby, "lobby-complaint")

    desk = visit("/audit#disputes?about=hal", staff=site.operator)
    desk.locator("tbody a").click()
    expect(column(part(desk, "finished together"), "Matches")).to_have_text(["1"])
    expect(part(desk, "latest matches").get_by_role("link")).to_have_count(1)
    expect(part(desk, "The dice of").locator("h4")).to_contain_text(["Gus", "Hal"])
    inspect(desk, "audit-complaint")
    desk.get_by_role("link", name="Look up Hal").click()
    type_in(desk, {"Why their rank changes": "Traded wins", "Reason": "Threw matches"})
    press(desk, "Unrank")
    press(desk, "Suspend")
    expect(desk.locator("#marks .badge")).to_have_text(["suspended", "unranked"])

    lobby = visit("/rankings", player=hal)
    lobby.expects_refusals = True
    expect(lobby.locator("#scoreboard tbody tr")).to_have_count(1)
    go_to(lobby, "Play")
    press(lobby, "Play a bot")
    expect(lobby.locator("#hosting")).to_contain_text("You are suspended, so you cannot do that.")
    news_bar(lobby).get_by_role("link", name="Appeal").click()
    expect(lobby.locator("#sanctions .bad")).to_contain_text(["Threw matches", "Traded wins"])
    unfold(lobby, "Make a complaint")
    complain(lobby, {"It is about": "self"})
    expect(lobby.locator("#claims h2")).to_have_text("About your own account")


def test_an_operator_files_and_reverses_from_a_players_page(site, visit, inspect):
    ada, ben = site.register("Ada"), site.register("Ben")
    paid = site.pay(ada, ben, 500).ok()["id"]
    site.pay(ben, site.register(), 10_200).ok()
    desk = visit(page_of(ada), staff=site.operator)
    desk.expects_refusals = True
    unfold(desk, "Reverse a payment")
    type_in(desk, {"Which payment": paid, "Why it is reversed": "A slip"})
    press(desk, "Reverse")
    expect(desk.locator(".acts form", has_text="Why it is reversed")).to_contain_text(
        "has only 300"
    )
    unfold(desk, "Open a dispute for them")
    complain(desk, {"It is about": "self"})
    inspect(desk, "audit-player")
    assert [it["opened_by"] for it in site.all("/v1/disputes?subject=self", ada)] == ["staff:Olu"]


def test_a_replay_shows_a_dispute_to_its_claimant_and_staff_alone(site, visit):
    users = ada, ben = site.register("Ada"), site.register("Ben")
    match = site.play(users)
    site.post("/v1/disputes", ben, {"match": match["id"], "round": 1, "reason": "?"}).ok()
    path = f"/matches/{match['id']}/replay"
    page = visit(path, player=ada)
    type_in(page, {"What is disputed": "2", "What went wrong?": "?"})
    press(page, "Open a dispute")
    expect(page.locator("#disputed li")).to_have_text(["Round 2 was disputed by you: open."])
    page.locator("#disputed a").click()
    expect(page.locator("#claims article")).to_be_in_viewport()
    expect(visit(path, staff=site.auditor).locator("#disputed li")).to_have_text(
        ["Round 1 was disputed by Ben: open.", "Round 2 was disputed by Ada: open."]
    )
    stranger = visit(path)
    stranger.wait_for_selector("#browser-check")
    expect(stranger.locator("#disputed")).to_be_hidden()


def test_a_player_reads_their_own_dice_and_settlements(site, visit, inspect):
    users = ada, ben = site.register("Ada"), site.register("Ben")
    match = site.start(users, stake=10)
    site.act(match, "side-bets", ada, seat=1, on="trips", amount=5).ok()
    site.finish(match, users)
    site.play([ada, ben], "pot", stake=10, rounds=1)
    page = visit("/rankings", player=ada)
    unfold(page, "Are your dice fair?")
    unfold(page, "All that you won and lost")
    expect(page.locator("#record")).to_contain_text("Too few throws")
    expect(page.locator("#record .case")).to_have_count(5)
    outcomes = [text.split() for text in page.locator("#record .case b").all_inner_texts()]
    won, lost = (sum(int(it[1]) for it in outcomes if it[0] == word) for word in ("Won", "Lost"))
    assert won - lost == site.balance(ada) - 10_000
    inspect(page, "lobby-record")
    site.play(users)
    expect(page.locator("#record .case")).to_have_count(8)


class TestWithAJoinCode:
    @pytest.fixture
    def site(self, serve):
        return serve(None, "--join-code", "blue dice")

    @pytest.mark.parametrize("door", ["Just register", "Join"])
    def test_each_door_asks_for_it(self, site, visit, door):
        table = site.create(site.member(site.staff("club", "Chat")))
        page = visit(f"/matches/{table['id']}" if door == "Join" else "/")
        page.expects_refusals = True
        type_in(page, {"Your name": "Mia ❤️"})
        press(page, door)
        expect(fault_beside(page, "Join code")).to_contain_text("needs its join code")
        type_in(page, {"Join code": "red dice"})
        press(page, door)
        expect(fault_beside(page, "Join code")).to_contain_text("not this server's")
        type_in(page, {"Join code": "blue dice"})
        page.get_by_role("textbox", name="Join code").press("Enter")
        expect(page.locator("#purse")).to_have_text("Mia ❤️ 10,000 CC")
        assert len(site.all("/v1/matches")) == 1
