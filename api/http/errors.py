"""Every error as RFC 9457 application/problem+json."""

import json
import logging
from collections.abc import MutableMapping
from http import HTTPStatus
from typing import Any

from flask import Flask, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from api.http.responses import EncodedReply, for_flask
from api.schemas import replies
from ceelo_es import errors, limits

MEDIA_TYPE = "application/problem+json"
# A key of the WSGI environ: what the log line should say beyond the status.
CAUSE = "ceelo.cause"

_SCHEMA = replies.Problem()


class Unreadable(errors.CeeloError):
    def __init__(self, detail: str) -> None:
        super().__init__("unreadable_body", detail)


class TooLarge(errors.CeeloError):
    def __init__(self) -> None:
        super().__init__("body_too_large", f"A body is at most {limits.BODY_BYTES} bytes.")


class NotUpgraded(errors.CeeloError):
    def __init__(self) -> None:
        detail = "This is a WebSocket. If you asked for one, a proxy dropped the Upgrade header."
        super().__init__("upgrade_required", detail)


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
    NotUpgraded: 426,
    errors.TooMany: 429,
}


def install(app: Flask) -> None:
    app.register_error_handler(Exception, lambda error: for_flask(problem(error, request.environ)))


def problem(error: Exception, environ: MutableMapping[str, Any]) -> EncodedReply:
    """The reply to any error. Its cause goes into `environ`, for the log line."""
    if isinstance(error, errors.CeeloError):
        return _ours(error, environ)
    if isinstance(error, HTTPException):
        return _of_http(error, environ)
    logging.getLogger("ceelo").error("a request failed", exc_info=error)
    detail = "This is a fault in Ceelo. The server's log has it."
    return _reply(environ, 500, "internal_error", detail)


def _reply(
    environ: MutableMapping[str, Any], status: int, code: str, detail: str, **extra: object
) -> EncodedReply:
    body = {"status": status, "title": HTTPStatus(status).phrase, "code": code, "detail": detail}
    environ.setdefault(CAUSE, code)
    # ASCII, since a field's name as the client sent it may not be valid Unicode.
    text = json.dumps(_SCHEMA.dump(body | extra)) + "\n"
    return EncodedReply(status, [("Content-Type", MEDIA_TYPE)], text.encode())


def _ours(error: errors.CeeloError, environ: MutableMapping[str, Any]) -> EncodedReply:
    status = _STATUSES.get(type(error), 503)
    if cause := error.extra.get("cause"):  # for the operator: no field of a problem holds it
        environ[CAUSE] = f"{error.code}: {cause}"
    reply = _reply(environ, status, error.code, error.detail, **error.extra)
    if status in (429, 503):
        reply.headers.append(("Retry-After", str(error.extra.get("retry_after", 1))))
    if status == 401:
        reply.headers.append(("WWW-Authenticate", "Bearer"))
    return reply


def _of_http(error: HTTPException, environ: MutableMapping[str, Any]) -> EncodedReply:
    status = error.code or 500
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        reply = _reply(environ, status, "method_not_allowed", f"This route takes {allowed}.")
        reply.headers.append(("Allow", allowed))
        return reply
    if status == 404:
        return _reply(environ, status, "not_found", "There is no such route. /docs lists them all.")
    return _reply(environ, status, HTTPStatus(status).name.lower(), error.description or "")
