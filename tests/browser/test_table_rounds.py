"""What a table says about a round, and how its moves take taps and keys."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import button, press, tap_twice, type_in
from tests.browser.table import open_table, screen
from tests.support import tournaments

# Notes what the stage shows at each change, since a moment may pass before a test looks.
NOTE_MOMENTS = """() => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent);
  window.moments = [];
  new MutationObserver(() => moments.push({
    dock: texts("#dock")[0], lit: texts(".to-act .name").sort(), skip: texts("#skip").length,
  })).observe(document.querySelector("#stage"), {childList: true, subtree: true});
}"""
# Notes each element that gets the focus without a Tab, and whether the focus is ever lost.
NOTE_FOCUS = """() => {
  window.landings = new Set();
  let isTabbing = false;
  addEventListener("keydown", (event) => (isTabbing = event.key === "Tab"));
  addEventListener("keyup", () => (isTabbing = false));
  addEventListener("focusin", ({target}) => isTabbing || landings.add(target.value ?? target.id));
  new MutationObserver(() => document.activeElement === document.body && landings.add("lost"))
    .observe(document.querySelector("main"), {childList: true, subtree: true});
}"""


def as_if_just_now(route):
    """Dates the frames now, since the page skips the show of frames that come late."""
    frames = route.fetch().json()
    for frame in frames["items"]:
        frame["time"] = datetime.now(UTC).isoformat()
    route.fulfill(json=frames)


def test_a_shootout_has_its_moment_and_its_players_and_its_result_say_so(
    site, network, visit, inspect
):
    network.passes_sockets = False
    users = [site.register(name) for name in ("Ada", "Ben", "Cy")]
    match = site.start(users, "pot", stake=1, rounds=100, turn_seconds=600)
    while len(match["out"]) != 1:
        before, match = match, site.step(match, users)
    out = users[match["out"][0]]
    tied = [user for user in users if user != out]

    # Each page loads the state before the tie, so the throw that ties reaches it as news.
    pages = {}
    for user in (out, tied[0]):
        page = pages[user] = visit("/rules", player=user, show=True)
        page.route(f"**/v1/matches/{match['id']}", lambda route: route.fulfill(json=before))
        page.route("**/frames?*", as_if_just_now)
        page.add_init_script(f"addEventListener('DOMContentLoaded', {NOTE_MOMENTS})")
        page.goto(f"/matches/{match['id']}")
        expect(page.locator(".badge.tied")).to_have_count(2)
        expect(page.locator("#skip")).to_have_count(0)
        page.unroute_all(behavior="wait")
    for user, told in ((out, "You are out of this shootout"), (tied[0], "You are in the shootout")):
        moment = next(it for it in pages[user].evaluate("moments") if len(it["lit"]) == 2)
        assert (moment["lit"], moment["skip"]) == ([it.name for it in tied], 1)
        assert "tie for best" in moment["dock"]
        assert told in moment["dock"]
    expect(pages[tied[0]].locator("#dock")).to_contain_text(re.compile("You are in (a|the) shoot"))
    inspect(pages[out], "table-shootout")

    while match["round"] == before["round"]:
        match = site.step(match, users)
    expect(pages[out].locator("#result")).to_contain_text("tied for best. In their shootout,")
    expect(pages[out].locator(".badge.tied")).to_have_count(0)


def test_the_prompt_names_the_throw_to_beat_and_one_who_has_thrown_is_told_why_to_wait(site, visit):
    users = site.players(2)
    match = site.start(users, "pot", turn_seconds=600)
    first = users[match["turn"]["seat"]]
    match = site.act(match, "roll", first, until="result").ok()["match"]
    second = open_table(visit, match, users[match["turn"]["seat"]])
    expect(second.locator("#prompt")).to_contain_text(re.compile("[Bb]eats? the .+ that leads"))
    page = open_table(visit, match, first)
    expect(page.locator("#standing")).to_contain_text("Nobody has beaten your")


def test_a_player_is_told_that_the_bank_was_covered_before_their_turn(site, visit):
    users = site.players(3)
    match = site.start(users, "street", buy_in=100, turn_seconds=600)
    page = open_table(visit, match, users[(match["banker"] + 2) % 3])
    site.step(site.step(match, users), users)
    expect(page.locator("#standing")).to_contain_text("The bank was covered before your turn")


@pytest.mark.parametrize(("rules", "label"), [("pot", "Roll"), ("street", "Fade")])
def test_a_second_tap_on_a_move_does_not_land_on_skip(site, visit, rules, label):
    ada = site.register("Ada")
    cash = {"buy_in": 1000} if rules == "street" else {}
    match = site.start([ada], rules, bots=7, rounds=100, turn_seconds=600, **cash)
    while match["turn"]["action"] != label.lower():
        match = site.step(match, [ada])
    page = open_table(visit, match, ada, show=True, **screen(320, 568))
    # A moment now lasts until it is skipped.
    page.evaluate("""() => { const set = setTimeout;
      window.setTimeout = (run, ms) => set(run, ms > 600 && ms <= 2500 ? 600000 : ms) }""")
    move = button(page, label).bounding_box()
    while not page.locator("#skip").count():
        talk = page.locator("#talk li").count()
        tap_twice(page, label, 300)
        expect(page.locator("#talk li")).not_to_have_count(talk)
    skip = page.locator("#skip").bounding_box()
    assert skip["x"] + skip["width"] <= move["x"]
    page.mouse.click(move["x"] + 2, move["y"] + move["height"] / 2)
    expect(page.locator("#skip")).to_be_visible()


def tab_to(page, target):
    for _ in range(30):
        if target.evaluate("it => it === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("Tab does not reach it")


@pytest.mark.parametrize(
    ("rules", "options"), [("ny", {"stake": 10}), ("street", {"buy_in": 500, "rounds": 3})]
)
def test_a_whole_match_is_played_by_keyboard_with_the_show_on(site, visit, rules, options):
    ada = site.register("Ada")
    match = site.create(ada, rules, bots=1, turn_seconds=600, **options)
    page = open_table(visit, match, ada, show=True)
    tab_to(page, button(page, "Start"))
    page.evaluate(NOTE_FOCUS)
    main_button, pressed = page.locator("#actions form button").first, set()
    while True:
        expect(main_button).to_be_enabled(timeout=40_000)
        label, talk = main_button.inner_text(), page.locator("#talk li").count()
        if label == "Play again":
            break
        pressed.add(label)
        if label not in ("Start", "Roll"):
            page.keyboard.press("Enter")  # A key that was meant for Roll must not place a bet.
            tab_to(page, page.locator("#actions input"))
            page.keyboard.type("7")
        page.keyboard.press("Enter")
        expect(page.locator("#talk li")).not_to_have_count(talk)
    page.keyboard.press("Enter")
    expect(page.locator("#dock")).to_be_focused()
    # In `street`, the bot may keep the bank and decide every round before Ada gets a throw.
    assert set(page.evaluate("[...landings]")) == {"dock"} | (pressed & {"Roll"})
    events = site.all(f"/v1/matches/{match['id']}/events")
    if rules == "street":
        own = [it["data"] for it in events if it["actor"] == ada.id and "player" not in it["data"]]
        assert {it["amount"] for it in own if "amount" in it} == {7}
    assert (events[-1]["type"], len(site.all("/v1/matches"))) == ("MatchFinished", 1)
    tab_to(page, button(page, "Play again"))
    page.keyboard.press("Enter")
    expect(page).not_to_have_url(re.compile(match["id"]))


def test_the_focus_returns_to_the_dock_when_its_control_goes_away(site, visit):
    users = site.players(2)
    match = site.start(users, turn_seconds=600)
    page = open_table(visit, match, users[0])
    button(page, "Leave the table").focus()
    site.finish(match, users)
    expect(page.locator("#dock")).to_be_focused()


@pytest.mark.parametrize("status", ["open", "playing"])
def test_a_signed_out_device_signs_in_from_the_dock_and_stays_at_the_table(site, visit, status):
    ada = site.register("Ada")
    match = site.create(ada, bots=1, seats=3, turn_seconds=600)
    if status == "playing":
        match = site.act(match, "start", ada).ok()["match"]
    page = open_table(visit, match, **screen(320, 568))
    dock = page.locator("#dock")
    expect(button(dock, "Join")).to_have_count(int(status == "open"))
    expect(button(dock, "Sign in")).to_be_in_viewport(ratio=1)
    press(dock, "Sign in")
    type_in(page.get_by_role("dialog"), {"Sign-in link or code": ada.token})
    press(page.get_by_role("dialog"), "Sign in")
    expect(page.locator(".seat.own")).to_contain_text("Ada")
    expect(button(page, "Sign in")).to_have_count(0)


def test_a_final_names_its_cup_and_the_prizes(site, visit, inspect):
    users = [site.register(name) for name in ("Ada", "Ben")]
    cup = tournaments.started(site, users, entry_fee=100, runner_up_percent=25, turn_seconds=600)
    page = visit("/rules", player=users[0])
    while not cup["ended"]:
        match = tournaments.seated(site, tournaments.tables(cup)[0], users)
        page.goto(f"/matches/{match['id']}")
        expect(page.locator("#tournament")).to_have_text(
            "Final of Friday cup. The prize pool is 200 CC."
        )
        tournaments.rolled_out(site, match, users)
        cup = tournaments.advanced(site, cup)
    has_won = cup["champion"] == users[0].id
    own = "champion, with a prize of 150 CC" if has_won else "runner-up, with a prize of 50 CC"
    expect(page.locator("#tournament")).to_contain_text(f"You are the {own}")
    inspect(page, "table-final")
