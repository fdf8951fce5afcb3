"""Follows a feed by long poll or WebSocket, and resumes it after a lost connection or a restart."""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ceelo_es import atomic_files
from ceelo_es.client.responses import FeedPage, parse_response
from ceelo_es.client.transport import TransientError, Transport, error_for
from ceelo_es.errors import Unusable

_WAIT_SECONDS = 25  # Proxies often time out after a minute.
_SILENCE_SECONDS = 20  # The connection counts as lost after four missed heartbeats.
_MAX_MESSAGE_BYTES = 16 * 2**20

Pages = Generator[FeedPage, None, None]


def long_poll_pages(get: Callable[..., Any], after: int) -> Pages:
    while True:
        page = parse_response(get("/v1/me/feed", after=after, wait=_WAIT_SECONDS), FeedPage)
        after = page.after
        if page.items:
            yield page


def socket_pages(transport: Transport, token: str | None, after: int) -> Pages:
    url = f"ws{transport.url[4:]}/v1/socket"

    def subscribe() -> tuple[ExitStack, ClientConnection]:
        with _translate_errors(), ExitStack() as stack:
            connection = stack.enter_context(
                connect(url, max_size=_MAX_MESSAGE_BYTES, ping_interval=None, close_timeout=1)
            )
            connection.send(json.dumps({"token": token, "after": after}))
            _next_message(connection)
            return stack.pop_all(), connection

    while True:
        stack, connection = transport.retry(subscribe)
        with stack:
            while (message := _next_message_or_none(connection)) is not None:
                if "feed" in message:
                    page = parse_response(message["feed"], FeedPage)
                    after = page.after
                    yield page


def _next_message_or_none(connection: ClientConnection) -> dict[str, Any] | None:
    try:
        with _translate_errors():
            return _next_message(connection)
    except TransientError:
        return None


def _next_message(connection: ClientConnection) -> dict[str, Any]:
    message: dict[str, Any] = json.loads(connection.recv(_SILENCE_SECONDS))
    if "code" in message:
        raise error_for(message["status"], message)
    return message


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Turns a lost connection or a refused handshake into the errors that Transport raises."""
    try:
        yield
    except InvalidStatus as refused:
        try:
            body = json.loads(refused.response.body or b"")
        except ValueError:
            body = None
        raise error_for(refused.response.status_code, body) from None
    except (OSError, WebSocketException) as error:
        raise TransientError(str(error) or type(error).__name__) from error


class _SavedPosition(msgspec.Struct):
    owner: str
    after: int


class Bookmark:
    """A file that stores the position up to which one feed has been handled."""

    def __init__(self, path: Path, owner: str) -> None:
        self._path, self._owner = path, owner

    def read(self) -> int | None:
        try:
            saved = msgspec.json.decode(self._path.read_bytes(), type=_SavedPosition)
        except FileNotFoundError:
            return None
        except ValueError:
            raise Unusable(f"{self._path} is not a feed's bookmark. Choose another file.") from None
        if saved.owner != self._owner:
            raise Unusable(
                f"{self._path} is the bookmark of another feed. Give each feed its own file."
            )
        return saved.after

    def write(self, after: int) -> None:
        atomic_files.write_text(
            self._path, msgspec.json.encode(_SavedPosition(self._owner, after)).decode()
        )

    def track(self, pages: Pages) -> Pages:
        """Yields the pages. A page counts as handled when the caller asks for the next one."""
        with closing(pages):
            for page in pages:
                yield page
                self.write(page.after)
