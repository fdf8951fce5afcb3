import re
from itertools import chain

import pytest
from playwright.sync_api import expect

from ceelo_es.proof.verify import verify
from tests.browser.desk import GROUPS, disputed, open_view, page_of
from tests.browser.interactions import download, in_both_browsers, press, type_in
from tests.support import scenes

MARKUP = "<img src=x onerror=alert(1)>"


def test_every_page_is_accessible_and_fits_a_phone(site, visit, inspect):
    users, ny, _ = scenes.everything(site)
    ada, ben, cy, dee = users
    dispute = disputed(site, dee, "My side bet never paid.", match=ny["id"], round=2)
    street = site.start(users, "street", buy_in=500, rounds=20, turn_seconds=600)
    while street["point"] is None or street["round"] < 2:
        street = site.step(street, users)
    crowd = site.start([site.register("W" * 32), site.register("محمد"), cy, ben], bots=4, stake=10)
    pot = site.start([*users, *site.players(4)], "pot", stake=25, turn_seconds=600)
    roller = users[street["turn"]["seat"]]
    for path, player, ready, name in [
        ("/matches", None, "#tables li", "lobby-new"),
        ("/rules", None, "#rolls table", "rules"),
        ("/docs", None, ".opblock", "docs"),
        ("/audit", None, "#desk form", "audit-door"),
        (f"/matches/{street['id']}", roller, "#talk li", "table"),
        (f"/matches/{crowd['id']}", cy, "#talk li", "table-crowded"),
        (f"/matches/{pot['id']}", ada, "#talk li", "table-pot"),
        (f"/matches/{ny['id']}/replay?round=4", ada, "#browser-check", "replay"),
    ]:
        page = visit(path, player=player)
        page.wait_for_selector(ready)
        inspect(page, name)
    page = visit("/audit", staff=site.operator)
    for view in chain(*GROUPS.values()):
        open_view(page, view)
        expect(page.locator("#desk .refusal:visible")).to_have_count(0)
        inspect(page, f"audit-{view.lower()}")
    for path, ready, name in [
        (dispute, ".evidence", "dispute"),
        (page_of(ada), "#asked", "player"),
    ]:
        page.goto(path)
        page.wait_for_selector(ready)
        inspect(page, f"audit-one-{name}")


def test_the_inspection_catches_planted_faults(visit, inspect):
    page = visit("/rules")
    planted = page.evaluate_handle("document.body.appendChild(document.createElement('button'))")
    for width, fault in [(43, "<button"), (44, "button-name"), (500, "<= 360")]:
        planted.evaluate("(it, width) => (it.style.width = `${width}px`)", width)
        with pytest.raises(AssertionError, match=fault):
            inspect(page, "planted")


@in_both_browsers
def test_the_replay_steps_scrubs_plays_and_gives_a_bundle(site, visit):
    match = site.play(site.players(2), stake=10)
    steps = site.get(f"/v1/matches/{match['id']}/replay").ok()["steps"]
    page = visit(f"/matches/{match['id']}/replay?version=5")
    expect(page.locator("#says")).to_have_text(steps[4]["says"])
    expect(page.locator(".figures")).to_contain_text("1/3round0bank")
    page.get_by_role("button", name="Forward").click()
    expect(page.locator(".figures")).to_contain_text("10bank20pot")
    page.get_by_label("Version", exact=True).fill("2")
    expect(page.locator(".seat.empty")).to_have_count(1)
    expect(page).to_have_url(re.compile(r"\?version=2$"))
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".seat.empty")).to_have_count(0)
    key = page.locator("#verdict pre").inner_text().split()[-1]
    assert verify(download(page, "Download the bundle"), key)


@pytest.mark.parametrize(
    ("kind", "forge", "finding"),
    [
        ("DiceRolled", lambda d: {"dice": [d["dice"][0] % 6 + 1, *d["dice"][1:]]}, "seeds give"),
        ("RoundEnded", lambda d: {"server_seed": "00" * 32}, "not the one that the server"),
        ("RoundStarted", lambda d: {"banker": 1 - d["banker"]}, "the lot gives"),
    ],
)
def test_the_browser_catches_what_a_lying_server_calls_verified(site, visit, kind, forge, finding):
    path = f"/matches/{site.play(site.players(2))['id']}/replay"
    replay = site.get(f"/v1{path}").ok()
    event = next(step["event"] for step in replay["steps"] if step["event"]["type"] == kind)
    event["data"] |= forge(event["data"])
    page = visit("/rules")
    page.route(f"**/v1{path}", lambda route: route.fulfill(json=replay))
    page.goto(path)
    failed = f"own check failed. Version {event['version']}: .*{finding}"
    expect(page.locator("#browser-check")).to_contain_text(re.compile(failed))


def test_every_page_works_over_plain_http(site, visit):
    page = visit(host="dice.test", staff=site.auditor)
    assert page.evaluate("crypto.subtle") is None
    page.get_by_label("Your name").fill("Ada")
    page.get_by_role("button", name="Play a bot").click()
    page.locator("#invite").get_by_role("button", name="Copy").click()
    expect(page.locator("#extras")).to_contain_text("Selected")
    page.get_by_role("button", name="Roll").click()
    expect(page.locator("#talk")).to_contain_text("Ada rolls")
    page.get_by_role("link", name="Replay").click()
    expect(page.locator("#browser-check")).to_contain_text("could not check")
    expect(page.locator("#verdict")).to_contain_text("ceelo verify")
    for path, ready in (("/rules", "td"), ("/audit#ledger", "td"), ("/docs", ".opblock")):
        page.goto(path)
        expect(page.locator(ready).first).to_be_visible()


def test_names_and_memos_stay_text(site, visit):
    users = evil, ben = site.register(MARKUP), site.register()
    match = site.play(users, stake=5)
    site.post("/v1/transfers", evil, {"to": ben.id, "amount": 1, "memo": MARKUP}).ok()
    dispute = disputed(site, evil, MARKUP, match=match["id"], round=1)
    page, table = visit(player=ben, staff=site.auditor), f"/matches/{match['id']}"
    desk = "/audit#ledger", "/audit#disputes", dispute, page_of(evil)
    for path in ("/matches", "/wallet", "/rankings", table, f"{table}/replay", *desk):
        page.goto("/rules")  # or the view before would pass for the next
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)


@in_both_browsers
def test_the_desk_filters_exports_links_and_acts(site, visit):
    users = ada, _ = site.register("Ada"), site.register("Ben")
    match = site.play(users, stake=10)
    site.play(site.players(2))
    page = visit("/audit#settlements?player=ada", staff=site.operator)
    expect(page.locator("tbody tr")).to_have_count(3)
    assert download(page, "Export CSV").read_text("utf-8").count(match["id"]) == 3
    page.locator("tbody a").first.click()
    expect(page.locator("#steps li:has([aria-current])")).to_have_class("ContestSettled")

    page.goto("/audit#players?q=ad")
    page.locator("tbody a").click()
    before = site.balance(ada)
    for fields, button, outcome in [
        ({"Amount": "50", "Memo": "prize"}, "Grant", "Granted 50 CC to Ada."),
        ({"Amount": "20", "Memo": "too much"}, "Reclaim", f"Wallet{before + 30:,} CC"),
        ({"New name": "Adele"}, "Rename", "formerly Ada"),
        ({"Reason": "why not"}, "Suspend", "Suspended."),
        ({"Reason": "served"}, "Lift the suspension", "Lifted."),
        ({}, "Replace their token", "Their new sign-in link"),
    ]:
        type_in(page, fields)
        press(page, button)
        expect(page.locator("#desk")).to_contain_text(outcome)
    assert site.get("/v1/me", ada).status == 401


def test_a_route_can_be_tried_from_the_docs_page(visit):
    page = visit("/docs")
    page.locator(".opblock-summary-control", has_text="/v1/odds").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("2/81")


def test_the_docs_pages_example_opens_a_table(site, visit):
    page = visit("/docs")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(site.register().token)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.locator("#operations-play-create_match .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table .response-col_status").last).to_have_text("201")
