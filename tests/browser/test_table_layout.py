"""The table and the replay on small and short screens."""

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import photograph
from tests.browser.table import open_table, out_of_view
from tests.support.client import mover

SIZES = [(320, 568), (360, 640), (390, 720), (740, 340), (1366, 650)]
AT_A_TABLE = [".seat.own", ".bowl", "#prompt", "#actions button"]
SMALLEST_DIE = 22  # The width, in pixels.
TWO_NOTICES = """async () => {
  const { warn } = await import("/static/lib/notices.js");
  warn("one", "The connection is lost, so this page may be behind. Trying again…");
  warn("two", "It is not known yet whether your roll went through. This page keeps asking.");
}"""
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def assert_fits_every_screen(page, name, needed):
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate(TWO_FRAMES)
        photograph(page, f"{name}-{width}x{height}")
        assert out_of_view(page, needed) == [], (name, width, height)
        die = page.locator(".bowl .die").first.evaluate("it => it.clientWidth")
        assert die >= SMALLEST_DIE, (name, width, height)


@pytest.mark.parametrize("seats", [2, 8])
def test_the_dice_ones_seat_and_the_move_stay_in_view(site, visit, inspect, seats):
    ada, ben = users = [site.register("Ada"), site.register("Benedict")]
    match = site.start(users, "street", bots=seats - 2, buy_in=1000, turn_seconds=600)
    while not match["last_roll"] or (mover(match, users), match["turn"]["action"]) != (ada, "fade"):
        match = site.step(match, users)
    page = open_table(visit, match, ada)
    assert_fits_every_screen(page, f"table-{seats}", AT_A_TABLE)
    page.evaluate(TWO_NOTICES)
    assert_fits_every_screen(page, f"table-{seats}-notices", AT_A_TABLE)
    inspect(page, f"table-{seats}-notices", [(320, 568), (740, 340)])

    site.act(site.finish(match, users), "rematch", ben).ok()
    page.reload()
    expect(page.locator("#rematch")).to_contain_text("wants a rematch")
    assert_fits_every_screen(page, f"table-{seats}-rematch", [*AT_A_TABLE, "#rematch"])


def test_the_replays_controls_are_on_the_first_screen(site, visit, inspect):
    users = site.players(1)
    match = site.play(users, "pot", bots=7, stake=10, rounds=2)
    page = visit(f"/matches/{match['id']}/replay", player=users[0])
    expect(page.locator("#browser-check")).to_be_visible()
    controls = ["#says", "#scrubber", "#position select", "#back", "#play", "#forward"]
    assert_fits_every_screen(page, "replay", [".seat.own", ".bowl", *controls])
    inspect(page, "replay", [(320, 568), (740, 340)])
