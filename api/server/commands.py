"""A command's way through the server: parsed on the event loop, committed in a group, rendered."""

import asyncio
from collections.abc import Callable
from functools import partial

from api.app import App
from api.http.auth import IDENTITY, bearer_token, member_named
from api.http.responses import EncodedReply
from api.http.routing import Parsed
from api.server.exchange import Exchange, Gone
from api.server.lanes import Lane, Threads
from ceelo_es import limits
from ceelo_es.application.bus import Deferred
from ceelo_es.application.callers import Caller
from ceelo_es.application.group_commit import GroupCommit, Job, Outcome
from ceelo_es.application.unit_of_work import Result
from ceelo_es.errors import Unavailable
from ceelo_es.store.database import busy

_PATIENCE_SECONDS = limits.STORE_WAIT_SECONDS
_MANY_EVENTS = 500
_REST_SECONDS_PER_EVENT = 0.0005
_MOST_REST_SECONDS = 2

Ticket = asyncio.Future[Outcome]


class Commands:
    def __init__(self, app: App, on_commit: Callable[[], None]) -> None:
        self._app = app
        self._service = app.services.bus
        self._on_commit = on_commit
        self._lane = Lane(128, 16, _PATIENCE_SECONDS)
        self._commits = GroupCommit[Ticket](self._service, self._committed)
        # For what a command must read first, outside the write lock.
        self._lookups = Threads("lookup", 4, 1, _PATIENCE_SECONDS)
        self._resting: dict[str, asyncio.Task[None]] = {}

    async def answer(self, exchange: Exchange, known: Caller | None) -> EncodedReply:
        """`known` is whose the token is, if memory tells."""
        await self._lane.enter(exchange)
        try:
            exchange.environ[IDENTITY] = known or await self._identify(exchange)
            # With the token known, parsing needs no store.
            parsed = self._app.parse_command(exchange.environ)
            if parsed.look_up:
                parsed = parsed._replace(command=await self._lookups.run(exchange, parsed.look_up))
            if rest := self._resting.get(exchange.caller):
                await asyncio.shield(rest)
            result = await self._handle(exchange, parsed)
            if len(result.events) > _MANY_EVENTS:
                self._rest(exchange.caller, len(result.events))
            return parsed.render(result)
        finally:
            self._lane.leave(exchange)

    def _rest(self, caller: str, events: int) -> None:
        """Every read waits for the projections, so they get time to take in a large command."""
        seconds = min(_MOST_REST_SECONDS, events * _REST_SECONDS_PER_EVENT)
        rest = self._resting[caller] = asyncio.create_task(asyncio.sleep(seconds))
        rest.add_done_callback(lambda _: self._resting.pop(caller, None))

    async def _identify(self, exchange: Exchange) -> Caller | Exception | None:
        if not (token := bearer_token(exchange.environ)):
            return None
        identify = partial(self._service.identify, token, member_named(exchange.environ))
        try:
            return await self._lookups.run(exchange, identify)
        except Exception as error:
            return error

    async def _handle(self, exchange: Exchange, parsed: Parsed) -> Result:
        while True:
            outcome = await self._commit(exchange, parsed)
            if isinstance(outcome, Result):
                return outcome
            if not isinstance(outcome, Deferred):
                raise outcome
            if repeated := await self._lookups.run(exchange, outcome.read):
                return repeated

    async def _commit(self, exchange: Exchange, parsed: Parsed) -> Outcome:
        loop = asyncio.get_running_loop()
        job: Job[Ticket] = Job(parsed.caller, parsed.command, parsed.key, loop.create_future())

        def give_up(gone: bool) -> None:
            if self._commits.withdraw(job):
                job.ticket.set_result(Gone() if gone else busy())
            elif not gone:  # it has begun, so its true outcome is worth a second wait
                loop.call_later(_PATIENCE_SECONDS, _settle, job.ticket, _silence())

        self._commits.submit(job)
        return await exchange.wait_for(job.ticket, _PATIENCE_SECONDS, give_up)

    def _committed(self, outcomes: list[tuple[Ticket, Outcome]]) -> None:
        outcomes[0][0].get_loop().call_soon_threadsafe(self._deliver, outcomes)

    def _deliver(self, outcomes: list[tuple[Ticket, Outcome]]) -> None:
        for ticket, outcome in outcomes:
            _settle(ticket, outcome)
        self._on_commit()


def _settle(ticket: Ticket, outcome: Outcome) -> None:
    if not ticket.done():
        ticket.set_result(outcome)


def _silence() -> Unavailable:
    return Unavailable("store_unavailable", "The store did not answer in time.")
