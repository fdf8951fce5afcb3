"""Lets requests on the event loop wait for a provider, with limits on their number and time."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import TypeVar

from api.oidc.config import ProviderConfig
from api.oidc.errors import provider_unavailable
from ceelo_es import limits
from ceelo_es.errors import Unusable

T = TypeVar("T")


class Waiters:
    """The requests that wait for one provider to do one kind of work."""

    def __init__(self, config: ProviderConfig) -> None:
        self._config = config
        self._count = 0

    @asynccontextmanager
    async def bounded(self) -> AsyncIterator[None]:
        """Turns a full queue, a timeout or a failed request into `provider_unavailable`."""
        if self._count >= limits.PROVIDER_WAITING:
            raise provider_unavailable(self._config, "Too many requests are waiting for it.")
        self._count += 1
        try:
            async with asyncio.timeout(limits.PROVIDER_WAIT_SECONDS):
                yield
        except TimeoutError:
            raise provider_unavailable(self._config, "It did not respond in time.") from None
        except Unusable as error:
            raise provider_unavailable(self._config, error.detail) from None
        finally:
            self._count -= 1


def run_on_new_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Runs blocking work on a daemon thread, because Python waits for an executor's at exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="identity provider", daemon=True).start()
    return asyncio.wrap_future(future)
