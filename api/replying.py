"""A JSON reply. Nearly every request ends in one, so it skips what Werkzeug does for the rest."""

from collections.abc import Iterable
from typing import Any

import msgspec
from flask import Response

_encode = msgspec.json.Encoder().encode


class _Json(Response):
    def get_wsgi_response(self, environ: Any) -> tuple[Iterable[bytes], str, list[tuple[str, str]]]:
        body: Any = () if environ["REQUEST_METHOD"] == "HEAD" else self.response
        return body, self.status, self.headers.to_wsgi_list()


def as_json(reply: object, status: int = 200, version: int | None = None) -> Response:
    body = _encode(reply) + b"\n"
    response = _Json([body], status, content_type="application/json")
    response.headers.add("Content-Length", len(body))
    if version is not None:
        response.headers.add("ETag", f'"{version}"')
    return response
