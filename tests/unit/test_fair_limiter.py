"""Taking turns, and the limits on what callers hold."""

import asyncio
from types import SimpleNamespace

import pytest
from freezegun import freeze_time

from api.server.lanes import Lane
from api.server.shares import Shares, TooBusy
from ceelo_es.application.quotas import EventQuota, RateLimit
from ceelo_es.errors import TooMany


def test_a_caller_with_much_waiting_delays_only_themselves():
    async def work(caller):
        exchange = SimpleNamespace(caller=caller, wait_for=lambda place, *_: place)
        await lane.enter(exchange)
        order.append(caller)
        await asyncio.sleep(0)
        lane.leave(exchange)

    async def all_at_once():
        await asyncio.gather(*map(work, "aaaaaabbc"))

    lane, order = Lane(places=2, for_one_caller=1, timeout_seconds=None), []
    asyncio.run(all_at_once())
    assert "".join(order) == "ababcaaaa"


def test_everyone_gets_their_share_until_the_very_end():
    def taken_by(caller):
        for count in range(100):
            try:
                shares.take(caller)
            except TooBusy:
                return count
        return None

    shares = Shares(share=2, plenty=10, most=13, of_what="things")
    assert [taken_by(caller) for caller in "abcd"] == [10, 2, 1, 0]
    shares.give_back("a", 10)
    assert taken_by("d") == 7


def test_a_rate_window_ends_on_time_after_a_clock_has_leapt():
    allowance = RateLimit(1, 60, "requests")
    with freeze_time("2031-01-01") as time:
        allowance.spend("ada")
        time.move_to("2030-01-01")
        for _ in range(2):
            allowance.spend("ben")
            with pytest.raises(TooMany):
                allowance.spend("ben")
            time.tick(60)


def test_a_tab_is_paid_off_evenly_however_far_it_was_overdrawn():
    tab = EventQuota(100, 10, "Too many.")
    with freeze_time("2030-01-01") as time:
        tab.charge({"ada": 100, "ben": 400})
        tab.check("ada")
        time.tick(29)
        with pytest.raises(TooMany) as refused:
            tab.check("ben")
        time.tick(refused.value.extra["retry_after"])
        tab.check("ben")
    assert refused.value.extra == {"retry_after": 1}
