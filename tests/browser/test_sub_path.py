"""The pages on a server that is hosted under a path."""

import re

import pytest
from playwright.sync_api import expect

from ceelo_es.store.location import Location
from tests.browser.interactions import button, press
from tests.browser.lobby import play
from tests.support.server import Server
from tests.support.tools import eventually

VIEWS = ("matches", "tournaments", "wallet", "rankings", "account", "disputes", "")


@pytest.fixture
def site(tmp_path):
    server = Server(Location(tmp_path / "data"))
    server.arguments += ["--public-url", f"{server.url}/games/dice"]
    yield server.run()
    server.kill()


def test_no_request_or_link_leaves_the_path(site, visit, inspect):
    page, root, asked = visit("/games/dice"), f"{site.url}/games/dice", []
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda socket: asked.append(socket.url.replace("ws", "http", 1)))

    def check_links():
        expect(page.locator("#views").get_by_role("link", name="Play", exact=True)).to_be_visible()
        links = page.eval_on_selector_all("a[href]", "all => all.map((link) => link.href)")
        assert [link for link in links if not link.startswith(root)] == []

    page.get_by_label("Your name").fill("Ada")
    press(page, "Just register")
    play(page, "Friends", {"Private": True})
    link = page.get_by_label("Invite link").input_value()
    assert re.fullmatch(f"{root}/matches/[\\w-]+\\?invite=.+", link)
    guest = visit(link)
    guest.get_by_role("textbox", name="Your name").fill("Ben")
    press(guest, "Join")
    press(page, "Start")
    eventually(lambda: any(button(it, "Roll").is_visible() for it in (page, guest)))
    check_links()
    inspect(page, "under-a-path")

    table, cup = (
        link.partition("?")[0],
        site.post("/v1/tournaments", site.register(), {"title": "Cup"}),
    )
    for address, text in (
        (f"{table}/replay", "ceelo verify"),
        (f"{root}/tournaments/{cup.ok()['id']}", "Cup"),
        (f"{root}/rules", "4-5-6"),
        (f"{root}/audit", "token"),
        *((f"{root}/{view}", "Ada") for view in VIEWS),
    ):
        page.goto(address)
        expect(page.locator("body")).to_contain_text(text)
        check_links()
    expect(page.locator("#views").get_by_role("link", name="Play", exact=True)).to_have_attribute(
        "aria-current", "page"
    )
    page.goto(f"{root}/docs")
    expect(page.locator("#swagger")).to_contain_text("/v1/matches")
    assert f"{root}/v1/socket" in asked
    assert [url for url in asked if url.startswith("http") and not url.startswith(root)] == []
    # Another server on the same site must not read or overwrite this one's sign-in.
    assert "/games/dice ceelo.player" in page.evaluate("Object.keys(localStorage)")
