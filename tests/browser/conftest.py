import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.tools import need

expect.set_options(timeout=20_000)
_WIDTHS = {"phone": 390, "desktop": 1280}


@pytest.fixture(scope="module")
def browser():
    program = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        mapping = "--host-resolver-rules=MAP dice.test 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=program, args=[mapping, "--no-proxy-server"]
        )


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def visit(browser, site):
    """Opens a browser of its own, which must log no error and ask nothing of another host."""
    visitors = []

    def open_(path="/", host="127.0.0.1", player=None, staff=None, motion="reduce"):
        visitors.append(Visitor(browser, f"http://{host}:{site.port}", player, staff, motion))
        visitors[-1].page.goto(path)
        return visitors[-1].page

    yield open_
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


class Visitor:
    def __init__(self, browser, origin, player, staff, motion):
        tokens = {"ceelo.player": player, "ceelo.staff": staff}
        kept = [{"name": key, "value": who.token} for key, who in tokens.items() if who]
        context = browser.new_context(
            base_url=origin,
            reduced_motion=motion,
            storage_state={"cookies": [], "origins": [{"origin": origin, "localStorage": kept}]},
        )
        self.origin, self.faults, self.page = origin, [], context.new_page()
        self.page.on("console", self._logged)
        self.page.on("pageerror", self.faults.append)
        self.page.on("request", self._asked)
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.expects_refusals = False

    def _logged(self, message):
        # Chromium itself logs every reply that is not a success.
        excused = self.page.expects_refusals and "Failed to load resource" in message.text
        if message.type == "error" and not excused:
            self.faults.append(message.text)

    def _asked(self, request):
        if not request.url.startswith((self.origin, "data:", f"blob:{self.origin}")):
            self.faults.append(request.url)


@pytest.fixture
def inspect():
    """Holds a page to axe and to its width. With SCREENSHOTS set to a folder, saves it there."""

    def inspect_(page, name):
        for device, width in _WIDTHS.items():
            page.set_viewport_size({"width": width, "height": 844})
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=Path(folder) / f"{name}-{device}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
            serious = [
                (violation["id"], [node["html"] for node in violation["nodes"]][:3])
                for violation in Axe().run(page).response["violations"]
                if violation["impact"] in ("serious", "critical")
            ]
            assert serious == [], (name, device)

    return inspect_
