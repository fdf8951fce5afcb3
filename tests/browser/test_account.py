"""Renaming, exporting and deleting an account, and erasing a text."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.accounts import (
    delete_account,
    evict_storage,
    expect_signed_in,
    expect_signed_out,
    works,
)
from tests.browser.interactions import button, download, fault_beside, press, type_in
from tests.browser.network import REPLY_CUT

ADDRESS = "12 Elm Street"


@pytest.fixture
def players(site):
    """Ada and Ben, after Ada has paid Ben with a memo."""
    ada, ben = site.register("Ada"), site.register("Ben")
    site.post("/v1/transfers", ada, {"to": ben.id, "amount": 5, "memo": ADDRESS}).ok()
    return ada, ben


def open_account(visit, player):
    page = visit("/account", player=player)
    page.expects_refusals = True
    expect(page.locator("#sessions li")).to_have_count(1)
    return page


def test_a_player_renames_themselves_once_a_day(visit, players):
    page = open_account(visit, players[0])
    type_in(page, {"New name": "ben"})
    press(page, "Rename")
    expect(fault_beside(page, "New name")).not_to_be_empty()
    type_in(page, {"New name": "Adele"})
    press(page, "Rename")
    expect_signed_in(page, "Adele")
    type_in(page, {"New name": "Addie"})
    press(page, "Rename")
    expect(page.locator("#profile form > .refusal").first).to_contain_text("day")
    expect_signed_in(page, "Adele")


def test_a_player_downloads_their_data(visit, players):
    text = download(open_account(visit, players[0]), "Download my data").read_text("utf-8")
    assert ADDRESS in json.dumps(json.loads(text))


def test_a_deletion_clears_the_browser_and_leaves_the_opponent_a_history(
    site, visit, inspect, players
):
    ada, ben = players
    match = site.play(players, stake=10)
    cup = site.post("/v1/tournaments", ada, {"title": "Ada's cup"}).ok()
    page = open_account(visit, ada)
    page.get_by_text("Show my sign-in link").click()
    delete_account(page, "yes")
    expect(page.locator("#account")).to_contain_text("Nothing was deleted")
    inspect(page, "account")
    delete_account(page)
    expect(page.locator("#notices")).to_contain_text("Your account is deleted, and")
    expect_signed_out(page)
    assert ada.id not in page.evaluate("JSON.stringify(localStorage)")
    assert (page.context.cookies(), works(site, ada.token)) == ([], False)
    evict_storage(page)
    expect_signed_out(page)

    opponent = visit("/matches", player=ben)
    expect(opponent.locator("#past")).to_contain_text("a deleted player")
    opponent.goto("/wallet")
    expect(opponent.locator("#wallet")).to_contain_text("transfer from a deleted player(erased)")
    opponent.goto(f"/matches/{match['id']}/replay")
    expect(opponent.locator("#browser-check")).to_contain_text("every die agrees")
    expect(opponent.locator("main")).not_to_contain_text("Ada")
    opponent.goto(f"/tournaments/{cup['id']}")
    expect(opponent.locator("#title")).to_have_text("(erased)")


def test_a_deletion_says_when_a_dispute_delays_the_erasure(site, visit, players):
    ada, ben = players
    site.post("/v1/disputes", ben, {"about": ada.id, "reason": "She cheats."}).ok()
    page = open_account(visit, ada)
    delete_account(page)
    expect(page.locator("#notices")).to_contain_text("will be erased later, by")


def test_a_deletion_whose_reply_is_cut_is_finished_by_the_next_page(visit, network, players):
    ada, _ = players
    page = open_account(visit, ada)
    network.spoil("POST .*/deletion", REPLY_CUT)
    delete_account(page)
    expect_signed_out(page)
    expect(page.locator("#notices")).to_contain_text("not known yet whether the deletion")
    network.mend()
    expect(page.locator("#notices")).to_contain_text("Your account is deleted")
    assert ada.id not in page.evaluate("JSON.stringify(localStorage)")


def redact(page, text):
    row = page.locator("tbody tr", has_text=text).first
    row.get_by_text("Redact", exact=True).click()
    type_in(row, {"Why it is redacted": "Abuse."})
    return row


def test_an_operator_redacts_a_memo_from_the_ledger(site, visit, inspect, players):
    auditor = visit("/audit#ledger", staff=site.auditor)
    expect(auditor.locator("#answer")).to_contain_text(ADDRESS)
    expect(auditor.get_by_text("Redact", exact=True)).to_have_count(0)
    page = visit("/audit#ledger", staff=site.operator)
    row = redact(page, ADDRESS)
    inspect(page, "audit-redaction")
    press(row, "Erase the text")
    expect(page.locator("#answer")).to_contain_text("(erased)")
    assert ADDRESS in page.questions[0]
    auditor.reload()
    expect(auditor.locator("#answer")).to_contain_text("(erased)")
    expect(auditor.locator("#answer")).not_to_contain_text(ADDRESS)


def test_an_operator_redacts_a_reason_from_the_events(site, visit, players):
    ada, ben = players
    site.post("/v1/disputes", ben, {"about": ada.id, "reason": "An insult."}).ok()
    page = visit("/audit#events", staff=site.operator)
    press(redact(page, "An insult."), "Erase the text")
    expect(page.locator("#answer")).to_contain_text("(erased)")
    expect(visit("/disputes", player=ben).locator("#claims .written")).to_have_text("(erased)")


def test_an_operator_exports_and_deletes_a_player(site, visit, inspect, players):
    page = visit("/audit#players?q=Ada", staff=site.operator)
    page.locator("tbody a").click()
    assert ADDRESS in download(page, "Export their data").read_text("utf-8")
    press(page, "Delete this player")
    expect(page.locator("#desk h2")).to_have_text("a deleted player")
    expect(page.locator("#marks")).to_contain_text("deleted")
    expect(page.locator("#desk")).to_contain_text("Deleted and erased.")
    expect(button(page, "Grant")).to_be_hidden()
    assert "cannot be undone" in page.questions[0]
    assert not works(site, players[0].token)
    inspect(page, "audit-deleted")
