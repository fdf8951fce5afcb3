"""What a table tells a player who was away, or who lost their seat."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import button, press, take_turn
from tests.browser.network import LOST
from tests.browser.table import open_table, out_of_view, screen
from tests.support import tournaments
from tests.support.tools import eventually


def cost_in_words(gain):
    return f"you have {'won' if gain > 0 else 'lost'} {abs(gain):,} CC"


def gains_by_round(site, match, user):
    """Returns what the audit's settlements moved to or from the player, for each round with any."""
    gains = {}
    for row in site.all(f"/v1/audit/settlements?match={match['id']}", site.auditor):
        if row["amount"] and user.id in (row["banker"], row["challenger"]):
            gain = row["amount"] if row[row["outcome"]] == user.id else -row["amount"]
            gains[row["round"]] = gains.get(row["round"], 0) + gain
    return gains


def assert_tells_each_round(page, gains):
    told = page.locator("#missed-list b", has_text="CC")
    expect(told).to_have_text([f"Round {n}: {gain:+,} CC" for n, gain in sorted(gains.items())])


def bet_once_and_vanish(site, match, absent, present):
    """Plays a match out. The absent player bets in round 1, and leaves the rest to the clock."""
    has_bet = False

    def step():
        nonlocal has_bet
        state = site.state(match)
        if turn := state["turn"]:
            is_absents = state["seats"][turn["seat"]]["player"] == absent.id
            bet = {} if turn["max"] is None else {"amount": min(300, turn["max"])}
            if not is_absents:
                site.act(match, turn["action"], present, **bet)
            elif not has_bet:
                site.act(match, turn["action"], absent, round=1, **bet)
                has_bet = True
        return state["ended"] and state

    return eventually(step)


@pytest.mark.parametrize("way", ["closed", "dropped"])
def test_a_player_who_comes_back_is_told_the_whole_cost(site, network, visit, inspect, way):
    ada, ben = site.register("Ada"), site.register("Ben")
    network.passes_sockets = False
    page, gains = visit("/rules", player=ada), {}
    # The page must have a figure to show, and the latest round alone must give a wrong one.
    while len(gains) < 2 or not sum(gains.values()):
        before = site.balance(ada)
        match = site.create(ben, "street", buy_in=1000, rounds=3, turn_seconds=1)
        site.act(match, "join", ada).ok()
        if way == "dropped":
            page.goto(f"/matches/{match['id']}")
            expect(page.locator("#talk li")).to_have_count(3)
            network.spoil("/frames", LOST)
            expect(page.locator("#notices")).to_contain_text("Trying again")
        site.act(match, "start", ben).ok()
        gains = gains_by_round(site, bet_once_and_vanish(site, match, ada, ben), ada)
        network.mend()
    if way == "closed":
        page.goto(f"/matches/{match['id']}")
    expect(page.locator("#missed")).to_contain_text("The clock played for you in")
    expect(page.locator("#missed")).to_contain_text(cost_in_words(site.balance(ada) - before))
    page.reload()
    page.get_by_role("link", name="See what you missed").click()
    expect(page.locator("#missed-list")).to_be_in_viewport()
    expect(page.locator("#missed-list")).to_contain_text("The clock, playing for Ada,")
    assert_tells_each_round(page, gains)
    if way == "closed":
        inspect(page, "table-missed")


def test_rounds_missed_in_play_are_summed_until_the_next_move(site, visit):
    ada, ben, cy = users = [site.register(name) for name in ("Ada", "Ben", "Cy")]
    while True:  # A banker who wins or loses outright gives Ada no throw in the round.
        match = site.start(users, stake=10, rounds=7, turn_seconds=600)
        while match["turn"] and match["turn"]["seat"] != 0:
            match = site.step(match, [ben, cy])
        gains = gains_by_round(site, match, ada)
        if match["turn"] and len(gains) > 1 and sum(gains.values()):
            break
    page = open_table(visit, match, ada)
    total = sum(gains.values())
    expect(page.locator("#missed")).to_contain_text(f"Since the start, {cost_in_words(total)}")
    expect(page.locator(".own .gain")).to_have_text(f"{total:+}")
    expect(page.locator(".seat.own")).to_contain_text("while away")
    assert_tells_each_round(page, gains)
    press(page, "Roll")
    expect(page.locator("#missed")).to_be_hidden()
    expect(page.locator("#missed-rounds")).to_be_hidden()


def test_a_player_who_saw_it_all_has_missed_nothing_even_after_a_reload(site, visit):
    ada = site.register("Ada")
    match = site.start([ada], stake=10, bots=3, turn_seconds=600)
    page = open_table(visit, match, ada)
    while take_turn(site, {"Ada": page}):
        pass
    page.reload()
    expect(page.locator("#talk li.MatchFinished")).to_be_attached()
    expect(page.locator("#missed")).to_be_hidden()


def test_a_removed_player_is_told_so_and_the_cost_of_more_than_the_talk_holds(site, visit):
    ada = site.register("Ada")
    match = site.start([ada], "pot", stake=7, bots=7, rounds=30, turn_seconds=600)
    site.suspend(ada)
    match = site.state(match)
    assert match["version"] > 700
    page = open_table(visit, match, ada)
    expect(page.locator("#standing")).to_contain_text("An operator removed you from this table")
    expect(page.locator("#missed")).to_contain_text("The clock played for you in 30 rounds")
    expect(page.locator("#missed")).to_contain_text(cost_in_words(site.balance(ada) - 10_000))
    assert_tells_each_round(page, gains_by_round(site, match, ada))
    expect(page.locator("#talk li")).to_have_count(500)
    watcher = visit(page.url)
    for each in (page, watcher, visit(f"{page.url}/replay")):
        expect(each.locator(".badge.removed")).to_have_count(1)
        expect(each.locator(".badge.left")).to_have_count(0)


def test_an_open_table_says_that_an_operator_removed_a_guest_or_the_host(site, visit):
    host, guest = site.players(2)
    match = site.act(site.create(host, stake=5, seats=3), "join", guest).ok()["match"]
    page = open_table(visit, match, guest)
    site.suspend(guest)
    expect(page.locator("#standing")).to_contain_text("An operator removed you from this table")
    site.suspend(host)
    expect(page.locator("#standing")).to_contain_text("an operator removed the host")


def test_a_no_show_is_not_said_to_have_left(site, visit):
    users = site.players(2)
    (match,) = tournaments.tables(tournaments.started(site, users, check_in_seconds=1))
    page = visit(f"/matches/{match['id']}", player=users[0])
    expect(page.locator("#standing")).to_contain_text("You did not sit down in time")
    expect(page.locator("#missed")).to_contain_text("The clock played for you in")
    expect(page.locator(".own .badge.absent")).to_be_visible()
    expect(page.locator("#stage")).not_to_contain_text(re.compile(r"left"))


@pytest.mark.parametrize("bots", [0, 1], ids=["it plays on", "it ends"])
def test_a_leavers_message_is_on_the_screen_and_has_the_focus(site, visit, bots):
    users = site.players(2 - bots)
    match = site.start(users, stake=10, bots=bots, rounds=7, turn_seconds=600)
    page = open_table(visit, match, users[0], show=True, **screen(390, 720))
    button(page, "Leave the table").scroll_into_view_if_needed()
    expect(page.locator("#dock")).not_to_be_in_viewport()
    press(page, "Leave the table")
    expect(page.locator("#standing")).to_contain_text("You have left")
    expect(page.locator("#standing")).to_be_in_viewport(ratio=1)
    expect(page.locator("#dock")).to_be_focused()
    assert out_of_view(page, [".own .badge.left"]) == []
