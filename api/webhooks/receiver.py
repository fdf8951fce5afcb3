"""The connection to one webhook's URL.

It uses httpx's asynchronous client, because only that can give a whole request a deadline while it
keeps the connection open for the next one.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import httpx

from ceelo_es import __version__, limits, network
from ceelo_es.errors import Unusable

_HEADERS = {"User-Agent": f"ceelo/{__version__}", "Content-Type": "application/json"}
_DRAIN_SECONDS, _DRAIN_BYTES = 0.5, 64 * 1024


class Failure(NamedTuple):
    problem: str  # This sentence never has the URL, or anything from the response's body.
    retry_after_seconds: float = 0
    is_final: bool = False


class Receiver:
    """Only one thread may use it."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._client: httpx.AsyncClient | None = None
        self._runner = asyncio.Runner()

    def close(self) -> None:
        if self._client:
            self._runner.run(self._client.aclose())
        self._runner.close()

    def post(self, headers: Mapping[str, str], body: bytes) -> Failure | None:
        """Returns None if the receiver accepted the message. Redirects are not followed."""
        try:
            response = self._runner.run(self._exchange(headers, body))
        except TimeoutError:
            return Failure(f"The receiver did not respond in {limits.WEBHOOK_SECONDS:g} s.")
        except Unusable as error:  # A variable names a bad proxy or bad certificates.
            return Failure(error.detail)
        except network.REQUEST_ERRORS as error:
            return Failure(f"The request failed: {_describe(error)}.")
        if response.is_success:
            return None
        advice = " Redirects are not followed." if response.is_redirect else ""
        return Failure(
            f"The receiver responded with {response.status_code}.{advice}",
            network.retry_after_seconds(response.headers.get("Retry-After")),
            is_final=response.status_code == httpx.codes.GONE,
        )

    async def _exchange(self, headers: Mapping[str, str], body: bytes) -> httpx.Response:
        self._client = self._client or httpx.AsyncClient(
            headers=_HEADERS, timeout=None, **network.client_settings(self._url)
        )
        request = self._client.build_request("POST", self._url, headers=headers, content=body)
        async with asyncio.timeout(limits.WEBHOOK_SECONDS):
            response = await self._client.send(request, stream=True)
        try:
            await _drain(response)
        finally:
            await response.aclose()
        return response


async def _drain(response: httpx.Response) -> None:
    """Only the status counts. The body is read if it is short, so that the connection is reused."""
    with suppress(TimeoutError, httpx.RequestError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for _ in response.aiter_raw():
                if response.num_bytes_downloaded > _DRAIN_BYTES:
                    break


def _describe(error: BaseException) -> str:
    """Returns the innermost cause, such as a refused connection, with no control characters."""
    if isinstance(error, httpx.RemoteProtocolError):  # Its message can quote the response.
        return "the connection ended, or the response was not HTTP"
    while cause := error.__cause__ or error.__context__:
        error = cause
    return repr(str(error)[:200] or type(error).__name__)[1:-1].rstrip(".")
