"""A table that tells the story."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import (
    button,
    new_tab,
    photograph,
    press,
    state_of,
    take_turn,
    type_in,
)
from tests.browser.lobby import play
from tests.browser.network import REPLY_CUT
from tests.browser.table import out_of_view
from tests.support.client import mover
from tests.support.tools import eventually

SIZES = [(390, 720), (360, 640), (1366, 650)]
CASH = {"ny": {"stake": 10, "rounds": 7}, "street": {"buy_in": 1000}, "pot": {"stake": 25}}
# Notes every prompt, since one may be shown too briefly for a test to see it.
NOTE_PROMPTS = """window.prompts = [];
new MutationObserver(() => prompts.push(document.querySelector("#prompt")?.textContent))
  .observe(document, {childList: true, characterData: true, subtree: true});"""
# Notes what the table shows whenever the bowl is thrown into, or a gain appears.
NOTE_MOMENTS = """() => {
  const text = (selector) => document.querySelector(selector)?.textContent;
  window.moments = [];
  const thrown = (change) => [...change.addedNodes].some((node) => node.matches?.(".thrown"));
  new MutationObserver((changes) => moments.push({
    thrown: changes.some(thrown),
    dice: document.querySelector(".bowl .dice").ariaLabel,
    lit: text(".to-act .name"), prompt: text("#prompt"), result: text("#result"),
    seats: Object.fromEntries([...document.querySelectorAll(".seat")].map((seat) => [
      seat.querySelector(".name").textContent,
      [seat.querySelector("b").textContent, seat.querySelector(".gain")?.textContent]])),
  })).observe(document.querySelector("#board"), {childList: true, subtree: true});
}"""


def events_of(site, match, after=0):
    return site.all(f"/v1/matches/{match['id']}/events?after={after}", site.auditor)


def roll_until_bots_throw(site, page, user, match):
    """Gives the state after the first command in which bots throw twice, and its events."""
    while True:
        expect(button(page, "Roll")).to_be_visible()
        page.evaluate("moments.length = 0")
        before, match = match, site.step(match, [user])
        events = events_of(site, match, before["version"])
        if sum(it["type"] == "DiceRolled" and it["actor"] == "bot" for it in events) > 1:
            return match, events
        expect(page.locator("#talk li")).to_have_count(match["version"])


@pytest.mark.parametrize("rules", CASH)
@pytest.mark.parametrize("seats", [2, 8])
def test_the_move_the_clock_ones_seat_and_the_result_are_in_view(site, visit, rules, seats):
    me, long_named = site.register("Ada"), site.register("W" * 32 if seats > 2 else "Ben")
    users = [me, long_named]
    match = site.start(users, rules, bots=seats - 2, turn_seconds=600, **CASH[rules])
    action = "fade" if rules == "street" else "roll"
    while match["round"] < 2 or (mover(match, users), match["turn"]["action"]) != (me, action):
        match = site.step(match, users)
    page = visit(f"/matches/{match['id']}", player=me)
    page.evaluate("id => localStorage.setItem('ceelo.link-unkept', id)", me.id)  # the tallest
    page.reload()
    expect(page.locator("#result")).to_contain_text(re.compile(r"Round \d+: .+"))
    expect(page.locator("#actions button").first).to_be_enabled()
    expect(page).to_have_title(re.compile("^● Your turn"))
    needed = ["#prompt", "#actions button", "#clock", ".seat.own", "#result", ".bowl", ".figures"]
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_timeout(100)
        photograph(page, f"view-{rules}-{seats}-{width}")
        assert out_of_view(page, needed) == [], (width, height)
    page.set_viewport_size({"width": 360, "height": 300})
    assert "#actions button" in out_of_view(page, needed)  # the check can fail


@pytest.mark.parametrize(("locale", "socket"), [("en-US", True), ("de-DE", False)])
def test_each_throw_is_shown_as_its_throwers_with_what_it_won(site, visit, network, socket):
    network.passes_sockets = socket
    network.spoil("/frames", REPLY_CUT, times=3)
    ada = site.register("Ada")
    match = site.start([ada], "pot", stake=10, bots=2, rounds=20, turn_seconds=600)
    page = visit(f"/matches/{match['id']}", player=ada, show=True)
    expect(page.locator("#talk li")).to_have_count(match["version"])
    page.evaluate(NOTE_MOMENTS)
    names, won = [seat["name"] for seat in match["seats"]], None
    while not won:
        match, events = roll_until_bots_throw(site, page, ada, match)
        expect(button(page, "Skip to your turn")).to_be_visible()
        expect(page).to_have_title(re.compile("^● Your turn"))
        expect(button(page, "Roll")).to_be_visible(timeout=40_000)
        moments = page.evaluate("moments")
        throws = [it["data"] for it in events if it["type"] == "DiceRolled"]
        assert [(it["lit"], it["dice"]) for it in moments if it["thrown"]] == [
            (names[it["seat"]], "-".join(map(str, it["dice"]))) for it in throws
        ]
        assert all(it["prompt"].startswith(f"{it['lit']} rolls") for it in moments if it["thrown"])
        won = next((it["data"] for it in events if it["type"] == "PotWon"), None)
    shown = next(it for it in moments if "takes the pot of 30" in it["result"] and not it["lit"])
    gains = {name: gain for name, (_, gain) in shown["seats"].items()}
    assert gains == {name: "+20" if name == names[won["seat"]] else "-10" for name in names}


def test_the_show_can_be_skipped_and_never_costs_a_turn(site, visit):
    ada = site.register("Ada")
    match = site.start([ada], "pot", bots=7, rounds=20, turn_seconds=600)
    page = visit(f"/matches/{match['id']}", player=ada, show=True)
    page.evaluate(NOTE_MOMENTS)
    match, _ = roll_until_bots_throw(site, page, ada, match)
    press(page, "Skip to your turn")
    assert page.locator("#talk li").count() == match["version"]
    assert button(page, "Roll").is_visible()

    quick = site.create(ada, "pot", seats=8, bots=7, rounds=20, turn_seconds=8)
    page.goto(f"/matches/{quick['id']}")
    press(page, "Start")
    while state_of(site, page)["round"] < 3:  # the whole show would take some 15 s a round
        press(page, "Roll")
    assert "clock" not in {it["actor"] for it in events_of(site, quick)}


def test_a_bot_that_throws_first_is_seen_to(site, visit):
    page = visit(player=site.register("Ada"), show=True)
    page.add_init_script(NOTE_PROMPTS)
    for _ in range(20):
        play(page, "A bot", {"Game": "pot"})
        expect(page.locator("#talk li.RoundStarted")).to_have_count(1)
        if state_of(site, page)["first"] == 1:
            break
        page.goto("/")
    eventually(lambda: "(bot) rolls" in page.evaluate("prompts.join()"))


@pytest.mark.parametrize("rules", ["ny", "street"])
def test_a_leaver_is_told_what_is_at_risk_and_when_the_rest_comes_back(site, visit, rules):
    users = site.players(3)
    match = site.start(users, rules, turn_seconds=600, **CASH[rules])
    while match["turn"]["action"] != "roll" or match["bank"] < 10:
        match = site.step(match, users)
    leaver = next(seat for seat in match["seats"] if seat["bet"])
    user = next(it for it in users if it.id == leaver["player"])
    page = visit(f"/matches/{match['id']}", player=user)
    risk = {
        "ny": "end of the match, so your 140 CC at this table stays at risk",
        "street": "end of this round. Your bet of 10 CC stays at risk",
    }[rules]
    page.agrees = False
    press(page, "Leave the table")
    assert risk in page.questions[0]
    assert not site.state(match)["seats"][leaver["seat"]]["left"]
    page.agrees = True
    press(page, "Leave the table")
    expect(page.locator("#standing")).to_contain_text(risk)
    expect(page.locator(".own .badge.left")).to_be_visible()
    assert not site.state(match)["seats"][leaver["seat"]]["cashed_out"]
    match = site.state(match)
    while match["round"] == 1:
        match = site.step(match, users)
    if rules == "street":
        back = match["seats"][leaver["seat"]]["stack"]
        expect(page.locator("#standing")).to_contain_text(f"{back:,} CC went to your wallet")
        expect(page.locator("#purse")).to_contain_text(f"{9000 + back:,} CC")


def test_a_side_bet_shows_its_payout_a_change_of_odds_and_its_end(site, visit):
    users, wen = site.players(2), site.register("Wen")
    page = visit(player=wen)
    while True:  # until the banker sets a point, which changes the challenger's odds
        match = site.start(users, turn_seconds=600)
        page.goto(f"/matches/{match['id']}")
        type_in(page, {"Bet that": f"{match['banker']} trips", "Amount": "1.000"})
        expect(page.locator("#side-bets")).to_contain_text("If it wins you get 18,000 CC")
        type_in(page, {"Bet that": f"{1 - match['banker']} wins", "Amount": "100"})
        expect(page.locator("#side-bets")).to_contain_text("you get 205 CC")
        while match["round"] == 1 and not match["point"]:
            match = site.step(match, users)
        if match["round"] == 1:
            break
    expect(page.locator("#side-bets")).to_contain_text("The odds have changed from 307 to 291 to")
    promised = int(re.search(r"get ([\d,]+) CC", page.locator(".price").inner_text())[1])
    press(page, "Place the bet")
    expect(page.locator("#open-bets")).to_contain_text("Open: 100 CC that")
    site.finish(site.state(match), users)
    (bet,) = site.all(f"/v1/players/{wen.id}/side-bets", wen)
    told = {"won": f"paying {promised} in all", "lost": "loses:", "refunded": "is refunded"}
    expect(page.locator("#ended-bets")).to_contain_text(told[bet["status"]])
    expect(page.locator("#open-bets li")).to_have_count(0)


def test_a_seat_with_no_cash_is_marked_out(site, visit):
    users = site.players(3)
    while True:
        match = site.start(users, "street", buy_in=10, rounds=100, turn_seconds=600)
        while match["turn"] and not match["out"]:
            match = site.step(match, users)
        if match["turn"]:
            break
    broke = next(it for it in users if it.id == match["seats"][match["out"][0]]["player"])
    page = visit(f"/matches/{match['id']}", player=broke)
    expect(page.locator(".badge.out")).to_have_count(1)
    expect(page.locator(".own .badge.out")).to_be_visible()
    expect(page.locator("#standing")).to_contain_text("You are out")


def test_a_right_to_left_name_does_not_reorder_its_sentence(site, visit):
    users = [site.register("محمد"), site.register("שרה")]
    match = site.play(users, stake=10, rounds=7)
    page = visit(f"/matches/{match['id']}", viewport={"width": 1900, "height": 900})
    page.evaluate("document.querySelector('#talk').style.whiteSpace = 'nowrap'")
    expect(page.locator("#talk li")).to_have_count(match["version"])
    # Where each character that is no part of a name is drawn, in the order written.
    jumbled = """() => [...document.querySelectorAll("#talk li")].filter(({firstChild: text}) => {
      const lefts = [...text.data.matchAll(/[!-~]/g)].map(({index}) => {
        const range = new Range();
        range.setStart(text, index), range.setEnd(text, index + 1);
        return range.getBoundingClientRect().left;
      });
      return lefts.some((left, n) => left < lefts[n - 1]);
    }).length"""
    assert page.evaluate(jumbled) == 0
    page.evaluate(r"""document.querySelectorAll("#talk li").forEach(
      (it) => (it.textContent = it.textContent.replace(/[\u2068\u2069]/g, "")))""")
    assert page.evaluate(jumbled) > 0  # the check can fail


def test_the_title_marks_ones_turn_in_every_tab(site, visit):
    ada = site.register("Ada")
    match = site.start([ada], bots=1, turn_seconds=600)
    table = visit(f"/matches/{match['id']}", player=ada)
    lobby = new_tab(table, "/")
    expect(table).to_have_title("● Your turn · Ceelo NY · Ceelo")
    expect(lobby).to_have_title("● Your turn · Ceelo")
    while take_turn(site, {"Ada": table}):
        pass
    expect(table).to_have_title("Ceelo NY · Ceelo")
    expect(lobby).to_have_title("Ceelo")


def test_a_name_that_is_being_typed_survives_another_players_joining(site, visit):
    match = site.create(site.register(), seats=4)
    page = visit(f"/matches/{match['id']}")
    page.locator("#actions").get_by_label("Your name").fill("Ad")
    joined = site.act(match, "join", site.register()).ok()["match"]
    expect(page.locator("#talk li")).to_have_count(joined["version"])
    expect(page.locator("#actions").get_by_label("Your name")).to_have_value("Ad")


def test_a_players_invite_link_is_to_the_public_address(serve, launch):
    server = serve(None, "--public-url", "https://dice.example")
    ada, page = server.register(), launch("chromium").new_page()
    match = server.create(ada)
    page.goto(f"{server.url}/#code={ada.token}")
    expect(page.locator("#purse")).to_contain_text(ada.name)
    page.goto(f"{server.url}/matches/{match['id']}")
    expect(page.get_by_label("Invite link")).to_have_value(
        f"https://dice.example/matches/{match['id']}"
    )
    page.close()


@pytest.mark.parametrize(("motion", "animation"), [("no-preference", "tumble"), ("reduce", "none")])
def test_less_motion_stills_the_dice_and_turns_the_show_off(site, visit, motion, animation):
    page = visit(reduced_motion=motion)
    expect(page.locator(".bowl .die").first).to_have_css("animation-name", animation)
    page.evaluate("localStorage.removeItem('ceelo.show')")
    page.goto(f"/matches/{site.create(site.register())['id']}")
    expect(page.get_by_label("Show the throws one by one")).to_be_checked(
        checked=motion != "reduce"
    )
