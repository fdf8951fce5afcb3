"""The OpenAPI document, made from the declared routes and their marshmallow schemas."""

import inspect
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from api import problems
from api.routing import Route, Routes
from api.schemas import replies
from ceelo_es import __version__, limits

_ABOUT = (
    "Cee-lo, event-sourced. Ceelo Cash is virtual and has no real-world value.\n\n"
    "Register with `POST /v1/players`, then send the token as `Authorization: Bearer TOKEN`. "
    "Routes, fields and the values of any field in a reply may be added: ignore what you do not "
    "know. After a 503 or no reply, repeat a command with the same `Idempotency-Key`."
)
_TEXT = {"type": "string"}
_STREAM = "text/event-stream"
_FRAME = {"type": "object", "properties": {"id": _TEXT, "data": _TEXT}}
_ID = {"in": "path", "name": "id", "required": True, "schema": {**_TEXT, "format": "uuid"}}


def document(blueprints: Iterable[Routes]) -> dict[str, Any]:
    plugin = MarshmallowPlugin()
    spec = APISpec("Ceelo", __version__, "3.1.0", [plugin], info={"description": _ABOUT})
    spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for routes in blueprints:
        spec.tag({"name": routes.name, "description": routes.about})
        for route in routes.declared:
            operation = {"tags": [routes.name], **_operation(route)}
            spec.path(
                route.path.replace("<id>", "{id}"), operations={route.method.lower(): operation}
            )
    return spec.to_dict()


def _operation(route: Route) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.view) or "").partition("\n\n")
    if route.who:
        description += f"\n\nRoles: {', '.join(route.who)}."
    operation: dict[str, Any] = {
        "operationId": route.view.__name__,
        "summary": summary,
        "description": description.strip(),
        "parameters": _parameters(route),
        "responses": _responses(route),
        "security": [{"token": []}] if route.who else [{}, {"token": []}] * route.checks_token,
    }
    if route.method == "POST" and (fields := route.body().fields.values()):
        operation["requestBody"] = {
            "required": any(field.required for field in fields),
            "content": {"application/json": {"schema": route.body}},
        }
    return operation


def _parameters(route: Route) -> list[dict[str, Any]]:
    def header(name: str, about: str, **schema: int) -> dict[str, Any]:
        return {"in": "header", "name": name, "description": about, "schema": _TEXT | schema}

    found: list[dict[str, Any]] = [dict(_ID)] if "<id>" in route.path else []
    found.append({"in": "query", "schema": route.query})
    if route.method == "POST":
        about = "The same key and request gives the first success again, with no second effect."
        most = limits.IDEMPOTENCY_KEY_CHARACTERS
        found.append(header("Idempotency-Key", about, minLength=1, maxLength=most))
    if route.etag and route.method == "POST":
        found.append(header("If-Match", "Act only if the match's ETag is still this."))
    elif route.etag:
        found.append(header("If-None-Match", "304 if the match's ETag is still this."))
    if _STREAM in route.media:
        found.append(header("Last-Event-ID", "Go on after this version."))
    return found


def _responses(route: Route) -> dict[str, Any]:
    content: dict[str, Any] = {"application/json": {"schema": route.reply}} if route.reply else {}
    content |= {
        media: {"schema": dict(_FRAME if media == _STREAM else _TEXT)} for media in route.media
    }
    commands = route.method == "POST"
    found: dict[int, dict[str, Any]] = {
        status: {"content": content} if status != 204 else {} for status in route.statuses
    }
    if route.etag:
        for success in found.values():
            success["headers"] = {"ETag": {"description": "The match's version.", "schema": _TEXT}}
    if route.etag and not commands:
        found[304] = {}
    errors = [401, 403, 404, 422, 429, 503] + [400, 409, 413] * commands
    for status in errors + [412] * (commands and route.etag):
        found[status] = {"content": {problems.MEDIA_TYPE: {"schema": replies.Problem}}}
    return {
        str(status): {"description": HTTPStatus(status).phrase, **found[status]}
        for status in sorted(found)
    }
