"""A command's way through the server: parsed on the event loop, committed in a group, rendered."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from api.app import App
from api.http.admitting import IDENTITY, bearer_token
from api.http.problems import problem
from api.http.replying import Reply
from api.http.routing import Parsed
from api.server.wsgi import Environ
from ceelo_es import limits
from ceelo_es.errors import Unavailable
from ceelo_es.service.callers import Caller
from ceelo_es.service.group_commit import GroupCommit, Job, Outcome
from ceelo_es.service.unit_of_work import Result

# A store that says nothing at all is given a little longer than one that says it is busy.
_PATIENCE_SECONDS = limits.STORE_WAIT_SECONDS + 0.5
_LOOKUP_THREADS = 2

Ticket = asyncio.Future[Outcome]


class CommandLane:
    def __init__(self, app: App, on_commit: Callable[[], None]) -> None:
        self._app = app
        self._service = app.wiring.service
        self._on_commit = on_commit
        self._commits = GroupCommit[Ticket](self._service, self._committed)
        self._lookups = ThreadPoolExecutor(_LOOKUP_THREADS, "token")

    async def answer(self, environ: Environ) -> Reply:
        arrived = time.monotonic()
        if token := bearer_token(environ):
            environ[IDENTITY] = self._service.recognise(token) or await self._identify(token)
        try:
            # With the token known, nothing here but `_handle` needs the store.
            parsed = self._app.parse_command(environ)
            reply = parsed.render(await self._handle(parsed, arrived))
        except Exception as error:
            reply = problem(error, environ)
        reply.headers.extend(self._app.headers_for(environ))
        return reply

    async def _identify(self, token: str) -> Caller | Exception:
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await loop.run_in_executor(self._lookups, self._service.identify, token)
        except TimeoutError:
            return _silence()
        except Exception as error:
            return error

    async def _handle(self, parsed: Parsed, arrived: float) -> Result:
        loop = asyncio.get_running_loop()
        job = Job(parsed.caller, parsed.command, parsed.key, loop.create_future(), arrived)
        self._commits.submit(job)
        timer = loop.call_later(arrived + _PATIENCE_SECONDS - time.monotonic(), _give_up, job)
        try:
            outcome: Outcome = await job.ticket
        finally:
            job.given_up = True
            timer.cancel()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _committed(self, outcomes: list[tuple[Ticket, Outcome]]) -> None:
        outcomes[0][0].get_loop().call_soon_threadsafe(self._deliver, outcomes)

    def _deliver(self, outcomes: list[tuple[Ticket, Outcome]]) -> None:
        for ticket, outcome in outcomes:
            if not ticket.done():
                ticket.set_result(outcome)
        self._on_commit()


def _give_up(job: Job[Ticket]) -> None:
    if not job.ticket.done():
        job.ticket.set_result(_silence())


def _silence() -> Unavailable:
    return Unavailable("store_unavailable", "The store did not answer in time.")
