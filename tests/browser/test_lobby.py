"""The views of the lobby, and the form on Play."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import (
    button,
    fault_beside,
    go_back,
    in_full_chromium,
    press,
    state_of,
    type_in,
    unfold,
)
from tests.browser.lobby import choose, go_to, news_bar, open_news, play
from tests.browser.table import out_of_view, screen
from tests.support import scenes, tournaments

SCREENS = [(320, 568), (390, 720), (740, 340), (1366, 650)]
TABS = {
    "Play": "/",
    "Matches": "/matches",
    "Wallet": "/wallet",
    "Rankings": "/rankings",
    "Account": "/account",
}
SMALL_PHONE = screen(320, 568)


def bottom_of(element):
    box = element.bounding_box()
    return box["y"] + box["height"]


@pytest.mark.parametrize("is_signed_in", [True, False], ids=["a player", "a visitor"])
def test_every_view_is_accessible_and_fits_each_screen(site, visit, inspect, is_signed_in):
    (ada, ben, *_), _, _ = scenes.everything(site)
    site.create(site.register("W" * 32), guests=[ada.id])
    tournaments.opened(site, [ben], title="W" * 80, guests=[ada.id])
    page = visit("/rules", player=ada if is_signed_in else None)
    for path in (*TABS.values(), "/tournaments", "/disputes", "/rules"):
        page.goto(path)
        expect(page.locator("body")).to_have_class(re.compile("signed-"))
        expect(page.locator("h1:visible")).to_have_count(1)
        expect(page.locator("main p", has_text=re.compile("Loading…|Working out"))).to_have_count(0)
        page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
        inspect(page, f"view{path.replace('/', '-')}-{is_signed_in}", SCREENS[::3])
    open_news(page) if is_signed_in else press(page, "Sign in")
    inspect(page, f"dialog-{is_signed_in}", SCREENS)


def test_a_phone_has_a_tab_for_each_view_and_no_link_for_staff(site, visit):
    page = visit("/rules", player=site.register(), **SMALL_PHONE)
    expect(page.locator("#masthead a:visible")).to_have_text(
        ["Ceelo", *TABS, "Rules", re.compile("10,000 CC")]
    )
    for tab, path in TABS.items():
        go_to(page, tab)
        expect(page).to_have_url(path)
        page.mouse.wheel(0, 5000)
        box = page.locator("#views").bounding_box()
        assert (box["width"], box["y"] + box["height"]) == (320, 568)
    go_back(page)
    expect(page.locator("h1")).to_have_text("Rankings")
    page.locator("footer").get_by_role("link", name="Staff desk").click()
    expect(page.get_by_label("Staff token")).to_be_visible()


def test_play_leads_with_the_game_and_the_opponent_on_the_first_screen(site, visit):
    ada = site.register("Ada")
    site.pay(site.register(), ada, 5).ok()
    page = visit(player=ada)
    expect(news_bar(page)).to_contain_text("paid you")
    expect(page.locator(".price")).to_contain_text("3 rounds, stake 10. Buy-in: 30 CC.")
    expect(page.locator("#hosting :is(input, select, textarea):visible")).to_have_count(4)
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        box, tab_bar = button(page, "Play a bot").bounding_box(), 56 if width < 640 else 0
        assert box["y"] + box["height"] <= height - tab_bar, (width, height)
    # In only three rounds, the bots could each bank and win or lose before Ada gets a throw.
    play(page, "A bot", {"Game": "ny/chinchiro", "Seats": "4", "Stake": "5", "Rounds": "5"})
    expect(button(page, "Roll")).to_be_visible()
    options = state_of(site, page)["options"]
    assert [options[it] for it in ("bots", "stake", "max_throws", "turn_seconds")] == [3, 5, 3, 300]


def test_an_option_of_another_opponent_is_not_sent_and_a_folded_fault_is_shown(site, visit):
    page = visit(player=site.register())
    choose(page, "Friends", {"Sealed": True, "Guests": "Nobody", "Seats": "many"})
    unfold(page, "More options")
    play(page, "Anyone")
    expect(fault_beside(page, "Seats")).to_contain_text("Type a whole number")
    type_in(page, {"Seats": "3"})
    press(page, "Play whoever comes")
    options = state_of(site, page)["options"]
    assert [options[it] for it in ("sealed", "guests", "turn_seconds")] == [False, [], 60]


def test_a_short_wallet_lowers_the_suggested_cash_but_never_a_typed_amount(site, visit):
    ada = site.register()
    site.pay(ada, site.register(), 9880).ok()
    page = visit(player=ada)
    page.expects_refusals = True
    choose(page, "Friends", {"Game": "street"})
    expect(page.locator(".price")).to_contain_text("Buy-in: 120 CC")
    play(page, "Friends", {"Buy-in": "500"})
    expect(page.locator("#hosting")).to_contain_text("the wallet has only 120")
    assert site.balance(ada) == 120


@in_full_chromium
def test_a_second_quick_match_returns_to_the_table_where_one_waits(site, visit):
    ada, ben = site.players(2)
    page = visit(player=ada)
    page.expects_refusals = True  # Back can come while a table's socket is still opening.
    play(page, "Anyone")
    table = state_of(site, page)
    for game in ("ny", "pot"):
        go_back(page)
        play(page, "Anyone", {"Game": game})
        expect(page.locator("#notices")).to_contain_text("You are already waiting here")
        assert (state_of(site, page)["id"], site.balance(ada)) == (table["id"], 9970)
    go_back(page)
    site.quick_match(ben, stake=10).ok()
    expect(news_bar(page)).to_contain_text(re.compile("Your turn|has started"))
    news_bar(page).get_by_role("link").click()
    assert state_of(site, page)["id"] == table["id"]


def test_the_answer_to_a_button_is_not_left_under_the_tab_bar(site, visit):
    page = visit("/wallet", player=site.register("Ada"), **SMALL_PHONE)
    page.expects_refusals = True
    top_up = page.locator("#top-up button")
    expect(top_up).to_be_enabled()
    lowest = page.locator("#views").bounding_box()["y"]
    page.set_viewport_size({"width": 320, "height": round(568 - lowest + bottom_of(top_up))})
    top_up.dispatch_event("click")
    expect(page.locator("#top-up .refusal")).not_to_be_empty()
    assert out_of_view(page, ["#top-up .refusal"]) == []


def test_past_matches_show_the_time_by_which_they_are_sorted(site, visit):
    users = site.players(2)
    first, second = site.start(users), site.start(users)
    for match in (second, first):
        site.finish(match, users)
    rows = visit("/matches", player=users[0]).locator("#past li")
    expect(rows).to_contain_text(["Opened", "Opened"])
    shown = rows.locator("time").evaluate_all("all => all.map((it) => it.dateTime)")
    assert shown == [second["created"], first["created"]]


def test_cancelled_and_older_tournaments_stay_listed(site, visit):
    ada, host = site.register("Ada"), site.register()
    for number in range(7):
        cup = tournaments.opened(site, [host, ada], title=f"Cup {number}", entry_fee=5)
        tournaments.act(site, cup, "leave", host).ok()
    page = visit("/matches", player=ada)
    expect(news_bar(page)).to_contain_text("Your entry fee of 5 CC came back")
    for path, cups in (("/matches", "#own-tournaments"), ("/tournaments", "#ended-tournaments")):
        page.goto(path)
        press(page.locator(cups), "More")
        expected = [f"Cup {number} · cancelled" for number in reversed(range(7))]
        expect(page.locator(f"{cups} li")).to_contain_text(expected)


def test_saved_addresses_lead_to_their_views(site, visit):
    ada = site.register("Ada")
    page = visit(f"/#code={ada.token}")
    expect(page.locator("#purse")).to_contain_text("Ada")
    for old, new in [
        ("/#disputes", "/disputes"),
        ("/#wallet", "/wallet"),
        ("/#account", "/account"),
        ("/#tournaments", "/tournaments"),
        ("/?rules=pot&period=day", "/rankings?rules=pot&period=day"),
    ]:
        page.goto(old)
        expect(page).to_have_url(new)
    expect(page.locator("#scoreboard")).to_contain_text("Pot Cee-lo, since")


def test_a_player_signs_in_at_their_private_table_and_stays_there(site, visit):
    ada = site.register("Ada")
    match = site.start([ada], bots=1, private=True, turn_seconds=600)
    page = visit("/rules")
    page.expects_refusals = True
    page.goto(f"/matches/{match['id']}")
    expect(page.locator("main")).to_contain_text("the sign-in of one of its players")
    press(page, "Sign in")
    type_in(page, {"Sign-in link or code": ada.token})
    press(page.get_by_role("dialog"), "Sign in")
    expect(button(page, "Roll")).to_be_visible()
