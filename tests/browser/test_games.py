"""House rules in the pages, and a game that the pages have never heard of."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import (
    button,
    photograph,
    press,
    state_of,
    take_turn,
    type_in,
    unfold,
)
from tests.browser.lobby import choose
from tests.support import guide

PHONE = {"viewport": {"width": 390, "height": 720}}
CHINCHIRO = (
    "bust after 3 throws with no result; 4-5-6 pays x2; trips pay x3; 1-1-1 pays x5; 1-2-3 costs x2"
)


def test_the_host_sees_the_edge_and_a_guest_sees_the_house_rules(site, visit, inspect):
    lobby = visit(player=site.register("Ada"))
    form = lobby.locator("#hosting")
    price = form.locator(".price")
    expect(price).to_contain_text("The banker's edge is 2.47%")
    choose(lobby, "Friends", {"Game": "ny/chinchiro"})
    expect(price).to_contain_text("Buy-in: 150 CC")
    expect(price).to_contain_text("The banker's edge is 1.90%")
    unfold(lobby, "More options")
    form.get_by_text(f"House rules: {CHINCHIRO}").click()
    inspect(lobby, "hosting-chinchiro")
    type_in(form, {"Game": "ny", "Throws a turn": "3"})
    expect(price).to_contain_text("3.93% of each stake, so the challengers are favoured")
    type_in(form, {"Game": "ny/chinchiro", "1-1-1 pays": "1", "Ties": "banker"})
    expect(price).to_contain_text("Buy-in: 90 CC")
    expect(form.get_by_label("Game", exact=True)).to_have_value("ny")
    press(lobby, "Open the table")
    options = state_of(site, lobby)["options"]
    assert (options["ties"], [*options["payouts"].values()]) == ("banker", [2, 3, 1, 2])

    guest = visit(lobby.url, player=site.register("Ben"), **PHONE)
    for rule in ("the banker wins ties", "1-1-1 pays x1", "bust after 3 throws"):
        expect(guest.locator("#prompt")).to_contain_text(rule)
    expect(button(guest, "Join")).to_be_in_viewport()
    photograph(guest, "guest-house-rules")


def test_the_form_leaves_out_the_options_that_ranked_excludes(site, visit):
    lobby = visit(player=site.register("Ada"))
    form = lobby.locator("#hosting")
    choose(lobby, "Friends", {"Game": "pot", "Seats": "4"})
    form.get_by_text("House rules: none").click()
    form.get_by_label("Head crack wins").check()
    expect(form.locator(".price")).to_contain_text("The first to throw wins 25.")
    type_in(form, {"Game": "street"})
    expect(form.locator(".price")).to_contain_text("The banker's edge is 19.00%")
    form.get_by_text("House rules: none").click()
    type_in(form, {"Banker's ace": "loses"})
    form.get_by_label("Ranked").check()
    expect(form.get_by_label("Banker's ace")).to_be_hidden()
    expect(form.locator(".price")).to_contain_text("The banker has no edge.")
    press(lobby, "Open the table")
    assert state_of(site, lobby)["options"]["ranked"]


def test_a_tournament_takes_house_rules_and_shows_them(site, visit):
    lobby = visit("/tournaments", player=site.register("Ada"))
    form = lobby.locator("#organising")
    form.get_by_text("Host a tournament").click()
    form.get_by_text("House rules: none").click()
    type_in(form, {"Title": "Cup", "Throws a turn": "2"})
    press(lobby, "Open the tournament")
    expect(lobby.locator("#terms")).to_contain_text("bust after 2 throws")


def test_each_bust_and_multiple_of_chinchiro_is_explained_as_it_happens(site, visit):
    ada, ben = users = [site.register(name) for name in ("Ada", "Ben")]
    explained = set()
    while len(explained) < 2:
        match = site.start(users, preset="chinchiro", stake=10, rounds=7)
        page = visit(f"/matches/{match['id']}", player=ada, show=True, **PHONE)
        expect(page.locator("#talk li")).to_have_count(match["version"])
        while match["turn"] and len(explained) < 2:
            result = page.locator("#result", has_text=f"Round {match['round']}:")
            played = site.act(match, "roll", (ada, ben)[match["turn"]["seat"]]).ok()
            match, (throw, *caused) = played["match"], played["events"]
            multiple = caused[0]["data"].get("multiple") if caused else None
            if throw["data"].get("bust"):
                expect(page.locator("#prompt")).to_contain_text("after 3 throws, which is a bust")
                expect(page.locator(".thrower")).to_contain_text("bust")
                expect(result).to_contain_text("is bust, and loses outright")
                photograph(page, "chinchiro-bust")
                explained.add("bust")
            elif multiple:
                expect(result).to_contain_text(f"wins {10 * multiple} from")
                expect(result).to_contain_text(f"{multiple} times the stake of 10")
                expect(result).to_be_in_viewport(ratio=1)
                photograph(page, "chinchiro-multiple")
                explained.add("multiple")
            expect(page.locator("#talk li")).to_have_count(match["version"])
            expect(page.get_by_role("button", name="Skip")).to_have_count(0)


def test_two_browsers_play_a_sealed_match_of_chinchiro(site, visit):
    ada, ben = (site.register(name) for name in ("Ada", "Ben"))
    match = site.create(ada, preset="chinchiro", stake=10, sealed=True)
    pages = {it.name: visit(f"/matches/{match['id']}", player=it) for it in (ada, ben)}
    expect(pages["Ben"].locator("#prompt")).to_contain_text("A forfeit costs 5 times the stake.")
    press(pages["Ben"], "Join")
    press(pages["Ada"], "Start")
    expect(pages["Ada"].locator("#talk")).to_contain_text("Round 1")
    while turn := state_of(site, pages["Ada"])["turn"]:
        if turn["action"] == "roll":
            take_turn(site, pages)
    replay = site.get(f"/v1/matches/{match['id']}/replay").ok()
    assert (replay["verified"], replay["match"]["round"]) == (True, 3)


class TestAGameFromOneFile:
    @pytest.fixture
    def site(self, serve, tmp_path):
        (tmp_path / "chuck.py").write_text(guide.GAME)
        return serve(command=[sys.executable, tmp_path / "chuck.py"])

    def test_through_the_api(self, site):
        users = site.players(2)
        assert "/v1/matches/{id}/call" in site.get("/openapi.json").ok()["paths"]
        match = site.start(users, "chuck", rounds=9)
        mover = users[match["turn"]["seat"]]
        assert site.act(match, "call", mover, amount=7).refusal == (409, "amount_out_of_range")
        match = site.finish(match, users)
        replay = site.get(f"/v1/matches/{match['id']}/replay").ok()
        assert replay["verified"]
        assert sum(step["says"].endswith("calls 6.") for step in replay["steps"]) == 9
        rows = site.all("/v1/audit/settlements?rules=chuck", site.auditor)
        assert [row["amount"] for row in rows] == [10 * row["multiple"] for row in rows] != []
        assert site.get("/v1/audit/reconciliation", site.auditor).ok()["ok"]

    def test_in_a_terminal(self, site, tmp_path):
        play = ["play", site.url, "--rules", "chuck", "--name", "Ada", "--sign-in", tmp_path / "a"]
        ran = subprocess.run(
            [*site.command, *play], input="\n" * 20, capture_output=True, text=True
        )
        assert "Your turn to call. Type 1 to 6 [1]" in ran.stdout
        assert (ran.returncode, "Verified" in ran.stdout) == (0, True)

    def test_in_a_browser(self, site, visit, inspect):
        ada = site.register("Ada")
        expect(visit("/rules").locator("#chuck")).to_contain_text("Call a face, and win the stake")
        page = visit(player=ada)
        choose(page, "Friends", {"Game": "chuck", "Bots": "1", "Rounds": "2"})
        expect(page.locator(".price")).to_contain_text("Buy-in: 60 CC")
        press(page, "Open the table")
        press(page, "Start")
        type_in(page, {"1 to 6": "4"})
        expect(page.locator("#side-bets")).to_be_hidden()
        inspect(page, "own-game")
        press(page, "Call")
        expect(page.locator("#talk")).to_contain_text("Ada calls 4.")
        press(page, "Roll")
        expect(page.locator("#prompt")).to_contain_text("You take away")
        expect(page.locator("#result")).to_contain_text("wins")
        page.get_by_role("link", name="Replay").click()
        expect(page.locator("main")).to_contain_text("Ada calls 4.")
