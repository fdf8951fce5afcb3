"""One press is one act, and the page tells the truth about it."""

import re
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.browser.desk import disputed, page_of
from tests.browser.interactions import (
    button,
    go_back,
    in_both_browsers,
    in_full_chromium,
    in_two_locales,
    new_tab,
    photograph,
    press,
    skip_hours,
    tap_twice,
    type_in,
)
from tests.browser.lobby import BUTTONS
from tests.browser.network import LOST, REPLY_CUT, REPLY_SWALLOWED
from tests.support.client import mover
from tests.support.tools import ROOT, eventually

NOT_KNOWN = "It is not known yet whether"


class Form(NamedTuple):
    """A form that is ready for its press, and the event of which that must cause one."""

    path: str
    label: str
    route: str
    event: str
    boxes: dict = {}  # noqa: RUF012


def table_of(match):
    return f"/matches/{match['id']}"


def with_ada_to(site, ada, ben, action):
    match = site.start([ada, ben], "street", buy_in=1000, rounds=50, turn_seconds=600)
    while (mover(match, [ada, ben]), match["turn"]["action"]) != (ada, action) or (
        action == "bank" and match["bank"]
    ):
        match = site.step(match, [ada, ben])
    return table_of(match)


def a_top_up(site, ada, ben):
    site.pay(ada, ben, 9900).ok()
    return Form("/wallet", "Daily top-up", "top-up", "CashCredited")


def a_ruling(site, ada, ben):
    path = disputed(site, ada, match=site.play([ada, ben])["id"], round=1)
    boxes = {"Note to the claimant": "Sorry.", "Decision": "upheld", "Compensation": "25"}
    return Form(path, "Rule", "ruling", "CashCredited", boxes)


def a_reversal(site, ada, ben):
    path = disputed(site, ada, transfer=site.pay(ada, ben, 500).ok()["id"])
    boxes = {"Why it is reversed": "A slip"}
    return Form(path, "Reverse", "reversal", "CashCredited", boxes)


def a_side_bet(site, ada, ben):
    match = site.start([ben, site.register()], turn_seconds=600)
    boxes = {"Bet that": f"{match['banker']} trips"}
    return Form(table_of(match), "Place the bet", "side-bets", "SideBetPlaced", boxes)


def a_leaving(site, ada, ben):
    match = site.act(site.create(ben, stake=10, seats=3), "join", ada).ok()["match"]
    return Form(table_of(match), "Leave the table", "leave", "CashedOut")


def a_new_match(opponent, route="matches", game="ny"):
    boxes = {"Game": game, opponent: True}
    return lambda *_: Form("/", BUTTONS[opponent], route, "MatchCreated", boxes)


def at_the_desk(label, route, event):
    boxes = {"Amount": "50", "Memo": "m"}
    return lambda _, ada, __: Form(page_of(ada), label, route, event, boxes)


PAYMENT = Form("/wallet", "Send", "transfers", "CashDebited", {"Pay (name)": "Ben", "Amount": "70"})
MOVES_CASH = {
    "pay": lambda *_: PAYMENT,
    "top up": a_top_up,
    "grant": at_the_desk("Grant", "grants", "CashCredited"),
    "reclaim": at_the_desk("Reclaim", "reclaims", "CashDebited"),
    "rule": a_ruling,
    "reverse": a_reversal,
    "side bet": a_side_bet,
    "open": a_new_match("Friends"),
    "bot": a_new_match("A bot"),
    "street bot": a_new_match("A bot", game="street"),
    "whoever comes": a_new_match("Anyone", "quick-match"),
    "join": lambda site, _, ben: Form(
        table_of(site.create(ben, stake=10, seats=3)), "Join", "join", "CashDebited"
    ),
    "start": lambda site, ada, _: Form(
        table_of(site.create(ada, stake=10, bots=1)), "Start", "start", "MatchStarted"
    ),
    "rematch": lambda site, *users: Form(
        table_of(site.play(users, stake=10)), "Play again", "rematch", "MatchCreated"
    ),
    "leave": a_leaving,
    "leave in play": lambda *at: Form(
        with_ada_to(*at, "roll"), "Leave the table", "leave", "PlayerLeft"
    ),
    "suspend": lambda _, ada, __: Form(
        page_of(ada), "Suspend", "suspension", "SuspensionChanged", {"Reason": "r"}
    ),
    "cancel": lambda site, ada, _: Form(
        table_of(site.create(ada, stake=10)), "Cancel the match", "leave", "CashedOut"
    ),
    "bank": lambda *at: Form(with_ada_to(*at, "bank"), "Post the bank", "bank", "BankPosted"),
    "fade": lambda *at: Form(with_ada_to(*at, "fade"), "Fade", "fade", "BetPlaced"),
    "pass": lambda *at: Form(with_ada_to(*at, "fade"), "Pass", "fade", "BetPlaced"),
    "roll": lambda *at: Form(with_ada_to(*at, "roll"), "Roll", "roll", "DiceRolled"),
}


def count(site, type):
    return len(site.all(f"/v1/audit/events?type={type}", site.auditor))


def events_since(site, size):
    return site.all("/v1/audit/events", site.auditor)[size:]


def ready(site, visit, make):
    """Gives the page with the form filled in, the form, and the size of the log."""
    ada, ben = site.register("Ada"), site.register("Ben")
    form = make(site, ada, ben)
    page = visit(form.path, player=ada, staff=site.operator)
    type_in(page, form.boxes)
    return page, form, len(events_since(site, 0))


def assert_happened_once(site, form, size):
    """A match with a bot is two commands: it is opened, and then started."""
    events = events_since(site, size)
    assert [event["type"] for event in events].count(form.event) == 1
    commands = {event["command"] for event in events}
    assert len(commands) <= (2 if "a bot" in form.label else 1)


@pytest.mark.parametrize("make", MOVES_CASH.values(), ids=MOVES_CASH)
def test_a_form_that_is_pressed_twice_acts_once(site, visit, network, make):
    page, form, size = ready(site, visit, make)
    tap_twice(page, form.label, 500)
    eventually(lambda: page.wait_for_timeout(20) or network.seen(f"POST .*/{form.route}"))
    page.wait_for_timeout(700)
    assert_happened_once(site, form, size)
    assert len(network.seen(rf"POST .*/{form.route}($|\?)")) == 1


@pytest.mark.parametrize("make", MOVES_CASH.values(), ids=MOVES_CASH)
def test_a_form_whose_reply_is_cut_acts_once_across_a_reload(site, visit, network, make):
    page, form, size = ready(site, visit, make)
    network.spoil(f"POST .*/{form.route}", REPLY_CUT)
    press(page, form.label)
    expect(page.locator("#notices")).to_contain_text(NOT_KNOWN)
    # The table's next frame may remove the button, so finding it and pressing it is one step.
    button(page, form.label).evaluate_all("buttons => buttons.forEach((it) => it.click())")
    page.reload()
    expect(page.locator("#notices")).to_contain_text(NOT_KNOWN)
    network.mend()
    expect(page.locator("#notices .success")).to_contain_text("went through.")
    assert_happened_once(site, form, size)
    assert page.evaluate("Object.keys(localStorage).filter((it) => it.includes('.act.'))") == []


@pytest.mark.quick
def test_only_the_one_module_sends_a_command():
    web = ROOT / "api/web"
    scripts = {it.relative_to(web).as_posix(): it.read_text() for it in web.rglob("*.js")}

    def having(pattern):
        return [name for name, text in scripts.items() if re.search(pattern, text)]

    assert having(r'"POST"|\bfetch\(') == ["client/src/http.js"]
    assert having(r"\bcommand: \{") == ["lib/commands.js"]
    assert having(r"client/src/(client|index|transport)\.js") == []


@in_both_browsers
@pytest.mark.parametrize(("gap", "delay"), [(100, 0), (500, 0), (500, 0.45), (100, 1)])
def test_a_payment_is_one_at_any_pace_of_taps_and_replies(site, visit, network, gap, delay):
    page, form, size = ready(site, visit, MOVES_CASH["pay"])
    network.delay_seconds = delay
    tap_twice(page, "Send", gap)
    expect(page.locator("#wallet")).to_contain_text("Sent 70 CC to Ben.")
    press(page, "Send")  # and a late third finds the amount gone
    expect(page.locator("#wallet")).to_contain_text("Fill this in.")
    assert_happened_once(site, form, size)


@in_two_locales
@pytest.mark.parametrize("fate", [LOST, REPLY_SWALLOWED], ids=["lost", "swallowed"])
def test_the_same_payment_from_a_second_tab_is_the_first_one(site, visit, network, fate):
    page, form, size = ready(site, visit, MOVES_CASH["pay"])
    network.spoil("POST", fate)
    press(page, "Send")
    expect(page.locator("#wallet")).to_contain_text("Not known yet")
    photograph(page, "not-known")
    tab = new_tab(page, "/wallet")
    expect(tab.locator("#notices")).to_contain_text(f"{NOT_KNOWN} your payment of 70 CC to Ben")
    type_in(tab, form.boxes)
    press(tab, "Send")
    expect(tab.locator("#wallet")).to_contain_text("Not known yet")
    network.mend()
    for each in (page, tab):
        expect(each.locator("#wallet")).to_contain_text("Sent 70 CC to Ben.")
    assert_happened_once(site, form, size)


@in_full_chromium
def test_a_refusal_that_one_page_has_told_is_not_undone_by_another(site, visit, network):
    page, _, _ = ready(site, visit, MOVES_CASH["pay"])
    type_in(page, {"Amount": "10,500"})
    network.spoil("POST", LOST)
    press(page, "Send")
    expect(page.locator("#notices")).to_contain_text(NOT_KNOWN)
    page.get_by_role("link", name="Rules", exact=True).click()
    expect(page.locator("#rolls td").first).to_be_visible()
    network.mend()
    expect(page.locator("#notices")).to_contain_text("to Ben did not go through. That needs 10,500")
    ada = site.get("/v1/players?name=Ada").ok()["items"][0]
    site.post("/v1/grants", site.operator, {"to": ada["id"], "amount": 5000, "memo": "m"}).ok()
    go_back(page)
    expect(page.locator("#wallet")).to_contain_text("That needs 10,500")
    assert count(site, "CashDebited") == 0


@pytest.mark.parametrize("hours", [1, 48])
def test_an_old_act_waits_for_the_players_word(site, visit, network, hours):
    page, form, size = ready(site, visit, MOVES_CASH["pay"])
    network.spoil("POST", LOST)
    press(page, "Send")
    expect(page.locator("#notices")).to_contain_text(NOT_KNOWN)
    page.goto("/static/icon.svg")
    skip_hours(page, hours)
    page.reload()  # by when any last try of the page before has met its fate
    network.mend()
    page.goto("/")
    expect(page.locator("#notices")).to_contain_text("It is not known whether your payment")
    assert count(site, form.event) == 0
    if hours == 48:  # the server may have forgotten its key
        expect(button(page, "Send it again")).to_have_count(0)
        press(page, "Forget it")
        expect(page.locator("#notices")).to_be_empty()
    else:
        press(page, "Send it again")
        expect(page.locator("#notices")).to_contain_text("went through")
        assert_happened_once(site, form, size)


def test_a_registration_whose_reply_is_cut_keeps_its_account(site, visit, network):
    page = visit()
    network.spoil("POST", REPLY_CUT)
    type_in(page, {"Your name": "Ada"})
    tap_twice(page, "Just register", 200)
    expect(page.locator("#notices")).to_contain_text(NOT_KNOWN)
    page.reload()
    network.mend()
    expect(page.locator("#purse")).to_have_text("Ada 10,000 CC")
    assert count(site, "PlayerRegistered") == 1


def test_a_failed_read_after_a_command_is_no_failed_command(site, visit, network):
    ada = site.register("Ada")
    page = visit(page_of(ada), staff=site.operator)
    expect(page.locator("#answer")).to_contain_text("10,000")
    network.spoil("GET /v1/", LOST)
    page.get_by_label("Unlink their providers").check()
    with page.expect_request("**/token") as sent:
        press(page, "Replace their token")
    assert sent.value.post_data_json == {"unlink": True}
    link = page.get_by_label("Their new sign-in link").input_value()
    assert site.balance(ada._replace(token=re.search("#code=([^&]+)", link)[1])) == 10_000

    network.mend()
    users = site.players(2)
    match = site.start(users, turn_seconds=600)
    network.passes_sockets = False
    page = visit(table_of(match), player=mover(match, users))
    expect(page.locator("#talk li")).to_have_count(match["version"])
    network.spoil("GET /v1/", LOST)
    press(page, "Roll")
    expect(page.locator(".thrower")).to_have_text("you threw")


def test_a_replaced_token_is_shown_though_its_reply_was_cut(site, visit, network):
    ada = site.register("Ada")
    page = visit(page_of(ada), staff=site.operator)
    network.spoil("POST", REPLY_CUT)
    press(page, "Replace their token")
    expect(page.locator("#notices")).to_contain_text(NOT_KNOWN)
    page.reload()
    network.mend()
    link = page.get_by_label("Its sign-in link").input_value()
    assert site.balance(ada._replace(token=re.search("#code=([^&]+)", link)[1])) == 10_000
    assert count(site, "TokenReplaced") == 1


def test_enter_neither_grants_nor_reclaims(site, visit):
    page, _, size = ready(site, visit, MOVES_CASH["reclaim"])
    expect(button(page, "Grant")).to_be_enabled()
    page.get_by_label("Amount").press("Enter")
    expect(page.locator("#desk")).to_contain_text("Press “Grant” or “Reclaim”.")
    assert events_since(site, size) == []


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (
            a_ruling,
            "Uphold Ada's dispute about round 1? The house pays them 25 CC.",
        ),
        (a_reversal, "Reverse the payment of 500 CC from Ada to Ben?"),
        (MOVES_CASH["cancel"], "cancels the match for everyone at the table"),
        (at_the_desk("Replace their token", "token", "TokenReplaced"), "signed out everywhere"),
        (MOVES_CASH["suspend"], "leave every"),
    ],
    ids=["rule", "reverse", "cancel", "replace", "suspend"],
)
def test_what_cannot_be_undone_is_confirmed_first(site, visit, make, said):
    page, form, size = ready(site, visit, make)
    page.agrees = False
    press(page, form.label)
    expect(button(page, form.label)).to_be_enabled()
    assert said in page.questions[0]
    assert events_since(site, size) == []


@pytest.mark.parametrize("label", ["Grant", "Replace their token"])
@pytest.mark.parametrize("how", ["cut", "slow"])
def test_an_outcome_is_told_though_its_form_has_gone(site, visit, network, label, how):
    page, _, _ = ready(site, visit, MOVES_CASH["grant"])
    network.delay_seconds = 1
    if how == "cut":
        network.spoil("POST", REPLY_CUT, times=3)
    press(page, label)
    page.get_by_role("link", name="Their events").click()
    expect(page.locator("#notices .success")).to_contain_text("went through.")
    assert page.get_by_label("Its sign-in link").count() == (label != "Grant")


def test_a_refusal_is_told_though_the_table_has_moved_on(site, visit, network):
    users = site.players(2)
    match = site.start(users, "street", buy_in=100, turn_seconds=600)
    page = visit(table_of(match), player=mover(match, users))
    network.spoil("POST", LOST)
    press(page, "Post the bank")
    site.step(match, users)
    expect(page.locator("#prompt")).to_contain_text("to fade")
    network.mend()
    expect(page.locator("#notices")).to_contain_text("did not go through. It is not your turn.")


def test_a_page_that_has_given_up_asking_sends_only_the_same_act_again(site, visit, network):
    page, form, size = ready(site, visit, MOVES_CASH["pay"])
    network.spoil("POST", REPLY_CUT)
    press(page, "Send")
    expect(page.locator("#notices")).to_contain_text(NOT_KNOWN)
    skip_hours(page, 1)
    expect(button(page, "Send it again")).to_be_visible()
    expect(page.get_by_label("Amount")).to_have_value("")
    network.mend()
    for each in (new_tab(page, "/wallet"), page):
        press(each, "Send it again")
        expect(each.locator("#notices")).to_contain_text("70 CC to Ben went through.")
    assert_happened_once(site, form, size)
