"""One attempt to deliver a message, and what its outcome means."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.bounded_http import Bounds, Session
from ceelo_es.errors import Unusable

_MAX_BODY_BYTES = 64 * 1024


class Failure(NamedTuple):
    problem: str
    retry_after_seconds: float = 0
    is_final: bool = False


def post(session: Session, headers: Mapping[str, str], body: bytes) -> Failure | None:
    """Returns None if the receiver accepted the message."""
    bounds = Bounds(limits.WEBHOOK_SECONDS, _MAX_BODY_BYTES)
    all_headers = {"Content-Type": "application/json", **headers}
    response = None
    try:
        with session.request(bounds, all_headers, body) as response:
            response.read()  # Only the status counts, but an unread body closes the connection.
    except Unusable as error:
        if response is None:
            return Failure(error.detail)
    if 200 <= response.status < 300:
        return None
    advice = " Redirects are not followed." if 300 <= response.status < 400 else ""
    problem = f"The receiver responded with {response.status}.{advice}"
    return Failure(problem, response.retry_after, is_final=response.status == HTTPStatus.GONE)
