"""Absence, invitations and an operator's cancellations, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import button, press, type_in
from tests.browser.lobby import go_to
from tests.browser.network import REPLY_CUT
from tests.support import tournaments
from tests.support.fault_injection import planted


@pytest.fixture
def site(serve):
    """A real server's clock cannot be frozen, so its least time for a sealed turn is shortened."""
    return serve(command=planted("from ceelo_es import limits; limits.SEALED_TURN_SECONDS = 10"))


@pytest.fixture
def seated(site, visit):
    """Ada's page, at a sealed table that Ben hosts by hand."""
    ada, ben = site.register("Ada"), site.register("Ben")
    page = visit(player=ada)

    def sit():
        table = site.create(ben, "pot", stake=5, rounds=3, turn_seconds=1, sealed=True)
        page.goto(f"/matches/{table['id']}")
        expect(page.locator("#prompt")).to_contain_text("15 CC, and a turn has 1 second.")
        press(page, "Join")
        expect(page.locator("#prompt")).to_contain_text("Waiting for the host")
        return table

    return page, ben, sit


def test_a_guest_who_wanders_off_before_the_start_is_warned_and_loses_nothing(
    site, seated, inspect
):
    page, ben, sit = seated
    table = sit()
    for page.agrees in (False, True):
        expect(page).to_have_url(re.compile("/matches/"))
        page.get_by_role("link", name="Matches").click()
    assert ["you are out of the match" in it for it in page.questions] == [True, True]
    expect(page.locator("#own")).to_contain_text("Ben, Ada")
    site.sit(table, "start", ben).ok()
    expect(page.locator("#own")).to_contain_text("or the match is cancelled")
    expect(page.locator("#purse")).to_contain_text("10,000 CC")
    page.goto(f"/matches/{table['id']}")
    expect(page.locator("#standing")).to_contain_text("so everyone is refunded")
    inspect(page, "table-not-ready")


@pytest.mark.parametrize(
    ("first", "said", "purse"),
    [(0, "You forfeited round 1", "9,995"), (1, "which cost you nothing", "10,000")],
)
def test_a_player_who_goes_after_the_ready_check_is_told_what_it_cost(
    site, seated, visit, inspect, first, said, purse
):
    page, ben, sit = seated
    page.expects_refusals = True
    page.route("**/reveal", lambda route: route.abort())
    while True:
        site.sit(table := sit(), "start", ben).ok()
        expect(page.locator("#talk li.RoundStarted")).to_be_attached()
        if (match := site.state(table))["first"] == first:
            break
    if first == 0:
        site.step(match, [ben])
    expect(page.locator("#standing")).to_contain_text(re.compile(f"{said}.*out of the match"))
    expect(page.locator("#purse")).to_contain_text(f"{purse} CC")
    expect(page.locator("#missed")).to_have_text(re.compile("lost 5 CC") if first == 0 else "")
    inspect(page, f"table-missed-{first}")
    desk = visit("/audit#settlements", staff=site.auditor)
    if first == 0:
        expect(desk.locator("main")).to_contain_text("by forfeit")


def test_a_lost_reply_to_the_ready_check_gives_one_answer(site, network, seated):
    page, ben, sit = seated
    table = sit()
    network.spoil("POST .*/ready", REPLY_CUT, times=2)
    site.sit(table, "start", ben).ok()
    expect(page.locator("#talk li.RoundStarted")).to_be_attached()
    expect(page.locator("#talk li.SeatReady")).to_have_count(1)
    expect(page.locator("#notices .warning")).to_have_count(0)


def test_a_guest_declines_and_blocks(site, visit, inspect):
    ada, pest = site.register("Ada"), site.register("Pest")
    match = site.create(pest, stake=5, guests=[ada.id])
    cup = tournaments.opened(site, [pest], guests=[ada.id], turn_seconds=7)
    page = visit("/matches", player=ada)
    page.locator("#invitations").get_by_role("link", name="Join").click()
    expect(page.locator("#terms")).to_contain_text("60 s a turn")
    inspect(page, "table-invited")
    press(page, "Decline")
    expect(page.locator("#hosting")).to_be_visible()
    go_to(page, "Matches")
    expect(page.locator("#invitations li")).to_have_count(1)
    page.locator("#invitations").get_by_role("link", name="Enter").click()
    expect(page.locator("#terms")).to_contain_text("7 s a turn")
    press(page, "Decline")
    expect(page.locator("#hosting")).to_be_visible()
    go_to(page, "Account")
    expect(page.locator("#blocks")).to_contain_text("You block nobody.")
    assert (site.state(match)["awaited"], tournaments.state(site, cup)["awaited"]) == ([], [])
    for label, said, status in (("Block", "You block Pest.", 403), ("Unblock", "nobody", 201)):
        type_in(page, {"Player to block or unblock": "pest"})
        press(page, label)
        expect(page.locator("#blocks")).to_contain_text(said)
        assert site.pay(pest, ada, 1).status == status
        inspect(page, f"lobby-{label.lower()}ed")


def test_an_operator_cancels_a_table_and_a_tournament_from_their_pages(site, visit, inspect):
    users = site.players(2)
    match = site.create(users[0], stake=5)
    cup = tournaments.started(site, users, entry_fee=50)
    for kind, it in (("matches", match), ("tournaments", cup)):
        page = visit(f"/{kind}/{it['id']}", staff=site.auditor)
        expect(page.locator("#terms")).to_contain_text("a turn")
        expect(page.get_by_text("Cancel as an operator")).to_have_count(0)
        page = visit(page.url, staff=site.operator)
        page.get_by_text("Cancel as an operator").click()
        type_in(page, {"Why it is cancelled": "Spam"})
        inspect(page, f"cancelling-{kind}")
        press(page, "Cancel and refund")
        expect(page.locator("#standing")).to_contain_text("an operator ordered it")
        expect(button(page, "Cancel and refund")).to_be_hidden()
    assert [site.balance(user) for user in users] == [10_000] * 2


def test_the_replay_says_when_the_server_could_have_chosen_the_dice(site, visit, inspect):
    users = site.players(1)
    match = site.finish(site.create(users[0], bots=1, auto_start=True, seed="early"), users)
    page = visit(f"/matches/{match['id']}/replay")
    expect(page.locator(".caveat")).to_contain_text("the server could have chosen the dice")
    inspect(page, "replay-caveat")
