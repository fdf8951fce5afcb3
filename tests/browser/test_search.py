"""Finding things: in the lobby, the replay, the desk and the rules."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.browser.desk import open_view
from tests.browser.interactions import (
    fault_beside,
    go_back,
    in_full_chromium,
    in_two_locales,
    new_tab,
    press,
    state_of,
    type_in,
)
from tests.browser.lobby import choose, play
from tests.browser.network import REPLY_CUT
from tests.support import scenes
from tests.support.client import mover
from tests.support.tools import ROOT


def test_the_lobby_has_my_turns_first_and_all_my_past_matches(site, visit):
    users = ada, ben = site.register("Ada"), site.register("Ben")
    past = [site.play(users)["id"] for _ in range(25)]
    for who in (ada, ben):
        match = site.start(users, rounds=7, turn_seconds=600)
        while mover(match, users) != who:
            match = site.step(match, users)
    page = visit("/matches", player=ada)
    expect(page.locator("#own li")).to_have_text([re.compile("your turn"), re.compile("round")])
    for shown in (23, 25):
        page.locator("#past").get_by_role("button", name="More").click()
        expect(page.locator("#past li")).to_have_count(shown)
    links = page.locator("#past a").evaluate_all("(all) => all.map((it) => it.pathname)")
    assert links == [f"/matches/{id}/replay" for id in reversed(past)]


def test_the_lobby_has_every_open_table_with_its_free_seats(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    for _ in range(12):
        site.create(ada, seats=4, bots=1)
    site.act(site.create(ada), "join", ben).ok()
    page = visit()
    expect(page.locator("#open li").first).to_have_text(re.compile("Ada, Ben · full.*Watch"))
    expect(page.locator("#open li").last).to_have_text(re.compile("2 seats free.*Join"))
    page.locator("#open").get_by_role("button", name="More").click()
    expect(page.locator("#open li")).to_have_count(13)


def test_a_host_sees_the_buy_in_and_invites_by_name(site, visit):
    ada, ben = visit(player=site.register("Ada")), visit("/matches", player=site.register("Ben"))
    choose(ada, "Friends", {"Seats": "4", "Rounds": "7", "Stake": "1.000"})
    expect(ada.locator(".price")).to_contain_text(re.compile("21,000 CC.*holds only 10,000"))
    type_in(ada, {"Stake": "10", "Guests": "ben"})
    expect(ada.locator(".price")).to_contain_text("Buy-in: 210 CC")
    ada.get_by_label("Private").check()
    press(ada, "Open the table")
    assert state_of(site, ada)["options"]["buy_in"] == 210
    expect(ben.locator("#invitations")).to_contain_text("an invitation: a seat is kept for you")


def test_a_quick_match_takes_the_forms_terms(site, visit):
    site.quick_match(site.register(), "pot", stake=25, rounds=2).ok()
    page = visit(player=site.register())
    play(page, "Anyone", {"Game": "pot", "Ante": "25", "Rounds": "2"})
    assert state_of(site, page)["status"] == "playing"


def test_the_scoreboard_is_by_game_and_period_and_survives_a_reload(site, visit, network):
    site.play([site.register("Ada"), site.register("Ben")])
    site.play([site.register("Cy"), site.register("Dee")], "pot")
    page = visit("/rankings", timezone_id="Asia/Kolkata")
    type_in(page, {"Scores of": "pot", "Period": "day"})
    expect(page).to_have_url(re.compile(r"\?rules=pot&period=day"))
    for _ in ("as chosen", "and after a reload"):
        expect(page.locator("#scoreboard")).to_contain_text("Pot Cee-lo, since")
        assert network.seen("scoreboard.*rules=pot&since=[-0-9]+T18%3A30")
        expect(page.locator("#scoreboard")).not_to_contain_text("Ada")
        page.reload()


@in_two_locales
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])  # never one date
def test_times_are_local_and_whole(site, visit, locale, zone):
    ada = site.register()
    (row,) = site.all(f"/v1/players/{ada.id}/ledger", ada)
    then = datetime.fromisoformat(row["time"]).astimezone(ZoneInfo(zone))
    whole = {
        "en-US": f"{then:%b} {then.day}, {then:%Y, %-I:%M}",
        "de-DE": f"{then:%d.%m.%Y, %H:%M}",
    }
    expect(visit("/wallet", player=ada, timezone_id=zone).locator("#wallet time")).to_contain_text(
        whole[locale]
    )


def test_the_replays_address_follows_the_moment(site, visit):
    match = site.play(site.players(2), stake=10)
    page = visit(f"/matches/{match['id']}/replay")
    type_in(page, {"Go to": "2"})
    expect(page.locator("#says")).to_contain_text("Round 2:")
    press(page, "Forward")
    said, version = page.locator("#says").inner_text(), page.get_by_role("slider").input_value()
    expect(page).to_have_url(re.compile(rf"\?version={version}$"))
    page.reload()
    expect(page.locator("#says")).to_have_text(said)
    expect(page.locator("#moment")).to_contain_text(match["created"][:4])
    expect(page.locator("#dates")).to_contain_text(re.compile("Opened .*, ended "))


def test_a_private_replay_opens_for_a_friend_and_a_bettor(site, visit):
    users, wen = site.players(2), site.register("Wen")
    match = site.start(users, private=True, turn_seconds=600)
    invite = site.get(f"/v1/matches/{match['id']}/invite", users[0]).ok()["invite"]
    bet = {"seat": match["banker"], "on": "point", "amount": 10}
    site.post(f"/v1/matches/{match['id']}/side-bets?invite={invite}", wen, bet).ok()
    page = visit(f"/matches/{match['id']}/replay?version=5", player=users[0])
    expect(page.locator("#share")).to_contain_text("Whoever has this link can see all of it")
    friend = visit(page.get_by_label("Link to this moment").input_value())
    expect(friend.locator("#says")).to_have_text(page.locator("#says").inner_text())
    bettor = visit("/wallet", player=wen)
    bettor.get_by_role("link", name="side bet").click()
    expect(bettor.locator("#says")).to_contain_text("Wen puts 10")


@in_two_locales
@in_full_chromium
def test_the_desks_period_and_filters_survive_tabs_back_and_a_reload(site, visit, network):
    users = site.register("Ada"), site.register("Ben")
    site.play(users, stake=10)
    today = datetime.now(UTC).date()
    since, last, until = (str(today + timedelta(days)) for days in (-1, 1, 2))
    page = visit("/audit#ledger", staff=site.auditor)
    expect(page.locator("#asked")).to_contain_text("From the beginning to now")
    type_in(page, {"Player": "Ada", "Kind": "contest", "Since (UTC)": since, "Before (UTC)": until})
    network.spoil("/v1/audit/", REPLY_CUT, times=2)
    press(page, "Show")
    period = f"From the start of {since} to the end of {last} UTC."
    ledger = f"{period} Player: Ada. Kind: contest."
    expect(page.locator("#asked")).to_have_text(ledger)
    for name, asked in [
        ("Settlements", f"{period} Player: Ada."),
        ("Balances", f"At the end of {last} UTC."),
        ("Statement", period),
        ("Ledger", ledger),
    ]:
        open_view(page, name)
        expect(page.locator("#asked")).to_have_text(asked)
    page.reload()
    expect(page.locator("#asked")).to_have_text(ledger)
    expect(new_tab(page, page.url).locator("#asked")).to_have_text(ledger)
    type_in(page, {"Kind": "buy_in"})
    press(page, "Show")
    expect(page.locator("#asked")).to_contain_text("Kind: buy in")
    go_back(page)
    expect(page.locator("#asked")).to_have_text(ledger)
    page.locator("tbody a").first.click()
    expect(page.locator("#says")).not_to_be_empty()
    go_back(page)
    expect(page.locator("#asked")).to_have_text(ledger)
    open_view(page, "Balances")
    page.get_by_role("link", name="house").click()
    expect(page.locator("#asked")).to_have_text(f"{period} Account: house.")
    type_in(page, {"Account": "Ada wallet"})
    press(page, "Show")
    expect(page.locator("#totals")).to_contain_text(f"net +{site.balance(users[0]):,}.")
    type_in(page, {"Since (UTC)": until, "Before (UTC)": since})
    press(page, "Show")
    expect(fault_beside(page, "Before (UTC)")).to_have_text(
        "This must not be earlier than “Since”."
    )


def test_the_desk_totals_all_rows_or_says_that_it_has_not(site, visit):
    users = ada, ben = site.register("Ada"), site.register("Ben")
    site.play(users, stake=10, rounds=7)
    page = visit("/audit#settlements?player=Ada", staff=site.auditor)
    net = site.balance(ada) - 10_000
    expect(page.locator("#totals")).to_contain_text(re.compile(rf"All 7 rows.*net \+?{net}\."))
    for _ in range(1010):
        site.pay(ada, ben, 2).ok()
    page.goto("/audit#ledger?kind=transfer")
    expect(page.locator("#totals")).to_contain_text("Only the first 1,000 rows, of more: 2,000 CC")
    press(page, "Add up the rest")
    expect(page.locator("#totals")).to_contain_text("All 1,010 rows: 2,020 CC")
    press(page, "More")
    expect(page.locator("tbody tr")).to_have_count(50)
    open_view(page, "Balances")
    expect(page.locator("#totals")).to_contain_text("house -20,000, wallet 20,000. Together 0.")


def test_events_say_whom_they_were_about_and_filter_by_the_printed_name(site, visit):
    scenes.everything(site)
    page = visit("/audit#events?type=SuspensionChanged", staff=site.auditor)
    by, about = (page.locator(f"td[data-label={it}]") for it in ("By", "About"))
    expect(by).to_have_text(["Olu (staff)"] * 2)
    expect(about).to_have_text(["Evelyn", "Fay"])
    for boxes, cells, printed in [
        ({"Type": "", "By": "Olu (staff)"}, by, "Olu (staff)"),
        ({"By": "olu"}, by, "Olu (staff)"),
        ({"By": "Ada"}, by, "Ada"),
        ({"By": "bot"}, by, "bot"),
        ({"By": "", "About": "Evelyn"}, about, "Evelyn"),
        ({"About": "Temp (staff)"}, about, "Temp (staff)"),
    ]:
        type_in(page, boxes)
        press(page, "Show")
        expect(cells.first).to_have_text(printed)
        assert set(cells.all_inner_texts()) == {printed}
    page.goto("/audit#players?q=eve")
    expect(page.locator("tbody td")).to_contain_text(["Evelyn", "Eve"])


def test_the_rules_explain_the_banker_and_each_option_of_the_hosts_form(site, visit):
    page = visit(player=site.register())
    choose(page, "Friends", {"Seats": "2"})
    labels = set()
    for rules in ("ny", "street", "pot"):
        type_in(page.locator("#hosting"), {"Game": rules})
        labels |= set(page.locator("#hosting label").all_text_contents())
    page.locator("#hosting").get_by_role("link", name="rules").click()
    expect(page.locator("#banker")).to_contain_text("The banker throws first")
    assert len(labels) > 10
    expect(page.locator("#ny")).to_contain_text("Chinchiro")
    explained = page.locator("#options dt, #games dt").all_text_contents()
    assert labels <= set(explained)


def test_an_unknown_page_or_match_is_a_page(visit, inspect):
    page = visit("/rules")
    page.expects_refusals = True
    assert page.goto("/tables").status == 404
    expect(page.get_by_role("heading")).to_have_text("No such page")
    inspect(page, "missing")
    page.goto("/matches/nonsense")
    expect(page.locator("main")).to_contain_text("There is no match at this address")


def test_no_page_takes_a_player_for_a_man():
    files = [it for it in (ROOT / "api/web").rglob("*") if it.suffix in (".js", ".html")]
    assert len(files) > 20
    assert [it.name for it in files if re.search(r"\b([Hh]e|[Hh]i[sm])\b", it.read_text())] == []
