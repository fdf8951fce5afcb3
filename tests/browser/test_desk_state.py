"""What the desk keeps from one view, act or operator to the next, and what it must not keep."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.desk import column, disputed, heading, link, open_view, page_of
from tests.browser.interactions import download, go_back, new_tab, press, type_in, unfold

RULING = {"Note to the claimant": "Half written", "Decision": "upheld", "Compensation": "12"}
FILLED_BOXES = """() => [...document.querySelectorAll("input, select, textarea")]
  .filter((it) => !it.readOnly && (it.type === "checkbox" ? it.checked : it.value))
  .map((it) => it.name)"""


def expect_typed(page, boxes):
    for label, value in boxes.items():
        expect(page.get_by_label(label, exact=True)).to_have_value(value)


def sign_in(page, staff):
    type_in(page, {"Staff token": staff.token})
    press(page, "Sign in")


@pytest.mark.parametrize("engine", ["chromium", "full chromium"])
def test_back_finds_the_decision_the_place_in_the_queue_and_its_filter(site, visit):
    users = ada, _ = site.register("Ada"), site.register("Ben")
    disputed(site, ada)
    for match in [site.play(users, rounds=7) for _ in range(5)]:
        for round in range(1, 8):
            disputed(site, site.operator, claimant=ada.id, match=match["id"], round=round)
    page = visit("/audit#disputes", staff=site.operator)
    type_in(page, {"Subject": "round"})
    press(page, "Show")
    expect(page.locator("#asked")).to_contain_text("Subject: a round")
    press(page, "More")
    rows = page.locator("tbody a")

    def expect_the_place():
        expect(rows).to_have_count(35)
        expect(rows.nth(29)).to_be_in_viewport()
        expect_typed(page, {"Subject": "round"})

    rows.nth(29).click()
    expect(heading(page)).to_have_text("Ada, about round 2")
    type_in(page, RULING)
    for away, there in [("Replay this round", "#steps li"), ("Look up Ada", "#answer td")]:
        link(page, away).click()
        page.wait_for_selector(there)
        go_back(page)
        expect_typed(page, RULING)
    go_back(page)
    expect_the_place()
    page.reload()
    expect_the_place()
    expect(new_tab(page, page.url).locator("tbody a")).to_have_count(35)

    page.bring_to_front()
    rows.nth(29).click()
    link(page, "Next in the queue →").click()
    expect(heading(page)).to_have_text("Ada, about round 3")
    expect_typed(page, dict.fromkeys(RULING, ""))
    link(page, "← Back to the queue").click()
    expect_the_place()
    expect(rows.nth(30)).to_be_focused()


def test_a_timeline_goes_on_past_its_first_page(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    for amount in range(1, 31):
        site.pay(ada, ben, amount).ok()
    page = visit(f"{page_of(ada)}?kind=cash", staff=site.auditor)
    expect(column(page, "Change")).to_have_count(25)
    site.pay(ada, ben, 99).ok()
    press(page, "More")
    expect(column(page, "Change")).to_have_text([*map(str, range(-30, 0)), "+10,000"])


def test_a_report_keeps_its_place_across_a_replay(site, visit):
    users = site.players(2)
    for _ in range(3):
        site.play(users, stake=10, rounds=7)
    page = visit("/audit#ledger", staff=site.auditor)
    press(page, "More")
    replay = column(page, "Match").nth(27).get_by_role("link")
    replay.click()
    page.wait_for_selector("#steps li")
    go_back(page)
    expect(replay).to_be_in_viewport()


def test_signing_out_leaves_nothing_for_the_next_operator_in_any_tab(site, visit):
    ada, pia = site.register("Ada"), site.staff("operator", "Pia")
    path = disputed(site, ada)
    first = visit("/audit#ledger?player=Ada", staff=site.operator)
    expect(first.locator("#asked")).to_contain_text("Player: Ada")
    first.goto(path)
    unfold(first, "Write an internal note")
    type_in(first, {**RULING, "Internal note": "I doubt this one."})
    second = new_tab(first, page_of(ada))
    type_in(second, {"Reason": "Not sure yet"})
    press(second, "Sign out")
    for tab in (first, second):
        expect(tab.get_by_label("Staff token")).to_be_visible()
        assert tab.evaluate("Object.keys(sessionStorage).filter((it) => /desk/.test(it))") == []
    sign_in(second, pia)
    for tab, label in [(first, "Decision"), (second, "Reason")]:
        expect(tab.get_by_label(label, exact=True)).to_be_visible()
        assert tab.evaluate(FILLED_BOXES) == []
    expect(link(first, "Books")).to_have_attribute("href", "#ledger")


def test_a_reports_period_hides_nothing_of_a_player_or_of_the_log(site, visit):
    ada = site.register("Ada")
    disputed(site, ada)
    page = visit("/audit#ledger?since=2020-01-01&until=2020-02-01", staff=site.auditor)
    expect(page.locator("#answer")).to_contain_text("Nothing matches.")
    for view in ("Events", "Disputes"):
        open_view(page, view)
        expect(page.locator("#answer")).to_contain_text("Ada")
    open_view(page, "Flows")
    expect(page.locator("#asked")).to_contain_text("to the end of 2020-01-31")
    for view in ("events", "ledger"):
        page.goto(page_of(ada))
        expect(page.locator("#answer")).to_contain_text("10,000")
        link(page, f"Their {view}").click()
        expect(heading(page)).to_have_text(view.title())
        expect(page.locator("#asked")).to_contain_text("From the beginning to now")
        expect(page.locator("tbody")).to_contain_text("Ada")


def test_todays_balances_are_provisional_and_each_table_names_its_match(site, visit):
    users = site.register("Ada"), site.register("Ben")
    matches = [site.start(users, stake=10, turn_seconds=600)["id"] for _ in range(2)]
    today = (datetime.now(UTC) + timedelta(minutes=5)).date()  # Midnight may pass meanwhile.
    page = visit(f"/audit#balances?as_of={today}", staff=site.auditor)
    expect(page.locator("#provisional")).to_contain_text("can still change")
    held = column(page.locator("tr", has_text="Ada table"), "Held in")
    assert sorted(held.all_inner_texts()) == sorted(f"match …{id[-6:]}" for id in matches)
    type_in(page, {"At the end of (UTC)": "2020-01-01"})
    press(page, "Show")
    expect(page.locator("#asked")).to_have_text("At the end of 2020-01-01 UTC.")
    expect(page.locator("#provisional")).to_have_count(0)


def test_search_takes_any_id_or_link(site, visit):
    users = ada, _ = site.register("Ada"), site.register("Ben")
    match, path = site.play(users)["id"], disputed(site, ada)
    page = visit("/audit#players", staff=site.auditor)
    page.expects_refusals = True
    for typed, found, href in [
        (ada.id.upper(), "Ada", f"#players/{ada.id}"),
        (path, "a dispute of Ada", path.removeprefix("/audit")),
        (f"{site.url}/matches/{match}/replay", f"match …{match[-6:]}", f"/matches/{match}/replay"),
    ]:
        type_in(page, {"Name or id": typed})
        press(page, "Find")
        expect(link(page.locator("#answer"), found)).to_have_attribute("href", href)
    type_in(page, {"Name or id": site.auditor.id})
    press(page, "Find")
    expect(page.locator("#answer")).to_contain_text("No player, dispute, match or tournament")
    for wrong in (match, "nonsense"):
        page.goto("/audit#ledger")
        expect(heading(page)).to_have_text("Ledger")
        page.goto(f"/audit#disputes/{wrong}")
        expect(page.locator("#desk")).to_contain_text("This address names none of the disputes.")


def test_nothing_of_one_act_stays_set_for_the_next(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    paid = site.pay(ada, ben, 5).ok()["id"]
    page = visit(page_of(ada), staff=site.operator)
    unfold(page, "Reverse a payment")
    complaint = {"It is about": "player", "Which player": ben.id, "What went wrong?": "?"}
    for boxes, tick, label, outcome in [
        ({"Amount": "50", "Memo": "A prize"}, None, "Grant", "Granted 50"),
        ({"New name": "Adele"}, "Erase former names", "Rename", "Renamed"),
        ({"Why they need a new token": "Theft"}, "Unlink", "Replace their token", "old token"),
        ({"Which payment": paid, "Why it is reversed": "A slip"}, None, "Reverse", "Moved 5"),
        (complaint, None, "Open a dispute", "The dispute is open"),
    ]:
        if boxes is complaint:
            unfold(page, "Open a dispute for them")
        type_in(page, boxes)
        if tick:
            page.get_by_label(tick).check()
        press(page, label)
        expect(page.locator(".acts")).to_contain_text(outcome)
        assert page.evaluate(FILLED_BOXES) == []
    page.reload()
    expect(heading(page)).to_have_text("Adele")
    assert page.evaluate(FILLED_BOXES) == []


def test_every_export_has_the_rows_that_were_shown(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    site.play([ada, ben], stake=10)
    site.pay(ada, ben, 100).ok()
    disputed(site, ada)
    page = visit("/audit", staff=site.auditor)
    for path in [
        f"/audit#access?staff={site.operator.id}",  # It shows no row.
        "/audit#settlements",
        "/audit#ledger?kind=transfer",
        "/audit#balances",
        "/audit#flows",
        "/audit#pairs",
        "/audit#events?type=MatchFinished",
        "/audit#disputes",
        f"{page_of(ada)}?kind=dispute",
        f"/audit#access?player={ada.id}",
    ]:
        page.goto("/rules")  # Otherwise the view before could pass for this one.
        page.goto(path)
        page.wait_for_selector("#asked")
        shown = page.locator("#answer tbody tr").count()
        assert shown > 0 or "staff=" in path
        site.play([ada, late := site.register()], stake=10)
        site.pay(ada, late, 100).ok()
        disputed(site, site.operator, claimant=ada.id)
        site.get(f"/v1/players/{ada.id}/ledger", site.operator).ok()
        with download(page, "Export CSV").open(encoding="utf-8-sig", newline="") as file:
            assert len(list(csv.DictReader(file))) == shown, path
