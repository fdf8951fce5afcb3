"""Lets a view wait for an identity provider, for no longer than its connection allows."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from api.http.bridge import await_
from api.http.scope import ClientGone, RequestScope
from ceelo_es.errors import Unavailable

T = TypeVar("T")


def await_provider(scope: RequestScope, work: Coroutine[Any, Any, T]) -> T:
    """Is like `await_`, but gives up when the client has gone or the server is about to exit."""
    task = scope.connection.loop.create_task(work)
    endings: list[asyncio.Future[Any]] = [task, scope.connection.stop_waiting]
    try:
        await_(asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED))
        if task.done():
            return task.result()
    finally:
        task.cancel()
    if scope.connection.lost.done():
        raise ClientGone
    raise Unavailable("provider_unavailable", "The server stopped before the provider responded.")
