"""The time limits that share a timer."""

import asyncio

import pytest

from api.server.timers import TimeLimit


async def waiting(future):
    with TimeLimit(0.01):
        return await future


def test_of_waits_that_share_a_timer_only_those_that_last_are_ended():
    async def run():
        futures = [asyncio.Future() for _ in range(3)]
        tasks = [asyncio.create_task(waiting(it)) for it in futures]
        futures[1].set_result("in time")
        first = await asyncio.gather(*tasks, return_exceptions=True)
        later = await asyncio.gather(waiting(asyncio.Future()), return_exceptions=True)
        return [type(it) for it in (*first, *later)]

    assert asyncio.run(run()) == [TimeoutError, str, TimeoutError, TimeoutError]


def test_a_wait_that_is_cancelled_is_no_timeout():
    async def run():
        asyncio.get_running_loop().call_soon(asyncio.current_task().cancel)
        await waiting(asyncio.Future())

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(run())
