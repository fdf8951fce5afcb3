"""The whole desk on PostgreSQL, with witnesses."""

from itertools import chain

import pytest
from playwright.sync_api import expect

from ceelo_es.store.location import Location
from tests.browser.desk import GROUPS, column, heading, link, open_view, part
from tests.browser.interactions import download, press, type_in, unfold
from tests.support import scenes
from tests.support.forks import key_of
from tests.support.tools import eventually
from tests.support.witness import policy_text

# These views have a sentence or charts, and every other has rows.
SAYS = {"Overview": "throws.", "Dice": "throws.", "Reconciliation": "The books agree"}


@pytest.fixture
def site(serve, cluster, tmp_path, witnesses):
    (policy := tmp_path / "policy").write_text(policy_text(witnesses, 2))
    server = serve(Location(tmp_path / "data", cluster.scratch_database()), "--policy", policy)
    for witness in witnesses[:2]:
        witness.trust(key_of(server))
    return server


def test_a_dispute_is_worked_and_every_view_answers(site, visit):
    (_, ben, *_), match, _ = scenes.everything(site, short=True)
    site.post("/v1/disputes", ben, {"match": match["id"], "round": 2, "reason": "Unfair."}).ok()
    period = {"since": "2020-01-01", "until": "2020-02-01"}
    site.post("/v1/audit/closings", site.auditor, period).ok()
    eventually(lambda: site.get(f"/v1/matches/{match['id']}/witnesses").ok()["witnessed"])

    page, before = visit("/audit", staff=site.operator), site.balance(ben)
    link(page, "The queue").click()
    link(page, "Ben, about round 2").click()
    expect(part(page, "Round 2").locator(".die").first).to_be_visible()
    expect(part(page, "Witnesses")).to_contain_text("cosigned by w1 and w2. Not yet by w3.")
    press(page, "Assign to me")
    unfold(page, "Write an internal note")
    type_in(page, {"Internal note": "The dice are right."})
    press(page, "Add the internal note")
    expect(page.locator(".internal-note")).to_contain_text("The dice are right.")
    type_in(page, {"Note to the claimant": "Goodwill.", "Decision": "upheld", "Compensation": "7"})
    press(page, "Rule")
    expect(page.locator("article")).to_contain_text("Upheld by Olu, with 7 CC")
    link(page, "Look up Ben").click()
    expect(heading(page)).to_have_text("Ben")
    expect(column(page.locator("tr", has_text="+7").first, "Wallet")).to_have_text(
        f"{before + 7:,}"
    )

    page.goto(f"/audit#disputes?status=upheld&assignee={site.operator.id}")
    expect(page.locator(".excerpt")).to_have_text(["Unfair."])
    for view in chain(*GROUPS.values()):
        open_view(page, view)
        expect(page.locator("#desk .refusal:visible")).to_have_count(0)
        if view in SAYS:
            expect(page.locator("#desk")).to_contain_text(SAYS[view])
        else:
            expect(page.locator("#answer tbody tr").first).to_be_visible()
        if page.get_by_role("button", name="Export CSV").count():
            assert len(download(page, "Export CSV").read_text("utf-8").splitlines()) > 1, view
