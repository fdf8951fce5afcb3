"""Taking turns, and the limits on what callers hold."""

import asyncio

import pytest
from freezegun import freeze_time

from api.http.limiter import FairLimiter, Quota, TooBusy
from api.http.scope import Connection, RequestScope
from ceelo_es.application.rate_limits import EventQuota, RateLimit
from ceelo_es.errors import TooMany


def scope_of(caller):
    return RequestScope(Connection(asyncio.get_running_loop()), caller)


def test_a_caller_with_much_waiting_delays_only_themselves():
    async def work(caller):
        await limiter.acquire(scope_of(caller))
        order.append(caller)
        await asyncio.sleep(0)
        limiter.release(caller)

    async def all_at_once():
        await asyncio.gather(*map(work, "aaaaaabbc"))

    limiter, order = FairLimiter(slots=2, per_caller=1), []
    asyncio.run(all_at_once())
    assert "".join(order) == "ababcaaaa"


@pytest.mark.parametrize("is_granted_first", [False, True])
def test_a_cancelled_wait_loses_no_slot(is_granted_first):
    async def cancel_a_wait():
        waiting = asyncio.create_task(limiter.acquire(scope_of("b")))
        await asyncio.sleep(0)
        steps = [waiting.cancel, lambda: limiter.release("a")]
        for step in reversed(steps) if is_granted_first else steps:
            step()
        await asyncio.wait([waiting])

    limiter = FairLimiter(slots=1, per_caller=1)
    assert limiter.try_acquire("a")
    asyncio.run(cancel_a_wait())
    assert (limiter.try_acquire("c"), limiter.try_acquire("d")) == (True, False)


def test_only_a_caller_who_holds_no_slot_counts_as_starved():
    async def wait_in_vain(caller):
        with pytest.raises(TooBusy):
            await limiter.acquire(scope_of(caller))
        return len(starved)

    starved = []
    limiter = FairLimiter(1, 1, timeout_seconds=1e-9, on_starved=lambda: starved.append(1))
    assert limiter.try_acquire("a")
    assert [asyncio.run(wait_in_vain(caller)) for caller in "ab"] == [0, 1]


def test_everyone_gets_their_share_until_the_hard_limit():
    def taken_by(caller):
        for count in range(100):
            try:
                quota.acquire(caller)
            except TooBusy:
                return count
        return None

    full = []
    quota = Quota("things", share=2, soft_limit=10, hard_limit=13, on_full=lambda: full.append(1))
    assert ([taken_by(caller) for caller in "ab"], full) == ([10, 2], [])
    assert ([taken_by(caller) for caller in "cd"], full) == ([1, 0], [1, 1])
    quota.release("a", 10)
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
