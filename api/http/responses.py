"""A reply, from what a route gives to the bytes. Only the last step needs Flask."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from flask import Response
from marshmallow import Schema

Headers = list[tuple[str, str]]

_WHOLE_PAGE_BYTES = 2**20
_as_lines = msgspec.json.Encoder().encode_lines


class Reply(NamedTuple):
    """What a route gives when its status or its headers depend on the outcome."""

    value: object
    status: int | None = None
    headers: Iterable[tuple[str, str]] = ()


class EncodedReply(NamedTuple):
    status: int
    headers: Headers
    body: bytes
    stream: Iterable[bytes] | None = None  # instead of a body, when its length is not known


def etag(version: int) -> tuple[str, str]:
    return "ETag", f'"{version}"'


def as_json(schema: Schema, value: object, usual_status: int = 200) -> EncodedReply:
    shown = value if isinstance(value, Reply) else Reply(value)
    headers = [("Content-Type", "application/json"), *shown.headers]
    return EncodedReply(
        shown.status or usual_status, headers, _as_lines([schema.dump(shown.value)])
    )


def long_page(item: Schema, items: Iterable[object], cursor: str | None) -> Response:
    """A page whose items may be large. Past a megabyte, each is made as the client reads on."""

    def pieces() -> Iterator[bytes]:
        yield b'{"items":['
        for number, value in enumerate(items):
            yield b"," * (number > 0) + msgspec.json.encode(item.dump(value))
        yield b'],"next":' + msgspec.json.encode(cursor) + b"}\n"

    rest, made = pieces(), bytearray()
    for piece in rest:
        made += piece
        if len(made) > _WHOLE_PAGE_BYTES:
            return Response(chain([bytes(made)], rest), mimetype="application/json")
    return Response(bytes(made), mimetype="application/json")


class _Prepared(Response):
    """Nearly every request ends in one, so it skips what Werkzeug does for the rest."""

    def get_wsgi_response(self, environ: Any) -> tuple[Iterable[bytes], str, Headers]:
        body: Any = () if environ["REQUEST_METHOD"] == "HEAD" else self.response
        return body, self.status, self.headers.to_wsgi_list()


def for_flask(reply: EncodedReply) -> Response:
    headers = [*reply.headers, ("Content-Length", str(len(reply.body)))]
    return _Prepared([reply.body], reply.status, headers)
