"""The OpenAPI document, made from the declared routes and their marshmallow schemas."""

import inspect
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from api.http import errors
from api.http.routing import Route, Routes
from api.schemas import events, replies
from ceelo_es import __version__, limits
from ceelo_es.application.callers import PLAYER

_ABOUT = (
    "Cee-lo, event-sourced. Ceelo Cash is virtual and has no real-world value.\n\n"
    "Register with `POST /v1/players`, then send the token as `Authorization: Bearer TOKEN`. "
    "Routes, fields and the values of any field in a reply may be added: ignore what you do not "
    "know. After a 503 or no reply, repeat a command with the same `Idempotency-Key`.\n\n"
    "`/v1/socket` is a WebSocket that carries every POST here, your feed and any match's stream. "
    "docs/clients.md has its messages."
)
_TEXT = {"type": "string"}
_STREAM = "text/event-stream"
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
    for name, data in events.DATA_SCHEMAS.items():
        spec.components.schema(name, schema=data)
    made: dict[str, Any] = spec.to_dict()
    for name, types in events.EVENT_UNIONS.items():
        _split_by_type(made["components"]["schemas"], name, types)
    return made


def _split_by_type(schemas: dict[str, Any], name: str, types: list[str]) -> None:
    """Makes a schema of events one of many: each type with its own `data`, or any other type."""
    common = schemas[name]

    def variant(type_: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
        return {**common, "properties": {**common["properties"], "type": type_, "data": data}}

    variants = {f"{it}{name}": variant(_TEXT | {"const": it}, _ref(it)) for it in types}
    later = {"description": "A type that was added later.", "not": {"pattern": _any_of(types)}}
    variants[f"Other{name}"] = variant(_TEXT | later, {"type": "object"})
    schemas |= variants
    schemas[name] = {"anyOf": [_ref(it) for it in variants]}


def _ref(name: str) -> dict[str, Any]:
    return {"$ref": f"#/components/schemas/{name}"}


def _any_of(words: list[str]) -> str:
    return f"^({'|'.join(words)})$"


def _operation(route: Route) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.function) or "").partition("\n\n")
    if route.who:
        description += f"\n\nRoles: {', '.join(route.who)}."
    takes_token = route.checks_token or route.checks_club_token
    operation: dict[str, Any] = {
        "operationId": route.function.__name__,
        "summary": summary,
        "description": description.strip(),
        "parameters": _parameters(route),
        "responses": _responses(route),
        "security": [{"token": []}] if route.who else [{}, {"token": []}] * takes_token,
    }
    if route.method == "POST" and (fields := route.body().fields.values()):
        examples = {name: {"value": value} for name, value in route.examples.items()}
        operation["requestBody"] = {
            "required": any(field.required for field in fields),
            "content": {"application/json": {"schema": route.body, "examples": examples}},
        }
    return operation


def _parameters(route: Route) -> list[dict[str, Any]]:
    def header(name: str, about: str, **schema: int) -> dict[str, Any]:
        return {"in": "header", "name": name, "description": about, "schema": _TEXT | schema}

    found: list[dict[str, Any]] = [dict(_ID)] if "<id>" in route.path else []
    hidden = [name for name, it in route.query().fields.items() if it.metadata.get("undocumented")]
    found.append({"in": "query", "schema": route.query(exclude=hidden)})
    if route.checks_token and (not route.who or PLAYER in route.who):
        found.append(header("Ceelo-Player", "With a club's token: the member to act as."))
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


def _stream() -> dict[str, Any]:
    """OpenAPI 3.1 does not say whether a stream's schema is of all of it or of one event.

    Tools read it both ways, so it describes both.
    """
    data = _TEXT | {"contentMediaType": "application/json", "contentSchema": _ref("Frame")}
    properties = {"id": _TEXT | {"description": "The version."}, "data": data}
    return {
        "anyOf": [
            _TEXT | {"description": "The whole stream."},
            {"type": "object", "description": "One event of it.", "properties": properties},
        ]
    }


def _responses(route: Route) -> dict[str, Any]:
    content: dict[str, Any] = {"application/json": {"schema": route.reply}} if route.reply else {}
    content |= {
        media: {"schema": _stream() if media == _STREAM else dict(_TEXT)} for media in route.media
    }
    commands = route.method == "POST"
    found: dict[int, dict[str, Any]] = {
        status: {"content": content} if status != 204 else {} for status in route.statuses
    }
    headers = {**route.headers, **({"ETag": "The match's version."} if route.etag else {})}
    for success in found.values() if headers else ():
        success["headers"] = {
            name: {"description": about, "schema": _TEXT} for name, about in headers.items()
        }
    if route.etag and not commands:
        found[304] = {}
    refusals = [401, 403, 404, 422, 429, 503] + [400, 409, 413] * commands
    for status in refusals + [412] * (commands and route.etag):
        found[status] = {"content": {errors.MEDIA_TYPE: {"schema": replies.Problem}}}
    return {
        str(status): {"description": HTTPStatus(status).phrase, **found[status]}
        for status in sorted(found)
    }
