"""Builds the OpenAPI document from the declared routes and their marshmallow schemas."""

import inspect
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from api.http import errors
from api.http.routing import Route, Routes
from api.schemas import events, replies
from api.schemas.serializers import Json
from ceelo_es import __version__, limits
from ceelo_es.application.callers import PLAYER

_DESCRIPTION = (
    "Cee-lo, event-sourced. Ceelo Cash is virtual and has no real-world value.\n\n"
    "Register with `POST /v1/players`, then send the token as `Authorization: Bearer TOKEN`. "
    "Routes, fields and the values of any field in a reply may be added: ignore what you do not "
    "know. After a 503 or no reply, repeat a command with the same `Idempotency-Key`.\n\n"
    "`/v1/socket` is a WebSocket that carries every POST here, your feed and any match's stream. "
    "docs/clients.md has its messages."
)
_EVENT_STREAM = "text/event-stream"
_ERROR_STATUSES = (401, 403, 404, 422, 429, 503)
_COMMAND_ERROR_STATUSES = (400, 409, 413)


def document(blueprints: Iterable[Routes]) -> Json:
    plugins = [MarshmallowPlugin()]
    spec = APISpec("Ceelo", __version__, "3.1.0", plugins, info={"description": _DESCRIPTION})
    spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for routes in blueprints:
        spec.tag({"name": routes.name, "description": routes.about})
        for route in routes.declared:
            operations = {route.method.lower(): _operation(route, tag=routes.name)}
            spec.path(route.path.replace("<id>", "{id}"), operations=operations)
    for name, data_schema in events.DATA_SCHEMAS.items():
        spec.components.schema(name, schema=data_schema)
    schemas = spec.components.schemas
    for name, event_types in events.EVENT_UNIONS.items():
        schemas.update(_event_union(name, schemas[name], event_types))
    return spec.to_dict()


def _event_union(name: str, envelope: Json, event_types: list[str]) -> dict[str, Json]:
    """Returns a union that is discriminated by `type`, and a variant for each event type.

    The last variant matches every other type, so that a client which was generated today can
    still read the events of a later version.
    """

    def variant(type_schema: Json, data_schema: Json) -> Json:
        properties = {**envelope["properties"], "type": type_schema, "data": data_schema}
        return {**envelope, "properties": properties}

    variants = {f"{it}{name}": variant(_string(const=it), _ref(it)) for it in event_types}
    other_type = _string(description="A type that was added later.")
    other_type["not"] = {"pattern": f"^({'|'.join(event_types)})$"}
    variants[f"Other{name}"] = variant(other_type, {"type": "object"})
    mapping = {it: _ref(f"{it}{name}")["$ref"] for it in event_types}
    union = {
        "oneOf": [_ref(variant_name) for variant_name in variants],
        "discriminator": {"propertyName": "type", "mapping": mapping},
    }
    return {name: union, **variants}


def _operation(route: Route, tag: str) -> Json:
    summary, _, description = (inspect.getdoc(route.function) or "").partition("\n\n")
    if route.who:
        description += f"\n\nRoles: {', '.join(route.who)}."
    operation: Json = {
        "tags": [tag],
        "operationId": route.function.__name__,
        "summary": summary,
        "description": description.strip(),
        "parameters": _parameters(route),
        "responses": _responses(route),
        "security": _security(route),
    }
    if body_fields := route.body().fields.values():
        examples = {name: {"value": value} for name, value in route.examples.items()}
        operation["requestBody"] = {
            "required": any(field.required for field in body_fields),
            "content": {"application/json": {"schema": route.body, "examples": examples}},
        }
    return operation


def _security(route: Route) -> list[Json]:
    if route.who:
        return [{"token": []}]
    if route.checks_token or route.checks_club_token:
        return [{}, {"token": []}]  # The empty alternative makes the token optional.
    return []


def _parameters(route: Route) -> list[Json]:
    parameters: list[Json] = []
    if "<id>" in route.path:
        uuid = _string(format="uuid")
        parameters.append({"in": "path", "name": "id", "required": True, "schema": uuid})
    query_fields = route.query().fields
    hidden = [name for name, field in query_fields.items() if field.metadata.get("undocumented")]
    parameters.append({"in": "query", "schema": route.query(exclude=hidden)})
    if route.checks_token and (not route.who or PLAYER in route.who):
        parameters.append(_header("Ceelo-Player", "With a club's token: the member to act as."))
    if route.method == "POST":
        parameters.append(
            _header(
                "Idempotency-Key",
                "The same key and request gives the first success again, with no second effect.",
                minLength=1,
                maxLength=limits.IDEMPOTENCY_KEY_CHARACTERS,
            )
        )
        if route.etag:
            parameters.append(_header("If-Match", "Act only if the match's ETag is still this."))
    elif route.etag:
        parameters.append(_header("If-None-Match", "304 if the match's ETag is still this."))
    if _EVENT_STREAM in route.media:
        parameters.append(_header("Last-Event-ID", "Go on after this version."))
    return parameters


def _header(name: str, description: str, **keywords: int) -> Json:
    return {"in": "header", "name": name, "description": description, "schema": _string(**keywords)}


def _responses(route: Route) -> dict[str, Json]:
    is_command = route.method == "POST"
    responses = {status: _success(route, status) for status in route.statuses}
    responses |= {status: _problem() for status in _ERROR_STATUSES}
    if is_command:
        responses |= {status: _problem() for status in _COMMAND_ERROR_STATUSES}
    if route.etag:
        responses |= {412: _problem()} if is_command else {304: {}}
    return {
        str(status): {"description": HTTPStatus(status).phrase, **responses[status]}
        for status in sorted(responses)
    }


def _success(route: Route, status: int) -> Json:
    response: Json = {}
    if status != HTTPStatus.NO_CONTENT:
        content: Json = {"application/json": {"schema": route.reply}} if route.reply else {}
        for media in route.media:
            content[media] = {"schema": _event_stream() if media == _EVENT_STREAM else _string()}
        response["content"] = content
    headers = {**route.headers, **({"ETag": "The match's version."} if route.etag else {})}
    if headers:
        response["headers"] = {
            name: {"description": description, "schema": _string()}
            for name, description in headers.items()
        }
    return response


def _problem() -> Json:
    return {"content": {errors.MEDIA_TYPE: {"schema": replies.Problem}}}


def _event_stream() -> Json:
    """Describes both a whole stream and one event of it.

    OpenAPI 3.1 does not say which of the two a stream's schema means, and tools read it both ways.
    """
    properties = {
        "id": _string(description="The version."),
        "data": _string(contentMediaType="application/json", contentSchema=_ref("Frame")),
    }
    return {
        "anyOf": [
            _string(description="The whole stream."),
            {"type": "object", "description": "One event of it.", "properties": properties},
        ]
    }


def _string(**keywords: Any) -> Json:
    return {"type": "string", **keywords}


def _ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}
