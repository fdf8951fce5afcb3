"""The variables, proxies and addresses that ordinary machines have."""

import os

import pytest

from api.cli import serve
from ceelo_es.client import Client
from ceelo_es.errors import Unusable
from ceelo_es.proof.monitor import monitor
from ceelo_es.store.location import Location
from tests.support.forks import key_of
from tests.support.sockets import Socket
from tests.support.socks_proxy import SocksProxy
from tests.support.stub_server import reply
from tests.support.tools import ceelo, free_port


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)


@pytest.fixture
def watch(lite, tmp_path):
    key = key_of(lite)
    return lambda: ceelo("monitor", lite.url, "--key", key, "--state", tmp_path / "watched")


def test_http_and_the_socket_go_through_a_socks_proxy(lite, watch, monkeypatch):
    ada = lite.register()
    with SocksProxy(lite.port) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert (watch().status, proxy.connections) == (0, 1)
        with Client(lite.url, ada.token) as client:
            assert next(client.feed(-1, socket=True)).items
        assert proxy.connections == 3
        monkeypatch.setenv("NO_PROXY", "example.org,::1/128,127.0.0.1")
        assert (watch().status, proxy.connections) == (0, 3)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ALL_PROXY", "socks://user:hunter2@127.0.0.1:1080/"),
        ("all_proxy", "socks4://127.0.0.1:1080"),
        ("http_proxy", "http://127.0.0.1:hunter2"),
        ("HTTP_PROXY", "http://[::"),
        ("SSL_CERT_FILE", "/no/such/file"),
        ("SSL_CERT_FILE", __file__),
        ("SSL_CERT_DIR", "/no/such/folder"),
    ],
)
def test_a_bad_variable_is_named(lite, watch, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    ran = watch()
    assert (ran.status, variable in ran.err, ran.err.count("\n")) == (2, True, 1)
    assert "hunter2" not in ran.err
    with pytest.raises(Unusable, match=variable):
        Client(lite.url)


def test_a_proxy_that_is_down_or_speaks_no_socks_is_not_the_servers_fault(
    watch, stub_server, monkeypatch
):
    not_socks = stub_server(lambda request: reply(request, 400))
    not_socks._server.RequestHandlerClass.handle = lambda request: request.wfile.write(b"HTTP/1.1")
    for port in (free_port(), not_socks.port):
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        ran = watch()
        assert (ran.status, "No complete response" in ran.err) == (2, True)


@pytest.mark.parametrize("trouble", [ZeroDivisionError, MemoryError, ImportError, EOFError])
def test_no_trouble_of_our_own_gives_status_1(watch, monkeypatch, trouble):
    def fails(*_):
        raise trouble

    monkeypatch.setattr(monitor, "poll", fails)
    assert watch().status == 2


@pytest.mark.parametrize(
    "addresses",
    [
        ["203.0.113.7:50001", "203.0.113.7:50002", "203.0.113.7"],
        ["[2001:db8::1]:50001", "[2001:db8::1]", "2001:db8::2"],
        ["::ffff:203.0.113.7", "[::ffff:203.0.113.7]:1", "203.0.113.7"],
    ],
)
def test_one_client_has_one_rate_limit_however_a_proxy_writes_it(open_api, tmp_path, addresses):
    api = open_api(Location(tmp_path / "data"), rate_limit=2, trusted_proxies=1)
    sent = [*addresses, "203.0.113.8:50001", "::ffff:203.0.113.9", "unknown"]
    statuses = [api.get("/v1/scoreboard", X_Forwarded_For=it).status for it in sent]
    assert statuses == [200, 200, 429, 200, 200, 200]


@pytest.fixture
def settings_of(monkeypatch, tmp_path):
    """Runs `ceelo serve` up to the moment at which it would serve, and gives its settings."""
    started = []
    monkeypatch.setattr("api.server.serve.serve", lambda settings, *_: started.append(settings))

    def run(*flags):
        ran = ceelo("serve", "--data", tmp_path / "served", *flags)
        return started.pop() if ran.status == 0 else ran.err

    return run


def test_a_kubernetes_service_named_ceelo_does_not_set_the_port(monkeypatch):
    for value, port in (("tcp://10.0.0.11:80", 8000), ("8123", 8123)):
        monkeypatch.setenv("CEELO_PORT", value)
        assert serve.serve.make_context("serve", []).params["port"] == port


@pytest.mark.parametrize(
    "origin", ["capacitor://localhost", "ionic://localhost", "tauri://localhost"]
)
def test_an_apps_web_view_may_be_an_origin(settings_of, open_api, tmp_path, origin):
    origins = settings_of("--port", 0, "--cors-origin", origin).cors_origins
    api = open_api(Location(tmp_path / "data"), cors_origins=origins)
    assert api.get("/v1/scoreboard", Origin=origin).headers["Access-Control-Allow-Origin"] == origin
    with Socket(api, origin=origin) as socket:
        assert socket.greeting == {"ready": True}


@pytest.mark.parametrize(
    "flags",
    [
        ("--cors-origin", "https://example.org/path"),
        ("--public-url", "capacitor://localhost"),
        ("--public-url", 'https://example.org/"><b>'),
        ("--public-url", "https://example.org/../x"),
        ("--witness-interval", "nan"),
    ],
)
def test_a_bad_value_is_named(settings_of, flags):
    assert flags[0] in settings_of("--port", 0, *flags)


@pytest.mark.parametrize("prefix", ["", "/games/dice"], ids=["stripped", "passed on"])
def test_every_link_has_the_public_path(settings_of, open_api, tmp_path, prefix):
    public_url = settings_of(
        "--port", 0, "--public-url", "https://a.example/games/dice/"
    ).public_url
    api = open_api(Location(tmp_path / "data"), public_url=public_url)
    created = api.post("/v1/matches", api.register(), {"rules": "ny", "private": True})
    id = created.json["match"]["id"]
    assert created.headers["Location"] == f"/games/dice/v1/matches/{id}"
    assert created.json["invite_url"].startswith(f"https://a.example/games/dice/matches/{id}?")
    assert api.get("/openapi.json").ok()["servers"] == [{"url": "/games/dice"}]
    for path in ("/", f"/matches/{id}/replay", "/docs", "/no/such/page"):
        page = api.get(prefix + path, Accept="text/html")
        assert page.status == (404 if "no" in path.split("/") else 200)
        assert page.text.count('="/') == page.text.count('="/games/dice/') > 2
    with Socket(api, origin="https://a.example", path=f"{prefix}/v1/socket") as socket:
        assert socket.greeting == {"ready": True}


def test_simulate_refuses_a_store_with_real_players_unless_forced(location, open_api):
    for _ in range(2):
        assert ceelo("simulate", "--matches", 1, at=location).status == 0
    api = open_api(location)
    api.register("Ada")
    head, ran = api.store.head(), ceelo("simulate", "--matches", 1, at=location)
    assert (ran.status, "has real players" in ran.err, api.store.head()) == (2, True, head)
    assert ceelo("simulate", "--matches", 1, "--force", at=location).status == 0
    assert api.store.head() > head
