"""What was typed is what is sent."""

import pytest
from playwright.sync_api import expect

from api.http.exports import cut_short
from tests.browser.desk import disputed
from tests.browser.interactions import (
    download,
    fault_beside,
    in_both_browsers,
    in_two_locales,
    new_tab,
    photograph,
    press,
    type_in,
)
from tests.browser.lobby import choose
from tests.browser.network import REPLY_HALVED
from tests.support.client import mover

WHOLE = {
    **dict.fromkeys(["1000", "1,000", "1.000", "1 000", "1\u202f000", "1'000", " 1,000 CC "], 1000),
    "١٬٠٠٠": 1000,
    "１０００": 1000,
    "1,00,000": 100_000,
    "1.234.567": 1_234_567,
    "0": 0,
    "07": 7,
}
NOT_WHOLE = [
    *("10,00", "5k", "25 each", "1.5", "0.500", "1,000.000", "1,000.00", "1000,000", "1e3", "-5"),
    *("0x10", "5²", ",100", "100,", "1 2", "CC", "9" * 17),
]
NO_NUMBER = "Type a whole number in digits, like 25 or 1,000."


@in_both_browsers
def test_grouped_thousands_are_read_and_the_rest_is_refused(visit):
    read = "async (all) => all.map((await import('/static/lib/form-values.js')).wholeNumber)"
    page = visit("/rules")
    assert page.evaluate(read, list(WHOLE)) == list(WHOLE.values())
    assert page.evaluate(read, NOT_WHOLE) == [None] * len(NOT_WHOLE)


@in_two_locales
@in_both_browsers
def test_a_payment_is_of_what_was_typed(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    page = visit("/wallet", player=ada)
    for boxes, label, fault in [
        ({"Pay (name)": "Ben", "Amount": "10,00"}, "Amount", NO_NUMBER),
        ({"Amount": "5k"}, "Amount", NO_NUMBER),
        ({"Amount": ""}, "Amount", "Fill this in."),
        ({"Amount": "0"}, "Amount", "It must be at least 1."),
        ({"Amount": "5", "Pay (name)": "Nobody"}, "Pay (name)", "No player is called “Nobody”."),
    ]:
        type_in(page, boxes)
        press(page, "Send")
        expect(fault_beside(page, label)).to_have_text(fault)
    assert site.balance(ben) == 10_000
    for typed, left in (("1.000", "9,000"), ("1,000", "8,000")):
        type_in(page, {"Pay (name)": "Ben", "Amount": typed})
        press(page, "Send")
        expect(page.locator("#balance")).to_have_text(f"Your wallet: {left} CC")


def test_refusals_speak_of_the_form_and_the_turn(site, visit):
    users = site.players(2)
    match = site.start(users, "street", buy_in=100, turn_seconds=600)
    page = visit(f"/matches/{match['id']}", player=mover(match, users))
    page.expects_refusals = True
    for typed in ("101", "0", "2,000,000,000"):
        type_in(page, {"1 to 100 CC": typed})
        press(page, "Post the bank")
        expect(fault_beside(page, "1 to 100 CC")).to_have_text("Choose from 1 to 100.")
    page.set_viewport_size({"width": 360, "height": 640})
    photograph(page, "refused-bet")

    page.goto("/")
    choose(page, "Friends", {"Seats": "2"})
    for boxes, label, said in [
        ({"Seats": "9"}, "Seats", "Must be a whole number from 2 to 8."),
        ({"Seats": "2", "Bots": "1", "Stake": "999"}, "Stake", "must be at most 1,000"),
        ({"Bots": "0", "Stake": "1", "Guests": "Nobody"}, "Guests", "No player is called"),
    ]:
        type_in(page, boxes)
        press(page, "Open the table")
        expect(fault_beside(page, label)).to_contain_text(said)

    for path, opener, label in (
        ("/", "I have played before", "Sign-in link or code"),
        ("/audit", None, "Staff token"),
    ):
        page = visit(path)
        page.expects_refusals = True
        if opener:
            page.get_by_text(opener).click()
        for typed, said in (("", "Fill this in."), ("wrong", "is not"), ("Zoë's", "is not")):
            type_in(page, {label: typed})
            press(page, "Sign in")
            expect(fault_beside(page, label)).to_contain_text(said)


def test_a_compensation_that_is_no_number_makes_no_ruling(site, visit):
    users = site.players(2)
    path = disputed(site, users[0], match=site.play(users)["id"], round=1)
    page = visit(path, staff=site.operator)
    type_in(
        page, {"Note to the claimant": "Sorry.", "Decision": "upheld", "Compensation": "25 each"}
    )
    press(page, "Rule")
    expect(fault_beside(page, "Compensation")).to_have_text(NO_NUMBER)
    assert [it["status"] for it in site.all("/v1/disputes", site.auditor)] == ["open"]


@in_two_locales
def test_an_impossible_date_is_refused_with_no_answer_under_it(site, visit):
    site.register()
    page = visit("/audit#balances", staff=site.auditor)
    expect(page.locator("#asked")).to_contain_text("As of now")
    label = "At the end of (UTC)"
    page.get_by_label(label).press_sequentially("11312026")
    if page.get_by_label(label).input_value():  # the browser's own order is day first
        page.get_by_label(label).fill("")
        page.get_by_label(label).press_sequentially("31112026")
    press(page, "Show")
    expect(fault_beside(page, label)).to_contain_text("There is no such date")
    expect(page.locator("#answer")).to_be_empty()
    tab = new_tab(page, "/audit#balances?as_of=2026-11-31")
    expect(fault_beside(tab, label)).to_contain_text("no such date")
    expect(tab.locator("#answer")).to_be_empty()


def test_stepping_the_replay_leaves_the_disputed_round_alone(site, visit):
    users = site.players(2)
    match = site.play(users)
    page = visit(f"/matches/{match['id']}/replay", player=users[0])
    type_in(page, {"What is disputed": "2", "Go to": "3"})
    press(page, "Back")
    type_in(page, {"What went wrong?": "The dice.", "Go to": "1"})
    press(page, "Open a dispute")
    expect(page.locator("#dispute")).to_contain_text("The dispute of round 2 is open")
    assert [it["round"] for it in site.all("/v1/disputes", users[0])] == [2]


def test_an_export_is_of_the_rows_shown(site, visit):
    site.register("Ada"), site.register("Ben")
    page = visit("/audit#ledger?player=Ada", staff=site.auditor)
    expect(page.locator("tbody tr")).to_have_count(1)
    type_in(page, {"Player": "Ben"})
    text = download(page, "Export CSV").read_text("utf-8")
    assert ("Ada" in text, "Ben" in text) == (True, False)


@pytest.mark.parametrize("by", ["the network", "the server"])
def test_an_export_that_was_cut_short_is_not_saved(site, visit, network, by):
    site.players(3)
    page = visit("/audit#ledger", staff=site.auditor)
    before = set(page.downloads.iterdir())
    if by == "the network":
        network.spoil("ledger.csv", REPLY_HALVED)
    else:
        body = b"id\r\n" + cut_short("Why.")
        page.route("**/ledger.csv*", lambda route: route.fulfill(body=body))
    press(page, "Export CSV")
    expect(page.locator("#answer .refusal").first).to_contain_text("othing was saved")
    assert set(page.downloads.iterdir()) == before
