"""The server's log: one line of JSON on standard error for each request and each warning."""

import json
import logging
import random
import re
import sys
from collections import deque
from contextlib import suppress
from typing import Any

from api.http.scope import RequestScope
from api.schemas.fields import UUID
from ceelo_es import system
from ceelo_es.domain.times import from_micros

_MAX_BUFFERED_LINES = 20_000

_is_plain = re.compile(r"[A-Za-z0-9_-]{1,64}").fullmatch
_find_id = re.compile(UUID).search


def request_id(given: str = "") -> str:
    """Keeps the id that a client or a proxy gave if it is plain, and otherwise makes one."""
    return given if _is_plain(given) else f"{random.getrandbits(64):016x}"


class JsonLog(logging.Handler):
    """Buffers lines until a background thread calls `write`, so a full pipe blocks no request."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: deque[tuple[int, dict[str, Any]]] = deque(maxlen=_MAX_BUFFERED_LINES)

    def request(
        self,
        scope: RequestScope,
        id: str,
        method: str,
        route: str,
        path: str,
        status: int,
        seconds: float,
    ) -> None:
        # Only the route and the id in the path are logged. The URL could hold an invite, a name
        # or a token.
        subject = _find_id(path)
        line = {
            "request_id": id,
            "method": method,
            "route": route,
            "id": subject and subject[0],
            "status": status,
            "cause": scope.cause,
            "ms": round(seconds * 1000, 2),
            "caller": scope.caller.id or None,
            "address": scope.address,
        }
        if scope.caller.club:
            line["club"] = scope.caller.club
        self._lines.append((system.now_micros(), line))

    def emit(self, record: logging.LogRecord) -> None:
        line = {"level": record.levelname.lower(), "message": self.format(record)}
        self._lines.append((system.now_micros(), line))

    def write(self) -> None:
        text = []
        with suppress(IndexError):
            while True:
                micros, line = self._lines.popleft()
                text.append(json.dumps({"time": from_micros(micros), **line}) + "\n")
        with suppress(OSError, ValueError):  # Standard error may be full or closed.
            sys.stderr.write("".join(text))
            sys.stderr.flush()
