"""Synchronous code that waits on the event loop."""

import asyncio
from contextvars import ContextVar

import pytest

from api.http.bridge import await_, run_in_greenlet

CALLER = ContextVar("caller", default=None)


def test_calls_interleave_and_none_sees_the_context_of_another():
    def view(name):
        before = CALLER.get()
        CALLER.set(name)
        steps.append(name)
        await_(asyncio.sleep(0))
        steps.append(name)
        return before, CALLER.get()

    async def two_at_once():
        return await asyncio.gather(run_in_greenlet(view, "a"), run_in_greenlet(view, "b"))

    for _ in range(2):  # The second round reuses the greenlets of the first.
        steps = []
        assert asyncio.run(two_at_once()) == [(None, "a"), (None, "b")]
        assert steps == ["a", "b", "a", "b"]


def test_a_cancellation_unwinds_the_function_and_reaches_the_task():
    def view():
        try:
            await_(asyncio.Event().wait())
        finally:
            steps.append("cleaned up")

    async def cancel_it():
        async with asyncio.timeout(0):
            await run_in_greenlet(view)

    steps = []
    with pytest.raises(TimeoutError):
        asyncio.run(cancel_it())
    assert steps == ["cleaned up"]
