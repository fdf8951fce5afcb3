"""One client's session on /v1/socket, which carries the same commands, feed and streams as HTTP.

Messages are read one at a time. Commands that arrive together are collected in a batch, so that
they can share a commit. Whatever else a message causes waits until that batch has been answered.
"""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import partial
from urllib.parse import unquote

import msgspec
from werkzeug.exceptions import RequestTimeout

from api.http.auth import Authenticator, Credentials
from api.http.bridge import run_in_greenlet
from api.http.dispatch import Dispatcher
from api.http.errors import problem
from api.http.json_log import request_id
from api.http.responses import EncodedReply
from api.http.routing import Route
from api.http.scope import ClientGone, RequestScope, ScopedRequest
from api.live import feeds, frames, messages
from api.live.broadcaster import Broadcaster
from api.live.command_batch import CommandBatch
from api.live.server_messages import Beat, Feed, Ready, WatchFrame, encode
from api.live.subscription import Subscription
from api.live.websocket import POLICY_VIOLATION, WebSocket
from ceelo_es import limits
from ceelo_es.application.callers import ANYONE, HAVE_A_FEED
from ceelo_es.errors import CeeloError, Refusal, Unauthorized

PATH = "/v1/socket"

_BEAT_SECONDS = 5
_STREAM_PATH = "/v1/matches/-/stream"  # A watch has the checks of this route, with its own id.

# Finds the route for a method and a path, with the arguments in that path.
FindRoute = Callable[[str, str], tuple[Route, Mapping[str, str]]]


class Session:
    def __init__(
        self,
        dispatcher: Dispatcher,
        broadcaster: Broadcaster,
        find_route: FindRoute,
        handshake: ScopedRequest,
        socket: WebSocket,
    ) -> None:
        self._dispatcher, self._broadcaster, self._find_route = dispatcher, broadcaster, find_route
        self._handshake, self._socket = handshake, socket
        self._token: str | None = None
        self._batch = CommandBatch(dispatcher.scheduler)
        self._watches: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        if feed := await self._greet():
            with closing(feed), suppress(ClientGone):
                await self._socket.send(encode(Ready(True)))
                senders = [*map(asyncio.create_task, (self._send_feed(feed), self._send_beats()))]
                try:
                    await self._handle_messages()
                finally:
                    for task in (*senders, *self._watches.values()):
                        task.cancel()
        await self._socket.close()

    async def _greet(self) -> Subscription[feeds.FeedItem] | None:
        """Reads the first message, and subscribes to its caller's feed."""
        dispatcher, scope = self._dispatcher, self._new_scope()
        try:
            async with asyncio.timeout(limits.HELLO_SECONDS):
                hello = messages.decode_hello(await self._socket.receive())
            scope.restart_timers()
            self._token, credentials = hello.token, Credentials.of(hello.token)
            dispatcher.choose_queue(scope, credentials)
            services, roles = dispatcher.services, ANYONE if hello.after is None else HAVE_A_FEED
            authenticator = Authenticator(services.rate_limits, services.bus.identify, scope)
            authenticate = partial(authenticator.require, credentials, roles)
            caller = await dispatcher.scheduler.run_in_thread(scope, "read", authenticate)
            services.require_log(hello.log)
            feed = await self._broadcaster.follow_feed(scope, caller, hello.after, feeds.PAGE_ITEMS)
        except TimeoutError:
            late = RequestTimeout(f"No first message arrived within {limits.HELLO_SECONDS} s.")
            self._end_with(late, scope)
        except Exception as error:
            self._end_with(error, scope)
        else:
            self._record(scope, 101)
            return feed
        return None

    async def _send_feed(self, feed: Subscription[feeds.FeedItem]) -> None:
        try:
            while items := await feed.next_items(None, feeds.PAGE_ITEMS):
                page = feeds.page_of(
                    feed.topic, items, feed.after, self._dispatcher.services.log_id
                )
                await self._socket.send(encode(Feed(msgspec.Raw(encode(page)))))
        except ClientGone:
            pass
        except Exception as error:
            self._end_with(error, self._new_scope())

    async def _send_beats(self) -> None:
        socket, loop = self._socket, asyncio.get_running_loop()
        with suppress(ClientGone):
            while True:
                last_sent = socket.last_sent
                await asyncio.sleep(last_sent + _BEAT_SECONDS - loop.time())
                if socket.last_sent == last_sent:
                    await socket.send(encode(Beat(True)))

    async def _handle_messages(self) -> None:
        socket, batch = self._socket, self._batch
        with suppress(ClientGone):
            while True:
                await self._handle(await socket.receive())
                if batch.is_full or not socket.has_message_waiting:
                    await batch.finish()
        await batch.finish()

    async def _handle(self, text: str | None) -> None:
        try:
            message = messages.decode(text)
        except CeeloError as error:
            await self._batch.finish()
            await self._reply(messages.find_label(text), self._refuse_message(error))
            return
        if isinstance(message, messages.Post):
            await self._post(message, len(text or ""))
            return
        await self._batch.finish()
        if isinstance(message, messages.Unwatch):
            self._unwatch(message.unwatch)
            await asyncio.sleep(0)  # An unwatch waits for nothing, so other clients go first.
        elif reply := await self._watch(message):
            await self._reply(("watch", message.watch), reply)

    async def _reply(self, label: messages.Label | None, reply: EncodedReply) -> None:
        with suppress(ClientGone):  # The rest of a batch must still reach the log.
            await self._socket.reply(label, reply)
        if reply.status >= 400:
            await asyncio.sleep(0)  # A refusal may not have waited, so other clients go first.

    async def _post(self, post: messages.Post, size: int) -> None:
        """Adds the command to the batch, or else refuses it once the batch has been answered."""
        dispatcher, scope = self._dispatcher, self._new_scope()
        path, _, query = post.post.partition("?")
        pattern = ""

        async def answer(reply: EncodedReply) -> None:
            dispatcher.record(scope, request_id(), "POST", pattern, path, reply.status)
            await self._reply(("ref", post.ref), reply)

        try:
            route, arguments = self._find_route("POST", unquote(path))
            pattern, inputs = route.path, post.inputs(self._token, arguments.get("id"), query)
            # A look-up must see what the earlier commands did, and they must not wait for it.
            if route.look_up or route.waits_for_provider:
                await self._batch.finish()
                scope.restart_timeout()
            prepare = dispatcher.prepare_command
            command = await run_in_greenlet(prepare, route, self._handshake, scope, inputs)
        except Exception as error:
            await self._batch.finish()
            await answer(problem(error, scope))
        else:
            await self._batch.add(command, size, answer)

    async def _watch(self, watch: messages.Watch) -> EncodedReply | None:
        """Returns a reply unless frames will follow. A second watch of a match ends the first."""
        self._unwatch(watch.watch)
        route, _ = self._find_route("GET", _STREAM_PATH)
        scope, inputs, reply = self._new_scope(), watch.inputs(self._token), None
        try:
            call = await self._dispatcher.validate_on_thread(route, self._handshake, scope, inputs)
            if len(self._watches) >= (limit := limits.WATCHES_PER_SOCKET):
                raise Refusal("limit_reached", f"One socket may watch at most {limit:,} matches.")
            if subscription := await self._broadcaster.watch_match(call, watch.after or 0):
                task = asyncio.create_task(self._send_frames(watch.watch, subscription))
                task.add_done_callback(lambda _: subscription.close())
                self._watches[call.id] = task
            else:
                reply = EncodedReply(204, [], b"")
        except Exception as error:
            reply = problem(error, scope)
        status = reply.status if reply else 200
        self._dispatcher.record(scope, request_id(), "GET", route.path, watch.watch, status)
        return reply

    async def _send_frames(self, id: str, subscription: Subscription[frames.Frame]) -> None:
        is_over = False
        # When the token ends, the feed's task says so and closes the socket.
        with suppress(ClientGone, Unauthorized):
            try:
                while not (is_over or subscription.is_stopping):
                    for frame in await subscription.next_items(None, frames.PAGE_FRAMES):
                        await self._socket.send(encode(WatchFrame(id, msgspec.Raw(frame.json))))
                        is_over = frame.ends_match
            except (ClientGone, Unauthorized):
                raise
            except Exception as error:
                await self._socket.reply(("watch", id), problem(error))
        del self._watches[subscription.topic]

    def _unwatch(self, id: str) -> None:
        if task := self._watches.pop(id.lower(), None):
            task.cancel()

    def _refuse_message(self, error: CeeloError) -> EncodedReply:
        """A bad message counts against the caller's rate limit, as a request does."""
        scope = self._new_scope()
        self._dispatcher.choose_queue(scope, Credentials.of(self._token))
        try:
            self._dispatcher.services.rate_limits.request(scope.queue_key)
        except CeeloError as too_many:
            error = too_many
        reply = problem(error, scope)
        self._record(scope, reply.status)
        return reply

    def _end_with(self, error: Exception, scope: RequestScope) -> None:
        reply = problem(error, scope)
        self._record(scope, reply.status)
        if not isinstance(error, ClientGone):
            self._socket.end(POLICY_VIOLATION, reply)

    def _new_scope(self) -> RequestScope:
        return RequestScope(self._handshake.scope.connection, self._handshake.scope.address)

    def _record(self, scope: RequestScope, status: int) -> None:
        self._dispatcher.record(scope, request_id(), "GET", PATH, PATH, status)
