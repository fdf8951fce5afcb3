"""Helpers for the tests of a table's page."""

from playwright.sync_api import expect


def open_table(visit, match, player=None, **how):
    """Returns the table's page once it has told the match's latest event."""
    page = visit(f"/matches/{match['id']}", player=player, **how)
    expect(page.locator("#talk li").nth(min(match["version"], 500) - 1)).to_be_attached()
    return page


def screen(width, height):
    return {"viewport": {"width": width, "height": height}}


def out_of_view(page, selectors):
    """Those that are missing, cut off by the screen's edge, or under another."""
    return page.evaluate(
        """(selectors) => selectors.filter((selector) => {
          const it = document.querySelector(selector), box = it?.getBoundingClientRect();
          if (!box?.height || box.top < 0 || box.bottom > innerHeight || box.right > innerWidth)
            return true;
          return [box.top + 3, box.bottom - 3].some(
            (y) => !it.contains(document.elementFromPoint((box.left + box.right) / 2, y)));
        })""",
        selectors,
    )
