"""The pages wait as long as a response's Retry-After says."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.interactions import press, type_in

# This records each timer instead of measuring it, and runs those of the tests' wait at once.
_SECONDS = 37
_RECORD_WAITS = f"""{{
  const original = setTimeout;
  window.waits = 0;
  window.setTimeout = (work, delay, ...rest) => {{
    if (delay !== {_SECONDS * 1000}) return original(work, delay, ...rest);
    window.waits++;
    return original(work, 0);
  }};
}}"""


def refuse_once(page, pattern, status, seconds=_SECONDS):
    """Answers the next matching request as an overloaded proxy would."""
    page.expects_refusals = True
    page.context.add_init_script(_RECORD_WAITS)
    headers = {"Retry-After": str(seconds)}
    page.route(re.compile(pattern), lambda it: it.fulfill(status=status, headers=headers), times=1)


@pytest.mark.parametrize("read", ["/v1/me$", "/ledger.*limit=10(&|$)"], ids=["first", "refresh"])
def test_a_read_waits_for_retry_after(site, visit, read):
    page = visit("/static/icon.svg", player=site.register("Ada"))
    refuse_once(page, read, 429)
    page.goto("/wallet")
    expect(page.locator("#wallet td").first).to_be_visible()
    assert page.evaluate("waits") == 1


def test_a_command_waits_for_retry_after(site, visit):
    ada, ben = site.register("Ada"), site.register("Ben")
    page = visit("/static/icon.svg", player=ada)
    refuse_once(page, "/v1/transfers$", 503)
    page.goto("/wallet")
    type_in(page, {"Pay (name)": ben.name, "Amount": "25"})
    press(page, "Send")
    expect(page.locator("#purse")).to_have_text("Ada 9,975 CC")
    assert page.evaluate("waits") == 1


def test_the_desk_shows_a_refusal_instead_of_waiting_long(site, visit):
    page = visit("/static/icon.svg", staff=site.auditor)
    refuse_once(page, "/v1/audit/ledger", 429, seconds=86_400)
    page.goto("/audit#ledger")
    expect(page.locator("#desk form > .refusal")).to_contain_text("answered 429")
