"""One sign-in, and pages that stay current."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import (
    button,
    go_back,
    in_both_browsers,
    in_full_chromium,
    in_two_locales,
    new_tab,
    photograph,
    press,
    state_of,
    take_turn,
    type_in,
    unfold,
)
from tests.browser.lobby import go_to, news_bar, open_news, play
from tests.browser.network import LOST, REPLY_SWALLOWED
from tests.support.tools import eventually

by_either_way = pytest.mark.parametrize("socket", [True, False], ids=["socket", "no socket"])
NOTE_CACHE = "addEventListener('pageshow', (it) => it.persisted && (sessionStorage.cached = 1))"


def names_of(site):
    return [player["name"] for player in site.all("/v1/players")]


@in_two_locales
@in_full_chromium
def test_back_after_registering_shows_the_player_and_not_the_door(site, visit):
    page = visit()
    page.evaluate(f"void {NOTE_CACHE}")
    type_in(page, {"Your name": "Ada"})
    press(page, "Play a bot")
    expect(button(page, "Roll")).to_be_visible()
    go_back(page)
    expect(news_bar(page)).to_contain_text("Your turn")
    assert page.evaluate("sessionStorage.cached") == "1"
    expect(page.get_by_label("Your name")).to_have_count(0)


@in_full_chromium
def test_a_page_from_the_cache_is_current_and_takes_a_press(site, visit):
    page = visit(player=site.register("Ada"))
    page.evaluate(f"void {NOTE_CACHE}")
    play(page, "A bot", {"Game": "street"})
    expect(page.locator("#talk")).to_contain_text("Round 1")
    go_back(page)
    expect(page.locator("#purse")).to_have_text("Ada 9,500 CC", timeout=3000)
    assert page.evaluate("sessionStorage.cached") == "1"
    play(page, "A bot", {"Game": "pot"})
    expect(page.locator("#title")).to_have_text("Pot Cee-lo")


@in_both_browsers
def test_every_tab_follows_a_registration_and_a_sign_out(site, visit):
    first = visit(staff=site.operator)
    second, desk, other_desk = (new_tab(first, path) for path in ("/", "/audit", "/audit"))
    type_in(second, {"Your name": "Ben"})
    type_in(first, {"Your name": "Ada"})
    press(first, "Just register")
    expect(second.locator("#purse")).to_contain_text("Ada")
    go_to(first, "Account")
    press(first, "Sign out")
    expect(second.get_by_label("Your name")).to_be_visible()
    expect(second.locator("#purse")).to_have_count(0)
    press(desk, "Sign out")
    expect(other_desk.get_by_label("Staff token")).to_be_visible()
    assert names_of(site) == ["Ada"]


def test_a_tab_that_missed_a_sign_out_cannot_pay(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    page = visit("/wallet", player=ada)
    type_in(page, {"Pay (name)": "Ben", "Amount": "5"})
    # A change to the storage tells every tab but the one that made it.
    page.evaluate("localStorage['ceelo.signed-out'] = true; delete localStorage['ceelo.player']")
    press(page, "Send")
    expect(page.get_by_label("Your name")).to_be_visible()
    assert site.balance(ben) == 10_000


def test_two_registrations_at_once_lose_neither_account(site, visit, network):
    first = visit()
    second = new_tab(first, "/")
    network.delay_seconds = 2
    for page, name in ((first, "Ada"), (second, "Ben")):
        type_in(page, {"Your name": name})
        expect(button(page, "Just register")).to_be_enabled()
    press(first, "Just register")
    eventually(lambda: names_of(site) == ["Ada"])
    network.delay_seconds = 3  # Ben's reply must arrive clearly after Ada's.
    press(second, "Just register")
    expect(second.locator("#purse")).to_contain_text("Ada")
    expect(second.locator("#notices")).to_contain_text(
        re.compile("Its sign-in link|Keep this link")
    )
    shown = second.locator("#notices").inner_html()
    tokens = set(re.findall(r"#code=([\w.-]+)", shown))
    names = {site.get("/v1/me", Authorization=f"Bearer {it}").ok()["name"] for it in tokens}
    assert "Ben" in names


def test_a_new_player_is_shown_their_link_until_they_have_kept_it(site, visit):
    page = visit(viewport={"width": 390, "height": 720})
    type_in(page, {"Your name": "Ada"})
    press(page, "Play a bot")
    expect(button(page, "Roll")).to_be_visible()
    reminder = open_news(page).filter(has_text="Your password is a link")
    reminder.get_by_role("link").click()
    expect(page.get_by_label("Your sign-in link")).to_be_hidden()
    unfold(page, "Show my sign-in link")
    link = page.get_by_label("Your sign-in link").input_value()
    photograph(page, "new-link")
    expect(visit(link).locator("#purse")).to_contain_text("Ada")
    tab = new_tab(page, "/rules")
    expect(tab.locator("#news-count")).to_have_text("2")
    press(page, "I have kept it")
    expect(page.get_by_label("Your sign-in link")).to_be_hidden()
    tab.reload()
    expect(open_news(tab)).to_have_text([re.compile("Your turn")])


def test_another_players_link_asks_before_it_signs_this_one_out(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    page = visit(f"/#code={ben.token}", player=ada)
    page.agrees = False
    press(page, "Sign in")
    eventually(lambda: page.wait_for_timeout(20) or page.questions)
    assert "This signs Ada out, and Ben in" in page.questions[0]
    assert page.evaluate("localStorage['ceelo.player']") == ada.token
    page.agrees = True
    press(page, "Sign in")
    expect(page.locator("#purse")).to_contain_text("Ben")


@by_either_way
def test_the_wallet_the_header_and_the_scoreboard_stay_current(site, visit, network, socket):
    network.passes_sockets = socket
    users = ada, ben = site.register("Ada"), site.register("Ben")
    page = visit("/wallet", player=ada)
    rankings = new_tab(page, "/rankings")
    expect(page.locator("#wallet")).to_contain_text("starting cash")
    site.pay(ben, ada, 250).ok()
    expect(page.locator("#purse")).to_have_text("Ada 10,250 CC", timeout=8000)
    expect(page.locator("#wallet")).to_contain_text("transfer from Ben", timeout=8000)
    site.play(users)
    expect(rankings.locator("#scoreboard")).to_contain_text("Ben")
    site.post(f"/v1/players/{ada.id}/token", site.operator).ok()
    expect(page.locator("#notices")).to_contain_text("You are signed out")


def test_after_a_top_up_a_bot_is_played_for_what_the_wallet_holds(site, visit):
    ada = site.register("Ada")
    site.pay(ada, site.register(), 10_000).ok()
    page = visit(player=ada)
    expect(page.locator(".price")).to_contain_text("for score alone")
    go_to(page, "Wallet")
    press(page, "Daily top-up")
    expect(page.locator("#wallet")).to_contain_text("The house gave you 1,000 CC.")
    go_to(page, "Play")
    play(page, "A bot", {"Game": "street"})
    assert state_of(site, page)["options"]["buy_in"] == 500


@by_either_way
def test_ten_tables_at_once_stay_live_and_play(site, visit, network, socket):
    network.passes_sockets = socket
    ada = site.register("Ada")
    matches = [site.start([ada], bots=1, turn_seconds=600) for _ in range(10)]
    first = visit(f"/matches/{matches[0]['id']}", player=ada)
    tabs = [first, *(new_tab(first, f"/matches/{match['id']}") for match in matches[1:])]
    for tab, match in zip(tabs, matches, strict=True):
        expect(tab.locator("#talk li")).to_have_count(site.step(match, [ada])["version"])
    while take_turn(site, {"Ada": tabs[-1]}):
        pass
    expect(tabs[-1].locator("#notices")).to_be_empty()
    if socket:
        asked = len(network.seen("/frames"))
        tabs[-1].wait_for_timeout(2500)
        assert len(network.seen("/frames")) == asked


@by_either_way
def test_a_silent_drop_is_told_and_then_made_up(site, visit, network, socket):
    network.passes_sockets = socket
    users = site.players(2)
    match = site.start(users, rounds=7, turn_seconds=600)
    page = visit(f"/matches/{match['id']}", player=users[0])
    expect(page.locator("#talk li")).to_have_count(match["version"])
    page.wait_for_timeout(500)
    network.is_silent = True
    match = site.step(match, users)
    expect(page.locator("#notices")).to_contain_text("The connection is lost", timeout=12_000)
    photograph(page, "connection-lost")
    page.wait_for_timeout(1500)  # so that a try to reconnect is swallowed too
    network.mend()
    expect(page.locator("#talk li")).to_have_count(match["version"], timeout=45_000)
    expect(page.locator("#notices")).to_be_empty()


@pytest.mark.parametrize(
    ("path", "read", "ready"),
    [
        ("/wallet", "/v1/me$", "#wallet td"),
        ("/wallet", "/ledger", "#wallet td"),
        ("/wallet", "/static/lib/data-table.js", "#wallet td"),
        ("/rules", "/v1/odds", "#rolls td"),
        ("/audit#ledger", "/v1/staff/me", "#answer td"),
        ("/audit#ledger", "/v1/audit/ledger", "#answer td"),
        ("/matches/{id}", "/v1/matches/[^/]+$", "#talk li"),
        ("/matches/{id}/replay", "/v1/matches/.*/replay", "#browser-check"),
        ("/matches/{id}/replay", "/v1/log/key", "#browser-check"),
    ],
)
def test_a_read_that_fails_at_load_is_tried_again(site, visit, network, path, read, ready):
    users = site.players(2)
    match = site.play(users)
    network.spoil(read, LOST)
    page = visit(path.format(**match), player=users[0], staff=site.auditor)
    expect(page.locator("body")).to_contain_text("Trying again…")
    network.mend()
    expect(page.locator(ready).first).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("Trying again…")


def test_a_read_that_is_never_answered_has_a_time_limit(site, visit, network):
    network.spoil("/v1/me$", REPLY_SWALLOWED, times=1)
    expect(visit(player=site.register("Ada")).locator("#purse")).to_contain_text("Ada")


def test_a_new_player_is_kept_though_no_read_works_after_the_registration(site, visit, network):
    old = site.register("Old")
    site.post(f"/v1/players/{old.id}/token", old).ok()
    page = visit(player=old)
    type_in(page, {"Your name": "Ada"})
    network.spoil("GET /v1/me$", LOST)
    press(page, "Just register")
    expect(page.locator("#notices")).to_contain_text("Trying again…")
    page.reload()
    network.mend()
    expect(page.locator("#purse")).to_contain_text("Ada")
