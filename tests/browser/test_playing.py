import re

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import (
    button,
    in_both_browsers,
    press,
    state_of,
    take_turn,
    type_in,
)
from tests.browser.lobby import go_to, news_bar, play
from tests.support.fault_injection import WallClock
from tests.support.wording import without_slang


@in_both_browsers
def test_a_newcomer_rolls_against_a_bot_by_keyboard_and_plays_again(site, visit):
    page = visit(show=True)
    page.get_by_label("Your name").fill("Ada")
    expect(button(page, "Play a bot")).to_be_enabled()
    page.keyboard.press("Enter")
    expect(button(page, "Roll")).to_be_enabled()
    button(page, "Roll").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#talk")).to_contain_text("Ada rolls")
    page.get_by_label("Show the throws one by one").uncheck()
    while take_turn(site, {"Ada": page}):
        pass
    first = state_of(site, page)
    press(page, "Play again")
    expect(page.get_by_role("button", name="Roll")).to_be_visible()
    assert state_of(site, page)["rematch_of"] == first["id"]


@pytest.mark.parametrize(
    ("rules", "engine"),
    [("ny", "chromium"), ("street", "chromium"), ("pot", "chromium"), ("street", "firefox")],
)
def test_two_play_a_third_bets_one_disputes_and_an_operator_rules(site, visit, inspect, rules):
    ada = visit()
    ada.get_by_label("Your name").fill("Ada")
    press(ada, "Just register")
    options = {"ny": {}, "street": {"Rounds": "3"}, "pot": {"Rounds": "2", "Ante": "25"}}
    play(ada, "Friends", {"Game": rules, **options[rules], "Private": rules == "street"})
    link = ada.get_by_label("Invite link").input_value()
    ben = visit(link)
    ben.get_by_role("textbox", name="Your name").fill("Ben")
    inspect(ben, f"table-open-{rules}")
    press(ben, "Join")
    press(ada, "Start")
    wen = visit(link, player=site.register("Wen"))
    pages = {"Ada": ada, "Ben": ben}
    expect(ada.locator("#talk")).to_contain_text("Round 1")
    while state_of(site, ada)["turn"]["action"] != "roll":
        take_turn(site, pages)
    wen.get_by_label("Bet that").select_option(index=1)
    press(wen, "Place the bet")
    expect(ben.locator("#talk")).to_contain_text("Wen puts 10")
    expect(wen.locator("#purse")).to_contain_text("9,990")
    expect(wen.locator("#actions button")).to_have_count(0)
    ben.reload()
    while take_turn(site, pages):
        pass

    match = state_of(site, ada)
    replay = site.get(f"/v1/matches/{match['id']}/replay", site.auditor).ok()
    talk = [it["says"] for it in site.get(f"/v1/matches/{match['id']}/stream", site.auditor).frames]
    assert [*map(without_slang, talk)] == [step["says"] for step in replay["steps"]]
    for page in (ada, ben, wen):
        expect(page.locator("#talk li")).to_have_text(talk)
    started = next(s["event"] for s in replay["steps"] if s["event"]["type"] == "MatchStarted")
    assert [len(seed) for seed in set(started["data"]["seeds"])] == [32, 32]

    ben.get_by_role("link", name="Replay").click()
    expect(ben.locator("#browser-check")).to_contain_text("every die agrees")
    type_in(ben, {"What is disputed": "1", "What went wrong?": "I rolled a five and still lost"})
    press(ben, "Open a dispute")
    expect(ben.locator("#dispute")).to_contain_text("The dispute of round 1 is open")
    olu = visit("/audit#disputes")
    olu.get_by_label("Staff token").fill(site.operator.token)
    press(olu, "Sign in")
    olu.locator("tbody a").click()
    expect(olu.locator("article")).to_contain_text("I rolled a five")
    olu.get_by_label("Note to the claimant").fill("The dice were right. Have this anyway.")
    olu.get_by_label("Decision").select_option("upheld")
    olu.get_by_label("Compensation").fill("25")
    press(olu, "Rule")
    expect(olu.locator("article")).to_contain_text("Upheld by Olu, with 25 CC")
    news_bar(ben).get_by_role("link", name="Read").click()
    expect(ben.locator("#claims")).to_contain_text("Upheld. You were paid 25 CC.")
    expect(ben.locator("#claims")).to_contain_text("Have this anyway.")

    ben.goto(link)
    press(ada, "Play again")
    expect(ada.locator("#prompt")).to_contain_text("Waiting for your guests")
    press(ben, "Play again")
    expect(ben.locator("#talk li.RoundStarted")).to_have_count(1)
    expect(ben).to_have_url(ada.url)


def test_a_dropped_connection_loses_and_repeats_nothing(site, visit):
    users = site.players(2)
    match = site.start(users, rounds=7)
    page = visit(f"/matches/{match['id']}")
    page.expects_refusals = True
    match = site.step(match, users)
    expect(page.locator("#talk li")).to_have_count(match["version"])
    site.kill()
    expect(page.locator("#notices")).to_contain_text("Trying again")
    match = site.run().finish(match, users)
    expect(page.locator("#talk li")).to_have_count(match["version"])
    expect(page.locator("#notices")).to_be_empty()


@in_both_browsers
def test_a_link_signs_in_on_another_device_and_the_wallet_pays(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    link = visit("/account", player=ada).get_by_label("Your sign-in link").input_value()
    page = visit(link)
    expect(page.locator("#purse")).to_contain_text("Ada")
    go_to(page, "Wallet")
    page.get_by_label("Pay (name)").fill("BEN")
    page.get_by_label("Amount").fill("70")
    press(page, "Send")
    expect(page.locator("#wallet")).to_contain_text("Your wallet: 9,930 CC")
    assert site.balance(ben) == 10_070
    assert ada.token not in page.url + site.log.read_text()
    page = visit(link, player=ben)
    expect(page.locator("#link-refusal")).to_contain_text("not that of the player who is signed in")
    expect(page.locator("#purse")).to_contain_text("Ben")


def test_a_pot_against_a_bot_shows_the_antes_and_no_bank(site, visit):
    page = visit(player=site.register("Ada"))
    play(page, "A bot", {"Game": "pot"})
    expect(page.locator(".figures")).to_have_text("1/5round20pot")
    expect(page.locator("#terms")).to_contain_text("ante 10")
    expect(page.locator(".badge.first")).to_have_count(1)
    while take_turn(site, {"Ada": page}):
        pass
    expect(page.locator("#talk li.PotWon")).to_have_count(5)


def test_the_countdown_goes_by_the_logs_time_when_the_servers_clock_has_leapt(
    launch, serve, tmp_path
):
    wall = WallClock(tmp_path)
    server = serve(command=wall.command)
    users = server.players(2)
    match, page = server.start(users, turn_seconds=600), launch("chromium").new_page()
    page.goto(f"{server.url}/matches/{match['id']}")
    expect(page.locator("#talk li")).to_have_count(match["version"])
    wall.set_ahead(365 * 86_400)
    match = server.step(match, users)
    wall.set_ahead(0)
    for _ in ("as the stream told it", "and after a reload"):
        expect(page.locator("#talk li")).to_have_count(match["version"])
        expect(page.locator("#clock")).to_have_text(re.compile(r"^9:[345]\d$"))
        page.reload()
    page.close()


def test_strangers_meet_by_quick_match_and_a_rematch_keeps_the_seat(site, visit, inspect):
    users = ada, ben, eve = [site.register(name) for name in ("Ada", "Ben", "Eve")]
    first, second = visit(player=ada), visit(player=ben)
    play(first, "Anyone")
    expect(first.locator("#prompt")).to_contain_text("The match starts as its last seat is taken")
    play(second, "Anyone")
    expect(second.locator("#talk")).to_contain_text("Round 1")
    site.finish(state_of(site, first), users)
    press(first, "Play again")
    expect(first.locator("#prompt")).to_contain_text("Waiting for your guests")
    expect(second.locator("#rematch")).to_contain_text("Ada wants a rematch")
    expect(second.locator("#actions")).to_contain_text("A rematch takes a buy-in of 30 CC.")
    inspect(second, "table-rematch")
    stranger = visit(first.url, player=eve)
    expect(stranger.locator("#prompt")).to_contain_text("kept for a guest")
    expect(stranger.locator("#actions button")).to_have_count(0)
    second.goto("/matches")
    expect(second.locator("#invitations")).to_contain_text("a rematch: a seat is kept for you")
    inspect(second, "lobby-guest")
    second.locator("#invitations").get_by_role("link", name="Join").click()
    press(second, "Join")
    expect(first.locator("#talk")).to_contain_text("Round 1")
