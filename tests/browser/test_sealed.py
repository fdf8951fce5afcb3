"""Sealed matches in a browser, which signs and reveals unseen."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.accounts import evict_storage, session_row, wait_until
from tests.browser.interactions import (
    button,
    fault_beside,
    in_both_browsers,
    new_tab,
    press,
    state_of,
    take_turn,
    unfold,
)
from tests.browser.lobby import choose, go_to, open_news, play
from tests.browser.network import LOST, REPLY_CUT
from tests.support import sealing
from tests.support.client import mover
from tests.support.server import CEELO
from tests.support.tools import eventually

AUTOMATIC = ("ready", "reveal")
FORFEIT_WARNING = "your connection is lost, you are out of the match, and may forfeit one round"


def waited_for(site, page, holds):
    """The state, once this holds of it. The driver runs meanwhile, for a page's routes."""

    def look():
        page.wait_for_timeout(20)
        return holds(state := state_of(site, page)) and state

    return eventually(look)


def next_move(site, pages):
    """The state, once one of these pages has a button to press, or the match is over."""

    def is_due(state):
        turn = state["turn"]
        if turn is None:
            return state["ended"]
        return turn["action"] not in AUTOMATIC and state["seats"][turn["seat"]]["name"] in pages

    return waited_for(site, next(iter(pages.values())), is_due)


def play_out(site, pages):
    while not (state := next_move(site, pages))["ended"]:
        take_turn(site, pages)
    assert not {"SeatExcused", "SeatForfeited"} & {*types_of(site, state)}
    return state


def types_of(site, match):
    return [it["type"] for it in site.all(f"/v1/matches/{match['id']}/events", site.auditor)]


def sign_in_link(page):
    lobby = new_tab(page, "/account")
    link = lobby.get_by_label("Your sign-in link").last.input_value()
    lobby.close()
    return link


def open_link(page, link):
    """Opens a sign-in link, and then Account."""
    page.goto(link)
    expect(page.locator("#hosting")).to_be_visible()
    go_to(page, "Account")


@pytest.fixture
def terminal(site, tmp_path):
    started = []

    def start(*arguments):
        command = [*CEELO, "play", site.url, "--sign-in", tmp_path / "sign-in", *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        started.append(subprocess.Popen(command, text=True, **pipes))
        print("\n" * 300, file=started[-1].stdin, flush=True)
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def against_a_friend(site, visit):
    """Gives Ada's page when it is her turn to fade the bank of Ben, who signs by hand."""
    ada, ben = site.register("Ada"), site.register("Ben")
    page = visit(player=ada)

    def begin(**options):
        while True:
            table = site.create(ben, "street", buy_in=100, rounds=3, sealed=True, **options)
            page.goto(f"/matches/{table['id']}")
            press(page, "Join")
            expect(page.locator("#prompt")).to_contain_text("Waiting for the host")
            site.sit(table, "start", ben).ok()
            if (match := waited_for(site, page, lambda it: it["round"]))["banker"] == 0:
                site.act(match, "bank", ben, **sealing.moving(match, 50)).ok()
                expect(button(page, "Fade")).to_be_visible()
                return page, ada, ben
            # If the ready check had no reply yet, the next table would show a notice about it.
            wait_until(
                page, lambda: ".act." not in page.evaluate("Object.keys(localStorage).join()")
            )

    return begin


@pytest.mark.parametrize(
    ("rules", "engine"),
    [("street", "chromium"), ("street", "firefox"), ("ny", "chromium"), ("pot", "chromium")],
)
def test_two_browsers_and_a_terminal_finish_with_a_reload_in_mid_round(
    site, network, visit, terminal, inspect, rules
):
    ada = visit(player=site.register("Ada"))
    choose(ada, "Friends", {"Game": rules, "Seats": "3", "Rounds": "3", "Sealed": True})
    inspect(ada, "lobby-sealed")
    press(ada, "Open the table")
    ben = visit(ada.get_by_label("Invite link").input_value())
    expect(ben.locator("#prompt")).to_contain_text(FORFEIT_WARNING)
    ben.get_by_role("textbox", name="Your name").fill("Ben")
    inspect(ben, "table-sealed-open")
    press(ben, "Join")
    expect(ben.locator("#prompt")).to_contain_text("Waiting for the host")
    cy = terminal("--name", "Cy", "--match", state_of(site, ada)["id"])
    expect(ada.locator("#board")).to_contain_text("Cy")
    expect(ada.locator("#prompt")).to_contain_text(FORFEIT_WARNING)
    pages = {"Ada": ada, "Ben": ben}

    network.spoil("POST .*/reveal", LOST)
    press(ada, "Start")
    while not network.seen("POST .*/reveal"):
        turn = (state := state_of(site, ada))["turn"]
        if (
            turn
            and turn["action"] not in AUTOMATIC
            and state["seats"][turn["seat"]]["name"] in pages
        ):
            take_turn(site, pages)
        ada.wait_for_timeout(50)
    for page in pages.values():
        page.reload()
        expect(page.locator("#prompt")).to_contain_text("share of the dice")
    network.mend()
    next_move(site, pages)
    inspect(ada, f"table-sealed-{rules}")
    expect(ada.locator("#side-bets")).to_be_hidden()
    expect(ada.locator("#talk li.LinkRevealed").first).to_be_hidden()
    match = play_out(site, pages)

    said = cy.communicate(timeout=60)[0]
    assert (cy.returncode, "Verified on this computer" in said, "may forfeit" in said) == (
        0,
        True,
        True,
    ), said
    secrets = [sign_in_link(page).partition("&secret=")[2] for page in pages.values()]
    bundle = site.get(f"/v1/matches/{match['id']}/replay").text
    assert [len(it) for it in secrets] == [64, 64]
    assert not any(it in text for it in secrets for text in (bundle, *network.requests))
    ben.get_by_role("link", name="Replay").click()
    expect(ben.locator("#browser-check")).to_contain_text("players' shares, and every die agrees")
    expect(ben.locator("#seals li")).to_contain_text([seat["key"] for seat in match["seats"]])
    inspect(ben, "replay-sealed")


def test_a_rematch_of_a_private_table_is_one_press_each_and_keeps_the_keys(site, visit):
    users = {name: site.register(name) for name in ("Ada", "Ben")}
    table = site.create(
        users["Ada"], "pot", rounds=1, stake=5, sealed=True, private=True, guests=[users["Ben"].id]
    )
    pages = {name: visit(f"/matches/{table['id']}", player=it) for name, it in users.items()}
    press(pages["Ben"], "Join")
    press(pages["Ada"], "Start")
    first = play_out(site, pages)
    for page in (pages["Ben"], pages["Ada"]):
        page.expects_refusals = True
        press(page, "Play again")
        expect(page).not_to_have_url(re.compile(first["id"]))
    second = play_out(site, pages)
    keys = [{seat["name"]: seat["key"] for seat in it["seats"]} for it in (first, second)]
    assert (keys[0], second["rematch_of"]) == (keys[1], first["id"])


@in_both_browsers
def test_the_sign_in_link_carries_the_seat_to_another_browser_and_to_a_terminal(
    site, visit, terminal, against_a_friend
):
    first, ada, ben = against_a_friend()
    link, table = sign_in_link(first), first.url
    first.goto("/rules")
    second = visit(table, player=ada)
    expect(second.locator("#notices")).to_contain_text("lacks the secret")
    press(second, "Fade")
    expect(second.locator("#actions")).to_contain_text("lacks the secret")
    second.goto("/account")  # which makes a secret of its own, that has sealed nothing
    expect(second.get_by_label("Your sign-in link")).to_have_value(re.compile("&secret="))
    open_link(second, link)
    expect(second.get_by_label("Your sign-in link")).to_have_value(link)
    second.goto(table)
    press(second, "Fade")
    match = waited_for(site, second, lambda it: it["turn"]["seat"] == 0)
    assert (match["turn"]["action"], second.questions) == ("reveal", [])
    second.goto("/rules")
    third = terminal("--token", link, "--match", match["id"])
    while not (match := site.state(match))["ended"]:
        if match["turn"]["seat"] == 0:
            site.step(match, [ben])
        assert third.poll() in (None, 0), third.stdout.read()
    assert "Verified on this computer" in third.communicate(timeout=60)[0]
    assert not {"SeatExcused", "SeatForfeited"} & {*types_of(site, match)}


def test_a_secret_that_has_sealed_a_seat_is_replaced_only_on_the_players_word(against_a_friend):
    page, _, _ = against_a_friend()
    own = sign_in_link(page)
    other = own[:-64] + "ab" * 32
    for agrees, kept in ((False, own), (True, other)):
        page.agrees = agrees
        page.goto("/rules")
        with page.expect_event("dialog"):
            page.goto(other)
        expect(page.locator("#hosting")).to_be_visible()
        go_to(page, "Account")
        expect(page.locator("#account").get_by_label("Your sign-in link")).to_have_value(kept)
    page.goto("/rules")
    page.goto(own[:-1])
    expect(page.locator("#link-refusal")).to_contain_text("not complete")


def test_a_replaced_token_plays_on_in_the_browser_that_has_the_secret(site, against_a_friend):
    page, ada, _ = against_a_friend()
    page.expects_refusals, table = True, page.url
    page.goto("/rules")
    token = site.post(f"/v1/players/{ada.id}/token", site.operator).ok()["token"]
    page.goto(f"/#code={token}")
    expect(page.locator("#purse")).to_contain_text("Ada")
    page.goto(table)
    press(page, "Fade")
    assert waited_for(site, page, lambda it: it["turn"]["seat"] == 0)["seats"][1]["bet"] == 10


def test_two_tabs_and_lost_replies_give_one_fade_and_one_reveal(site, network, against_a_friend):
    page, _, _ = against_a_friend()
    tab = new_tab(page, page.url)
    expect(button(tab, "Fade")).to_be_visible()
    network.spoil("POST .*/(fade|reveal)", REPLY_CUT, times=3)
    press(page, "Fade")
    match = waited_for(site, page, lambda it: it["turn"]["seat"] == 0)
    for each in (page, tab):
        expect(each.locator("#prompt")).to_contain_text("Waiting for Ben's share")
        expect(each.locator("#notices .warning")).to_have_count(0)
    assert types_of(site, match)[-3:] == ["BetPlaced", "BetSigned", "LinkRevealed"]


def refusing(page, action):
    """As a server that reads a command and says that it failed. Gives the bodies."""
    bodies = []

    def refuse(route):
        bodies.append(route.request.post_data_json)
        problem = {"status": 422, "code": "invalid", "detail": "Try again."}
        route.fulfill(status=422, content_type="application/problem+json", json=problem)

    page.expects_refusals = True
    page.route(f"**/{action}", refuse)
    return bodies


def lying(page, edit_state=None, edit_events=None):
    def edited(edit):
        def answer(route):
            found = route.fetch().json()
            edit(found)
            route.fulfill(json=found)

        return answer

    if edit_state:
        page.route(re.compile("/v1/matches/[0-9a-f-]+$"), edited(edit_state))
    if edit_events:
        page.route(re.compile("/v1/.*/events"), edited(edit_events))


def stop_lying(page):
    # Without the wait, a request that a route still holds would be answered twice.
    page.unroute_all(behavior="wait")


def test_it_signs_one_amount_for_a_fade_even_after_a_reload(against_a_friend):
    page, _, _ = against_a_friend()
    sent = refusing(page, "fade")
    for amount, said in (("10", "Try again"), ("20", "signed for 10 CC"), ("10", "Try again")):
        page.reload()
        page.locator("#actions input").fill(amount)
        press(page, "Fade")
        expect(page.locator("#actions")).to_contain_text(said)
    assert [body["amount"] for body in sent] == [10, 10]


def test_a_server_that_asks_twice_with_other_bets_gets_one_link_even_after_a_reload(
    site, against_a_friend
):
    page, _, _ = against_a_friend()
    sent = refusing(page, "reveal")
    press(page, "Fade")
    expect(page.locator("#notices")).to_contain_text("was not given. Try again.")
    lying(page, lambda state: state.update(bank=100))
    page.reload()
    expect(page.locator("#notices")).to_contain_text("asks again for your share of round 1's dice")
    assert len(sent) == 1
    stop_lying(page)
    page.reload()
    waited_for(site, page, lambda it: it["turn"]["seat"] == 0)


def data_of(page, type, last=True):
    return [it for it in page["items"] if it["type"] == type][-1 if last else 0]["data"]


def unsigned(page):
    page["items"][-1]["type"] = "Nothing"


OTHER = "0" * 64
FALSE_TABLES = {
    "another digest": (lambda it: it.update(digest=OTHER), None, "differ in the terms"),
    "fewer rounds": (lambda it: it["options"].update(rounds=1), None, "differ in the terms"),
    "a later round": (lambda it: it.update(round=3), None, "differ in the round"),
    "a round left out": (
        lambda it: it.update(round=3),
        lambda it: data_of(it, "RoundStarted").update(round=3),
        "out of order",
    ),
    "another commitment": (
        lambda it: it.update(commitment=OTHER),
        lambda it: data_of(it, "MatchCreated").update(commitment=OTHER),
        "differ in the terms",
    ),
    "another's chain": (
        lambda it: it["seats"][0].update(chain=OTHER),
        lambda it: data_of(it, "SeatSealed").update(chain=OTHER),
        "seals are not those that you saw",
    ),
    "its own chain": (
        lambda it: it["seats"][1].update(chain=OTHER),
        lambda it: data_of(it, "SeatSealed", last=False).update(chain=OTHER),
        "not the one that you made",
    ),
    "a bet in the state": (lambda it: it["seats"][1].update(bet=50), None, "not one that you"),
    "a changed bet": (
        lambda it: it["seats"][1].update(bet=50),
        lambda it: data_of(it, "BetPlaced").update(amount=50),
        "not one that you",
    ),
    "an unsigned bet": (None, unsigned, "not one that you"),
}


def test_it_reveals_nothing_at_a_false_table(site, against_a_friend):
    page, _, _ = against_a_friend(turn_seconds=600)
    page.expects_refusals = True
    match = state_of(site, page)

    def cut_off_after_the_fade(route):
        # It asks nothing of the page, which may be on its way elsewhere.
        if site.state(match, site.auditor)["turn"]["action"] == "reveal":
            route.abort()
        else:
            route.continue_()

    page.route("**/v1/**/events*", cut_off_after_the_fade)
    press(page, "Fade")
    waited_for(site, page, lambda it: it["turn"]["action"] == "reveal")
    table = page.url
    for lie, (edit_state, edit_events, said) in FALSE_TABLES.items():
        page.goto("/rules")
        stop_lying(page)
        sent = refusing(page, "reveal")
        lying(page, edit_state, edit_events)
        page.goto(table)
        expect(page.locator("#notices"), lie).to_contain_text(re.compile(f"at fault: .*{said}"))
        assert sent == [], lie


@pytest.mark.parametrize(
    ("host", "script", "said"),
    [
        ("dice.test", "", "plain HTTP"),
        ("127.0.0.1", "SubtleCrypto.prototype.exportKey = () => Promise.reject()", "Ed25519"),
        ("127.0.0.1", "IDBFactory.prototype.open = null", "store what you sign"),
    ],
)
def test_a_browser_that_cannot_sign_says_so_before_the_player_sits(site, visit, host, script, said):
    table = site.create(site.register("Ben"), sealed=True)
    page = visit(host=host, player=site.register("Ada"))
    page.context.add_init_script(script or "null")
    page.reload()
    play(page, "Friends", {"Sealed": True})
    expect(fault_beside(page, "Sealed")).to_contain_text(said)
    page.goto(f"/matches/{table['id']}")
    expect(page.locator("#prompt")).to_contain_text(said)
    expect(button(page, "Join")).to_have_count(0)
    assert len(site.all("/v1/matches")) == 1


def test_the_replay_checks_the_links_of_a_match_with_leavers(site, visit):
    users = site.players(4)
    table = site.create(users[0], "pot", seats=4, rounds=3, stake=5, sealed=True)
    for user in users[1:]:
        site.sit(table, "join", user).ok()
    site.act(table, "leave", users.pop(1)).ok()
    match = site.ready(site.sit(table, "start", users[0]).ok()["match"], users)
    match = site.step(match, users)
    site.finish(site.act(match, "leave", mover(match, users)).ok()["match"], users)
    page = visit(f"/matches/{table['id']}/replay")
    expect(page.locator("#browser-check")).to_contain_text("every die agrees")
    expect(page.locator("#seals")).to_contain_text("forfeited 1 round")
    replay = site.get(f"/v1/matches/{table['id']}/replay").ok()
    revealed = next(it["event"] for it in replay["steps"] if it["event"]["type"] == "LinkRevealed")
    revealed["data"]["link"] = OTHER
    page.route("**/v1/matches/*/replay", lambda route: route.fulfill(json=replay))
    page.reload()
    expect(page.locator("#browser-check")).to_contain_text("not of the seat's chain")


def test_a_secret_on_one_device_brings_a_warning_until_its_link_is_kept(inspect, against_a_friend):
    page, _, _ = against_a_friend()
    open_news(page).filter(has_text="Save your sealed secret").get_by_role("link").click()
    unfold(page, "Show my sign-in link")
    expect(page.get_by_label("Your sign-in link")).to_have_value(re.compile("&secret="))
    inspect(page, "secret-warning")
    page.questions.clear()
    page.agrees = False
    press(page, "Sign out")
    wait_until(page, lambda: page.questions)
    press(page, "I have kept it")
    page.reload()
    press(page, "Sign out")
    wait_until(page, lambda: len(page.questions) == 2)
    assert ["in this browser only" in it for it in page.questions] == [True, False]
    expect(page.locator("#sign-in")).not_to_contain_text("Save your sealed secret")


def test_an_eviction_that_takes_a_needed_secret_is_explained(against_a_friend):
    page, _, _ = against_a_friend()
    link, table = sign_in_link(page), page.url
    evict_storage(page)
    expect(page.locator("#notices")).to_contain_text("your secret for sealed matches is gone")
    page.goto("/rules")
    open_link(page, link)
    expect(page.get_by_label("Your sign-in link")).to_have_value(link)
    page.goto(table)
    expect(button(page, "Fade")).to_be_visible()
    expect(page.locator("#notices")).to_be_empty()


def test_ending_a_link_brings_the_warning_about_the_secret_back(site, against_a_friend):
    page, ada, _ = against_a_friend()
    site.post("/v1/me/sessions", ada, {"device": "Sign-in link"}).ok()
    page.goto("/account")
    unfold(page, "Show my sign-in link")
    press(page, "I have kept it")
    press(session_row(page, "Sign-in link"), "End")
    expect(page.locator("#sessions li")).to_have_count(1)
    page.reload()
    expect(page.locator("#sign-in")).to_contain_text("Save your sealed secret")
