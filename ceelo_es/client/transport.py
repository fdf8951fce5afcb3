"""Sends HTTP requests, and retries them until the server responds."""

import json
import math
import secrets
import time
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, TypeGuard, TypeVar

import httpx
import tenacity

from ceelo_es import __version__, network
from ceelo_es.errors import CeeloError, Unusable

# After these statuses, and any from 500 up, the same request may succeed later. A proxy may have
# passed it on before it failed, and only its key makes a retry safe.
_TRANSIENT_STATUSES = (408, 425, 429)
_TIMEOUT_SECONDS = 40  # The server times out every request sooner than this.
_BACKOFF = tenacity.wait_random_exponential(multiplier=0.2, max=5)

T = TypeVar("T")


class Refused(CeeloError):
    """The server refused the request and did nothing. `problem` is the whole error response."""

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem["code"], problem["detail"])
        self.status: int = problem["status"]
        self.problem = problem


class Unreachable(CeeloError):
    """The server did not respond in time. To learn if a command ran, repeat it with `key`."""

    def __init__(self, detail: str, key: str | None = None) -> None:
        super().__init__("unreachable", detail)
        self.key = key


class TransientError(Exception):
    """One attempt failed, and a retry may succeed."""

    def __init__(
        self,
        reason: str,
        refusal: Refused | None = None,
        retry_after: float = 0,
        was_sent: bool = True,
    ) -> None:
        super().__init__(reason)
        self.refusal, self.retry_after = refusal, retry_after
        self.may_have_happened = was_sent and refusal is None


def error_for(status: int, body: object, retry_after: str | None = None) -> Exception:
    """Returns the exception to raise for an error response."""
    is_transient = status >= 500 or status in _TRANSIENT_STATUSES
    seconds = network.retry_after_seconds(retry_after)
    if not _is_problem(body):
        if is_transient:
            # A proxy in front of the server sends such errors in its own format.
            return TransientError(f"The response had status {status}.", retry_after=seconds)
        return Unusable(
            f"The server answered {status}, and the response is not from Ceelo. Check the URL."
        )
    if not is_transient:
        return Refused(body)
    refusal = Refused(body) if status == 429 else None
    return TransientError(body["detail"], refusal, max(seconds, body.get("retry_after", 0)))


def _is_problem(body: object) -> TypeGuard[dict[str, Any]]:
    """Returns whether the body of an error response is in Ceelo's format."""
    return isinstance(body, dict) and {"status", "code", "detail"} <= body.keys()


def new_secret() -> str:
    """Returns a seed or an idempotency key. It is unguessable, as a key can recover a token."""
    return secrets.token_hex(16)


class Transport:
    """A connection pool with retries. Any number of clients and threads may share one."""

    def __init__(self, url: str, patience: float) -> None:
        self.url, self._patience = network.server_url(url), patience
        self._http = network.http_client(
            self.url,
            base_url=self.url,
            headers={"User-Agent": f"ceelo/{__version__}"},
            # With a limit, long polls could take every connection and delay commands.
            limits=httpx.Limits(max_connections=None),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, headers: Mapping[str, str], query: Mapping[str, Any]) -> Any:
        params = {name: _as_text(value) for name, value in query.items() if value is not None}
        address, seconds = httpx.URL(path).copy_merge_params(params), query.get("wait") or 0
        timeout = _TIMEOUT_SECONDS + seconds
        request = self._http.build_request("GET", address, headers=headers, timeout=timeout)
        return self.retry(lambda: self._send(request))

    def post(self, path: str, headers: Mapping[str, str], body: object, key: str | None) -> Any:
        key = key or new_secret()
        keyed = {**headers, "Idempotency-Key": key, "Content-Type": "application/json"}
        request = self._http.build_request(
            "POST",
            path,
            headers={name.encode(): value.encode() for name, value in keyed.items()},
            content=json.dumps(body, default=_date_as_text),
            timeout=_TIMEOUT_SECONDS,
        )
        return self.retry(lambda: self._send(request), key)

    def retry(self, attempt: Callable[[], T], key: str | None = None) -> T:
        """Calls `attempt` until it succeeds or the patience runs out.

        The patience counts from the first failure, because that attempt may have been a long poll.
        """
        failing_since, may_have_happened = math.inf, False

        def delay(state: tenacity.RetryCallState) -> float:
            nonlocal failing_since, may_have_happened
            error = state.outcome and state.outcome.exception()
            assert isinstance(error, TransientError)
            failing_since = min(failing_since, time.monotonic())
            may_have_happened |= error.may_have_happened
            return error.retry_after + _BACKOFF(state)

        def is_out_of_patience(state: tenacity.RetryCallState) -> bool:
            return time.monotonic() + state.upcoming_sleep > failing_since + self._patience

        is_transient = tenacity.retry_if_exception_type(TransientError)
        retrying = tenacity.Retrying(
            retry=is_transient, wait=delay, stop=is_out_of_patience, reraise=True
        )
        try:
            return retrying(attempt)
        except TransientError as last:
            if last.refusal and not may_have_happened:
                raise last.refusal from None
            raise Unreachable(f"No answer from the server: {last}", key) from last
        except (Refused, Unusable) as last:
            # The server looks for a command's key only once it has accepted the token.
            says_it_did_not_run = isinstance(last, Refused) and last.status != 401
            if key and may_have_happened and not says_it_did_not_run:
                detail = f"The command may have taken effect, and its retry failed: {last}"
                raise Unreachable(detail, key) from last
            raise

    def _send(self, request: httpx.Request) -> Any:
        try:
            response = self._http.send(request)
        except network.REQUEST_ERRORS as error:
            was_sent = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise TransientError(str(error) or type(error).__name__, was_sent=was_sent) from error
        value: Any = response.text
        if "json" in response.headers.get("Content-Type", "").replace("ndjson", ""):
            try:
                value = response.json()
            except ValueError:
                raise TransientError("The response was cut short.") from None
        if not response.is_success:
            if _is_problem(value):
                value["detail"] += network.hint_about_url(self.url, response.status_code)
            raise error_for(response.status_code, value, response.headers.get("Retry-After"))
        if request.method == "POST" and not isinstance(value, dict):
            raise TransientError("The response is not from Ceelo.")
        return value


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


def _date_as_text(value: object) -> str:
    if not isinstance(value, date):
        raise TypeError(f"A request cannot have a value of the type {type(value).__name__}.")
    return value.isoformat()
