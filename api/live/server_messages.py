"""The messages that the server sends on the socket. The AsyncAPI document is made from them.

A `Raw` field holds JSON that was encoded earlier, so its annotation gives its schema.
"""

import json
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from api.http.responses import EncodedReply
from api.live.messages import Label

encode = msgspec.json.Encoder().encode


def component(name: str) -> dict[str, str]:
    """Refers to a schema that the AsyncAPI document shares with OpenAPI."""
    return {"$ref": f"#/components/schemas/{name}"}


_Echoed = Annotated[
    Raw, Meta(extra_json_schema={"anyOf": [{"type": "string"}, {"type": "number"}]})
]


class Ready(Struct):
    """The server has accepted the first message."""

    ready: Literal[True]


class Beat(Struct):
    """A heartbeat, which the server sends when it has had nothing else to send for a while."""

    beat: Literal[True]


class Feed(Struct):
    """The next events of your feed. Only a player's or a club's token has a feed."""

    feed: Annotated[Raw, Meta(extra_json_schema=component("FeedPage"))]


class PostReply(Struct):
    """The response to the `post` with this `ref`. It has the status and the body of HTTP."""

    ref: _Echoed
    status: int
    body: Annotated[Raw, Meta(extra_json_schema=component("CommandResponse"))]


class WatchFrame(Struct):
    """One event of a watched match."""

    watch: str
    data: Annotated[Raw, Meta(extra_json_schema=component("Frame"))]


class WatchReply(Struct):
    """A watch has failed, or with the status 204 and no body, the match has no more events."""

    watch: _Echoed
    status: int
    body: Annotated[
        Raw, Meta(extra_json_schema={"oneOf": [component("Problem"), {"type": "null"}]})
    ]


def encode_reply(label: Label | None, reply: EncodedReply) -> bytes:
    """With no label, the body is sent bare."""
    body = reply.body.rstrip() or b"null"
    if label is None:
        return body
    name, value = label
    # The client chose the value. It may have a lone surrogate, which msgspec cannot encode.
    echoed = Raw(json.dumps(value))
    return encode((PostReply if name == "ref" else WatchReply)(echoed, reply.status, Raw(body)))
