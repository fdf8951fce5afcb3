"""What the replay and the desk say of witnesses, and of the log that a report is of."""

import pytest
from playwright.sync_api import expect

from ceelo_es.proof.verify import verify
from tests.browser.desk import disputed, part
from tests.browser.interactions import download, press
from tests.support.forks import key_of, size_of
from tests.support.stub_server import reply
from tests.support.witness import policy_text

MARKUP = "<b>w3</b>"


@pytest.fixture
def policy(tmp_path, witnesses):
    witnesses[2].name = MARKUP
    (tmp_path / "policy").write_text(policy_text(witnesses, 2))
    return tmp_path / "policy"


@pytest.fixture
def site(serve, policy):
    return serve(None, "--policy", policy)


def test_the_replay_and_the_desk_say_who_has_cosigned(site, visit, inspect, witnesses, policy):
    auditor, users = site.auditor, site.players(2)
    match = site.play(users)
    page = visit(f"/matches/{match['id']}/replay")
    said = page.locator("#witnesses")
    expect(said).to_contain_text("No witness has cosigned this match yet.")
    witnesses[0].trust(key_of(site))
    expect(said).to_contain_text(
        f"cosigned by w1, which is not yet enough. Not yet by w2 or {MARKUP}."
    )
    expect(page.get_by_role("button", name="Download it cosigned")).to_have_count(0)
    witnesses[1].trust(key_of(site))
    witnesses[2].instead = lambda request: reply(request, 422)
    expect(said).to_contain_text("✓ By the server's word, this match is cosigned by w1 and w2.")
    expect(said).to_contain_text(f"✗ The witness {MARKUP} refuses this log as a second history.")
    checked = verify(download(page, "Download it cosigned"), key_of(site), policy=policy)
    assert "cosigned by 'w1', 'w2'" in checked[1]
    inspect(page, "replay-witnessed")

    desk = visit("/audit#witnesses", staff=auditor)
    expect(desk.locator("#answer")).to_contain_text(
        f"Enough witnesses have cosigned the log's {size_of(site)} events"
    )
    expect(desk.locator("tr", has_text=MARKUP)).to_contain_text("refuses this log")
    inspect(desk, "audit-witnessed")
    desk.goto(disputed(site, users[0], match=match["id"], round=1))
    expect(part(desk, "Witnesses")).to_contain_text("this match is cosigned by w1 and w2.")
    expect(part(desk, "Witnesses")).to_contain_text(f"The witness {MARKUP} refuses this log")
    inspect(desk, "audit-witnessed-dispute")


def test_an_export_is_of_the_answer_in_view_and_says_its_size(site, visit):
    site.players(2)
    desk, size = visit("/audit#statement", staff=site.auditor), size_of(site)
    root = site.get("/v1/log/checkpoint").text.split("\n")[2]
    expect(desk.locator("#stamp")).to_contain_text(f"first {size} events, whose root is {root}")
    expect(desk.locator("#provisional")).to_be_visible()
    site.register("Late")
    assert "Late" not in download(desk, "Export CSV").read_text("utf-8")
    expect(desk.locator("#answer")).to_contain_text(f"Saved as ceelo-statement-at-{size}.csv")
    press(desk, "Show")
    expect(desk.locator("#stamp")).to_contain_text(f"first {size + 2} events")
    assert "Late" in download(desk, "Export CSV").read_text("utf-8")
