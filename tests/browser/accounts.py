"""Helpers for the Account view, and for what a browser holds of a sign-in."""

from playwright.sync_api import expect

from tests.browser.interactions import press, type_in
from tests.support.tools import eventually

IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
)


def stored_token(page):
    return page.evaluate("localStorage.getItem('ceelo.player')")


def works(site, token):
    return site.get("/v1/me", Authorization=f"Bearer {token}").status == 200


def wait_until(page, holds):
    """Unlike `eventually`, this lets the driver handle dialogs meanwhile."""
    return eventually(lambda: page.wait_for_timeout(20) or holds())


def is_in_cookie(page, token):
    return any(token in cookie["value"] for cookie in page.context.cookies())


def evict_storage(page):
    """Deletes what scripts have stored, as Safari does, and then opens Account."""
    page.goto("/static/icon.svg")
    page.evaluate("localStorage.clear(), sessionStorage.clear()")
    page.goto("/account")


def expect_signed_in(page, name):
    expect(page.locator("#purse")).to_contain_text(name)


def expect_signed_out(page):
    expect(page.locator("#sign-in-forms").get_by_label("Sign-in link or code")).to_be_attached()


def session_row(page, text):
    return page.locator("#sessions li", has_text=text)


def make_link(page):
    page.get_by_text("Show my sign-in link").click()
    press(page.locator("#account"), "Make a sign-in link")
    return page.locator("#account").get_by_label("Your sign-in link").input_value()


def delete_account(page, word="delete"):
    if not page.get_by_label("Type “delete” to confirm").is_visible():
        page.get_by_text("Delete my account", exact=True).click()
    type_in(page, {"Type “delete” to confirm": word})
    press(page, "Delete my account for good")
