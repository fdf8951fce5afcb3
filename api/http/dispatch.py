"""Takes a request from its route to its reply: schema, command, bus, serializer.

This is synchronous code that runs on the event loop, in a greenlet (see bridge.py). Flask calls it
for an HTTP request, and the socket calls it for a message.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec
from flask import Response, request

from api.bootstrap import Services
from api.http import access, parsing
from api.http.auth import Authenticator, Credentials, Identify
from api.http.bridge import await_
from api.http.json_log import JsonLog
from api.http.limiter import Quota
from api.http.metrics import Metrics
from api.http.overload import Overload
from api.http.responses import EncodedReply, encode_json
from api.http.routing import Call, Route
from api.http.scheduler import Pool, Scheduler
from api.http.scope import RequestScope, ScopedRequest
from api.schemas.fields import is_id
from ceelo_es import limits
from ceelo_es.application.bus import Envelope
from ceelo_es.application.callers import NOBODY, Caller
from ceelo_es.application.commands import Command, Register, SignIn
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.application.result import Result
from ceelo_es.errors import NotFound

_EXPORT_BYTES = 2**20  # This is about what an export holds while its client is not reading.

_encode = msgspec.json.Encoder().encode

T = TypeVar("T")


class Inputs(NamedTuple):
    """What the client sent, before any check. HTTP and the socket both supply one."""

    credentials: Credentials
    id: str | None = None  # The <id> in the path.
    query: Sequence[tuple[str, str]] = ()
    body: bytes = b""
    idempotency_key: str | None = None
    if_match: str | None = None


class PreparedCommand(NamedTuple):
    """A command that is ready for the bus."""

    route: Route
    call: Call
    envelope: Envelope

    def reply(self, result: Result) -> EncodedReply:
        route = self.route
        assert route.serializer
        value = route.serializer(self.call, result)
        return encode_json(route.reply_schema, value, route.statuses[0])


class Dispatcher:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.metrics = Metrics()
        self.log = JsonLog()
        self.overload = Overload(self.metrics, services.clock)
        is_limited = services.settings.rate_limit > 0
        max_waiting = limits.WAITING if is_limited else limits.WAITING_WITH_NO_RATE_LIMIT
        self.scheduler = Scheduler(services.bus, max_waiting, self.overload)
        on_full = partial(self.overload.report, "unread", "refusing large replies: memory is full")
        self._unread_bytes = Quota(
            "large replies are unread",
            share=limits.UNREAD_BYTES_PER_CALLER,
            soft_limit=limits.UNREAD_BYTES,
            hard_limit=limits.MAX_UNREAD_BYTES,
            on_full=on_full,
        )

    def handle_request(self, route: Route, id: str | None) -> Response:
        """Answers Flask's current request."""
        current = current_request()
        environ = current.environ
        inputs = Inputs(
            Credentials.from_headers(environ),
            id,
            list(current.args.items(multi=True)) if current.query_string else (),
            environ["wsgi.input"].getvalue(),  # The server has buffered the body.
            environ.get("HTTP_IDEMPOTENCY_KEY"),
            environ.get("HTTP_IF_MATCH"),
        )
        if route.method == "POST":
            return self._handle_command(route, current, inputs).to_response()
        return self._handle_read(route, current, inputs)

    def prepare_command(
        self, route: Route, request: ScopedRequest, scope: RequestScope, inputs: Inputs
    ) -> PreparedCommand:
        """Does all that comes before the bus, for HTTP and for the socket."""
        cached_caller = self.choose_queue(scope, inputs.credentials)
        return self._prepare_command(route, request, scope, inputs, cached_caller)

    async def validate_on_thread(
        self, route: Route, request: ScopedRequest, scope: RequestScope, inputs: Inputs
    ) -> Call:
        """Prepares a read that stays on the event loop. Its token is checked in the store."""
        self.choose_queue(scope, inputs.credentials)
        identify = self.services.bus.identify
        validate = partial(self._validate, route, request, scope, inputs, identify)
        return await self.scheduler.run_in_thread(scope, "read", validate)

    def choose_queue(self, scope: RequestScope, credentials: Credentials) -> Caller | None:
        """Sets the scope's queue key, and returns the token's holder if the cache has them.

        An unknown token queues under its address. Otherwise made-up tokens would buy extra turns.
        """
        token, member = credentials
        caller = self.services.bus.identify_from_cache(token, member) if token else None
        if caller and not caller.ended_by:
            scope.queue_key = caller.id
        return caller

    def record(
        self, scope: RequestScope, id: str, method: str, route: str, path: str, status: int
    ) -> None:
        """Writes a request's log line, and counts it in the metrics."""
        seconds = time.perf_counter() - scope.started
        self.log.request(scope, id, method, route, path, status, seconds)
        self.metrics.request(method, route, status, seconds)

    def _handle_command(self, route: Route, request: ScopedRequest, inputs: Inputs) -> EncodedReply:
        scope, slots = request.scope, self.scheduler.command_slots
        cached_caller = self.choose_queue(scope, inputs.credentials)
        prepare = partial(self._prepare_command, route, request, scope, inputs, cached_caller)
        # The wait for a provider takes no slot, so that it delays no other command.
        command = prepare() if route.waits_for_provider else None
        if not slots.try_acquire(scope.queue_key):
            await_(slots.acquire(scope))
        try:
            command = command or prepare()
            committer = _Committer(self.scheduler, scope)
            return command.reply(self.services.bus.handle(*command.envelope, committer))
        finally:
            slots.release(scope.queue_key)

    def _prepare_command(
        self,
        route: Route,
        request: ScopedRequest,
        scope: RequestScope,
        inputs: Inputs,
        cached_caller: Caller | None,
    ) -> PreparedCommand:
        services, run_in_thread = self.services, self.scheduler.run_in_thread

        def identify(token: str, member: str | None) -> Caller:
            if cached_caller:  # It may be stale, but the bus checks the token again under the lock.
                return cached_caller
            look_up = partial(services.bus.identify, token, member)
            return await_(run_in_thread(scope, "lookup", look_up))

        call = self._validate(route, request, scope, inputs, identify)
        command = route.function(call)
        key = _idempotency_key(route, call, command, inputs)
        if route.look_up:
            pool: Pool = "audit" if route.look_up_is_slow else "lookup"
            command = await_(run_in_thread(scope, pool, partial(route.look_up, services, command)))
        if route.waits_for_provider or route.look_up_is_slow:
            scope.restart_timers()
        return PreparedCommand(route, call, Envelope(call.caller, command, key))

    def _handle_read(self, route: Route, request: ScopedRequest, inputs: Inputs) -> Response:
        scope = request.scope
        if route.pool is None:
            call = await_(self.validate_on_thread(route, request, scope, inputs))
            return _to_response(route, route.function(call))

        bus, waited = self.services.bus, None
        if route.long_poll and "wait" in request.args:
            waited = await_(self.validate_on_thread(route, request, scope, inputs))
            route.long_poll(waited)

        def read() -> Response:
            call = waited or self._validate(route, request, scope, inputs, bus.identify)
            if waited:
                bus.check_token(call.caller)  # The token may have ended during the wait.
            return _to_response(route, route.function(call))

        self.choose_queue(scope, inputs.credentials)
        response = await_(self.scheduler.run_in_thread(scope, route.pool, read))
        self._count_until_read(scope, response)
        if response.is_streamed:
            response.response = self._read_on_threads(scope, response.iter_encoded())
        return response

    def _validate(
        self,
        route: Route,
        request: ScopedRequest,
        scope: RequestScope,
        inputs: Inputs,
        identify: Identify,
    ) -> Call:
        caller, is_command = NOBODY, route.method == "POST"
        authenticator = Authenticator(self.services.rate_limits, identify, scope)
        if route.checks_token:
            caller = authenticator.require(inputs.credentials, route.who, route.takes_ended_token)
        elif route.checks_club_token:
            caller = authenticator.club_or_nobody(inputs.credentials)
        if inputs.id is not None and not is_id(inputs.id):
            raise NotFound("such resource: the id in the path is not a UUID")
        has_query = inputs.query or not is_command
        query = parsing.load_query(inputs.query, route.query_schema) if has_query else {}
        body = parsing.load_body(inputs.body, route.body_schema) if is_command else {}
        id = (inputs.id or "").lower()
        call = Call(self.services, request, scope, caller, id, body, query, inputs.if_match)
        if caller.is_staff and not is_command:  # Every read is validated on a thread.
            self.services.access_log.record(access.describe(route, call, inputs.query))
        return call

    def _count_until_read(self, scope: RequestScope, response: Response) -> None:
        """A large reply takes memory until its client has read it, so it needs quota."""
        size = _EXPORT_BYTES if response.is_streamed else response.content_length or 0
        if size > limits.SMALL_REPLY_BYTES:
            self._unread_bytes.acquire(scope.queue_key, size)
            response.call_on_close(partial(self._unread_bytes.release, scope.queue_key, size))

    def _read_on_threads(self, scope: RequestScope, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Makes each chunk on a thread, and only once the client has taken the one before."""
        read_next = partial(next, iter(chunks), None)
        while (
            chunk := await_(self.scheduler.run_in_thread(scope, "export", read_next))
        ) is not None:
            yield chunk


class _Committer(NamedTuple):
    """Lets the bus wait for a commit or a read by parking the request's greenlet."""

    scheduler: Scheduler
    scope: RequestScope

    def commit(self, envelope: Envelope) -> Result:
        (outcome,) = await_(self.scheduler.commit([(self.scope, envelope)]))
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def read(self, work: Callable[[], T]) -> T:
        return await_(self.scheduler.run_in_thread(self.scope, "lookup", work))


def current_request() -> ScopedRequest:
    """Returns the object behind Flask's `request` proxy, which outlives the request's context."""
    current: ScopedRequest = request._get_current_object()  # type: ignore[attr-defined]
    return current


def _to_response(route: Route, value: object) -> Response:
    if isinstance(value, Response):
        return value
    return encode_json(route.reply_schema, value).to_response()


def _idempotency_key(
    route: Route, call: Call, command: Command, inputs: Inputs
) -> IdempotencyKey | None:
    """Stored receipts hold digests of these bytes, so their form must never change."""
    if inputs.idempotency_key is None:
        return None
    sent, keys = parsing.idempotency_key(inputs.idempotency_key), call.services.keyring.last_known
    request = _encode([route.endpoint, call.id, sorted(call.body.items())])
    if isinstance(command, SignIn):  # The identity stands for the caller, and its token for theirs.
        owner = f"identity|{command.identity.fingerprint.hex()}"
        return IdempotencyKey.of(keys, owner, sent, request, call.body["id_token"])
    if call.caller.id or not isinstance(command, Register):
        return IdempotencyKey.of(
            keys, call.caller.id, sent, request, inputs.credentials.token or ""
        )
    # At registration the name stands for the caller. Anyone can guess a name, so the key itself
    # must be a secret.
    key = IdempotencyKey.of(keys, command.name.folded, sent, request)
    return key if key.is_secret else None
