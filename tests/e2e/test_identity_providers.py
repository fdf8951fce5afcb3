"""Signing in through the real `ceelo serve`, with a real provider and with one that hangs."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from api.oidc.providers import Providers
from ceelo_es.store.location import Location
from tests.support.in_process import on_the_loop
from tests.support.oidc_page import Page
from tests.support.oidc_provider import oidc_provider
from tests.support.oidc_stub import CLIENT_ID, OidcStub
from tests.support.server import Server
from tests.support.tools import eventually


@pytest.mark.parametrize("secret", [None, "s3cret+/=:%"])
def test_the_code_flow_works_with_a_real_provider(tmp_path, request, secret):
    server = Server(Location(tmp_path / "data"), "--workers", "2" if secret else "1")
    request.addfinalizer(server.kill)
    with oidc_provider(f"{server.url}/sign-in", secret=secret) as provider:
        server.arguments += ["--oidc", f"{provider.issuer}={provider.client_id}"]
        if secret:
            variable = {"CEELO_OIDC_SECRET": f"{provider.client_id}={secret}"}
            server.popen["env"] = os.environ | variable
        page = Page(server.run())
        redirect = page.authorize(provider, "ada@example.org")
        cookies = dict(page.cookies)
        id_token = page.post("id-token", redirect).ok()["id_token"]
        identity = on_the_loop(Providers([provider.config]).verify(id_token))
        assert identity == (provider.issuer, "ada@example.org")

        page.cookies = cookies
        assert page.post("id-token", redirect).refusal == (403, "sign_in_failed")
    assert server.stop() == 0
    log = server.log.read_text()
    assert "/browser/id-token" in log
    assert not [it for it in ("ada@", id_token, redirect["code"], "s3cret") if it in log]


def test_a_hung_provider_delays_neither_the_start_nor_the_exit(serve):
    with OidcStub() as stub, ThreadPoolExecutor() as threads:
        stub.hang()
        server = serve(None, "--oidc", f"{stub.issuer}={CLIENT_ID}")
        assert not stub.requests
        waiting = threads.submit(Page(server).post, "authorization", {"issuer": stub.issuer})
        eventually(lambda: stub.requests)
        started = time.monotonic()
        assert server.stop() == 0
        assert time.monotonic() - started < 5
        assert waiting.result().refusal == (503, "provider_unavailable")
    assert "Traceback" not in server.log.read_text()
