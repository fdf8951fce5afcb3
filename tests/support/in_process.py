"""The production server on a thread of the test's own process, where freezegun reaches it.

It runs no background job, so a test ticks the clock and the other processes itself.
"""

import asyncio
import threading
from functools import cache

import uvicorn
import uvloop

from api.server import serve
from api.server.asgi import AsgiApp
from api.server.connections import CONNECTION_LIMITS
from ceelo_es.store.database import Database


@cache
def _event_loop():
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="event loop", daemon=True).start()
    return loop


def on_the_loop(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, _event_loop()).result(60)


def forbid_queries_on_the_event_loop():
    """One such query would stall every client of a real server, so it fails the test."""
    connection = Database.connection

    def checked(database):
        # Only the server uses uvloop. Playwright keeps another loop running on the test's thread.
        is_on_the_loop = isinstance(asyncio._get_running_loop(), uvloop.Loop)
        assert not is_on_the_loop, "the event loop has touched the store"
        return connection(database)

    Database.connection = checked


class InProcessServer:
    def __init__(self, app):
        self._listener = serve.listen("127.0.0.1", 0)
        self.port = self._listener.getsockname()[1]
        self._server = uvicorn.Server(serve.configure(lambda: AsgiApp(app)))
        on_the_loop(self._start())

    def stop(self):
        on_the_loop(self._stop())

    @property
    def connection_limits(self):
        return self._server.lifespan.state[CONNECTION_LIMITS]

    async def _start(self):
        config = self._server.config
        config.load()
        self._server.lifespan = config.lifespan_class(config)
        await self._server.startup([self._listener])

    async def _stop(self):
        """Uvicorn's own shutdown sleeps for 0.1 s, which a thousand tests cannot afford."""
        state = self._server.server_state
        self._server.servers[0].close()
        for connection in list(state.connections):
            connection.transport.abort()
        await asyncio.gather(*state.tasks)
        await self._server.lifespan.shutdown()
