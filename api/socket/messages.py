"""What a client may send, and the HTTP request that each message stands for."""

import json
from contextlib import suppress
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, unquote, urlencode

import msgspec

from api.app import SOCKET
from api.http import parsing
from api.http.errors import TooLarge, Unreadable, WrongFields
from api.schemas.serializers import Json
from api.server.wsgi import Environ
from ceelo_es import limits

_MOST_CHARACTERS = limits.BODY_BYTES + 4096  # a body, and the rest of its message
READ_CHARACTERS = 2**20  # past this it is not even searched for its `ref`
_KEPT_HEADERS = ("HTTP_HOST", "HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_PROTO")
_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

_Text = Annotated[str, msgspec.Meta(max_length=1024)]
_Finite = Annotated[float, msgspec.Meta(ge=-1e308, le=1e308)]
_Ref = Annotated[str, msgspec.Meta(max_length=255)] | int | _Finite
# Tells a client which message an answer is to: ("ref", its ref) or ("watch", the match).
Label = tuple[str, object]


class _Message(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Hello(_Message):
    token: _Text | None = None
    after: Annotated[int, msgspec.Meta(ge=-1)] | None = None


class Post(_Message):
    ref: _Ref
    post: Annotated[str, msgspec.Meta(max_length=1024, pattern="^/")]
    body: Any = None
    key: _Text | None = None
    if_match: _Text | int | None = None
    player: _Text | None = None


class Watch(_Message):
    watch: _Text
    after: int | None = None
    invite: _Text | None = None
    player: _Text | None = None


class Unwatch(_Message):
    unwatch: _Text


M = TypeVar("M", bound=_Message)
_KINDS: dict[str, type[Post | Watch | Unwatch]] = {"post": Post, "watch": Watch, "unwatch": Unwatch}


def hello(text: str | None) -> Hello:
    return _shaped(_fields(text), Hello, 'The first message is {"token"?, "after"?}')


def request(text: str | None) -> Post | Watch | Unwatch:
    """Any message after the first."""
    fields = _fields(text)
    for name, kind in _KINDS.items():
        if name in fields:
            return _shaped(fields, kind, f"That is not a {name} message")
    raise WrongFields("invalid", f"A message has one of the fields {', '.join(_KINDS)}.")


def label_in(text: str | None) -> Label | None:
    """The `ref` or `watch` of a message that was refused, if one can be made out."""
    fields = None
    if text and len(text) <= READ_CHARACTERS:
        with suppress(ValueError, RecursionError):
            fields = json.loads(text)
    if isinstance(fields, dict):
        for name in ("ref", "watch"):
            with suppress(ValueError):
                return name, msgspec.convert(fields.get(name), _Ref)
    return None


def _fields(text: str | None) -> Json:
    if text is None:
        raise Unreadable("A message is JSON in a text frame, not a binary one.")
    if len(text) > _MOST_CHARACTERS:
        raise TooLarge
    return parsing.json_object(text, "message")


def _shaped(fields: Json, kind: type[M], complaint: str) -> M:
    try:
        return msgspec.convert(fields, kind)
    except ValueError as error:
        raise WrongFields("invalid", f"{complaint}: {str(error)[:200]}.") from None


class Requests:
    """Makes each message a request from the same address, with the socket's token."""

    def __init__(self, handshake: Environ, token: str | None) -> None:
        self._shared = {
            name: value
            for name, value in handshake.items()
            if name in _KEPT_HEADERS or not name.startswith(("HTTP_", "CONTENT_"))
        }
        if token is not None:
            self._shared["HTTP_AUTHORIZATION"] = f"Bearer {_as_header(token)}"

    def for_the_socket(self) -> Environ:
        return self._environ("GET", SOCKET)

    def for_post(self, post: Post) -> Environ:
        environ = self._environ(
            "POST",
            post.post,
            HTTP_CEELO_PLAYER=post.player,
            HTTP_IDEMPOTENCY_KEY=post.key,
            HTTP_IF_MATCH=post.if_match,
        )
        environ[parsing.BODY] = b"" if post.body in (None, {}) else _as_bytes(_as_json(post.body))
        return environ

    def for_watch(self, watch: Watch) -> Environ:
        given = {"after": watch.after, "invite": watch.invite}
        query = urlencode({k: _as_bytes(str(v)) for k, v in given.items() if v is not None})
        path = f"/v1/matches/{quote(_as_bytes(watch.watch))}/stream"
        return self._environ("GET", f"{path}?{query}", HTTP_CEELO_PLAYER=watch.player)

    def _environ(self, method: str, target: str, **headers: object) -> Environ:
        path, _, query = _as_header(target).partition("?")
        return {
            **self._shared,
            **{k: _as_header(str(v)) for k, v in headers.items() if v is not None},
            "REQUEST_METHOD": method,
            "PATH_INFO": unquote(path, "latin-1"),
            "QUERY_STRING": query,
        }


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _as_header(text: str) -> str:
    """As WSGI has one, so that a key is the same key whichever way it is sent."""
    return text if text.isascii() else _as_bytes(text).decode("latin-1")
