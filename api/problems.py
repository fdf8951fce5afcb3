"""Every error as RFC 9457 application/problem+json."""

import json
import logging
from http import HTTPStatus

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from api.rate_limits import TooMany
from ceelo_es import errors, limits

MEDIA_TYPE = "application/problem+json"
# A key of the WSGI environ: what the log line should say beyond the status.
CAUSE = "ceelo.cause"


class Unreadable(errors.CeeloError):
    def __init__(self, detail: str) -> None:
        super().__init__("unreadable_body", detail)


class TooLarge(errors.CeeloError):
    def __init__(self) -> None:
        super().__init__("body_too_large", f"A body is at most {limits.BODY_BYTES} bytes.")


class WrongFields(errors.CeeloError):
    pass


_STATUSES = {
    Unreadable: 400,
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Refusal: 409,
    errors.Stale: 412,
    TooLarge: 413,
    errors.Invalid: 422,
    WrongFields: 422,
    TooMany: 429,
}


def install(app: Flask) -> None:
    app.register_error_handler(errors.CeeloError, _ours)
    app.register_error_handler(HTTPException, _of_http)
    app.register_error_handler(Exception, _unexpected)


def _problem(status: int, code: str, detail: str, **extra: object) -> Response:
    body = {"status": status, "title": HTTPStatus(status).phrase, "code": code, "detail": detail}
    request.environ.setdefault(CAUSE, code)
    # ASCII, since a field's name as the client sent it may not be valid Unicode.
    return Response(json.dumps(body | extra) + "\n", status, content_type=MEDIA_TYPE)


def _ours(error: errors.CeeloError) -> Response:
    status, extra = _STATUSES.get(type(error), 503), dict(error.extra)
    if cause := extra.pop("cause", None):  # the driver's words are for the operator
        request.environ[CAUSE] = f"{error.code}: {cause}"
    response = _problem(status, error.code, error.detail, **extra)
    if status in (429, 503):
        response.headers["Retry-After"] = str(extra.get("retry_after", 1))
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _of_http(error: HTTPException) -> Response:
    status = error.code or 500
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = _problem(status, "method_not_allowed", f"This route takes {allowed}.")
        response.headers["Allow"] = allowed
        return response
    if status == 404:
        return _problem(status, "not_found", "There is no such route. /docs lists them all.")
    return _problem(status, HTTPStatus(status).name.lower(), error.description or "")


def _unexpected(error: Exception) -> Response:
    logging.getLogger("ceelo").error("a request failed", exc_info=error)
    return _problem(500, "internal_error", "This is a fault in Ceelo. The server's log has it.")
