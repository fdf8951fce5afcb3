"""Turns every error into a problem, as RFC 9457 defines it."""

import json
import logging
from http import HTTPStatus

from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from api.http.responses import EncodedReply
from api.http.scope import ClientGone, RequestScope
from api.schemas import replies
from ceelo_es import errors, limits

MEDIA_TYPE = "application/problem+json"

_CLIENT_GONE = 499  # This is the status that nginx logs.
_SCHEMA = replies.Problem()


class UnreadableBody(errors.CeeloError):
    def __init__(self, detail: str) -> None:
        super().__init__("unreadable_body", detail)


class BodyTooLarge(errors.CeeloError):
    def __init__(self) -> None:
        super().__init__("body_too_large", f"A body may have at most {limits.BODY_BYTES:,} bytes.")


class UpgradeRequired(errors.CeeloError):
    def __init__(self) -> None:
        detail = (
            "This route needs a WebSocket connection. "
            "If you opened one, check that your proxy passes on the Upgrade header."
        )
        super().__init__("upgrade_required", detail)


class InvalidFields(errors.CeeloError):
    """The body, the query or a socket's message does not fit its schema."""


# Any other CeeloError is a 503.
_STATUSES = {
    UnreadableBody: 400,
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Refusal: 409,
    errors.Stale: 412,
    BodyTooLarge: 413,
    errors.Invalid: 422,
    InvalidFields: 422,
    UpgradeRequired: 426,
    errors.TooMany: 429,
}


def problem(error: Exception, scope: RequestScope | None = None) -> EncodedReply:
    """Returns the reply to an error, and notes its cause in the scope for the log line."""
    status, known, headers = _classify(error)
    if scope:
        # The `cause` is for the operator, so no field of a problem holds it.
        scope.cause = ": ".join(map(str, filter(None, (known.code, known.extra.get("cause")))))
    if isinstance(error, ClientGone):
        return EncodedReply(_CLIENT_GONE, [], b"")
    if status in (429, 503):
        headers.append(("Retry-After", str(known.extra.get("retry_after", 1))))
    if status == 401:
        headers.append(("WWW-Authenticate", "Bearer"))
    title = HTTPStatus(status).phrase
    body = {"status": status, "title": title, "code": known.code, "detail": known.detail}
    # The JSON is ASCII, because a field's name as the client sent it may not be valid Unicode.
    text = json.dumps(_SCHEMA.dump(body | known.extra)) + "\n"
    return EncodedReply(status, headers, text.encode(), MEDIA_TYPE)


def _classify(error: Exception) -> tuple[int, errors.CeeloError, list[tuple[str, str]]]:
    """Returns the status, the error in Ceelo's terms, and any header that is particular to it."""
    match error:
        case errors.CeeloError():
            return _STATUSES.get(type(error), 503), error, []
        case MethodNotAllowed():
            allowed = ", ".join(sorted(error.valid_methods or ()))
            refusal = errors.CeeloError("method_not_allowed", f"This route accepts only {allowed}.")
            return 405, refusal, [("Allow", allowed)]
        case NotFound():
            detail = "There is no such route. /docs lists them all."
            return 404, errors.CeeloError("not_found", detail), []
        case HTTPException():
            status = HTTPStatus(error.code or 500)
            return status.value, errors.CeeloError(status.name.lower(), error.description or ""), []
    logging.getLogger("ceelo").error("a request failed", exc_info=error)
    detail = "The request hit a bug in Ceelo. The server's log has the details."
    return 500, errors.CeeloError("internal_error", detail), []
