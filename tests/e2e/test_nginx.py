"""The deployment guide's nginx sample, with real TLS."""

import socket
import ssl
from contextlib import ExitStack

import pytest

from ceelo_es import network
from ceelo_es.client import Client, Unreachable
from ceelo_es.client.feed import Position, socket_pages
from ceelo_es.client.transport import Transport
from ceelo_es.errors import Unusable
from tests.support.nginx import STOCK_WORKER_CONNECTIONS, Nginx, connections_per_address
from tests.support.tools import ceelo


@pytest.fixture(params=["/", "/dice/"])
def nginx(request, serve, tmp_path):
    proxy = Nginx(tmp_path, request.param)
    proxy.server = serve(None, "--trusted-proxies", "1", "--public-url", proxy.url)
    yield proxy.start(proxy.server)
    proxy.stop()


def test_http_the_socket_and_the_monitor_trust_the_same_certificates(nginx, monkeypatch, tmp_path):
    ada, key = nginx.server.register(), nginx.server.get("/v1/log/key").text

    def attempts():
        with Client(nginx.url, ada.token, patience=0) as client:
            pages = socket_pages(Transport(nginx.url, 0), ada.token, Position(-1, None))
            return [_works(client.me), _works(lambda: next(pages)), monitor() == 0]

    def monitor():
        return ceelo("monitor", nginx.url, "--key", key, "--state", tmp_path / "watched").status

    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    assert attempts() == [False] * 3
    with monkeypatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(nginx.certificate))
        assert attempts() == [True] * 3
    # This stands for a company's certificate in the system's own store.
    monkeypatch.setattr(
        ssl.SSLContext, "load_default_certs", lambda it: it.load_verify_locations(nginx.certificate)
    )
    monkeypatch.setattr(network, "_default_context", network._default_context.__wrapped__)
    assert attempts() == [True] * 3


def _works(attempt):
    try:
        return bool(attempt())
    except Unreachable:
        return False


def test_the_metrics_are_hidden(nginx, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(nginx.certificate))
    with Client(nginx.url) as client, pytest.raises(Unusable, match="answered 403"):
        client.get("/metrics")


def test_one_address_cannot_fill_a_stock_nginx(nginx):
    match = nginx.server.create(nginx.server.register())
    context, path = (
        ssl.create_default_context(cafile=nginx.certificate),
        nginx.url.split("/", 3)[3:],
    )
    request = f"GET /{'/'.join([*path, 'v1/matches', match['id'], 'stream'])} HTTP/1.0\r\n\r\n"

    def open_stream(stack, source):
        plain = socket.create_connection(("127.0.0.1", nginx.port), 10, (source, 0))
        stream = stack.enter_context(context.wrap_socket(plain, server_hostname="127.0.0.1"))
        stream.sendall(request.encode())
        return int(stream.recv(100).split()[1])

    with ExitStack() as stack:
        statuses = [open_stream(stack, "127.0.0.1") for _ in range(STOCK_WORKER_CONNECTIONS)]
        assert statuses.count(200) == connections_per_address()
        assert set(statuses) == {200, 429}
        assert open_stream(stack, "127.0.0.2") == 200
