"""Helpers that find their way around the desk."""

from playwright.sync_api import expect

GROUPS = {
    "Overview": ["Overview"],
    "Disputes": ["Disputes"],
    "Players": ["Players"],
    "Books": ["Ledger", "Settlements", "Balances", "Statement", "Days", "Closings"],
    "Fair play": ["Dice", "Flows", "Pairs"],
    "Log": ["Events", "Reconciliation", "Witnesses", "Access log"],
}


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def heading(page):
    return page.locator("#desk h2")


def open_view(page, name):
    """Goes there by the menus, and waits until the view is drawn."""
    group, views = next((group, views) for group, views in GROUPS.items() if name in views)
    if len(views) == 1 or not link(page.locator("#tabs"), name).is_visible():
        link(page.locator("#groups"), group).click()
        expect(page).to_have_title(f"{views[0]} · The desk · Ceelo")
    if len(views) > 1:
        link(page.locator("#tabs"), name).click()
    expect(page).to_have_title(f"{name} · The desk · Ceelo")


def disputed(site, who, reason="?", **claim):
    """Opens a dispute, and returns the address of its page."""
    opened = site.post("/v1/disputes", who, {"reason": reason, **claim}).ok()
    return f"/audit#disputes/{opened['id']}"


def page_of(player):
    return f"/audit#players/{player.id}"


def part(page, title):
    """Returns one part of the evidence."""
    return page.locator(".part", has=page.locator("h4", has_text=title))


def column(within, label):
    return within.locator(f'td[data-label="{label}"]')
