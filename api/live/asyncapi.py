"""Builds the AsyncAPI document of the socket, from the structs that parse and encode messages."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from api.live import messages, server_messages
from api.live.server_messages import component
from api.live.session import PATH
from api.schemas.serializers import Json
from ceelo_es import __version__, limits

_DESCRIPTION = f"""\
Ceelo's WebSocket carries every command in /openapi.json, your feed, and the stream of any match. \
The operations are the server's: it receives what a client sends.

Each message is a JSON object in a text frame. The first must be `Hello`, within \
{limits.HELLO_SECONDS} seconds, and no later one may be. An unknown field in your message is an \
error. Later versions may add messages and fields to what the server sends, so ignore what you do \
not recognize.

You may send a `Post` before the last one is answered. Commands are decided and answered in the \
order that you sent them. Up to {limits.SOCKET_BATCH} are in flight, and later messages wait.

See docs/reference/live-updates.md for the details, the close codes and reconnecting."""
_ABOUT_PROBLEM = (
    "An error that belongs to no `ref` or `watch`. If it answers `Hello`, or says that the token "
    "or the feed has ended, the socket then closes."
)
_CHANNEL = "#/channels/socket"
_STRUCTS: list[type[msgspec.Struct]] = [
    messages.Hello,
    *messages.TYPES.values(),
    server_messages.Ready,
    server_messages.PostReply,
    server_messages.WatchFrame,
    server_messages.WatchReply,
    server_messages.Feed,
    server_messages.Beat,
]
# The field that pairs a message with its replies, by the message's name.
_CORRELATED_BY = {
    **dict.fromkeys(("Post", "PostReply"), "ref"),
    **dict.fromkeys(("Watch", "WatchFrame", "WatchReply"), "watch"),
}


class _Operation(NamedTuple):
    action: str
    message: str
    replies: tuple[str, ...] = ()


_OPERATIONS = {
    "greet": _Operation("receive", "Hello", ("Ready", "Problem")),
    "post": _Operation("receive", "Post", ("PostReply",)),
    "watch": _Operation("receive", "Watch", ("WatchFrame", "WatchReply")),
    "unwatch": _Operation("receive", "Unwatch"),
    "feed": _Operation("send", "Feed"),
    "beat": _Operation("send", "Beat"),
    "problem": _Operation("send", "Problem"),
}


def document(openapi: Json) -> Json:
    """Returns the document without `servers`. It copies the schemas that it needs from OpenAPI."""
    _, payloads = msgspec.json.schema_components(_STRUCTS)
    payloads["Problem"] = {"description": _ABOUT_PROBLEM, "allOf": [component("Problem")]}
    described = {name: _message(name, payload) for name, payload in payloads.items()}
    schemas = openapi["components"]["schemas"] | {"CommandResponse": _command_response(openapi)}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Ceelo's socket", "version": __version__, "description": _DESCRIPTION},
        "defaultContentType": "application/json",
        "channels": {
            "socket": {
                "address": PATH,
                "messages": {name: {"$ref": f"#/components/messages/{name}"} for name in described},
            }
        },
        "operations": {name: _operation(it) for name, it in _OPERATIONS.items()},
        "components": {"messages": described, "schemas": _used_by(described, schemas)},
    }


def servers(base_url: str) -> Json:
    """Returns the document's `servers`, for the site at this HTTP or HTTPS URL."""
    site = urlsplit(base_url)
    server = {"host": site.netloc, "protocol": site.scheme.replace("http", "ws")}
    return {"ceelo": server | ({"pathname": site.path} if site.path else {})}


def _message(name: str, payload: Json) -> Json:
    message = {"name": name, "description": payload["description"], "payload": payload}
    if name in _CORRELATED_BY:
        message["correlationId"] = {"location": f"$message.payload#/{_CORRELATED_BY[name]}"}
    return message


def _operation(operation: _Operation) -> Json:
    def on_the_channel(*names: str) -> Json:
        references = [{"$ref": f"{_CHANNEL}/messages/{name}"} for name in names]
        return {"channel": {"$ref": _CHANNEL}, "messages": references}

    reply = {"reply": on_the_channel(*operation.replies)} if operation.replies else {}
    return {"action": operation.action, **on_the_channel(operation.message), **reply}


def _command_response(openapi: Json) -> Json:
    responses = [path["post"]["responses"] for path in openapi["paths"].values() if "post" in path]
    contents = [it.get("content", {}) for by_status in responses for it in by_status.values()]
    names = {media["schema"]["$ref"].rpartition("/")[2] for it in contents for media in it.values()}
    return {
        "description": "The body of a response to any POST route. OpenAPI says which route has "
        "which.",
        "anyOf": [component(name) for name in sorted(names)],
    }


def _used_by(root: Json, schemas: Json) -> Json:
    """Returns the schemas that `root` refers to, directly or not."""
    used: Json = {}
    pending = list(_references(root))
    while pending:
        if (name := pending.pop()) not in used:
            # AsyncAPI's `discriminator` has another form. Each variant's `type` does its job.
            used[name] = {key: it for key, it in schemas[name].items() if key != "discriminator"}
            pending += _references(used[name])
    return dict(sorted(used.items()))


def _references(value: Json) -> Iterator[str]:
    text = msgspec.json.encode(value).decode()
    return (found[1] for found in re.finditer(r'"#/components/schemas/(\w+)"', text))
