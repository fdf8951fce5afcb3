"""Each device's session, the sign-in links, and the cookie that outlasts an eviction."""

import pytest
from playwright.sync_api import expect

from tests.browser.accounts import (
    IPHONE,
    evict_storage,
    expect_signed_in,
    expect_signed_out,
    is_in_cookie,
    make_link,
    session_row,
    stored_token,
    wait_until,
    works,
)
from tests.browser.interactions import button, in_both_browsers, press, skip_hours
from tests.browser.lobby import go_to
from tests.browser.network import LOST, REPLY_CUT
from tests.support.stub_server import reply


@pytest.fixture
def ada(site):
    return site.register("Ada")


@pytest.fixture
def open_link(visit):
    def open_(link, **context):
        page = visit(link, **context)
        page.expects_refusals = True
        expect_signed_in(page, "Ada")
        go_to(page, "Account")
        return page

    return open_


@pytest.fixture
def remembered(visit, ada):
    """Opens Account as Ada, and waits until her token is in the cookie."""

    def open_(**context):
        page = visit("/account", player=ada, **context)
        wait_until(page, lambda: page.evaluate("localStorage['ceelo.cookie-renewal']"))
        assert is_in_cookie(page, ada.token)
        return page

    return open_


def test_a_link_gives_each_device_a_session_that_ends_alone(site, visit, ada, open_link):
    first = visit("/account", player=ada)
    phone = open_link(f"/#code={ada.token}", user_agent=IPHONE)
    laptop = open_link(f"/#code={ada.token}")
    expect(first.locator("#sessions li")).to_have_count(3)
    expect(session_row(phone, "this device")).to_contain_text("Safari on iPhone")
    assert ada.token not in phone.evaluate("JSON.stringify(localStorage)")
    press(session_row(first, "Safari on iPhone"), "End")
    expect(phone.locator("#notices")).to_contain_text("You are signed out")
    expect(first.locator("#sessions li")).to_have_count(2)
    assert [works(site, stored_token(page)) for page in (first, laptop)] == [True, True]
    assert not is_in_cookie(phone, stored_token(phone))


def test_signing_out_ends_the_devices_session_but_no_saved_link(site, visit, ada, open_link):
    first, second = visit("/account", player=ada), open_link(f"/#code={ada.token}")
    links, own = [f"/#code={ada.token}", make_link(second)], stored_token(second)
    for page in (first, second):
        press(page, "Sign out")
        expect_signed_out(page)
    assert not works(site, own)
    for link in links:
        open_link(link)


def test_ones_own_link_starts_no_second_session(site, ada, open_link):
    page = open_link(f"/#code={ada.token}")
    own = stored_token(page)
    page.goto("/rules")
    page.goto(f"/#code={ada.token}")
    expect_signed_in(page, "Ada")
    go_to(page, "Account")
    expect(page.locator("#sessions li")).to_have_count(2)
    assert stored_token(page) == own


def test_a_link_whose_reply_is_cut_starts_one_session(site, network, ada, open_link):
    network.spoil("POST /v1/me/sessions", REPLY_CUT, times=3)
    open_link(f"/#code={ada.token}")
    assert len(site.all("/v1/me/sessions", ada)) == 2


def test_a_link_works_for_a_player_with_the_most_sessions(site, ada, open_link):
    for _ in range(99):
        site.post("/v1/me/sessions", ada, {}).ok()
    page = open_link(f"/#code={ada.token}")
    press(page, "Sign out")
    expect_signed_out(page)
    assert works(site, ada.token)


def test_the_last_way_in_ends_only_after_a_warning(site, visit, ada):
    page = visit("/account", player=ada)
    page.agrees, page.expects_refusals = False, True
    press(page, "End")
    wait_until(page, lambda: page.questions)
    assert "This is your last way in" in page.questions[0]
    assert works(site, ada.token)
    page.agrees = True
    press(page, "End")
    expect_signed_out(page)
    assert not works(site, ada.token)


@in_both_browsers
def test_the_sign_in_survives_an_eviction_of_storage(ada, remembered):
    page = remembered()
    assert ada.token not in page.evaluate("document.cookie")
    evict_storage(page)
    expect_signed_in(page, "Ada")
    expect(page.locator("#sessions li")).to_have_count(1)
    expect(page.locator("#notices")).to_be_empty()


def test_the_cookie_is_renewed_once_a_day(network, remembered):
    page = remembered()
    page.reload()
    expect(page.locator("#sessions li")).to_have_count(1)
    assert len(network.seen("/browser/remember")) == 1
    skip_hours(page, 25)
    page.reload()
    wait_until(page, lambda: len(network.seen("/browser/remember")) == 2)


def test_a_sign_out_waits_until_the_cookie_is_gone(network, ada, remembered):
    page = remembered()
    network.spoil("/browser/remember", LOST)
    press(page, "Sign out")
    expect(page.locator("#account")).to_contain_text("You are still signed in.")
    network.mend()
    press(page, "Sign out")
    expect_signed_out(page)
    evict_storage(page)
    expect_signed_out(page)


def test_a_cookie_that_arrives_after_a_sign_out_does_not_undo_it(remembered):
    page = remembered()
    cookies = page.context.cookies()
    press(page, "Sign out")
    expect_signed_out(page)
    page.context.add_cookies(cookies)
    page.reload()
    expect_signed_out(page)
    assert page.context.cookies() == []


def test_a_staff_token_never_reaches_the_cookie(site, visit, network):
    page = visit("/audit", staff=site.operator)
    expect(button(page, "Sign out")).to_be_visible()
    page.goto(f"/#code={site.operator.token}")
    expect(page.locator("#link-refusal")).to_contain_text("not complete")
    assert (network.seen("/browser/remember"), page.context.cookies()) == ([], [])


POST_FROM_ELSEWHERE = """async ([url, body]) => {
  const replies = [];
  for (const [mode, type] of [["cors", "application/json"], ["cors", "text/plain"],
                              ["no-cors", "text/plain"]]) {
    const request = {method: "POST", credentials: "include", mode, body: JSON.stringify(body),
                     headers: {"Content-Type": type}};
    replies.push(await fetch(url, request).then((it) => it.text(), () => ""));
  }
  return replies.join("");
}"""


# Another port is the same site, so the browser does send the cookie from there.
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_another_origin_can_neither_read_nor_set_the_cookie(
    site, launch, stub_server, ada, remembered, host
):
    cookies = remembered().context.cookies()
    elsewhere = stub_server(lambda request: reply(request, 200, b"Another site"))
    with launch("chromium").new_context() as context:
        context.add_cookies(cookies)
        page = context.new_page()
        page.goto(elsewhere.url.replace("127.0.0.1", host))
        assert ada.token not in page.evaluate(
            POST_FROM_ELSEWHERE, [f"{site.url}/browser/recall", {}]
        )
        for body in ({"token": site.register("Ben").token}, {}):
            page.evaluate(POST_FROM_ELSEWHERE, [f"{site.url}/browser/remember", body])
        page.goto(site.url)
        expect_signed_in(page, "Ada")
