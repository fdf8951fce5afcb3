"""GET requests to a Ceelo server that may be hostile, with errors that are safe to print."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from ceelo_es import bounded_http, limits, network
from ceelo_es.bounded_http import BadResponse, BoundedResponse, Bounds
from ceelo_es.errors import Unusable

T = TypeVar("T")


class Problem(msgspec.Struct):
    code: str
    detail: str


class ErrorResponse(BadResponse):
    """The server answered with one of Ceelo's errors. The text in `problem` is not escaped."""

    def __init__(self, status: int, problem: Problem) -> None:
        self.status, self.problem = status, problem
        self.summary = f"{status} {problem.code[:40]!r}: {problem.detail[:300]!r}"
        super().__init__(f"The server answered {self.summary}")


class UntrustedServer:
    def __init__(self, url: str, token: str | None = None) -> None:
        self._url = network.server_url(url)
        if token is not None and not re.fullmatch(r"[\w.-]+", token, re.ASCII):
            raise Unusable(
                "That is not a token. A token has only letters, digits, `.`, `-` and `_`."
            )
        self._token = token

    @property
    def has_token(self) -> bool:
        return self._token is not None

    @contextmanager
    def get(
        self, path: str, query: str, bounds: Bounds, with_token: bool = False
    ) -> Iterator[BoundedResponse]:
        """Yields a successful response. `path` is the part after `/v1/`."""
        url = f"{self._url}/v1/{path}?{query}".removesuffix("?")
        headers = {"Authorization": f"Bearer {self._token}"} if with_token else {}
        try:
            with bounded_http.request(url, bounds, headers) as response:
                if response.status != 200:
                    refusal = _error_for(response)
                    refusal.detail += network.hint_about_url(self._url, response.status)
                    raise refusal
                yield response
        except BadResponse as error:
            error.detail = f"The request for /v1/{path} failed. {error.detail}"
            raise


def decode(raw: bytes, target: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(raw, type=target)
    except (ValueError, RecursionError):
        raise BadResponse(
            f"The response is not {what}: it begins with {raw[:60].decode(errors='replace')!r}."
        ) from None


def _error_for(response: BoundedResponse) -> BadResponse:
    status = response.status
    try:
        problem = decode(response.read(limits.SHORT_REPLY_BYTES), Problem, "a problem")
    except BadResponse:
        if status >= 500 or status == 429:
            return BadResponse(f"A proxy in front of the server answered {status}.")
        hint = "Redirects are not followed. " if 300 <= status < 400 else ""
        return BadResponse(
            f"The server answered {status}, and the response is not from Ceelo. {hint}Check the "
            "URL."
        )
    return ErrorResponse(status, problem)
