"""The desk as a reviewer and an auditor work it: the overview, evidence and closings."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time
from playwright.sync_api import expect

from ceelo_es.store.location import Location
from tests.browser.desk import column, disputed, heading, link, open_view, page_of, part
from tests.browser.interactions import button, download, fault_beside, press, type_in, unfold
from tests.browser.network import REPLY_CUT
from tests.support import scenes, tournaments
from tests.support.client import LocalApi, User, mover
from tests.support.tools import eventually


def tile(page, title):
    return page.locator(".tile", has=page.locator("h3", has_text=title))


def claimants_evidence(visit, player):
    lobby = visit("/disputes", player=player)
    unfold(lobby, "Evidence")
    lobby.wait_for_selector("#claims .evidence")
    return lobby


def test_an_empty_overview_says_so(site, visit):
    page = visit("/audit", staff=site.auditor)
    expect(page.locator(".tile > .stack")).to_have_text(
        [
            "No player holds any cash.",
            "The house has neither won nor lost on any of these days.",
            "No cash was won or lost in these days.",
            "✓ No dispute is open.",
            "No dice were thrown in these days.",
        ]
    )


class TestWithAPast:
    """Ada registers, plays a bot and complains 40 and 10 days ago."""

    @pytest.fixture
    def then(self):
        return datetime.now(UTC) - timedelta(10)

    @pytest.fixture
    def site(self, serve, tmp_path, then):
        with freeze_time(then - timedelta(30)) as clock:
            past = LocalApi(Location(tmp_path / "data"))
            ada = past.register("Ada")
            disputed(past, ada, "The older one")
            clock.move_to(then)
            past.play([ada], bots=1, stake=10, rounds=7)
            disputed(past, ada, "The newer one")
            past.close()
        return serve()

    def test_the_overview_shows_the_servers_figures_and_leads_to_their_lists(
        self, site, visit, then
    ):
        day = then.date()
        (figures,) = site.all(
            f"/v1/audit/days?since={day}&until={day + timedelta(1)}", site.auditor
        )
        page = visit("/audit", staff=site.auditor)
        chart = tile(page, "Volume").get_by_role("img")
        expect(chart).to_have_accessible_name(re.compile(f"highest {figures['volume']} CC"))
        readout, wanted = tile(page, "Volume").locator(".readout"), f"on {then:%b} {then.day}"
        eventually(lambda: chart.press("ArrowLeft") or readout.inner_text().endswith(wanted))
        expect(readout).to_have_text(f"{figures['volume']} CC {wanted}")
        expect(tile(page, "circulation")).to_contain_text(f"{figures['circulation']:,} CC")
        expect(tile(page, "Dice").locator(".bars svg")).to_have_count(6 + 7)
        link(tile(page, "Volume"), "As a table").click()
        row = page.locator("tbody tr", has_text=str(day))
        expect(column(row, "Volume")).to_have_text(str(figures["volume"]))

        for age, reason in [
            ("7 to 29 days", "The newer one"),
            ("30 days or more", "The older one"),
        ]:
            open_view(page, "Overview")
            link(page, age).click()
            expect(page.locator(".excerpt")).to_have_text([reason])
        open_view(page, "Overview")
        link(page, "7 days").click()
        expect(tile(page, "Volume")).to_contain_text("No cash was won or lost")

    def test_an_auditor_closes_the_period_whose_statement_is_shown(
        self, site, visit, inspect, then
    ):
        since, until = then.date(), then.date() + timedelta(1)
        page = visit("/audit#statement", staff=site.auditor)
        expect(page.locator("#answer")).to_contain_text("To close a period")
        type_in(page, {"Since (UTC)": str(since), "Before (UTC)": str(until)})
        press(page, "Show")
        type_in(page, {"Note (if any)": "All in order."})
        stamp = page.locator("#stamp").inner_text()
        site.register("Late")
        press(page, "Close this period")
        expect(page.locator("#closed")).to_contain_text("Audrey closed this period")
        assert f"from the start of {since} to the end of {since} UTC" in page.questions[0]
        page.reload()
        expect(page.locator("#closed")).to_contain_text("Audrey closed this period")
        expect(button(page, "Close this period")).to_have_count(0)

        hours = {"since": f"{since}T06:00:00Z", "until": f"{since}T18:00:00Z"}
        site.post("/v1/audit/closings", site.auditor, hours).ok()
        open_view(page, "Closings")
        expect(column(page, "Note")).to_have_text(["", "All in order."])
        inspect(page, "desk-closings")
        page.locator("tbody a").last.click()
        expect(heading(page)).to_have_text("Statement")
        expect(page.locator("#stamp")).to_have_text(stamp)
        open_view(page, "Closings")
        page.locator("tbody a").first.click()
        expect(page.locator("#asked")).to_contain_text(f"From {since} 06:00:00 to {since} 18:00:00")


def test_the_evidence_of_a_theft_shows_who_issued_the_token(site, visit, inspect):
    ada, ben, pia = site.register("Ada"), site.register("Ben"), site.staff("operator", "Pia")
    token = site.post(f"/v1/players/{ada.id}/token", pia, {"memo": "Lost phone"}).ok()["token"]
    ada = User(ada.id, ada.name, token)
    path = disputed(site, ada, "I never sent it.", transfer=site.pay(ada, ben, 5000).ok()["id"])
    page = visit(path, staff=site.operator)
    expect(part(page, "What stands out")).to_contain_text("Pia")
    payment = part(page, "The account of Ada").locator("tr", has_text="-5,000")
    expect(column(payment, "By")).to_contain_text("Pia")
    expect(page.locator("pre")).to_be_hidden()
    inspect(page, "desk-theft")
    unfold(page, "The evidence as text")
    text = site.get(f"/v1/{path.partition('#')[2]}", site.operator).ok()["evidence"]["text"]
    assert download(page, "Download the text").read_text("utf-8") == text

    lobby = claimants_evidence(visit, ada)
    expect(lobby.locator("#claims .summary")).to_contain_text("Pia")
    expect(part(page, "The account of Ben")).to_contain_text("15,000")
    expect(lobby.locator("#claims")).not_to_contain_text("15,000")
    inspect(lobby, "lobby-theft")

    link(page, "Look up Ada").click()
    type_in(page, {"Kind": "access"})
    press(page, "Show")
    expect(page).to_have_url(re.compile(f"{page_of(ada)}\\?kind=access$"))
    expect(page.locator("#answer")).to_contain_text("Lost phone")
    expect(page.locator("#answer")).not_to_contain_text("-5,000")
    open_view(page, "Access log")
    read = page.locator("tbody tr", has_text="kind=access")
    expect(read).to_contain_text("Olu")
    read.get_by_role("link").click()
    expect(heading(page)).to_have_text("Ada")


def test_the_evidence_names_a_club_and_links_only_the_servers_own_addresses(site, visit):
    mia, ben = site.member(site.staff("club", "Night Owls"), "Mia"), site.register("Ben")
    match = site.start([mia, ben], stake=10, turn_seconds=600)["id"]
    memo = f'" {site.url}/matches/{ben.id}/replay'
    site.post("/v1/transfers", mia, {"to": ben.id, "amount": 900, "memo": memo}).ok()
    path = disputed(site, site.operator, claimant=mia.id)
    page = visit(path, staff=site.operator, viewport={"width": 390, "height": 720})
    summary = page.locator(".summary")
    expect(summary).to_contain_text('the club "Night Owls"')
    expect(summary).to_contain_text(memo)
    expect(summary.get_by_role("link")).to_have_attribute("href", f"/matches/{match}/replay")
    payment = part(page, "The account of Mia").locator("tr", has_text="-900")
    expect(column(payment, "By")).to_contain_text("Night Owls")
    expect(button(page, "Rule")).not_to_be_in_viewport()
    press(page, "Skip to the ruling")
    expect(button(page, "Rule")).to_be_in_viewport()


def test_a_whole_match_is_disputed_and_its_evidence_shows_a_late_move(site, visit, inspect):
    users = site.register("Ada"), site.register("Ben")
    match = site.start(users, stake=10, turn_seconds=1)
    late = mover(match, users)
    eventually(lambda: site.state(match)["ended"])
    assert site.act(match, "roll", late).status == 409
    page = visit(f"/matches/{match['id']}/replay", player=late)
    type_in(page, {"What is disputed": "match", "What went wrong?": "I did roll."})
    press(page, "Open a dispute")
    expect(page.locator("#disputed li")).to_have_text(
        ["The whole match was disputed by you: open."]
    )

    desk = visit(f"/matches/{match['id']}/replay", staff=site.auditor)
    desk.locator("#disputed a").click()
    lobby = claimants_evidence(visit, late)
    expect(lobby.locator("#claims h2")).to_have_text(f"About match …{match['id'][-6:]}")
    for viewer in (desk, lobby):
        expect(viewer.locator(".summary").first).to_contain_text(re.compile("arrived late", re.I))
        expect(viewer.locator(".evidence tr", has_text="refused move")).to_have_count(1)
        expect(part(viewer, "settlements").locator(".die").first).to_be_visible()
    expect(lobby.locator("#claims a[href*=audit]")).to_have_count(0)
    inspect(desk, "desk-match")
    inspect(lobby, "lobby-match-evidence")


def test_the_evidence_of_a_sealed_match_names_the_owner_of_each_key(site, visit):
    users = ada, _ = site.register("Ada"), site.register("Ben")
    match = site.finish(scenes.sealed_match(site, users, "ny"), users)
    page = visit(disputed(site, ada, match=match["id"]), staff=site.auditor)
    seats = column(part(page, "The keys that sealed"), "Seat")
    expect(seats.get_by_role("link")).to_have_text(["Ada", "Ben"])


def test_a_tournament_is_disputed_from_its_page(site, visit, inspect):
    users = ada, _ = site.register("Ada"), site.register("Ben")
    cup = tournaments.play_out(site, tournaments.started(site, users, entry_fee=10), users)
    page = visit(f"/tournaments/{cup['id']}", player=ada)
    unfold(page, "Dispute this tournament")
    type_in(page, {"What went wrong?": "Where is my prize?"})
    press(page, "Open a dispute")
    expect(page.locator("#dispute")).to_contain_text("The dispute of the tournament is open.")
    lobby = claimants_evidence(visit, ada)
    expect(lobby.locator("#claims h2 a")).to_have_attribute("href", f"/tournaments/{cup['id']}")

    desk = visit("/audit#disputes?subject=tournament", staff=site.auditor)
    desk.locator("tbody a").click()
    champion = next(it.name for it in users if it.id == cup["champion"])
    expect(column(part(desk, "matches"), "Won by").last).to_contain_text(champion)
    inspect(desk, "desk-tournament")


def test_a_dispute_is_assigned_and_its_internal_note_stays_with_staff(site, visit, inspect):
    ada, pia, olu = site.register("Ada"), site.staff("operator", "Pia"), site.operator
    site.post("/v1/reclaims", olu, {"from": ada.id, "amount": 533, "memo": "Twice"}).ok()
    path = disputed(site, ada, "533 vanished.")
    disputed(site, ada, "Another matter.")
    page = visit(path, staff=olu)
    expect(part(page, "The wallet").locator("tr", has_text="Reclaim")).to_contain_text("-533")
    press(page, "Assign to me")
    expect(page.locator("#assignee")).to_have_text("Assigned to Olu (you).")
    unfold(page, "Write an internal note")
    unfold(page, "Write to the claimant")
    type_in(page, {"Internal note": "My mistake.", "Message to the claimant": "I am looking."})
    press(page, "Add the internal note")
    expect(page.locator(".internal-note")).to_contain_text(re.compile("staff only.*My mistake."))
    press(page, "Send to the claimant")
    expect(page.locator(".thread li").last).to_contain_text("I am looking.")
    inspect(page, "desk-notes")
    lobby = visit("/disputes", player=ada)
    expect(lobby.locator("#claims")).to_contain_text("I am looking.")
    expect(lobby.locator("#claims")).not_to_contain_text("My mistake.")

    unfold(page, "Assign to somebody else")
    type_in(page, {"New assignee": pia.id})
    press(page, "Assign")
    expect(page.locator("#assignee")).to_have_text("Assigned to Pia.")
    open_view(page, "Disputes")
    for assignee, reason in [(pia.id, "533 vanished."), ("none", "Another matter.")]:
        type_in(page, {"Assignee": assignee})
        press(page, "Show")
        expect(page.locator(".excerpt")).to_have_text([reason])


def test_a_payment_is_repaid_twice_only_by_an_operator_who_was_told(site, visit, network):
    ada, ben = site.register("Ada"), site.register("Ben")
    page = visit(
        disputed(site, ada, transfer=site.pay(ada, ben, 500).ok()["id"]), staff=site.operator
    )
    ruling = {"Note to the claimant": "Sorry.", "Decision": "upheld"}
    type_in(page, {**ruling, "Compensation": "1,000,000,000"})
    press(page, "Rule")
    expect(fault_beside(page, "Compensation")).to_contain_text("1,000,000")
    type_in(page, {"Compensation": "500"})
    press(page, "Rule")
    expect(page.locator("article")).to_contain_text("Upheld by Olu, with 500 CC")

    page.agrees = lambda question: "already" not in question
    type_in(page, {"Why it is reversed": "A slip"})
    press(page, "Reverse")
    expect(button(page, "Reverse")).to_be_enabled()
    assert "A ruling has already paid 500 CC" in page.questions[-1]
    assert site.balance(ada) == 10_000
    page.agrees = True
    press(page, "Reverse")
    expect(page.locator("article")).to_contain_text("The payment has been reversed.")

    type_in(page, {"Why it is reopened": "Again"})
    press(page, "Reopen")
    page.agrees = lambda question: "as well" not in question
    type_in(page, {**ruling, "Compensation": "500"})
    press(page, "Rule")
    expect(button(page, "Rule")).to_be_enabled()
    assert page.questions[-1].endswith("already been reversed. Pay this compensation as well?")
    assert site.balance(ada) == 10_500
    page.agrees = True
    network.spoil("POST .*/ruling", REPLY_CUT, times=4)  # The refusal is lost, and asked for again.
    press(page, "Rule")
    expect(page.locator("article")).to_contain_text("Earlier rulings paid 500 CC.")
    expect(page.locator("article")).to_contain_text("Upheld by Olu")
    assert site.balance(ada) == 11_000


def test_a_payment_that_was_reversed_is_not_offered_a_second_reversal(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    paid = site.pay(ada, ben, 500).ok()["id"]
    site.post(f"/v1/transfers/{paid}/reversal", site.operator, {"memo": "A slip"}).ok()
    page = visit(page_of(ada), staff=site.operator)
    page.expects_refusals = True
    unfold(page, "Reverse a payment")
    type_in(page, {"Which payment": paid, "Why it is reversed": "Again"})
    press(page, "Reverse")
    expect(page.locator(".acts")).to_contain_text("already been reversed")
    assert len(page.questions) == 1
