"""A rematch, from the table of the match before it."""

import re

from playwright.sync_api import expect

from tests.browser.interactions import button, press, state_of
from tests.browser.table import open_table


def play_again(site, page, ended):
    press(page, "Play again")
    expect(page).not_to_have_url(re.compile(ended["id"]))
    return state_of(site, page)


def test_it_starts_without_its_hosts_page_and_everyone_gets_a_link(site, visit, inspect):
    ada, ben, cy = users = [site.register(name) for name in ("Ada", "Ben", "Cy")]
    ended = site.play(users, stake=5, private=True, turn_seconds=600)
    host, guest, other = (open_table(visit, ended, user) for user in users)
    rematch = play_again(site, host, ended)
    expect(host.locator("#prompt")).to_contain_text("even if you close this page")
    host.goto(f"/matches/{ended['id']}")
    expect(host.locator("#rematch")).to_have_text("You have a seat at the rematch.")
    expect(button(host, "Play again")).to_have_count(0)

    play_again(site, guest, ended)
    expect(guest.locator("#prompt")).to_contain_text("Waiting for the other guests")
    site.act(rematch, "decline", cy).ok()
    expect(guest.locator("#talk li.RoundStarted")).to_have_count(1)
    expect(other.locator("#rematch")).to_have_text("The rematch started without you.")
    inspect(other, "table-rematch-started")
    for page, label in ((host, "Go to the rematch"), (other, "Watch the rematch")):
        page.get_by_role("link", name=label).click()
        expect(page).to_have_url(guest.url)
        expect(page.locator("#talk li.RoundStarted")).to_have_count(1)
    site.finish(site.state(rematch, ada), [ada, ben])
    replay = site.get(f"/v1/matches/{rematch['id']}/replay", ada).ok()
    assert (replay["verified"], replay["caveats"]) == (True, [])


def test_both_sides_are_told_that_a_sealed_one_needs_its_hosts_page(site, visit):
    users = [site.register(name) for name in ("Ada", "Ben")]
    ended = site.play(users, "pot", rounds=1, sealed=True)
    host, guest = (open_table(visit, ended, user) for user in users)
    guest.expects_refusals = True
    play_again(site, host, ended)
    expect(host.locator("#prompt")).to_contain_text("Keep this page open")
    table = host.url
    host.goto("/rules")
    expect(guest.locator("#rematch")).to_contain_text("only while Ada has its page open")
    play_again(site, guest, ended)
    expect(guest.locator("#prompt")).to_contain_text("only while Ada has its page open")
    host.goto(table)
    expect(guest.locator("#talk li.RoundStarted")).to_have_count(1)


def test_one_against_bots_alone_starts_with_dice_that_are_proved(site, visit):
    users = site.players(1)
    ended = site.play(users, bots=1)
    page = open_table(visit, ended, users[0])
    rematch = play_again(site, page, ended)
    expect(page.locator("#talk li.RoundStarted").first).to_be_attached()
    assert site.get(f"/v1/matches/{rematch['id']}/replay").ok()["caveats"] == []


def test_an_offer_that_is_withdrawn_leaves_play_again(site, visit):
    ada, ben = users = site.players(2)
    ended = site.play(users)
    page = open_table(visit, ended, ada)
    rematch = site.act(ended, "rematch", ben).ok()["match"]
    expect(page.locator("#rematch")).to_contain_text("wants a rematch")
    site.act(rematch, "leave", ben).ok()
    expect(page.locator("#rematch")).to_be_hidden()
    expect(button(page, "Play again")).to_be_enabled()


def test_taps_that_go_on_after_the_last_roll_buy_no_rematch(site, visit):
    users = site.players(1)
    match = site.start(users, bots=1, stake=10, turn_seconds=600)
    page = open_table(visit, match, users[0])
    tapping = page.evaluate(
        "setInterval(() => document.querySelector('.again button')?.click(), 50)"
    )
    site.finish(match, users)
    expect(button(page, "Play again")).to_be_visible()
    page.wait_for_timeout(3000)  # Without the taps, the button would be ready after 2 seconds.
    page.evaluate(f"clearInterval({tapping})")
    assert len(site.all("/v1/matches")) == 1
    expect(button(page, "Play again")).to_be_enabled()
