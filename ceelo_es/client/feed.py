"""Following a feed through lost connections and restarts, the server's and our own."""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ceelo_es import atomic_files
from ceelo_es.client.replies import FeedPage, typed
from ceelo_es.client.transport import NotYet, Transport, failure
from ceelo_es.errors import Unusable

_WAIT_SECONDS = 25  # under the minute after which proxies give up
_SILENCE_SECONDS = 20  # four beats
_MOST_MESSAGE_BYTES = 16 * 2**20

Pages = Generator[FeedPage, None, None]


def by_long_poll(get: Callable[..., Any], after: int) -> Pages:
    while True:
        page = typed(get("/v1/me/feed", after=after, wait=_WAIT_SECONDS), FeedPage)
        after = page.after
        if page.items:
            yield page


def by_socket(transport: Transport, token: str | None, after: int) -> Pages:
    url = f"ws{transport.url[4:]}/v1/socket"

    def open_() -> tuple[ExitStack, ClientConnection]:
        with _passing_troubles(), ExitStack() as opened:
            line = opened.enter_context(
                connect(url, max_size=_MOST_MESSAGE_BYTES, ping_interval=None, close_timeout=1)
            )
            line.send(json.dumps({"token": token, "after": after}))
            _next_message(line)
            return opened.pop_all(), line

    while True:
        opened, line = transport.persist(open_)
        with opened:
            while (message := _unless_lost(line)) is not None:
                if "feed" in message:
                    page = typed(message["feed"], FeedPage)
                    after = page.after
                    yield page


def _unless_lost(line: ClientConnection) -> dict[str, Any] | None:
    try:
        with _passing_troubles():
            return _next_message(line)
    except NotYet:
        return None


def _next_message(line: ClientConnection) -> dict[str, Any]:
    message: dict[str, Any] = json.loads(line.recv(_SILENCE_SECONDS))
    if "code" in message:
        raise failure(message["status"], message)
    return message


@contextmanager
def _passing_troubles() -> Iterator[None]:
    try:
        yield
    except InvalidStatus as refused:
        try:
            body = json.loads(refused.response.body or b"")
        except ValueError:
            body = None
        raise failure(refused.response.status_code, body) from None
    except (OSError, WebSocketException) as error:
        raise NotYet(str(error) or type(error).__name__) from error


class _Mark(msgspec.Struct):
    owner: str
    after: int


class Bookmark:
    """A file that says how far one feed has been handled."""

    def __init__(self, path: Path, owner: str) -> None:
        self._path, self._owner = path, owner

    def read(self) -> int | None:
        try:
            mark = msgspec.json.decode(self._path.read_bytes(), type=_Mark)
        except FileNotFoundError:
            return None
        except ValueError:
            raise Unusable(f"{self._path} is not a feed's bookmark. Choose another file.") from None
        if mark.owner != self._owner:
            raise Unusable(f"{self._path} is the bookmark of another feed. Give each its own.")
        return mark.after

    def write(self, after: int) -> None:
        atomic_files.write_text(self._path, msgspec.json.encode(_Mark(self._owner, after)).decode())

    def keeping_up_with(self, pages: Pages) -> Pages:
        """A page counts as handled once the next is asked for."""
        with closing(pages):
            for page in pages:
                yield page
                self.write(page.after)
