"""Encodes what a view returns."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from flask import Response
from marshmallow import Schema
from werkzeug.datastructures import Headers as WerkzeugHeaders

Headers = list[tuple[str, str]]

_MAX_BUFFERED_PAGE_BYTES = 2**20

_encode_lines = msgspec.json.Encoder().encode_lines


class Reply(NamedTuple):
    """What a view or a serializer returns when the status or the headers depend on the outcome."""

    value: object
    status: int | None = None
    headers: Iterable[tuple[str, str]] = ()


class EncodedReply(NamedTuple):
    """A reply that is ready to send, as a Flask response or in a socket's message."""

    status: int
    headers: Headers
    body: bytes
    media_type: str = "application/json"

    def to_response(self) -> Response:
        response = _BufferedResponse([self.body], self.status, content_type=self.media_type)
        for name, value in (("Content-Length", str(len(self.body))), *self.headers):
            response.headers.add(name, value)
        return response


class _BufferedResponse(Response):
    """Nearly every request ends in one of these, so it skips Werkzeug's copy of the headers.

    That copy would encode a Location that is not ASCII, and add a missing Content-Length.
    """

    def get_wsgi_headers(self, environ: Any) -> WerkzeugHeaders:
        return self.headers


def etag(version: int) -> tuple[str, str]:
    return "ETag", f'"{version}"'


def encode_json(schema: Schema, value: object, default_status: int = 200) -> EncodedReply:
    reply = value if isinstance(value, Reply) else Reply(value)
    body = _encode_lines([schema.dump(reply.value)])
    return EncodedReply(reply.status or default_status, list(reply.headers), body)


def long_page(item: Schema, items: Iterable[object], **other_fields: object) -> Response:
    """Returns a page whose items may be large. Past a megabyte, the rest is streamed."""

    def pieces() -> Iterator[bytes]:
        yield b'{"items":['
        for number, value in enumerate(items):
            yield b"," * (number > 0) + msgspec.json.encode(item.dump(value))
        yield b"]," + msgspec.json.encode(other_fields).removeprefix(b"{") + b"\n"

    rest, buffered = pieces(), bytearray()
    for piece in rest:
        buffered += piece
        if len(buffered) > _MAX_BUFFERED_PAGE_BYTES:
            return Response(chain([bytes(buffered)], rest), mimetype="application/json")
    return Response(bytes(buffered), mimetype="application/json")
