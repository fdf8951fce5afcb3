"""A tournament in the browser."""

import re

from playwright.sync_api import expect

from tests.browser.desk import open_view
from tests.browser.interactions import button, new_tab, press, take_turn, type_in
from tests.browser.lobby import news_bar
from tests.support import tournaments
from tests.support.tools import eventually

TITLE = "<img src=x onerror=alert(1)> Friday"


def sit_and_play(site, match, pages, inspect):
    """From whichever page each is on."""
    for page in pages.values():
        expect(news_bar(page)).to_contain_text("Your tournament match is ready.")
        press(page, "Sit down")
        expect(page).to_have_url(re.compile(f"/matches/{match['id']}"))
        if len(site.state(match)["seats"]) == 1:
            expect(page.locator("#prompt")).to_contain_text("Stay seated.")
            expect(button(page, "Leave the table")).to_be_visible()
    while take_turn(site, pages):
        pass
    for page in pages.values():
        expect(page.get_by_role("link", name="Back to the bracket")).to_be_visible()
    inspect(page, "cup-table-ended")


def test_four_browsers_play_a_cup_from_the_lobby_to_the_prize(site, visit, inspect):
    users = [site.register(name) for name in ("Ada", "Ben", "Cy", "Dee")]
    pages = {user.name: visit("/tournaments", player=user) for user in users}
    host, *others = pages.values()
    host.get_by_text("Host a tournament").click()
    type_in(host.locator("#organising"), {"Title": TITLE, "Places": "4"})
    inspect(host, "cup-hosting")
    press(host, "Open the tournament")
    expect(host.locator("h1")).to_have_text(TITLE)
    for page in others:
        page.locator("#tournaments").get_by_role("link", name="Enter").click()
        press(page, "Enter")
        expect(page.locator("#standing")).to_contain_text("You have entered.")
    expect(host.locator("#entered")).to_have_text("Entrants: 4 of 4")
    inspect(host, "cup-open")
    others[0].goto("/")
    watcher = visit(host.url)
    press(host, "Start the tournament")
    expect(button(host, "Sit down")).to_be_visible()
    expect(host).to_have_title(re.compile("^● Sit down"))
    inspect(host, "cup-called")
    expect(button(others[0], "Sit down")).to_be_visible()
    inspect(others[0], "cup-lobby")

    cup = tournaments.state(site, {"id": host.url[-36:]})
    while not cup["ended"]:
        match = tournaments.tables(cup)[0]
        paired = {it.name: pages[it.name] for it in tournaments.paired_at(site, match, users)}
        sit_and_play(site, match, paired, inspect)
        cup = tournaments.advanced(site, cup)

    champion = next(user for user in users if user.id == cup["champion"])
    page = pages[champion.name]
    page.get_by_role("link", name="Back to the bracket").click()
    expect(page.locator("#standing")).to_contain_text(
        "You are the champion, with a prize of 300 CC."
    )
    expect(page.locator("#purse")).to_contain_text("10,200 CC")
    expect(watcher.locator("#standing")).to_contain_text("the runner-up, with a prize of 100 CC.")
    inspect(page, "cup-finished")
    watcher.locator(".stage", has_text="Semi-finals").get_by_role(
        "link", name="Replay"
    ).first.click()
    expect(watcher.locator("#browser-check")).to_be_visible()
    page.goto("/wallet")
    page.locator("#wallet").get_by_role("link", name="prize").click()
    expect(page.locator("h1")).to_have_text(TITLE)


def test_a_newcomer_enters_by_its_link_withdraws_and_sees_it_cancelled(site, visit):
    host = site.register()
    cup = tournaments.opened(site, [host], entry_fee=25)
    page = visit(f"/tournaments/{cup['id']}")
    page.locator("#actions input").first.fill("Newt")
    press(page, "Enter")
    expect(page.locator("#purse")).to_contain_text("9,975 CC")
    tab = new_tab(page, page.url)
    press(page, "Withdraw, with your fee")
    expect(page.locator("#purse")).to_contain_text("10,000 CC")
    press(tab, "Enter")
    expect(tab.locator("#standing")).to_contain_text("You have entered.")
    press(hosts := visit(page.url, player=host), "Cancel it")
    expect(tab.locator("#standing")).to_contain_text("its host left. Every fee went back.")
    assert "cancels the tournament for everyone" in hosts.questions[0]


def test_leaving_a_pairing_warns_and_the_call_comes_again(site, visit):
    users = site.players(2)
    (match,) = tournaments.tables(tournaments.started(site, users))
    page = visit(f"/matches/{match['id']}", player=users[0])
    press(page, "Sit down")
    press(page, "Leave the table")
    expect(news_bar(page)).to_contain_text("Your tournament match is ready.")
    press(page, "Sit down")
    expect(page.locator("#prompt")).to_contain_text("Stay seated.")
    site.act(match, "join", users[1]).ok()
    expect(page.locator("#talk li.RoundStarted").first).to_be_attached()
    press(page, "Leave the table")
    eventually(lambda: any(seat["left"] for seat in site.state(match)["seats"]))
    assert ["the clock throws for you" in it for it in page.questions] == [True, True]


def test_the_largest_bracket_and_its_pool_fit_a_phone(site, visit, inspect):
    users = [site.register("W" * 32), site.register("محمد"), *site.players(59)]
    cup = tournaments.started(
        site, users, title="W" * 80, places=64, entry_fee=9, check_in_seconds=1
    )
    page = visit(f"/tournaments/{cup['id']}", staff=site.auditor)
    expect(page.locator("#standing")).to_contain_text("the champion", timeout=60_000)
    expect(page.locator(".pairing")).to_have_count(63)
    inspect(page, "cup-largest")
    page.goto("/audit")
    open_view(page, "Ledger")
    expect(page.locator("#answer")).to_contain_text(f"tournament …{cup['id'][-6:]} pool")
    inspect(page, "cup-ledger")
    page.goto(f"/audit#ledger?account=pool:{cup['id']}")  # where a row of Balances leads
    expect(page.locator("#totals")).to_contain_text("Into the account 549, out 549")
    page.expects_refusals = True
    page.goto(f"/tournaments/{users[0].id}")
    expect(page.locator("main")).to_contain_text("There is no tournament at this address.")
