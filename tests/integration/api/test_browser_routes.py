"""The routes under /browser: the code flow, the remembered token, and who may call them."""

from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from api.oidc.config import GOOGLE, ProviderConfig
from ceelo_es import limits
from ceelo_es.store.location import Location
from tests.support import stub_server
from tests.support.oidc_page import Page
from tests.support.oidc_stub import CLIENT_ID, TOKEN, new_key, reply_json
from tests.support.tools import eventually

ROUTES = ("authorization", "id-token", "remember", "recall")
FAILED, UNAVAILABLE = (403, "sign_in_failed"), (503, "provider_unavailable")


@pytest.fixture
def start(open_api, tmp_path, provider):
    config = replace(provider.config, client_ids=(CLIENT_ID, "ios"))
    return lambda **settings: open_api(
        Location(tmp_path / "data"), **{"oidc": (config,)} | settings
    )


def test_the_list_of_providers_asks_none_of_them(start, provider):
    assert start(oidc=()).get("/v1/providers").ok() == {"items": [], "registration": "open"}
    named = [ProviderConfig(issuer, ("id",)) for issuer in (GOOGLE, "https://appleid.apple.com")]
    listed = start(oidc=(*named, provider.config), registration="oidc").get("/v1/providers").ok()
    assert [it["name"] for it in listed["items"]] == ["Google", "Apple", "127.0.0.1"]
    assert (listed["items"][2]["issuer"], listed["registration"]) == (provider.issuer, "oidc")
    assert not provider.requests


def test_any_server_finishes_a_flow_that_another_started(start, provider):
    provider.discovery = {"authorization_endpoint": f"{provider.issuer}/authorize?tenant=7"}
    settings = {"public_url": "https://example.org/dice"}
    page = Page(start(**settings), "https://example.org", "/dice")
    url = page.post("authorization", {"issuer": provider.issuer}).ok()["url"]
    asked = dict(parse_qsl(urlsplit(url).query))
    (cookie,) = page.cookies.values()
    assert cookie.value not in url
    assert (cookie["httponly"], cookie["max-age"]) == (True, str(limits.SIGN_IN_SECONDS))
    assert len({asked.pop(name) for name in ("state", "nonce", "code_challenge")}) == 3
    assert asked == {
        "tenant": "7",
        "response_type": "code",
        "client_id": CLIENT_ID,
        "redirect_uri": "https://example.org/dice/sign-in",
        "scope": "openid",
        "code_challenge_method": "S256",
    }
    page.use(start(**settings))
    assert page.post("id-token", provider.authorize(url, "ada")).ok()["id_token"]
    assert page.cookies == {}


def test_a_code_is_sent_nowhere_without_this_browsers_state(start, provider):
    api = start()
    page, other = Page(api), Page(api)
    redirect = page.authorize(provider, "ada")
    assert other.post("id-token", redirect).refusal == FAILED
    other.authorize(provider, "ben")
    assert other.post("id-token", redirect).refusal == FAILED
    for change in ({"state": "wrong é"}, {"iss": GOOGLE}):
        assert page.post("id-token", redirect | change).refusal == FAILED
    assert not provider.token_requests
    page.post("id-token", redirect | {"iss": None}).ok()


def test_a_code_from_another_flow_is_refused(start, provider):
    page = Page(start())
    earlier = page.authorize(provider, "ada")["code"]
    assert (
        page.post("id-token", page.authorize(provider, "ben") | {"code": earlier}).refusal == FAILED
    )


def test_the_exchanged_token_is_verified(start, provider, monkeypatch):
    monkeypatch.setattr(limits, "PROVIDER_REFETCH_SECONDS", 0)
    page = Page(start())
    wrong = {"nonce": "another", "aud": "ios", "iss": GOOGLE, "exp": 1, "key": new_key()}
    for name, value in wrong.items():
        redirect = page.authorize(provider, "ada", **{name: value})
        assert page.post("id-token", redirect).refusal == (401, "invalid_id_token")


@pytest.mark.parametrize("methods", [None, ["client_secret_post"]])
def test_a_secret_is_sent_in_a_way_that_the_provider_supports(start, provider, methods):
    provider.discovery = {"token_endpoint_auth_methods_supported": methods}
    page = Page(start(oidc=(replace(provider.config, secret="a:b"),)))
    page.post("id-token", page.authorize(provider, "ada")).ok()
    ((headers, form),) = provider.token_requests
    basic = f"Basic {b64encode(f'{CLIENT_ID}:a%3Ab'.encode()).decode()}"
    expected = (None, "a:b") if methods else (basic, None)
    assert (headers["Authorization"], form.get("client_secret")) == expected


def test_a_bad_token_response_is_a_503(start, provider):
    page = Page(start())
    redirect = page.authorize(provider, "ada")
    odd = ({}, {"id_token": 1}, {"error": []}, {"error": "invalid_client"})
    answers = [lambda request, it=it: reply_json(request, it, 400) for it in odd]
    for answer in (*answers, *stub_server.MALFORMED.values(), *stub_server.BROKEN.values()):
        provider.answers[TOKEN] = answer
        assert page.post("id-token", redirect).refusal == UNAVAILABLE


def test_a_provider_without_the_code_flow_is_a_503(start, provider):
    provider.discovery = {"authorization_endpoint": None}
    assert Page(start()).post("authorization", {"issuer": provider.issuer}).refusal == UNAVAILABLE


def test_hung_exchanges_use_few_threads_and_delay_nothing_else(start, provider, monkeypatch):
    monkeypatch.setattr(limits, "PROVIDER_EXCHANGES", 2)
    api = start()
    pages = [Page(api) for _ in range(5)]
    redirects = [page.authorize(provider, "ada") for page in pages]
    provider.hang()
    with ThreadPoolExecutor(5) as threads:
        replies = threads.map(lambda page, it: page.post("id-token", it), pages, redirects)
        eventually(lambda: provider.requests[TOKEN] == 2)
        assert api.balance(api.register())
        Page(api).authorize(provider, "ben")
        assert provider.requests[TOKEN] == 2
        provider.resume()
        assert [reply.status for reply in replies] == [200] * 5


def test_a_browser_remembers_and_forgets_a_token(lite):
    page, ada = Page(lite), lite.register()
    assert page.post("recall").ok() == {"token": None}
    assert page.post("remember", {"token": ada.token}).ok() == {}
    (cookie,) = page.cookies.values()
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Strict", "")
    assert (cookie["max-age"], cookie["path"]) == (str(400 * 86_400), "/browser")
    recalled = page.post("recall")
    assert (recalled.ok(), recalled.headers["Cache-Control"]) == ({"token": ada.token}, "no-store")
    assert lite.get("/v1/me", Cookie=f"{cookie.key}={ada.token}").refusal == (401, "token_required")
    assert page.post("recall", Cookie=f'{cookie.key}="\\377"').ok() == {"token": None}
    page.post("remember").ok()
    assert page.post("recall").ok() == {"token": None}


def test_only_a_players_token_is_remembered(lite):
    page = Page(lite)
    assert page.post("remember", {"token": lite.operator.token}).refusal == (403, "wrong_role")
    assert page.post("remember", {"token": "made-up"}).refusal == (401, "invalid_token")
    assert page.cookies == {}


def test_servers_on_one_host_keep_their_cookies_apart(start):
    names = set()
    for port, path in (("", ""), (":8443", ""), ("", "/dice")):
        api = start(public_url=f"https://Example.org{port or ':443'}{path}")
        page = Page(api, f"https://example.org{port}", path)
        page.post("remember", {"token": api.register().token}).ok()
        (cookie,) = page.cookies.values()
        assert (cookie.key[:7], cookie["secure"], cookie["path"]) == ("__Host-", True, "/")
        names.add(cookie.key)
    assert len(names) == 3


def test_only_the_sites_own_pages_are_served(start):
    api = start(cors_origins=("*",))
    page = Page(api)
    foreign = [
        *({"Origin": it} for it in ("https://other.example", "http://127.0.0.1", "null", None)),
        *({"Sec_Fetch_Site": it} for it in ("cross-site", "same-site", "none")),
        {"Origin": "null", "Sec_Fetch_Site": "cross-site"},
    ]
    for route in ROUTES:
        for headers in foreign:
            reply = page.post(route, **headers)
            assert reply.refusal == (403, "origin_not_allowed")
            assert not {"Set-Cookie", "Access-Control-Allow-Origin"} & set(reply.headers)
        assert api.get(f"/browser/{route}").status == 405
    page.post("recall", Origin="null", Sec_Fetch_Site="same-origin").ok()
    assert "/browser" not in api.get("/openapi.json").text


def test_the_http_twin_of_an_https_site_is_another_origin(start):
    page = Page(start(public_url="https://example.org"), "http://example.org")
    assert page.post("recall", Host="example.org").refusal == (403, "origin_not_allowed")


def test_bodies_are_validated_and_requests_are_limited(start):
    page = Page(start(rate_limit=5))
    bodies = ({"issuer": GOOGLE}, {"code": "\ud800", "state": 1}, {"token": "a;b"}, {"x": 1})
    for route, body in zip(ROUTES, bodies, strict=True):
        assert page.post(route, body).refusal == (422, "invalid")
    assert page.post("recall", b"[").refusal == (400, "unreadable_body")
    assert page.post("recall").refusal == (429, "rate_limited")
