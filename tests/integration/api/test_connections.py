"""The limits on connections, which hold with no proxy in front of the server."""

import asyncio
import gc
import http.client
import json
import weakref
from contextlib import ExitStack

import pytest
from freezegun import freeze_time

from api.http.addresses import source_of
from api.live.session import Session
from ceelo_es.store.location import Location
from tests.support.crowding import connect, request
from tests.support.sockets import Socket, bare_socket, frame, frame_header, upgraded
from tests.support.tools import eventually

HEALTH = request("GET", "/healthz")


@pytest.fixture
def small(open_api, tmp_path):
    """Starts a server that keeps 16 connections."""
    return lambda **settings: open_api(
        Location(tmp_path / "data"), **{"connections": 16, "rate_limit": 1200, **settings}
    )


@pytest.fixture
def hold():
    """Opens connections that the server has accepted, and keeps them until the test ends."""

    def open_connections(api, source, count):
        connections = [opened.enter_context(connect(api, source)) for _ in range(count)]
        assert [answer(it, HEALTH)[0] for it in connections] == [200] * count
        return connections

    with ExitStack() as opened:
        yield open_connections


def answer(connection, sent=b""):
    """Returns the status of the next response, and its `code` if it is a problem."""
    connection.sendall(sent)
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.load(response).get("code")


def is_closed(connection):
    """Reads all that is left. It fails with a timeout if the connection stays open."""
    connection.settimeout(20)
    try:
        while connection.recv(2**20):
            pass
    except ConnectionResetError:
        pass
    return True


def test_one_address_gets_a_quarter_and_the_others_are_served(small, hold, caplog):
    api = small()
    held = hold(api, "127.0.0.2", 4)
    for _ in range(3):
        with connect(api, "127.0.0.2") as extra:
            assert answer(extra, HEALTH) == (429, "rate_limited")
    assert api.get("/healthz").status == 200
    assert caplog.messages == ["refusing 127.0.0.2, at the limit of 4 connections from one address"]
    assert 'ceelo_refusals_total{reason="address_share"} 3.0' in api.get("/metrics").text
    held[0].close()
    eventually(lambda: api.open_connections() == 3)
    hold(api, "127.0.0.2", 1)


def test_a_socket_counts_against_its_address_until_it_closes(small, hold):
    api = small()
    with ExitStack() as opened:
        for _ in range(4):
            opened.enter_context(bare_socket(api, "127.0.0.2"))
        with connect(api, "127.0.0.2") as extra:
            assert answer(extra, HEALTH) == (429, "rate_limited")
    eventually(lambda: api.open_connections() == 0)
    hold(api, "127.0.0.2", 4)


@pytest.mark.parametrize("settings", [{"trusted_proxies": 1}, {"rate_limit": 0}], ids=str)
def test_a_proxy_has_no_share_and_only_the_total_is_limited(small, hold, settings, caplog):
    api = small(**settings)
    hold(api, "127.0.0.2", 16)
    with connect(api, "127.0.0.3") as extra:
        assert answer(extra, HEALTH) == (503, "store_busy")
    assert "at capacity" in caplog.text


def test_an_ipv6_network_counts_as_one_address():
    assert source_of("2001:db8::1") == source_of("2001:db8::2:3") != source_of("2001:db8:0:1::1")


@pytest.mark.parametrize("is_full", [True, False], ids=["for capacity", "for its own share"])
def test_deadlines_wait_on_every_server_only_while_it_refuses_for_capacity(small, hold, is_full):
    with freeze_time("2030-01-01") as time:
        api, other = small(), small()
        other.start(other.players(2), turn_seconds=10)
        for number in range(2, 6 if is_full else 3):
            hold(api, f"127.0.0.{number}", 4)
        turns = []
        for second in range(1, 26):
            time.tick(1)
            if second <= 15:
                with connect(api, "127.0.0.9" if is_full else "127.0.0.2") as refused:
                    assert answer(refused, HEALTH)[0] == (503 if is_full else 429)
            if api.clock.tick().taken + other.clock.tick().taken:
                turns.append(second)
    assert turns[0] == (25 if is_full else 10)


@pytest.mark.parametrize(
    ("sent", "seconds"),
    [
        (b"G", 10),
        (b"GET /healthz HTTP/1.1\r\nHost: x\r\n", 10),
        (b"POST /v1/players HTTP/1.1\r\nContent-Length: 9\r\n\r\n{", 30),
        (b"POST /v1/players HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", 30),
    ],
)
def test_a_request_that_is_never_finished_gets_a_408(lite, sent, seconds):
    with connect(lite) as connection:
        connection.sendall(sent)
        lite.get("/healthz").ok()
        lite.let_seconds_pass(seconds - 4)
        assert lite.open_connections() >= 1
        lite.let_seconds_pass(5)
        assert answer(connection) == (408, "request_timeout")
        assert is_closed(connection)


def test_silent_connections_are_closed_and_a_long_poll_is_not(lite, hold):
    ada, ben = lite.players(2)
    (used,) = hold(lite, "127.0.0.2", 1)
    with connect(lite) as silent, connect(lite) as poll:
        poll.sendall(request("GET", "/v1/me/feed?wait=60", ben))
        eventually(lambda: lite.app.broadcaster.listeners.open)
        lite.let_seconds_pass(10)
        assert silent.recv(1) == b""
        assert answer(used, HEALTH) == (200, None)
        lite.let_seconds_pass(40)
        assert used.recv(1) == b""
        lite.pay(ada, ben, 1).ok()
        assert answer(poll) == (200, None)


def test_a_client_that_stops_reading_is_dropped(lite, caplog):
    with connect(lite) as connection:
        connection.sendall(request("GET", "/static/swagger-ui-bundle.js") * 12)

        def is_dropped():
            lite.let_seconds_pass(31)
            return lite.open_connections() == 0

        connection.recv(1)
        eventually(is_dropped)
    assert caplog.messages == ["closing a connection of 127.0.0.2: it has stopped reading"]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 2**22, 431),
        (b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 2**17 + b"\r\n\r\n", 431),
        (b"GET /" + b"x" * 2**22, 431),
        (b"GET /healthz HTTP/1.1\r\n" + b"X: x\r\n" * 102, 431),
        (
            b"POST /v1/players HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX: "
            + b"x" * 2**22,
            413,
        ),
        (b"POST /v1/players HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n" + b" " * 2**22, 413),
        (b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", 400),
        (b"\x16\x03\x01 not HTTP", 400),
    ],
    ids=lambda it: repr(it)[:70],
)
def test_what_is_too_large_or_is_not_http_gets_a_problem_and_a_close(lite, sent, status, caplog):
    with connect(lite) as connection:
        assert answer(connection, sent)[0] == status
        assert is_closed(connection)
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


def test_pipelined_requests_are_answered_in_order_up_to_a_limit(lite):
    with connect(lite) as connection:
        connection.sendall(
            HEALTH + request("GET", "/nothing") + request("GET", "/v1/me", Connection="close")
        )
        replies = connection.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
        assert [reply[:3] for reply in replies] == [b"200", b"404", b"401"]
    with connect(lite) as connection:
        connection.sendall(HEALTH * 1000)
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200") == 17
    with connect(lite) as connection:
        assert answer(
            connection, request("POST", "/v1/players", None, {"name": "A"}) + b"junk"
        ) == (201, None)
        assert is_closed(connection)


def test_a_reply_with_no_body_and_a_100_continue_are_not_held_back(lite):
    ada = lite.register()
    match = lite.create(ada)
    path = f"/v1/matches/{match['id']}"
    assert lite.get(path, If_None_Match=f'"{match["version"]}"').status == 304
    assert lite.request("HEAD", f"{path}/stream").status == 200
    eventually(lambda: lite.app.broadcaster.watchers.open == 0)
    sent = request("POST", "/v1/players", None, {"name": "Cy"}, Expect="100-continue")
    head, gap, body = sent.partition(b"\r\n\r\n")
    with connect(lite) as connection:
        connection.sendall(head + gap)
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        assert answer(connection, body) == (201, None)


def test_a_trailer_does_not_pass_for_a_header(lite):
    head = "POST /v1/me/top-up HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
    trailer = f"0\r\nAuthorization: Bearer {lite.register().token}\r\n\r\n"
    with connect(lite) as connection:
        assert answer(connection, (head + trailer).encode()) == (401, "token_required")


def test_an_offer_of_another_protocol_is_ignored_and_the_body_is_kept(lite):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2_Settings": "AA"}
    with connect(lite) as connection:
        for name in ("Ada", "Ben"):
            sent = request("POST", "/v1/players", None, {"name": name}, **offer)
            assert answer(connection, sent) == (201, None)


def test_a_query_may_have_raw_utf8_as_curl_sends_it(lite):
    lite.register("Zoë")
    with connect(lite) as connection:
        connection.sendall(request("GET", "/v1/players?name=Zoë", Connection="close"))
        assert "Zoë".encode() in connection.makefile("rb").read()


@pytest.mark.parametrize(
    "sent",
    [
        frame_header(60 * 2**20),
        frame_header(100_000, 0x01) + bytes(100_000) + frame_header(100_000, 0x00),
    ],
    ids=["whole", "in fragments"],
)
def test_an_oversized_message_is_refused_before_its_bytes_come(lite, sent):
    with upgraded(connect(lite)) as socket:
        socket.sendall(sent)
        close = socket.makefile("rb").read()
    assert (close[0], int.from_bytes(close[2:4])) == (0x88, 1009)


@pytest.mark.parametrize(
    "flood",
    [frame_header(0, 0x89) * 20_000, frame_header(0, 0x01) + frame_header(0, 0x00) * 20_000],
    ids=["pings", "empty fragments"],
)
def test_a_flood_of_tiny_frames_ends_the_socket(lite, flood):
    with bare_socket(lite) as socket:
        socket.sendall(flood)
        assert is_closed(socket)


@pytest.mark.parametrize(
    "sent",
    [frame_header(9, 0x01) + bytes(9), frame_header(9) + bytes(8)],
    ids=["fragment", "frame"],
)
def test_a_message_that_is_never_finished_ends_the_socket(lite, sent):
    with bare_socket(lite) as socket, Socket(lite) as quiet:
        socket.sendall(sent)
        lite.get("/healthz").ok()
        lite.let_seconds_pass(31)
        assert is_closed(socket)
        assert quiet.post("/v1/players", {"name": "Ada"})["status"] == 201


def test_text_that_is_not_utf8_closes_the_socket_and_logs_no_traceback(lite, caplog):
    with bare_socket(lite) as socket:
        socket.sendall(frame_header(1) + b"\xff" + frame_header(0, 0x89))
        assert socket.makefile("rb").read().endswith(b"\x88\x02" + (1007).to_bytes(2))
    assert [record for record in caplog.records if record.exc_info] == []


def test_pongs_do_not_pile_up_for_a_client_that_never_reads(lite, monkeypatch):
    def send_pings(socket):
        for _ in range(500):  # That is 65 MB, which is more than the kernel buffers.
            socket.sendall((frame_header(125, 0x89) + bytes(125)) * 1000)

    monkeypatch.setattr("ceelo_es.limits.SMALL_FRAMES_PER_SECOND", 10**9)
    with bare_socket(lite) as socket:
        socket.settimeout(0.5)
        with pytest.raises(TimeoutError):
            send_pings(socket)


@pytest.mark.parametrize("flood", [{"unwatch": "x"}, {"nonsense": 1}], ids=str)
def test_a_socket_whose_messages_need_no_waiting_lets_others_go_between_them(
    lite, monkeypatch, flood
):
    handled, handle = [], Session._handle

    async def noting(session, text):
        handled.append("message")
        asyncio.get_running_loop().call_soon(handled.append, "others")
        await handle(session, text)

    monkeypatch.setattr(Session, "_handle", noting)
    with bare_socket(lite) as socket:
        socket.sendall(frame(**flood) * 50)
        eventually(lambda: len(handled) == 100)
    assert handled == ["message", "others"] * 50


@pytest.mark.parametrize("hello", [b"", frame()], ids=["before its hello", "after its hello"])
def test_a_closed_socket_frees_its_memory_without_the_garbage_collector(lite, hello):
    gc.disable()
    try:
        with upgraded(connect(lite)) as socket:
            socket.sendall(hello + frame_header(9999) + bytes(999))
            (protocol,) = lite._server.connection_limits.protocols
            parts = [weakref.ref(it) for it in (protocol, protocol.conn.reader)]
            del protocol
        eventually(lambda: not any(part() for part in parts))
    finally:
        gc.enable()


def test_a_backlog_of_messages_is_answered_whole_and_in_order(lite):
    with Socket(lite) as socket:
        socket.line.socket.sendall(b"".join(frame(ref=n, post="/nothing") for n in range(2000)))
        assert [socket.next()["ref"] for _ in range(2000)] == list(range(2000))


def test_a_view_on_the_event_loop_may_not_touch_the_store(lite):
    lite.app.before_request_funcs[None].append(lambda: lite.store.head() and None)
    with connect(lite) as connection:
        assert answer(connection, HEALTH) == (500, "internal_error")
