"""Requests that are sent again until they are answered."""

import json
import math
import secrets
import time
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, TypeVar

import httpx
import tenacity

from ceelo_es import __version__
from ceelo_es.errors import CeeloError, Unusable

# The server did nothing, or may have, and the same request can work later.
_PASSING = (408, 429, 500, 502, 503, 504)
_REPLY_SECONDS = 40  # a server gives up on any request sooner
_BACKING_OFF = tenacity.wait_random_exponential(multiplier=0.2, max=5)

T = TypeVar("T")


class Refused(CeeloError):
    """The server said no, and did nothing. Act on `code`; `problem` is the whole reply."""

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem["code"], problem["detail"])
        self.status: int = problem["status"]
        self.problem = problem


class Unreachable(CeeloError):
    """No answer came in time. A command may have happened: to know, repeat it with this `key`."""

    def __init__(self, detail: str, key: str | None = None) -> None:
        super().__init__("unreachable", detail)
        self.key = key


class NotYet(Exception):
    """One try has failed in a way that may pass."""

    def __init__(self, why: str, refusal: Refused | None = None, retry_after: float = 0) -> None:
        super().__init__(why)
        self.refusal, self.retry_after = refusal, retry_after


def failure(status: int, body: object) -> Exception:
    """What to raise for a reply that is no success."""
    if not (isinstance(body, dict) and {"status", "code", "detail"} <= body.keys()):
        if status in _PASSING:  # a proxy's
            return NotYet(f"It answered {status}.")
        return Unusable(f"The server answered {status}, and not as Ceelo does. Check the URL.")
    if status not in _PASSING:
        return Refused(body)
    refusal = Refused(body) if status == 429 else None
    return NotYet(body["detail"], refusal, body.get("retry_after", 0))


def fresh_secret() -> str:
    """A seed, or an idempotency key that is long enough to get a token again."""
    return secrets.token_hex(16)


class Transport:
    """Any number of clients and threads may share one."""

    def __init__(self, url: str, patience: float) -> None:
        self.url, self._patience = url.rstrip("/"), patience
        try:
            address = httpx.URL(self.url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host or address.query:
            raise Unusable("A server's URL has a scheme and a host, like https://dice.example.org.")
        self._http = httpx.Client(
            base_url=address,
            headers={"User-Agent": f"ceelo/{__version__}"},
            limits=httpx.Limits(max_connections=None),  # or long polls would hold up commands
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, headers: Mapping[str, str], query: Mapping[str, Any]) -> Any:
        given = {name: _as_text(value) for name, value in query.items() if value is not None}
        address, seconds = httpx.URL(path).copy_merge_params(given), query.get("wait") or 0
        timeout = _REPLY_SECONDS + seconds
        request = self._http.build_request("GET", address, headers=headers, timeout=timeout)
        return self.persist(lambda: self._send(request))

    def post(self, path: str, headers: Mapping[str, str], body: object, key: str | None) -> Any:
        key = key or fresh_secret()
        keyed = {**headers, "Idempotency-Key": key, "Content-Type": "application/json"}
        request = self._http.build_request(
            "POST",
            path,
            headers={name.encode(): value.encode() for name, value in keyed.items()},
            content=json.dumps(body),
            timeout=_REPLY_SECONDS,
        )
        return self.persist(lambda: self._send(request), key)

    def persist(self, attempt: Callable[[], T], key: str | None = None) -> T:
        """The patience runs from the first failure, which may have ended a long wait."""
        failing_since, may_have_happened = math.inf, False

        def pause(state: tenacity.RetryCallState) -> float:
            nonlocal failing_since, may_have_happened
            trouble = state.outcome and state.outcome.exception()
            assert isinstance(trouble, NotYet)
            failing_since = min(failing_since, time.monotonic())
            may_have_happened |= trouble.refusal is None
            return trouble.retry_after + _BACKING_OFF(state)

        def is_too_late(state: tenacity.RetryCallState) -> bool:
            return time.monotonic() + state.upcoming_sleep > failing_since + self._patience

        passing = tenacity.retry_if_exception_type(NotYet)
        try:
            return tenacity.Retrying(retry=passing, wait=pause, stop=is_too_late, reraise=True)(
                attempt
            )
        except NotYet as last:
            if last.refusal and not may_have_happened:
                raise last.refusal from None
            raise Unreachable(f"No answer from the server: {last}", key) from last

    def _send(self, request: httpx.Request) -> Any:
        try:
            response = self._http.send(request)
        except httpx.RequestError as error:
            raise NotYet(str(error) or type(error).__name__) from error
        value: Any = response.text
        if "json" in response.headers.get("Content-Type", "").replace("ndjson", ""):
            try:
                value = response.json()
            except ValueError:
                raise NotYet("Its reply was cut short.") from None
        if not response.is_success:
            raise failure(response.status_code, value)
        return value


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)
