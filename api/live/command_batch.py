"""The commands of one socket that have been read, and not yet answered."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from api.http.dispatch import PreparedCommand
from api.http.errors import problem
from api.http.limiter import TooBusy
from api.http.responses import EncodedReply
from api.http.scheduler import Scheduler
from api.http.scope import ClientGone, RequestScope
from ceelo_es import limits
from ceelo_es.application.bus import Deferred
from ceelo_es.application.group_commit import Outcome

# A socket reads or answers this many commands, and then lets the event loop serve other clients.
_COMMANDS_PER_TURN = 8


class _Entry(NamedTuple):
    command: PreparedCommand
    answer: Callable[[EncodedReply], Awaitable[None]]

    @property
    def scope(self) -> RequestScope:
        return self.command.call.scope


class CommandBatch:
    """Commands that may share a commit. They are decided and answered in the order of arrival.

    The order holds because a socket has at most one job in the group commit. That job decides the
    first of the commands, and those are answered before the rest become the next job.
    """

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._entries: deque[_Entry] = deque()
        self._size = 0

    @property
    def is_full(self) -> bool:
        return len(self._entries) >= limits.SOCKET_BATCH or self._size >= limits.SOCKET_BATCH_BYTES

    async def add(
        self, command: PreparedCommand, size: int, answer: Callable[[EncodedReply], Awaitable[None]]
    ) -> None:
        """`size` is that of the command's message. `answer` is called once, by `finish`."""
        self._entries.append(_Entry(command, answer))
        self._size += size
        await self._let_others_go()

    async def finish(self) -> None:
        """Decides and answers every command, which leaves the batch empty."""
        entries, self._size = self._entries, 0
        self._restart_timeout()
        while entries:
            for outcome in await self._commit():
                if reply := await self._reply_to(entries[0], outcome):
                    await entries.popleft().answer(reply)
                    await self._let_others_go()
                    self._restart_timeout()

    async def _commit(self) -> list[Outcome]:
        """Returns the outcomes of the first commands. The whole batch takes one command slot."""
        slots, first = self._scheduler.command_slots, self._entries[0].scope
        commands = [(it.scope, it.command.envelope) for it in self._entries]
        if first.connection.stop_waiting.done():
            is_gone = first.connection.lost.done()
            return [ClientGone() if is_gone else TooBusy("it is stopping")] * len(commands)
        try:
            await slots.acquire(first)
        except Exception as error:
            return [error] * len(commands)
        try:
            return await self._scheduler.commit(commands)
        finally:
            slots.release(first.queue_key)

    async def _reply_to(self, entry: _Entry, outcome: Outcome) -> EncodedReply | None:
        """Returns None if the command must be sent again. Only a job's last outcome can say so."""
        try:
            if isinstance(outcome, Deferred):
                result = await self._scheduler.run_in_thread(entry.scope, "lookup", outcome.read)
                return entry.command.reply(result) if result else None
            if isinstance(outcome, Exception):
                return problem(outcome, entry.scope)
            return entry.command.reply(outcome)
        except Exception as error:
            return problem(error, entry.scope)

    def _restart_timeout(self) -> None:
        """A command's time starts when it comes first, and not while it waits behind the others."""
        if self._entries:
            self._entries[0].scope.restart_timeout()

    async def _let_others_go(self) -> None:
        if self._entries and len(self._entries) % _COMMANDS_PER_TURN == 0:
            await asyncio.sleep(0)
