"""Follows a feed or the log, and resumes it after a lost connection or a restart."""

import json
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ceelo_es import atomic_files, network
from ceelo_es.client.responses import FeedPage, LogPage, parse_response
from ceelo_es.client.transport import TransientError, Transport, error_for
from ceelo_es.errors import Unusable

_WAIT_SECONDS = 25  # Proxies often time out after a minute.
_SILENCE_SECONDS = 20  # The connection counts as lost after four missed heartbeats.
_MIN_POLL_SECONDS = 1  # A proxy, or a server that is stopping, may answer a long poll at once.
_MAX_MESSAGE_BYTES = 16 * 2**20

P = TypeVar("P", FeedPage, LogPage)
Pages = Generator[P, None, None]


class Position(NamedTuple):
    """A place in a feed. `log` names the history, in which alone `after` means anything."""

    after: int
    log: str | None

    @classmethod
    def at_end_of(cls, page: FeedPage | LogPage) -> "Position":
        return cls(page.after, page.log)

    def as_fields(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if value is not None}


def long_poll_pages(get: Callable[..., Any], kind: type[P], position: Position) -> Pages[P]:
    """`get` requests one page, and takes the parameters of the query."""
    while True:
        asked_at = time.monotonic()
        page = parse_response(get(wait=_WAIT_SECONDS, **position.as_fields()), kind)
        position = Position.at_end_of(page)
        if page.items:
            yield page
        else:
            time.sleep(max(0, asked_at + _MIN_POLL_SECONDS - time.monotonic()))


def socket_pages(transport: Transport, token: str | None, position: Position) -> Pages[FeedPage]:
    def subscribe() -> tuple[ExitStack, ClientConnection, dict[str, Any] | None]:
        """A socket works only once a page or a heartbeat arrives. Until then, retries back off."""
        with _translate_errors(), ExitStack() as stack:
            connection = stack.enter_context(_connect(transport.url))
            connection.send(json.dumps({"token": token, **position.as_fields()}))
            _next_message(connection)  # This says that the socket is ready.
            first = _next_message(connection)
            return stack.pop_all(), connection, first

    while True:
        stack, connection, message = transport.retry(subscribe)
        try:
            while message is not None:
                if "feed" in message:
                    page = parse_response(message["feed"], FeedPage)
                    position = Position.at_end_of(page)
                    yield page
                message = _next_message_or_none(connection)
        finally:
            # Closing waits for a thread, which Python 3.14 forbids once it has begun to exit.
            if not sys.is_finalizing():
                stack.close()


def _connect(url: str) -> AbstractContextManager[ClientConnection]:
    proxy, context = network.proxy_for(url), network.ssl_context()
    to_proxy: dict[str, Any] = {"proxy_ssl": context} if (proxy or "").startswith("https:") else {}
    connecting: AbstractContextManager[ClientConnection] = connect(
        f"ws{url[4:]}/v1/socket",
        ssl=context if url.startswith("https:") else None,
        proxy=proxy,
        max_size=_MAX_MESSAGE_BYTES,
        ping_interval=None,
        close_timeout=1,
        **to_proxy,
    )
    return connecting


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
        retry_after = next(iter(refused.response.headers.get_all("Retry-After")), None)
        raise error_for(refused.response.status_code, body, retry_after) from None
    except (OSError, WebSocketException) as error:
        raise TransientError(str(error) or type(error).__name__) from error


class _SavedPosition(msgspec.Struct):
    owner: str
    after: int
    log: str | None = None


class Bookmark:
    """A file that stores the position up to which one feed, named by `owner`, has been handled."""

    def __init__(self, path: Path, owner: str) -> None:
        self._path, self._owner = path, owner

    def read(self) -> Position | None:
        try:
            saved = msgspec.json.decode(self._path.read_bytes(), type=_SavedPosition)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Unusable(f"Cannot read the bookmark {self._path}: {error.strerror}.") from None
        except ValueError:
            raise Unusable(f"{self._path} is not a feed's bookmark. Choose another file.") from None
        if saved.owner != self._owner:
            raise Unusable(
                f"{self._path} is the bookmark of another feed. Give each feed its own file."
            )
        return Position(saved.after, saved.log)

    def write(self, position: Position) -> None:
        text = msgspec.json.encode(_SavedPosition(self._owner, *position)).decode()
        try:
            atomic_files.write_text(self._path, text)
        except OSError as error:
            raise Unusable(f"Cannot write the bookmark {self._path}: {error.strerror}.") from None

    def track(self, pages: Pages[P], start: Position) -> Pages[P]:
        """Yields the pages. A page counts as handled when the caller asks for the next one."""
        self.write(start)  # This happens at the call, and not at the first page.
        return self._track(pages)

    def _track(self, pages: Pages[P]) -> Pages[P]:
        with closing(pages):
            for page in pages:
                yield page
                self.write(Position.at_end_of(page))
