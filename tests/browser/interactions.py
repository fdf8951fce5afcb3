"""Helpers that use a page as a person would."""

import os
import re
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.tools import eventually

in_both_browsers = pytest.mark.parametrize("engine", ["chromium", "firefox"])
# Chromium's headless shell has no back/forward cache.
in_full_chromium = pytest.mark.parametrize("engine", ["full chromium"])
in_two_locales = pytest.mark.parametrize("locale", ["en-US", "de-DE"])


def button(page, label):
    return page.get_by_role("button", name=label, exact=True)


def press(page, label):
    """Clicks the button once it looks ready."""
    button(page, label).click()


def tap_twice(page, label, gap_milliseconds):
    """Taps one spot twice, whatever is there. The page times the gap, as a driver can be late."""
    button(page, label).click(trial=True)
    button(page, label).evaluate(
        """(button, gap) => {
          const {x, y, width, height} = button.getBoundingClientRect();
          const tap = () => document.elementFromPoint(x + width / 2, y + height / 2).click();
          setTimeout(tap), setTimeout(tap, gap);
        }""",
        gap_milliseconds,
    )
    page.wait_for_timeout(gap_milliseconds + 100)


def type_in(within, boxes):
    for label, value in boxes.items():
        box = within.get_by_label(label, exact=True).locator("visible=true")
        if isinstance(value, bool):
            box.set_checked(value)
        elif box.evaluate("it => it.tagName") == "SELECT":
            box.select_option(value=value)
        else:
            box.fill(value)


def unfold(page, title):
    page.locator("summary", has_text=title).first.click()


def fault_beside(within, label):
    box = within.get_by_label(label, exact=True).locator("visible=true")
    return box.locator("xpath=../*[@class='refusal']")


def download(page, label):
    """Returns the file that the button saves. Firefox reports no downloads, so this polls."""
    before = set(page.downloads.iterdir())
    press(page, label)
    expect(page.locator("main")).to_contain_text("Saved as")

    def whole():
        new = set(page.downloads.iterdir()) - before
        if len(new) != 1:
            return None
        file = new.pop()
        # Check the name first, because the browser may rename an unfinished file at any moment.
        if file.name.startswith(".") or file.suffix in (".part", ".crdownload"):
            return None
        with suppress(FileNotFoundError):
            return file.stat().st_size and file

    return eventually(whole)


def new_tab(page, path):
    tab = page.context.new_page()
    tab.goto(path)
    return tab


def go_back(page):
    """Replaces Playwright's `go_back`, which waits for a load that a cached page never fires."""
    page.evaluate("void setTimeout(() => history.back())")  # The script must return first.


def skip_hours(page, hours):
    """Moves the clock ahead, for this page and later ones.

    Playwright's clock would also take over the timers, so a running one could not be cleared.
    """
    script = f"{{ const now = Date.now; Date.now = () => now() + {hours} * 3600000; }}"
    page.context.add_init_script(script)
    page.evaluate(script + " null")


def state_of(site, page):
    expect(page).to_have_url(re.compile("/matches/"))
    return site.state({"id": re.search("[0-9a-f-]{36}", page.url)[0]}, site.auditor)


def take_turn(site, pages):
    """Presses the main button of the player to act. Returns False once the match is over."""
    first = next(iter(pages.values()))
    expect(first.locator("#talk li.RoundStarted").first).to_be_attached()
    match = state_of(site, first)
    if not match["turn"]:
        return False
    page = pages[match["seats"][match["turn"]["seat"]]["name"]]
    expect(page.locator("#talk li")).to_have_count(match["version"])
    page.locator("#actions form button").first.click()
    expect(page.locator("#talk li")).not_to_have_count(match["version"])
    return True


def photograph(page, name, **how):
    """With SCREENSHOTS set to a folder, saves the page there."""
    # In Firefox the driver adds a style for it, which the pages' policy reports as an error.
    is_chromium = page.context.browser.browser_type.name == "chromium"
    if (folder := os.environ.get("SCREENSHOTS")) and is_chromium:
        page.screenshot(path=Path(folder) / f"{name}.png", **how)
