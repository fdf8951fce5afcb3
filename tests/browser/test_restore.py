"""An open page, when its server comes back from a backup."""

from playwright.sync_api import expect

from tests.support.forks import copy_of
from tests.support.server import Server


def test_the_page_reloads_and_follows_the_new_history(site, visit):
    ada, ben = site.players(2)
    restored = Server(copy_of(site, resume=False))
    restored.port = site.port
    restored.arguments += ["--port", str(site.port)]
    page = visit(player=ada)
    page.expects_refusals = True
    for amount in (1, 2, 3):
        site.pay(ben, ada, amount).ok()
    expect(page.locator("body")).to_contain_text("10,006")
    site.kill()
    try:
        with page.expect_event("load", timeout=30_000):
            restored.run()
        expect(page.locator("body")).to_contain_text("10,000")
        restored.pay(ben, ada, 50).ok()
        expect(page.locator("body")).to_contain_text("10,050")
    finally:
        restored.kill()
