"""The messages that a client may send on the socket. The AsyncAPI document is made from them."""

import json
from contextlib import suppress
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl

import msgspec

from api.http import parsing
from api.http.auth import Credentials
from api.http.dispatch import Inputs
from api.http.errors import BodyTooLarge, InvalidFields, UnreadableBody
from ceelo_es import limits

_encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

_Text = Annotated[str, msgspec.Meta(max_length=1024)]
_Finite = Annotated[float, msgspec.Meta(ge=-1e308, le=1e308)]
_Ref = Annotated[str, msgspec.Meta(max_length=255)] | int | _Finite

# Tells a client which message a reply answers: ("ref", its ref), or ("watch", the match's id).
Label = tuple[str, object]


def _doc(description: str, **keywords: str) -> msgspec.Meta:
    """Annotates a field for the AsyncAPI document. It does not change how the field is parsed."""
    return msgspec.Meta(description=description, extra_json_schema=keywords)


_Member = Annotated[_Text | None, _doc("With a club's token, the id of the member to act for.")]


class _Message(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Hello(_Message):
    """The first message. It names the caller, and says where their feed starts."""

    token: Annotated[_Text | None, _doc("Your token. Without one, you are anonymous.")] = None
    after: Annotated[
        Annotated[int, msgspec.Meta(ge=-1)] | None,
        _doc("The `after` of your last page, or -1 for the beginning. The default is now."),
    ] = None
    log: Annotated[_Text | None, _doc("The `log` of your last page.")] = None


class Post(_Message):
    """A command, for any POST route of the HTTP API."""

    ref: Annotated[_Ref, _doc("A value of your choice, which the reply repeats.")]
    post: Annotated[_Text, _doc("The route's path, with any query.", pattern="^/")]
    body: Annotated[Any, _doc("The request's body, as OpenAPI describes it for the route.")] = None
    key: Annotated[_Text | None, _doc("The command's `Idempotency-Key`.")] = None
    if_match: Annotated[_Text | int | None, _doc("The match's version, as `If-Match`.")] = None
    player: _Member = None

    def __post_init__(self) -> None:
        if not self.post.startswith("/"):
            raise ValueError("post must be a full path, such as /v1/matches")

    def inputs(self, token: str | None, id: str | None, query: str) -> Inputs:
        return Inputs(
            Credentials.of(token, self.player),
            id,
            parse_qsl(query, keep_blank_values=True) if query else (),
            b"" if self.body in (None, {}) else _utf8(_encode_json(self.body)),
            # HTTP headers are read as Latin-1. A key must be the same key either way.
            self.key and _utf8(self.key).decode("latin-1"),
            None if self.if_match is None else str(self.if_match),
        )


class Watch(_Message):
    """Asks for the frames of a match. It replaces an earlier watch of the same match."""

    watch: Annotated[_Text, _doc("The id of the match.")]
    after: Annotated[int | None, _doc("The version after which the frames start.")] = None
    invite: Annotated[_Text | None, _doc("The invite to a private match.")] = None
    player: _Member = None

    def inputs(self, token: str | None) -> Inputs:
        given = {"after": self.after, "invite": self.invite}
        query = [(name, str(value)) for name, value in given.items() if value is not None]
        return Inputs(Credentials.of(token, self.player), self.watch, query)


class Unwatch(_Message):
    """Stops the frames of a match. It has no reply."""

    unwatch: Annotated[_Text, _doc("The id of the match.")]


M = TypeVar("M", bound=_Message)
TYPES: dict[str, type[Post | Watch | Unwatch]] = {"post": Post, "watch": Watch, "unwatch": Unwatch}


def decode_hello(text: str | None) -> Hello:
    return _convert(
        _load_fields(text), Hello, "The first message may have only token, after and log"
    )


def decode(text: str | None) -> Post | Watch | Unwatch:
    """Decodes any message after the first. None stands for a binary message."""
    fields = _load_fields(text)
    for name, message_type in TYPES.items():
        if name in fields:
            return _convert(fields, message_type, f"This {name} message is not valid")
    raise InvalidFields("invalid", f"A message must have one of the fields {', '.join(TYPES)}.")


def find_label(text: str | None) -> Label | None:
    """Returns the `ref` or `watch` of a message that could not be decoded, if it has one."""
    fields = None
    with suppress(ValueError, RecursionError):
        fields = json.loads(text or "")
    if isinstance(fields, dict):
        for name in ("ref", "watch"):
            with suppress(ValueError):
                return name, msgspec.convert(fields.get(name), _Ref)
    return None


def _load_fields(text: str | None) -> dict[str, Any]:
    if text is None:
        raise UnreadableBody("A message must be JSON in a text frame, not a binary frame.")
    if len(text) > limits.SOCKET_COMMAND_BYTES:
        raise BodyTooLarge
    return parsing.load_json_object(text, "message")


def _convert(fields: dict[str, Any], message_type: type[M], complaint: str) -> M:
    try:
        return msgspec.convert(fields, message_type)
    except ValueError as error:
        raise InvalidFields("invalid", f"{complaint}: {str(error)[:200]}.") from None


def _utf8(text: str) -> bytes:
    """A lone surrogate passes, so that the schema can refuse it by name."""
    return text.encode(errors="surrogatepass")
