"""How soon a webhook follows its commit, and what webhooks cost commands."""

import json
import multiprocessing
import time
from contextlib import contextmanager
from statistics import median

from ceelo_es.domain.times import to_micros
from ceelo_es.store.location import Location
from tests.bench import load
from tests.bench.measuring import p99_ms, paired, report, seconds_of, serving
from tests.support.stub_server import StubServer, reply
from tests.support.tools import ceelo, eventually

COMMANDS, COMMANDS_A_SECOND = 1000, 50


def _receive(is_hung, pipe):
    delays = []

    def answer(request):
        if is_hung:
            request.stopped.wait()
        delays.append(time.time() - to_micros(json.loads(request.body)["timestamp"]) / 1e6)
        reply(request, 204)

    pipe.send(StubServer(answer, keep_alive=True).url)
    while pipe.recv():
        pipe.send(delays)


@contextmanager
def _receiver(location, *options, is_hung=False):
    """Runs in another process. Yields a function that returns the delay of each message so far.

    A delay runs from the event's own time, which is taken just before its commit, to its arrival.
    """
    near, far = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_receive, args=(is_hung, far))
    process.start()
    url = near.recv()

    def delays():
        near.send("delays")
        return near.recv()

    try:
        assert ceelo("webhook", "add", url, *options, at=location).status == 0
        yield delays
        ceelo("webhook", "remove", url, at=location)
    finally:
        process.kill()
        process.join()


def _wait_until_delivered(location):
    eventually(lambda: " 0 events behind" in ceelo("webhook", "list", at=location).out, 600)


def _play_steadily(server):
    users, match, started = server.players(2), {"turn": None}, time.perf_counter()
    for number in range(COMMANDS):
        time.sleep(max(0, started + number / COMMANDS_A_SECOND - time.perf_counter()))
        match = server.step(match, users) if match["turn"] else server.start(users, rounds=7)


def _report_delay(where, location, writer):
    with _receiver(location) as read_delays:
        writer.register()
        _wait_until_delivered(location)  # The server has now noticed the webhook.
        earlier = len(read_delays())
        _play_steadily(writer)
        _wait_until_delivered(location)
        delays = read_delays()[earlier:]
    figures = f"{len(delays):,} messages, median {median(delays) * 1000:.0f} ms"
    report(f"p99 of a webhook after a commit on {where}", figures, p99_ms(delays), "≤ 250", " ms")


def webhooks(folder):
    location = Location(folder / "webhooks")
    with serving(location) as server:
        _report_delay("its own server", location, server)
        with serving(location) as other:  # The first server keeps the lease.
            _report_delay("another server", location, other)
        with _receiver(location, "--after", -1) as delays:
            seconds = seconds_of(lambda: _wait_until_delivered(location))
            report("messages a second to one receiver", f"{len(delays()) / seconds:,.0f}")
    _report_cost(folder / "hung", "a hung receiver", "≥ 0.9", is_hung=True)
    _report_cost(folder / "busy", "a receiver of the whole log", None, is_hung=False)


def _report_cost(folder, receiver, target, is_hung):
    """The webhook exists only during its own turns, so that it cannot slow the others."""
    location = Location(folder)

    def rate():
        time.sleep(1)  # The server notices the change meanwhile.
        return load.play([server], 8, 2).per_second

    def rate_with_a_webhook():
        with _receiver(location, is_hung=is_hung):
            return rate()

    with serving(location) as server:
        measure = f"commands a second with {receiver}, against none"
        report(measure, *paired(15, rate_with_a_webhook, rate), target)
