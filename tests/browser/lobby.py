"""Helpers that find their way around the lobby and the news."""

from playwright.sync_api import expect

from tests.browser.interactions import press, type_in, unfold

BUTTONS = {"A bot": "Play a bot", "Anyone": "Play whoever comes", "Friends": "Open the table"}


def go_to(page, view):
    """Opens a view of the lobby by its tab."""
    tab = page.locator("#views").get_by_role("link", name=view, exact=True)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "page")


def choose(page, opponent, boxes=None):
    """Fills in the form on Play. "More options" is opened only if a box is behind it."""
    page.get_by_role("radio", name=opponent, exact=True).check()
    if set(boxes or {}) - {"Game"}:
        unfold(page, "More options")
    type_in(page.locator("#hosting"), boxes or {})


def play(page, opponent, boxes=None):
    choose(page, opponent, boxes)
    press(page, BUTTONS[opponent])


def news_bar(page):
    return page.locator("#news-bar")


def open_news(page):
    """Opens the whole list, and returns its rows."""
    page.get_by_role("button", name="News").click()
    return page.locator("#news-list li")
