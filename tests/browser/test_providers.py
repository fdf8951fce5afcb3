"""Signing in with a real OpenID Connect provider on loopback."""

import re
from contextlib import ExitStack
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from ceelo_es.store.location import Location
from tests.browser.accounts import (
    IPHONE,
    expect_signed_in,
    expect_signed_out,
    session_row,
    stored_token,
    wait_until,
    works,
)
from tests.browser.interactions import button, fault_beside, new_tab, press, type_in
from tests.browser.lobby import go_to
from tests.browser.network import REPLY_CUT, Network
from tests.support.oidc_provider import RealProvider, oidc_provider
from tests.support.server import Server

SIGN_IN, LINK = "Sign in with 127.0.0.1", "Link 127.0.0.1"


class Deployment(NamedTuple):
    site: Server
    network: Network
    provider: RealProvider
    running_provider: ExitStack


@pytest.fixture
def flags():
    return []


@pytest.fixture
def root():
    return ""


@pytest.fixture
def deployment(tmp_path, flags, root):
    """The provider must know the pages' address before the server can be told the provider's."""
    site = Server(Location(tmp_path / "data"), *flags)
    network = Network(site.port)
    public_url = f"http://127.0.0.1:{network.port}{root}"
    with ExitStack() as running:
        provider = running.enter_context(oidc_provider(f"{public_url}/sign-in"))
        site.arguments += [*provider.flags, "--public-url", public_url]
        yield Deployment(site.run(), network, provider, running)
    site.kill()
    network.close()


@pytest.fixture
def site(deployment):
    return deployment.site


@pytest.fixture
def network(deployment):
    return deployment.network


@pytest.fixture
def device(visit, network, deployment):
    def open_(*arguments, **options):
        page = visit(*arguments, **options)
        page.other_origins.append(deployment.provider.issuer)
        return page

    return open_


def log_in_at_provider(page, subject):
    page.locator("[name=login]").fill(subject)
    page.locator("[name=password]").fill("any")
    press(page, "Sign-in")
    press(page, "Continue")


def sign_in(page, subject, name=None):
    press(page, SIGN_IN)
    log_in_at_provider(page, subject)
    if name:
        type_in(page, {"Your name": name})
        press(page, "Start playing")


def test_two_devices_are_one_player_and_ending_one_leaves_the_other(site, device, inspect):
    laptop, phone = device("/account"), device(user_agent=IPHONE)
    expect(button(laptop, SIGN_IN)).to_be_visible()
    inspect(laptop, "door-with-provider")
    sign_in(laptop, "ada")
    expect(laptop.get_by_label("Your name")).to_be_focused()
    inspect(laptop, "sign-in-name")
    type_in(laptop, {"Your name": "Ada"})
    press(laptop, "Start playing")
    expect_signed_in(laptop, "Ada")
    sign_in(phone, "ada")
    expect_signed_in(phone, "Ada")
    assert [player["name"] for player in site.all("/v1/players")] == ["Ada"]
    expect(laptop.locator("#sessions li")).to_have_count(2)
    inspect(laptop, "account-with-provider")

    press(session_row(laptop, "Safari on iPhone"), "End")
    expect_signed_out(phone)
    assert [works(site, stored_token(page)) for page in (laptop, phone)] == [True, False]
    go_to(laptop, "Play")
    press(laptop, "Play a bot")
    expect(button(laptop, "Roll")).to_be_visible()


@pytest.mark.parametrize("root", ["", "/games/dice"])
def test_a_sign_in_returns_to_its_table_and_leaves_no_credential_behind(site, device, root):
    host = site.register()
    match = site.create(host, private=True)
    table = site.get(f"/v1/matches/{match['id']}/invite", host).ok()["url"]
    page = device(table)
    sign_in(page, "ada", "Ada")
    expect(page).to_have_url(table)
    press(page, "Join")
    expect(page.locator("#prompt")).to_contain_text("Waiting for the host")
    history = page.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    assert [entry["url"] for entry in history if "/sign-in" in entry["url"]] == []
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert not re.search(r"eyJ[\w-]+\.eyJ", stored)  # Every JWT begins like this.


@pytest.mark.parametrize("planted", ["//dice.test/", "https://dice.test/", "@dice.test", "/other"])
@pytest.mark.parametrize("root", ["/games/dice"])
def test_the_way_back_is_only_ever_to_this_site(device, root, planted):
    page = device(f"{root}/")
    lobby = page.url
    page.evaluate(
        "([key, from]) => sessionStorage.setItem(key, JSON.stringify({from}))",
        [f"{root} ceelo.provider-trip", planted],
    )
    page.goto(f"{root}/sign-in")
    expect(page.get_by_role("link", name="Go back")).to_have_attribute("href", lobby)


@pytest.mark.parametrize("flags", [["--registration", "oidc", "--join-code", "blue dice"]])
def test_a_closed_server_offers_only_the_provider_and_asks_for_its_join_code(device):
    page = device()
    expect(button(page, SIGN_IN)).to_be_visible()
    expect(page.get_by_label("Your name")).to_have_count(0)
    sign_in(page, "ada", "Ada")
    expect(fault_beside(page, "Join code")).not_to_be_empty()
    type_in(page, {"Join code": "red dice"})
    press(page, "Start playing")
    expect(fault_beside(page, "Join code")).to_contain_text("not this server's")
    type_in(page, {"Join code": "blue dice"})
    press(page, "Start playing")
    expect_signed_in(page, "Ada")


def test_a_wrong_state_signs_nobody_in(site, device, deployment, inspect):
    page = device()
    with page.expect_request(re.compile(r"/auth\?")) as authorization:
        press(page, SIGN_IN)
    expect(page.locator("[name=login]")).to_be_visible()
    code = deployment.provider.authorize(authorization.value.url, "ada")["code"]
    page.goto(f"/sign-in?code={code}&state=wrong")
    expect(page.get_by_role("alert").first).to_contain_text("was not started in this browser")
    expect(page).to_have_url(re.compile("/sign-in$"))
    assert (stored_token(page), site.all("/v1/players")) == (None, [])
    inspect(page, "sign-in-refused")


def test_a_cancelled_sign_in_says_so_and_can_start_again(device):
    page = device()
    press(page, SIGN_IN)
    page.get_by_role("link", name="Cancel").click()
    expect(page.locator("#step")).to_contain_text("You cancelled")
    sign_in(page, "ada", "Ada")
    expect_signed_in(page, "Ada")


def test_a_dead_provider_is_reported_at_the_door(device, deployment):
    deployment.running_provider.close()
    page = device()
    press(page, SIGN_IN)
    expect(page.locator("#sign-in-forms")).to_contain_text("provider is not answering")


def test_a_sign_in_whose_reply_is_cut_survives_a_reload(site, device, network):
    page = device("/account")
    sign_in(page, "ada")
    type_in(page, {"Your name": "Ada"})
    network.spoil("POST /v1/sessions", REPLY_CUT)
    press(page, "Start playing")
    expect(page.locator("#notices")).to_contain_text("Trying again")
    page.reload()
    network.mend()
    expect_signed_in(page, "Ada")
    expect(page.locator("#sessions li")).to_have_count(1)
    assert len(site.all("/v1/players")) == 1


def test_a_player_links_a_provider_and_removes_the_link(site, device):
    page, rival = (device("/account", player=site.register(name)) for name in ("Ada", "Ben"))
    for each in (page, rival):
        press(each, LINK)
        log_in_at_provider(each, "ada")
        expect(each.locator("body")).to_contain_text(re.compile("is linked|already linked"))
    expect(rival.locator("#step")).to_contain_text("already linked")
    phone = device("/account")
    sign_in(phone, "ada")
    expect_signed_in(phone, "Ada")
    page.close()
    press(session_row(phone, "First device"), "End")
    expect(phone.locator("#sessions li")).to_have_count(1)
    press(phone, "Remove")
    expect(phone.locator("#identities li")).to_have_count(0)
    assert ["no way to sign in again" in it for it in phone.questions] == [False, True]


@pytest.mark.parametrize(("agrees", "stays"), [(False, "Ben"), (True, "Ada")])
def test_a_sign_in_made_meanwhile_is_replaced_only_after_a_warning(site, device, agrees, stays):
    first = device("/account")
    sign_in(first, "ada", "Ada")
    expect_signed_in(first, "Ada")
    page = device()
    press(page, SIGN_IN)
    expect_signed_in(new_tab(page, f"/#code={site.register('Ben').token}"), "Ben")
    page.agrees = agrees
    log_in_at_provider(page, "ada")
    wait_until(page, lambda: page.questions)
    assert "This signs Ben out, and Ada in" in page.questions[0]
    expect_signed_in(page, stays)
    expect(first.locator("#sessions li")).to_have_count(1 + agrees)


def test_a_new_device_is_told_that_it_lacks_a_needed_secret(site, device):
    first, table = device(), site.create(site.register(), sealed=True)
    sign_in(first, "ada", "Ada")
    expect_signed_in(first, "Ada")
    first.goto(f"/matches/{table['id']}")
    press(first, "Join")
    expect(first.locator("#prompt")).to_contain_text("Waiting for the host")
    second = device()
    sign_in(second, "ada")
    expect(second.locator("#notices")).to_contain_text("a provider cannot bring your secret")
