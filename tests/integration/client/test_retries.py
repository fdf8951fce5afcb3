"""The client behind a proxy that fails. Its waits move a frozen clock, and take no real time."""

import json
import threading
import time

import pytest
from freezegun import freeze_time
from websockets.sync.server import serve as serve_sockets

from ceelo_es.client import Client, Refused, Unreachable
from ceelo_es.client.feed import Position, socket_pages
from ceelo_es.client.transport import Transport
from ceelo_es.errors import Unusable
from tests.support.stub_server import passing_to, reply


@pytest.fixture
def waits(monkeypatch):
    waited = []
    with freeze_time("2030-01-01") as frozen:
        monkeypatch.setattr(time, "sleep", lambda it: (waited.append(it), frozen.tick(it)))
        yield waited


def failing_after_forwarding(api, *statuses, headers=None):
    """The server gets every request, and the client gets these statuses in place of its replies."""
    remaining, honest = list(statuses), passing_to(api)

    def answer(request):
        if not remaining:
            return honest(request)
        forwarded = {name: request.headers[name] for name in ("Authorization", "Idempotency-Key")}
        api.send("POST", request.path, forwarded, request.body).ok()
        return reply(request, remaining.pop(0), b"<html>", headers)

    return answer


@pytest.mark.parametrize("status", [200, 408, 500, 501, 507, 520, 524, 599])
def test_a_payment_is_repeated_with_its_key(waits, lite, stub_server, status):
    ada, ben = lite.players(2)
    with Client(stub_server(failing_after_forwarding(lite, status)).url, ada.token) as client:
        client.pay(ben.id, 5)
    assert (lite.balance(ben), len(waits)) == (10_005, 1)


@pytest.mark.parametrize("statuses", [[524] * 100, [524, 403], [502, 302]], ids=str)
def test_an_unknown_outcome_always_comes_with_the_key(waits, lite, stub_server, statuses):
    ada, ben = lite.players(2)
    proxy = stub_server(failing_after_forwarding(lite, *statuses))
    with Client(proxy.url, ada.token, patience=5) as client, pytest.raises(Unreachable) as raised:
        client.pay(ben.id, 5)
    with Client(lite.url, ada.token) as client:
        client.pay(ben.id, 5, key=raised.value.key)
    assert lite.balance(ben) == 10_005


def test_a_token_that_ends_between_two_tries_does_not_pass_for_a_refusal(waits, lite, stub_server):
    ada, ben = lite.players(2)
    failing = failing_after_forwarding(lite, 524)

    def answer(request):
        if waits:
            lite.post(f"/v1/players/{ada.id}/token", lite.operator).ok()
        failing(request)

    with Client(stub_server(answer).url, ada.token) as client:
        with pytest.raises(Unreachable, match="may have taken effect"):
            client.pay(ben.id, 5)
        with pytest.raises(Refused):
            client.pay(ben.id, 5)


def test_a_first_answer_that_is_not_from_ceelo_is_named(stub_server):
    proxy = stub_server(lambda it: reply(it, 404, b"<html>"))
    with Client(proxy.url) as client, pytest.raises(Unusable, match="Check the URL"):
        client.register("Ada")


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("header", "seconds"),
    [("17", 17), ("Tue, 01 Jan 2030 00:00:42 GMT", 42), ("soon", 0), ("-3", 0)],
)
def test_it_waits_as_long_as_retry_after_says(waits, lite, stub_server, status, header, seconds):
    ada, ben = lite.players(2)
    proxy = stub_server(failing_after_forwarding(lite, status, headers={"Retry-After": header}))
    with Client(proxy.url, ada.token) as client:
        client.pay(ben.id, 5)
    assert waits == [pytest.approx(seconds, abs=0.2)]


def test_a_refused_handshake_is_retried_as_retry_after_says(waits, stub_server):
    def refuse(request):
        request.wfile.write(b"HTTP/1.1 530 No\r\nRetry-After: 20\r\nContent-Length: 0\r\n\r\n")

    with pytest.raises(Unreachable):
        next(socket_pages(Transport(stub_server(refuse).url, 50), None, Position(0, None)))
    assert [round(wait) for wait in waits] == [20, 20]


def test_a_socket_that_keeps_dropping_is_reconnected_ever_more_slowly(waits):
    def greets_and_drops(connection):
        connection.recv()
        connection.send('{"ready":true}')

    with serve_sockets(greets_and_drops, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        transport = Transport(f"http://127.0.0.1:{server.socket.getsockname()[1]}", 30)
        with pytest.raises(Unreachable):
            next(socket_pages(transport, None, Position(0, None)))
        # The server sleeps too as it shuts down, so count before that.
        assert len(waits) < 40
        assert sum(waits) > 25


def test_a_long_poll_that_returns_at_once_is_not_repeated_at_once(waits, stub_server):
    asked = []

    def answer(request):
        asked.append(request.path)
        page = {"items": [], "matches": {}, "after": 0, "log": "l"}
        status = 200 if len(asked) < 4 else 404
        reply(request, status, json.dumps(page).encode(), {"Content-Type": "application/json"})

    with Client(stub_server(answer).url, "a.b") as client, pytest.raises(Unusable):
        next(client.feed(0, log="l"))
    assert waits == [1, 1, 1]
