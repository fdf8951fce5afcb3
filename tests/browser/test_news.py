"""The news that every page shows a player."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accounts import wait_until
from tests.browser.interactions import button, in_full_chromium, new_tab, photograph, press
from tests.browser.lobby import news_bar, open_news
from tests.browser.table import open_table, screen
from tests.support import tournaments
from tests.support.client import mover

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = screen(375, 553)
NOTIFICATIONS = """async () => {
  const [worker] = await navigator.serviceWorker.getRegistrations();
  return (await worker?.getNotifications() ?? []).map((it) => [it.title, it.body, it.data]);
}"""


@pytest.fixture
def ada(site):
    return site.register("Ada")


@pytest.fixture
def ben(site):
    return site.register("Ben")


def give_turn(site, player, seconds=600):
    return site.start([player], bots=1, turn_seconds=seconds)


def rule_for(site, player, **ruling):
    """Opens a dispute for the player, rules on it, and returns its path in the API."""
    path = "/v1/disputes/" + site.post("/v1/disputes", player, {"reason": "?"}).ok()["id"]
    site.post(f"{path}/ruling", site.operator, {"note": "As explained.", **ruling}).ok()
    return path


def test_news_is_in_order_of_urgency_on_every_page(site, visit, ada, ben):
    give_turn(site, ada, 900)
    cup = tournaments.started(site, [ada, ben], check_in_seconds=600)
    sooner = give_turn(site, ada, 300)
    site.create(ben, guests=[ada.id])
    tournaments.opened(site, [ben], guests=[ada.id])
    rule_for(site, ada, decision="upheld", compensation=25)
    site.pay(ben, ada, 70).ok()
    site.pay(ada, ben, 1).ok()
    played = f"/matches/{site.play([ada, ben])['id']}"
    page = visit("/rules", player=ada)
    page.expects_refusals = True
    views = ("/", "/matches", "/tournaments", "/wallet", "/rankings", "/account", "/disputes")
    others = (played, f"{played}/replay", f"/tournaments/{cup['id']}", "/docs", "/audit", "/none")
    for path in (*views, *others, "/matches/none", "/rules"):
        page.goto(path)
        expect(page, path).to_have_title(re.compile(r"^● Your turn \(\+6\) · .*Ceelo"))
        expect(news_bar(page).get_by_role("link")).to_have_attribute(
            "href", f"/matches/{sooner['id']}"
        )
    expect(open_news(page)).to_contain_text(
        [
            "Your turn",
            "Your tournament match is ready.",
            "Your turn",
            "Ben invites you to a tournament.",
            "Ben invites you to a match.",
            "Your dispute is upheld. You were paid 25 CC.",
            "Ben paid you 70 CC.",
        ]
    )


@pytest.mark.parametrize("socket", [True, False], ids=["socket", "no socket"])
def test_news_comes_and_goes_while_the_rules_are_read(site, visit, network, ada, ben, socket):
    network.passes_sockets = socket
    page = visit("/rules", player=ada, **PHONE)
    page.locator("#options").scroll_into_view_if_needed()
    expect(page).to_have_title("Rules · Ceelo")
    match = site.create(ada, rounds=7, turn_seconds=600)
    site.act(match, "join", ben).ok()
    expect(news_bar(page)).to_contain_text("Your table is ready to start, with Ben.")
    match = site.act(match, "start", ada).ok()["match"]
    while mover(match, [ada, ben]) != ada:
        match = site.step(match, [ada, ben])
    expect(news_bar(page)).to_contain_text(re.compile("Your turn, until .*, against Ben."))
    expect(news_bar(page)).to_be_in_viewport(ratio=1)
    expect(page).to_have_title("● Your turn · Rules · Ceelo")
    site.finish(match, [ada, ben])
    expect(page).to_have_title("Rules · Ceelo")
    expect(news_bar(page)).to_be_empty()


def test_the_call_to_sit_down_is_whole_and_no_secret_is_on_screen(site, visit, ada, ben):
    page = visit(player=ada, **PHONE)
    page.evaluate("id => localStorage.setItem('ceelo.link-unkept', id)", ada.id)
    page.reload()
    expect(news_bar(page)).to_contain_text("Your password is a link.")
    expect(page).to_have_title("Ceelo")
    (match,) = tournaments.tables(tournaments.started(site, [ada, ben]))
    expect(button(page, "Sit down")).to_be_in_viewport(ratio=1)
    assert news_bar(page).locator("p").first.evaluate("it => it.scrollHeight <= it.clientHeight")
    assert ada.token not in page.content()
    photograph(page, "call-to-sit-down")
    press(page, "Sit down")
    expect(page).to_have_url(f"/matches/{match['id']}")


def test_a_suspension_leads_with_its_reason_until_it_is_lifted(site, visit, inspect, ada):
    users = [ada, *site.players(2)]
    site.start(users, rounds=7, turn_seconds=600)
    page = visit("/matches", player=ada, **PHONE)
    suspension = {"suspended": True, "memo": MARKUP}
    site.post(f"/v1/players/{ada.id}/suspension", site.operator, suspension).ok()
    said = f"You are suspended. The operator's reason: “{MARKUP}”"
    expect(news_bar(page)).to_contain_text(said)
    expect(news_bar(page)).to_be_in_viewport(ratio=1)
    expect(page).to_have_title("● Suspended · Matches · Ceelo")
    expect(page.locator("#own")).to_contain_text("the clock plays for you")
    news_bar(page).get_by_role("link", name="Appeal").click()
    expect(page.get_by_text(said)).to_be_in_viewport()
    expect(button(page, "Write an appeal")).to_be_in_viewport()
    inspect(page, "suspended")
    press(page, "Write an appeal")
    page.keyboard.type("It was not me.")
    press(page, "Open a dispute")
    expect(page.locator(".thread")).to_contain_text("It was not me.")
    site.suspend(ada, False)
    expect(page).to_have_title("Disputes · Ceelo")
    expect(page.locator("#sanctions")).to_be_empty()


def test_a_ruling_is_announced_and_its_compensation_leads_to_it(site, visit, ada):
    page = visit("/wallet", player=ada)
    path = rule_for(site, ada, decision="upheld", compensation=25)
    expect(news_bar(page)).to_contain_text("Your dispute is upheld. You were paid 25 CC.")
    page.get_by_role("link", name="compensation for your dispute").wait_for()
    assert path[-36:] not in page.locator("main").inner_text()
    page.get_by_role("link", name="compensation for your dispute").click()
    expect(page.locator("article:has(.thread)")).to_contain_text("As explained.")
    site.post(f"{path}/reopening", site.operator, {"note": "Wait."}).ok()
    expect(open_news(page)).to_contain_text(["An operator has reopened your dispute."])
    expect(page.locator("#news-count")).to_have_text("1")


def test_an_invitation_to_a_tournament_is_listed_with_the_others(site, visit, ada, ben):
    page = visit("/matches", player=ada)
    expect(page.locator("#own")).to_contain_text("You are not at any table.")
    expect(page.locator("#invited")).to_be_hidden()
    site.create(ben, guests=[ada.id])
    cup = tournaments.opened(site, [ben], guests=[ada.id])
    invitations = page.locator("#invitations li")
    expect(invitations).to_contain_text(["a seat is kept for you", "a place is kept for you"])
    expect(page.locator("#news-count")).to_have_text("2")
    tournaments.act(site, cup, "decline", ada).ok()
    expect(invitations).to_have_count(1)
    expect(page.locator("#news-count")).to_have_text("1")


def test_a_host_hears_that_a_rematch_was_declined_and_gets_the_cash_back(site, visit, ada, ben):
    ended = site.play([ada, ben], stake=10)
    before = site.balance(ada)
    rematch = site.act(ended, "rematch", ada).ok()["match"]
    page = visit("/matches", player=ada)
    site.act(rematch, "decline", ben).ok()
    said = "Your rematch was declined. The table still holds your 30 CC."
    expect(news_bar(page)).to_contain_text(said)
    expect(page.locator("#own")).to_contain_text("a rematch that was declined")
    news_bar(page).get_by_role("link").click()
    expect(page.locator(".seat.empty")).to_have_text("declined")
    press(page, "Cancel the match")
    expect(page).to_have_url("/")
    site.pay(ben, ada, 1).ok()
    expect(open_news(page)).to_have_text([re.compile("Ben paid you")])
    assert site.balance(ada) == before + 1


def test_a_host_is_called_to_start_a_tournament_that_is_full(site, visit, ada, ben):
    cup = tournaments.opened(site, [ada], places=2)
    page = visit("/rules", player=ada)
    expect(page.locator("#purse")).to_be_visible()
    tournaments.act(site, cup, "join", ben, seed="seed").ok()
    expect(news_bar(page)).to_contain_text("Your tournament is full")
    news_bar(page).get_by_role("link").click()
    expect(button(page, "Start the tournament")).to_be_visible()


def test_only_an_ending_that_was_not_seen_is_announced(site, visit, ada, ben):
    users = [ben, ada]
    site.play(users)  # This browser never showed it.
    watched, missed = (site.start(users, stake=10, turn_seconds=600) for _ in range(2))
    called_off = site.create(ben, stake=5, seats=3)
    site.sit(called_off, "join", ada).ok()
    page = open_table(visit, watched, ada)
    site.finish(watched, users)
    expect(button(page, "Play again")).to_be_visible()
    for match in (missed, called_off):
        page.goto(f"/matches/{match['id']}")
        expect(page.locator("#talk li.PlayerSeated")).to_have_count(2)
    page.goto("/rules")
    stack = site.finish(missed, users)["seats"][1]["stack"]
    site.act(called_off, "leave", ben).ok()
    rows = open_news(page)
    expect(rows).to_have_text(
        [
            re.compile("Your match with Ben was cancelled. You got back 30 CC."),
            re.compile(f"Your match with Ben ended while you were away. You got back {stack} CC"),
        ]
    )
    rows.last.get_by_role("link").click()
    expect(page).to_have_url(f"/matches/{missed['id']}")
    expect(page.locator("#news-count")).to_have_text("1")


def test_what_is_dismissed_stays_so_in_every_tab(site, visit, ada):
    payer = site.register(MARKUP)
    for amount in (1, 2, 3):
        site.pay(payer, ada, amount).ok()
    give_turn(site, ada)
    page = visit("/rules", player=ada)
    tab = new_tab(page, "/wallet")
    rows = open_news(page)
    expect(rows).to_contain_text(["Your turn", *(f"{MARKUP} paid you {n} CC" for n in (3, 2, 1))])
    rows.nth(1).get_by_role("button", name="Dismiss").press("Enter")
    expect(button(page, "Close")).to_be_focused()
    expect(tab.locator("#news-count")).to_have_text("3")
    press(page, "Dismiss all")
    site.pay(payer, ada, 4).ok()
    page.reload()
    expect(open_news(page)).to_have_text([re.compile("Your turn"), re.compile("paid you 4 CC")])


def test_a_table_shows_only_what_is_urgent_elsewhere(site, visit, ada, ben):
    page = visit(f"/matches/{give_turn(site, ada)['id']}", player=ada)
    site.pay(ben, ada, 5).ok()
    expect(page.locator("#news-count")).to_have_text("1")
    expect(page).to_have_title(re.compile(r"^● Your turn \(\+1\)"))
    expect(news_bar(page)).to_be_empty()
    other = give_turn(site, ada)
    news_bar(page).get_by_role("link", name="Play").click()
    expect(page).to_have_url(f"/matches/{other['id']}")


@in_full_chromium
def test_a_player_who_asks_is_notified_while_they_look_elsewhere(site, visit, ada, ben):
    page = visit("/rules", player=ada, permissions=["notifications"])
    site.pay(ben, ada, 1).ok()
    expect(open_news(page)).to_have_count(1)
    assert page.context.service_workers == []
    page.get_by_label("Notify me").check()
    wait_until(page, lambda: page.evaluate("localStorage['ceelo.notifications']"))
    with page.context.expect_event("serviceworker") as started:
        site.pay(ben, ada, 2).ok()
    worker = started.value
    worker.evaluate("addEventListener('message', ({data}) => (self.latest = data.show[0]?.body))")
    site.pay(ben, ada, 3).ok()
    wait_until(page, lambda: worker.evaluate("self.latest") == "Ben paid you 3 CC.")
    worker.evaluate("update({show: [], close: []})")  # This ends after the earlier updates.
    assert page.evaluate(NOTIFICATIONS) == []

    # Every page of a headless browser has the focus, so the worker is told that none is open.
    worker.evaluate("void (clients.matchAll = async () => [])")
    match = give_turn(site, ada)
    ((title, body, href),) = wait_until(page, lambda: page.evaluate(NOTIFICATIONS))
    assert (title, href) == ("Ceelo: Your turn", f"/matches/{match['id']}")
    assert body.endswith("(bot).")
    site.finish(match, [ada])
    wait_until(page, lambda: page.evaluate(NOTIFICATIONS) == [])


def test_a_browser_that_will_not_notify_says_so(visit, ada):
    page = visit(player=ada)
    open_news(page)
    page.get_by_label("Notify me").click()
    expect(page.get_by_role("dialog")).to_contain_text("The browser does not allow them.")
    expect(page.get_by_label("Notify me")).not_to_be_checked()
    page = visit(host="dice.test", player=ada)
    open_news(page)
    expect(page.get_by_role("dialog")).to_contain_text("cannot show notifications")
