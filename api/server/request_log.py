"""One JSON line on standard error for each request, and for each trouble."""

import json
import logging
import random
import re
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from api.app import ROUTE
from api.http.auth import CALLER, CLUB_BEHIND
from api.http.errors import CAUSE
from api.schemas.fields import UUID
from api.server.wsgi import Environ
from ceelo_es import system
from ceelo_es.domain.times import from_micros

_MOST_LINES_HELD = 20_000
_FLUSH_SECONDS = 0.1
_is_plain = re.compile(r"[A-Za-z0-9_-]{1,64}").fullmatch
_first_id = re.compile(UUID).search


def request_id(environ: Environ) -> str:
    """The caller's or the proxy's own if it is plain, else a new one, which is no secret."""
    given: str = environ.get("HTTP_X_REQUEST_ID", "")
    return given if _is_plain(given) else f"{random.getrandbits(64):016x}"


class RequestLog(logging.Handler):
    """Writes from a thread of its own, so that a blocked reader of the log blocks no request."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: deque[tuple[int, dict[str, Any]]] = deque(maxlen=_MOST_LINES_HELD)
        logging.getLogger("ceelo").addHandler(self)
        threading.Thread(target=self._keep_writing, name="log", daemon=True).start()

    def request(self, id: str, environ: Environ, status: int, seconds: float) -> None:
        # The route and the id, never the raw address: it could hold an invite, a name or a token.
        subject = _first_id(environ["PATH_INFO"])
        line = {
            "request_id": id,
            "method": environ["REQUEST_METHOD"],
            "route": environ.get(ROUTE),
            "id": subject and subject[0],
            "status": status,
            "cause": environ.get(CAUSE),
            "ms": round(seconds * 1000, 2),
            "caller": environ.get(CALLER) or None,
            "address": environ["REMOTE_ADDR"],
        }
        if club := environ.get(CLUB_BEHIND):
            line["club"] = club
        self._lines.append((system.now_micros(), line))

    def emit(self, record: logging.LogRecord) -> None:
        line = {"level": record.levelname.lower(), "message": self.format(record)}
        self._lines.append((system.now_micros(), line))

    def flush(self) -> None:
        text = []
        with suppress(IndexError):
            while True:
                micros, line = self._lines.popleft()
                text.append(json.dumps({"time": from_micros(micros), **line}) + "\n")
        with suppress(OSError, ValueError):
            sys.stderr.write("".join(text))
            sys.stderr.flush()

    def _keep_writing(self) -> None:
        while True:
            time.sleep(_FLUSH_SECONDS)
            self.flush()
