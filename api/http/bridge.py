"""Runs synchronous code, such as a Flask view, on the event loop.

The code runs in a greenlet. When it must wait, it hands an awaitable to the task that started it,
and is parked until the result is there. A waiting request therefore holds no thread. SQLAlchemy
supports asyncio in the same way.
"""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet

T = TypeVar("T")


async def run_in_greenlet(function: Callable[..., T], *arguments: Any) -> T:
    """Calls a function that may use `await_`. It must not block, or the whole server stalls."""
    child = greenlet(function)
    value: Any = child.switch(*arguments)
    while not child.dead:
        try:
            result = await value
        except BaseException as error:
            value = child.throw(error)
        else:
            value = child.switch(result)
    returned: T = value
    return returned


def await_(awaitable: Awaitable[T]) -> T:
    """Is `await` for a function that runs under `run_in_greenlet`."""
    task = getcurrent().parent
    assert task is not None, "await_ works only under run_in_greenlet"
    result: T = task.switch(awaitable)
    return result
