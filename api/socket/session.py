"""One client's conversation on a socket. Its messages are handled in the order sent."""

import asyncio
import json
from collections.abc import Callable
from contextlib import aclosing, closing, suppress
from functools import partial
from typing import Any, NamedTuple

from werkzeug.exceptions import RequestTimeout

from api.app import App
from api.http.errors import problem
from api.http.responses import EncodedReply
from api.http.streams import Watcher
from api.routes.matches import WATCHER
from api.server.answering import Answering
from api.server.exchange import Exchange, Gone
from api.server.watching import Watching
from api.server.wsgi import Environ
from api.socket import messages
from api.socket.feeding import Feeding
from api.socket.line import REFUSED, Line
from ceelo_es import limits
from ceelo_es.errors import CeeloError, Refusal

_HELLO_SECONDS = 10
_SWITCHING_PROTOCOLS = 101


class _Watch(NamedTuple):
    task: asyncio.Task[None]
    unwatched: asyncio.Future[None]


class Session:
    def __init__(
        self, app: App, answering: Answering, watching: Watching, line: Line, handshake: Environ
    ) -> None:
        self._app, self._answering, self._watching = app, answering, watching
        self._line, self._handshake = line, handshake
        self._requests = messages.Requests(handshake, None)
        self._watches: dict[str, _Watch] = {}

    async def run(self) -> None:
        """No task is ever cancelled, which could lose its place in a lane: each sees the end."""
        if feeding := await self._greet():
            with closing(feeding), suppress(Gone):
                await self._line.send(b'{"ready":true}')
                await self._converse(feeding)

    async def _converse(self, feeding: Feeding) -> None:
        telling = asyncio.create_task(self._tell(feeding))
        try:
            while True:
                await self._handle(await self._line.receive())
        finally:
            self._line.end()
            await asyncio.gather(telling, *map(self._unwatch, list(self._watches)))

    async def _greet(self) -> Feeding | None:
        exchange = self._on_the_socket()
        try:
            hello = messages.hello(await self._line.receive(_HELLO_SECONDS))
            self._requests = messages.Requests(self._handshake, hello.token)
            exchange = self._on_the_socket()
            asked = self._app.request_class(exchange.environ)
            admit = partial(Feeding, self._app.services, asked, hello)
            feeding = await self._answering.read(exchange, admit)
        except Gone as gone:
            self._answering.note_dropped(exchange, gone)
        except TimeoutError:
            late = RequestTimeout(f"The first message did not come within {_HELLO_SECONDS} s.")
            self._line.end(REFUSED, self._refusal(exchange, late).body)
        except Exception as error:
            self._line.end(REFUSED, self._refusal(exchange, error).body)
        else:
            self._answering.note(exchange, _SWITCHING_PROTOCOLS)
            return feeding
        return None

    async def _tell(self, feeding: Feeding) -> None:
        async def read(work: Callable[[], Any]) -> Any:
            return await self._answering.read(self._on_the_socket(), work)

        try:
            await feeding.run(self._line, read)
        except Gone:
            pass
        except Exception as error:
            self._line.end(REFUSED, self._refusal(self._on_the_socket(), error).body)

    async def _handle(self, text: str | None) -> None:
        try:
            message = messages.request(text)
        except CeeloError as error:
            await self._refuse_message(text, error)
            return
        match message:
            case messages.Post():
                exchange = Exchange(self._requests.for_post(message), self._line.ended)
                await self._line.answer(("ref", message.ref), await self._answer(exchange))
            case messages.Watch():
                await self._watch(message)
            case messages.Unwatch():
                await self._unwatch(message.unwatch.lower())

    async def _refuse_message(self, text: str | None, error: Exception) -> None:
        exchange = self._on_the_socket()
        try:  # it counts as a request, or nonsense would be the one thing without a limit
            self._answering.spend(exchange)
        except CeeloError as too_many:
            error = too_many
        await self._line.answer(messages.label_in(text), self._refusal(exchange, error))
        if len(text or "") > messages.READ_CHARACTERS:
            self._line.end()  # the connection would keep a buffer of that size for good

    async def _answer(self, exchange: Exchange) -> EncodedReply:
        try:
            reply = await self._answering.answer(exchange)
        except Gone as gone:
            self._answering.note_dropped(exchange, gone)
            raise
        except Exception as error:
            return self._refusal(exchange, error)
        self._answering.note(exchange, reply.status)
        return reply

    async def _watch(self, message: messages.Watch) -> None:
        """A second watch of one match takes the place of the first."""
        id, unwatched = message.watch.lower(), asyncio.get_running_loop().create_future()
        await self._unwatch(id)
        exchange = Exchange(self._requests.for_watch(message), unwatched)
        if len(self._watches) >= (most := limits.WATCHES_PER_SOCKET):
            full = Refusal("limit_reached", f"One socket watches at most {most} matches.")
            reply = self._refusal(exchange, full)
        else:
            reply = await self._answer(exchange)
        if watcher := exchange.environ.get(WATCHER):
            task = asyncio.create_task(self._relay(message.watch, watcher, exchange))
            self._watches[id] = _Watch(task, unwatched)
        else:
            await self._line.answer(("watch", message.watch), reply)

    async def _relay(self, id: str, watcher: Watcher, exchange: Exchange) -> None:
        opening, unwatched = b'{"watch":%s,"data":' % json.dumps(id).encode(), exchange.hangs_up()
        with closing(watcher), suppress(Gone):
            try:
                async with aclosing(self._watching.frames(watcher, exchange)) as news:
                    async for frames in news:
                        for _, data in frames:
                            if not (unwatched.done() or self._line.ended.done()):
                                await self._line.send(b"%s%s}" % (opening, data))
            except Gone:
                raise
            except Exception as error:
                await self._line.answer(("watch", id), self._refusal(exchange, error))
        self._watches.pop(id.lower(), None)

    async def _unwatch(self, id: str) -> None:
        if watch := self._watches.pop(id, None):
            watch.unwatched.set_result(None)
            await watch.task

    def _on_the_socket(self) -> Exchange:
        return Exchange(self._requests.for_the_socket(), self._line.ended)

    def _refusal(self, exchange: Exchange, error: Exception) -> EncodedReply:
        reply = problem(error, exchange.environ)
        self._answering.note(exchange, reply.status)
        return reply
