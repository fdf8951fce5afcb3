"""What happens when a receiver fails."""

import pytest
from freezegun import freeze_time

from api.webhooks.gauges import WebhookGauges
from ceelo_es import limits
from tests.support import stub_server
from tests.support.stub_server import reply
from tests.support.tools import ceelo, in_long_suite
from tests.support.webhooks import accept, refuse


@pytest.fixture
def time():
    with freeze_time("2030-01-01") as frozen:
        yield frozen


@pytest.fixture
def failing(time, lite, receiver, deliverer):
    """A receiver that responds with 500, and its deliverer, which has two events to send."""
    target = receiver(lite.location)
    target.answer = refuse(500)
    lite.register()
    return target, deliverer(lite, target)


def health_of(api):
    (webhook,) = api.store.webhooks.all()
    return webhook.health


def wait_for_retry(api, time):
    seconds = (health_of(api).retry_at - api.store.time.now_micros()) / 1e6
    time.tick(seconds)
    return seconds


@pytest.mark.long
def test_it_backs_off_for_a_day_then_pauses_and_resumes_with_nothing_skipped(
    time, lite, failing, caplog
):
    (target, sender), waits = failing, []
    sender.deliver()
    while health_of(lite).status == "retrying":
        attempts = len(target.attempts)
        sender.deliver()
        assert len(target.attempts) == attempts
        waits.append(wait_for_retry(lite, time))
        sender.deliver()
    assert waits[:12] == [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]
    assert sum(waits[:-1]) < 86_400 <= sum(waits)
    assert len({it.id for it in target.attempts}) == 1
    assert len(caplog.records) == 2

    lite.register()
    lite.services.projections.keep_up()
    WebhookGauges(lite.services, lite.app.dispatcher.metrics).sample()
    health, metrics = lite.get("/healthz"), lite.get("/metrics").text
    assert health.ok()["webhooks"] == [{"id": target.id, "status": "paused"}]
    assert f'ceelo_webhook_status{{status="paused",webhook="{target.id}"}} 1.0' in metrics
    assert f'ceelo_webhook_lag_events{{webhook="{target.id}"}} 4.0' in metrics
    assert "hush" not in health.text + metrics + caplog.text
    listed = ceelo("webhook", "list", at=lite.location).out
    assert f"{target.id}  paused" in listed
    assert "4 events behind" in listed
    assert "responded with 500. The first failure was at 2030-01-01T00:00:00Z." in listed

    target.answer = accept
    time.tick(86_400)
    sender.deliver()
    assert target.items == []
    assert ceelo("webhook", "retry", target.id, at=lite.location).status == 0
    sender.deliver()
    assert [it["position"] for it in target.items] == [0, 1, 2, 3]
    assert lite.get("/healthz").ok()["webhooks"] == [{"id": target.id, "status": "ok"}]


def test_retry_after_lengthens_the_wait_up_to_a_day(time, lite, failing):
    target, sender = failing
    for header, seconds in (
        ("90", 90),
        ("Tue, 01 Jan 2030 01:01:30 GMT", 3600),
        ("0", 4),
        ("soon", 8),
        ("999999999", 86_400),
    ):
        target.answer = refuse(429, Retry_After=header)
        sender.deliver()
        assert wait_for_retry(lite, time) == seconds


def test_a_success_starts_the_backoff_and_the_day_again(time, lite, failing):
    target, sender = failing
    sender.deliver()
    time.tick(86_399)
    target.answer = accept
    sender.deliver()
    target.answer = refuse(503)
    time.tick(10)
    lite.register()
    sender.deliver()
    assert (health_of(lite).status, wait_for_retry(lite, time)) == ("retrying", 1)


def test_a_redirect_is_a_failure_and_410_pauses_at_once(time, lite, failing, stub_server):
    (target, sender), followed = failing, []
    target.answer = refuse(307, Location=stub_server(followed.append).url)
    sender.deliver()
    assert "307. Redirects are not followed." in health_of(lite).problem
    assert followed == []
    wait_for_retry(lite, time)
    target.answer = refuse(410)
    sender.deliver()
    assert health_of(lite).status == "paused"


def test_an_event_is_not_repeated_when_only_its_turn_failed(time, lite, receiver, deliverer):
    match = lite.start(users := lite.players(2), "pot", stake=5)
    target = receiver(lite.location, "--type", "DiceRolled", "--type", "TurnBegan")
    lite.step(match, users)
    sender, answers = deliverer(lite, target), [accept, refuse(500), accept]
    target.answer = lambda request: answers.pop(0)(request)
    sender.deliver()
    wait_for_retry(lite, time)
    sender.deliver()
    assert [it.body["type"] for it in target.attempts] == ["DiceRolled", *["TurnBegan"] * 2]
    assert len({it.body["data"]["position"] for it in target.attempts}) == 1
    assert health_of(lite).status == "ok"


def test_a_retry_has_no_text_that_was_erased_meanwhile(time, lite, receiver, deliverer):
    target = receiver(lite.location, "--type", "CashDebited")
    target.answer, sender = refuse(500), deliverer(lite, target)
    ada, ben = lite.register("Adalind"), lite.register()
    lite.post("/v1/transfers", ada, {"to": ben.id, "amount": 1, "memo": "my address"}).ok()
    sender.deliver()
    lite.delete(ada).ok()
    wait_for_retry(lite, time)
    sender.deliver()
    first, again = (str(it.body) for it in target.attempts)
    assert [text in first for text in ("Adalind", "my address")] == [True, True]
    assert [text in again for text in ("Adalind", "my address")] == [False, False]


MISBEHAVING = {
    "silent": "timed out",
    "headers by the byte": "timed out",
    "endless 100s": "timed out",
    "not HTTP": "No complete response",
    "endless headers": "No complete response",
}


@pytest.mark.parametrize("is_reused", [False, True])
@pytest.mark.parametrize("name", in_long_suite(*MISBEHAVING))
def test_a_misbehaving_receiver_fails_within_the_timeout(
    lite, failing, monkeypatch, name, is_reused
):
    target, sender = failing
    if is_reused:
        target.answer = accept
        sender.deliver()
        lite.register()
    if name in stub_server.SLOW:
        monkeypatch.setattr(limits, "WEBHOOK_SECONDS", 1)
    target.answer = (stub_server.SLOW | stub_server.BROKEN)[name]
    sender.deliver()
    assert MISBEHAVING[name] in health_of(lite).problem
    assert "\x1b" not in health_of(lite).problem


@pytest.mark.parametrize("name", in_long_suite("a body by the byte", "endless", "a gzip bomb"))
def test_only_the_status_of_a_response_counts(lite, failing, monkeypatch, name):
    target, sender = failing
    monkeypatch.setattr(limits, "WEBHOOK_SECONDS", 3)
    target.answer = (stub_server.SLOW | stub_server.HUGE)[name]
    sender.deliver()
    assert (health_of(lite).status, len(target.attempts)) == ("ok", 2)


def test_a_closed_port_and_a_bad_proxy_are_named(time, lite, failing, deliverer, monkeypatch):
    target, sender = failing
    target.server.stop()
    sender.deliver()
    assert "Connection refused" in health_of(lite).problem
    wait_for_retry(lite, time)
    monkeypatch.setenv("http_proxy", "ftp://user:hush@127.0.0.1")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    deliverer(lite, target).deliver()
    assert "http_proxy is not the URL of a proxy" in health_of(lite).problem


def test_a_revoked_club_gets_nothing_more(lite, receiver, deliverer):
    club = lite.staff("club", "Chat")
    target = receiver(lite.location, "--club", "Chat")
    lite.member(club)
    lite.revoke("Chat")
    deliverer(lite, target).deliver()
    assert (target.attempts, health_of(lite).status) == ([], "paused")
    assert "only be removed" in ceelo("webhook", "retry", target.url, at=lite.location).err
    assert "only be removed" in ceelo("webhook", "list", at=lite.location).out


def test_nothing_more_is_sent_once_the_lease_is_lost(lite, receiver, deliverer):
    target = receiver(lite.location)
    target.answer = lambda request: reply(request, 200)
    lite.register()
    sender = deliverer(lite, target, may_send=lambda: not target.attempts)
    sender.deliver()
    assert (len(target.attempts), sender.position) == (1, 0)
