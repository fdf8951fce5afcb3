import re
from functools import cache

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.browser.interactions import photograph
from tests.browser.network import Network
from tests.support.tools import need

expect.set_options(timeout=20_000)
_SIZES = [(360, 844), (1280, 844)]
_HAS_CLIPPED_TABLE = (
    "[...document.querySelectorAll('.data-table')].some((it) => it.scrollWidth > it.clientWidth)"
)
# This finds what a finger must hit but is under 44 px. A link inside a sentence is exempt, as in
# WCAG, and a checkbox is as large as its label.
_SMALL_TARGETS = """() => {
  const isInSentence = (it) => getComputedStyle(it).display === "inline" &&
    it.closest("p, li, dd, h2")?.textContent.trim().length > it.textContent.trim().length;
  return [...document.querySelectorAll("a[href], button, input, select, textarea, summary")]
    .filter((it) => it.checkVisibility() && !isInSentence(it))
    .map((it) => (it.type === "checkbox" ? it.labels[0] : it))
    .filter((it) => ["width", "height"].some((side) => it.getBoundingClientRect()[side] < 43.9))
    .map((it) => it.outerHTML);
}"""
_NOT_FOR_PLAYERS = re.compile("/(audit|docs)")
# A browser logs every failed request as an error, with a message that starts like this.
_FAILED_REQUEST_PREFIXES = ("Failed to load resource", "WebSocket connection to", "Firefox can")


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def launch(downloads):
    with sync_playwright() as playwright:

        @cache
        def launch_(engine):
            if engine == "firefox":
                program = need("firefox-esr", "firefox")
                return playwright.firefox.launch(
                    channel="moz-firefox", executable_path=program, downloads_path=downloads
                )
            # The headless shell is Chromium without its windows, and opens a page in under half
            # the time. A test that needs the whole browser asks for the engine "full chromium".
            shell = [] if engine == "full chromium" else ["chromium-headless-shell"]
            return playwright.chromium.launch(
                executable_path=need(*shell, "chromium", "chromium-browser", "google-chrome"),
                args=[
                    "--host-resolver-rules=MAP dice.test 127.0.0.1",
                    "--no-proxy-server",
                    "--disable-gpu",
                ],
                downloads_path=downloads,
                ignore_default_args=["--disable-back-forward-cache"],
            )

        yield launch_


@pytest.fixture
def engine():
    return "chromium"


@pytest.fixture
def locale():
    return "en-US"


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def network(site):
    """A proxy that can fail. If a test uses this fixture, its browsers connect through it."""
    proxy = Network(site.port)
    yield proxy
    proxy.close()


@pytest.fixture
def visit(request, launch, engine, locale, site, downloads):
    """Opens a page in a new context. It must log no error and send no request to another host."""
    is_proxied = "network" in request.fixturenames
    port, visitors = request.getfixturevalue("network").port if is_proxied else site.port, []

    def open_(path="/", host="127.0.0.1", player=None, staff=None, show=False, **context):
        storage = {
            f"ceelo.{role}": who.token
            for role, who in [("player", player), ("staff", staff)]
            if who
        }
        storage["ceelo.show"] = str(show).lower()
        origin = f"http://{host}:{port}"
        visitors.append(Visitor(launch(engine), origin, storage, locale=locale, **context))
        page = visitors[-1].page
        page.expects_refusals, page.downloads = is_proxied, downloads
        page.goto(path)
        return page

    yield open_
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


class Visitor:
    """A context that records dialogs in `page.questions`, and accepts them if `page.agrees`.

    That may also be a function of the dialog's question.
    """

    def __init__(self, browser, origin, storage, **options):
        stored = [{"name": name, "value": value} for name, value in storage.items()]
        context = browser.new_context(
            base_url=origin,
            storage_state={"cookies": [], "origins": [{"origin": origin, "localStorage": stored}]},
            **options,
        )
        self.origin, self.faults = origin, []
        context.on("console", self._on_console)
        context.on("weberror", lambda error: self.faults.append(error.error))
        context.on("request", self._on_request)
        context.on("dialog", self._on_dialog)
        self.page = context.new_page()
        self.page.questions, self.page.agrees = [], True
        self.page.other_origins = []  # A test adds those to which it means to go.

    def _on_dialog(self, dialog):
        self.page.questions.append(dialog.message)
        agrees = self.page.agrees
        is_accepted = agrees(dialog.message) if callable(agrees) else agrees
        dialog.accept() if is_accepted else dialog.dismiss()

    def _on_console(self, message):
        excused = self.page.expects_refusals and message.text.startswith(_FAILED_REQUEST_PREFIXES)
        if message.type == "error" and not excused:
            self.faults.append(message.text)

    def _on_request(self, request):
        socket = self.origin.replace("http", "ws")
        allowed = (self.origin, socket, "data:", f"blob:{self.origin}", *self.page.other_origins)
        if not request.url.startswith(allowed):
            self.faults.append(request.url)


@pytest.fixture
def inspect():
    """Checks that a page passes axe's accessibility rules, and suits a phone and a desktop."""

    def inspect_(page, name, sizes=_SIZES):
        for width, height in sizes:
            device = f"{width}x{height}"
            page.set_viewport_size({"width": width, "height": height})
            photograph(page, f"{name}-{device}", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
            assert page.evaluate(_HAS_CLIPPED_TABLE) is False, (name, device)
            if not _NOT_FOR_PLAYERS.search(page.url):
                assert page.evaluate(_SMALL_TARGETS) == [], (name, device)
            serious = [
                (violation["id"], [node["html"] for node in violation["nodes"]][:3])
                for violation in Axe().run(page).response["violations"]
                if violation["impact"] in ("serious", "critical")
            ]
            assert serious == [], (name, device)

    return inspect_
