"""Webhooks from real servers."""

import http.client
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tests.support.tools import ceelo, eventually
from tests.support.webhooks import accept, refuse


def hang(request):
    request.close_connection = True
    request.stopped.wait(60)


def drop(request):
    request.close_connection = True


def play_until(stopped, servers):
    """Plays through whichever server is up. A match that meets any error is left unfinished."""
    while not stopped.wait(1):
        for server in servers:
            with suppress(OSError, http.client.HTTPException, AssertionError):
                server.play(server.players(2), rounds=3, turn_seconds=3600)


def test_every_event_arrives_in_order_through_kills_and_a_failing_receiver(
    serve, location, receiver
):
    servers, chance = [serve(location), serve(location)], random.Random(location.url is None)
    auditor = servers[0].auditor
    flaky, steady = (receiver(location, "--after", -1) for _ in range(2))
    stopped = threading.Event()
    playing = ThreadPoolExecutor(1).submit(play_until, stopped, servers)
    try:
        for answer in (refuse(500), hang, drop):
            accepted = len(flaky.messages)
            eventually(lambda accepted=accepted: len(flaky.messages) > accepted, 120)
            flaky.answer, attempts = answer, len(flaky.attempts)
            eventually(lambda attempts=attempts: len(flaky.attempts) > attempts, 120)
            time.sleep(chance.random())
            # Killing both in a random order includes whichever one is delivering.
            for victim in chance.sample(servers, 2):
                victim.kill()
                flaky.answer = accept
                victim.run()
    finally:
        stopped.set()
        playing.result()
    logged = servers[0].all("/v1/audit/events", auditor)
    for target in (flaky, steady):
        eventually(lambda target=target: len(target.items) >= len(logged), 120)
        arrived = [(it["position"], it["event"]["command"]) for it in target.items]
        assert arrived == [(it["position"], it["command"]) for it in logged]
    eventually(lambda: flaky.turns == steady.turns != [], 120)  # A turn follows its event.
    assert not any("Traceback" in server.log.read_text() for server in servers)


def test_a_hung_receiver_holds_up_no_other_and_only_one_process_sends(serve, location, receiver):
    servers = [serve(location, "--workers", "2"), serve(location)]
    hung, healthy = receiver(location), receiver(location)
    hung.answer = hang
    for server in servers:
        server.play(server.players(2), rounds=3)
    last = servers[0].get("/v1/audit/events?order=newest", servers[0].auditor).ok()["after"]
    eventually(lambda: len(healthy.items) == last + 1)
    assert len(eventually(lambda: {it.id for it in list(hung.attempts)})) == 1
    # Three processes that all sent would triple the attempts. A stall can move the lease once.
    assert len(healthy.attempts) < 2 * len(healthy.messages)

    eventually(lambda: " 0 events behind" in ceelo("webhook", "list", at=location).out)
    assert ceelo("webhook", "remove", hung.id, at=location).status == 0
    status = f'ceelo_webhook_status{{status="ok",webhook="{hung.id}"}} 0.0'
    eventually(lambda: status in servers[0].get("/metrics").text)
    assert [it["id"] for it in servers[1].get("/healthz").ok()["webhooks"]] == [healthy.id]


def test_a_clean_restart_repeats_nothing_and_sends_what_was_written_meanwhile(serve, receiver):
    server = serve()
    target = receiver(server.location)
    server.register()
    eventually(lambda: " 0 events behind" in ceelo("webhook", "list", at=server.location).out)
    assert server.stop() == 0
    server.staff("club", "Chat")
    server.run()
    eventually(lambda: len(target.messages) == 3)
    assert [it.body["data"]["position"] for it in target.attempts] == [0, 1, 2]
