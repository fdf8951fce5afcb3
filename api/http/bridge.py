"""Runs synchronous code, such as a Flask view, on the event loop.

The code runs in a greenlet. When it must wait, it hands an awaitable to the task that started it,
and is parked until the result is there. A waiting request therefore holds no thread. SQLAlchemy
supports asyncio in the same way.
"""

import contextvars
import threading
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from greenlet import getcurrent, greenlet

# A new greenlet maps and unmaps memory for its stack, so finished ones are kept for reuse.
_MAX_IDLE_GREENLETS = 128

T = TypeVar("T")


class _Finished(NamedTuple):
    result: Any = None
    error: BaseException | None = None


class _Idle(threading.local):
    def __init__(self) -> None:
        self.greenlets: list[greenlet] = []


_idle = _Idle()


async def run_in_greenlet(function: Callable[..., T], *arguments: Any) -> T:
    """Calls a function that may use `await_`. It must not block, or the whole server stalls."""
    idle = _idle.greenlets
    child = idle.pop() if idle else _new_greenlet()
    child.gr_context = contextvars.Context()  # No request may see another's context variables.
    step: Any = child.switch(function, arguments)
    while type(step) is not _Finished:
        try:
            result = await step
        except BaseException as error:
            step = child.throw(error)
        else:
            step = child.switch(result)
    if len(idle) < _MAX_IDLE_GREENLETS:
        idle.append(child)
    try:
        if step.error:
            raise step.error
        returned: T = step.result
        return returned
    finally:
        del step  # The error's traceback holds this frame, so that would be a reference cycle.


def await_(awaitable: Awaitable[T]) -> T:
    """Is `await` for a function that runs under `run_in_greenlet`."""
    task = getcurrent().parent
    assert task is not None, "await_ works only under run_in_greenlet"
    result: T = task.switch(awaitable)
    return result


def _new_greenlet() -> greenlet:
    child = greenlet(_serve_calls)
    child.switch()
    return child


def _serve_calls() -> None:
    """Runs one call after another. No variable refers to a call while the greenlet is idle."""
    task = getcurrent().parent
    assert task is not None
    calls = [task.switch()]
    while True:
        calls.append(task.switch(_call(*calls.pop())))


def _call(function: Callable[..., object], arguments: tuple[object, ...]) -> _Finished:
    try:
        return _Finished(function(*arguments))
    except BaseException as error:
        return _Finished(error=error)
