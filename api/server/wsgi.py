"""Calling the Flask app for a request that granian has read."""

import io
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from flask import Flask

from api.http.responses import EncodedReply

Environ = dict[str, Any]

_SHARED: Environ = {
    "SCRIPT_NAME": "",
    "wsgi.version": (1, 0),
    "wsgi.errors": sys.stderr,
    "wsgi.multithread": True,
    "wsgi.multiprocess": True,
    "wsgi.run_once": False,
    "wsgi.input_terminated": True,
}
_UNPREFIXED = {"content-type": "CONTENT_TYPE", "content-length": "CONTENT_LENGTH"}


def environ_of(scope: dict[str, Any]) -> Environ:
    host, port = scope["server"]
    environ = {
        **_SHARED,
        "REQUEST_METHOD": scope.get("method", "GET"),
        "PATH_INFO": scope["path"].encode(errors="replace").decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"].replace("ws", "http"),
        "wsgi.input": io.BytesIO(),
    }
    for name, raw in scope["headers"]:
        if key := _key_of(name):
            value = raw.decode("latin-1")
            environ[key] = f"{environ[key]},{value}" if key in environ else value
    return environ


@lru_cache(maxsize=128)
def _key_of(header: bytes) -> str | None:
    name = header.decode("latin-1")
    if "_" in name:  # or X_Forwarded_For could pass for the proxy's own header
        return None
    return _UNPREFIXED.get(name) or "HTTP_" + name.upper().replace("-", "_")


def call(app: Flask, environ: Environ) -> EncodedReply:
    started: list[Any] = []
    chunks = app(environ, lambda *start: started.extend(start))  # type: ignore[arg-type]
    status, headers = int(started[0][:3]), started[1]
    has_body = environ["REQUEST_METHOD"] != "HEAD" and status not in (204, 304)
    if has_body and not any(name == "Content-Length" for name, _ in headers):
        return EncodedReply(status, headers, b"", chunks)
    try:
        return EncodedReply(status, headers, b"".join(chunks))
    finally:
        close(chunks)


def close(chunks: Iterable[bytes]) -> None:
    getattr(chunks, "close", lambda: None)()
