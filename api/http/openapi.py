"""Builds the OpenAPI document from the declared routes and their marshmallow schemas."""

import inspect
import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from api.http import errors, openapi_webhooks
from api.http.routing import Route, Routes
from api.schemas import events, replies
from api.schemas.serializers import Json
from ceelo_es import __version__, limits
from ceelo_es.application.callers import PLAYER
from ceelo_es.domain import catalog
from ceelo_es.domain.games.phrases import listed

_DESCRIPTION = f"""\
Ceelo is a server for Cee-lo, a game with three dice. It records every roll, bet and payment as an
event in a signed log that anyone can verify. Its cash is virtual and has no real-world value.

**Authentication.** Register with `POST /v1/players`, or sign in with `POST /v1/sessions`. Send the
token that you get as `Authorization: Bearer TOKEN`. Public matches, tournaments, the scoreboard,
the odds and the routes under `/v1/log` need no token.

**Roles.** A `player` plays matches and has a wallet. An `auditor` can read everything and change
nothing. An `operator` can also rule on disputes and use the support routes. Auditors and operators
are together called staff. A `club` registers players as its members and acts for them. The command
`ceelo token` creates the tokens of staff and clubs.

**Requests.** A body is a JSON object of at most {limits.BODY_BYTES:,} bytes. A null field is the
same as an absent one. An unknown field or parameter is an error. Ids are UUIDs, and amounts of cash
are integers. Where an example has an id, a link or a signature made of zeros, replace it with a
real one.

**Retries.** Every POST is a command. After a 5xx or a lost response, you cannot know whether the
command took effect. Send an `Idempotency-Key` with every command, and retry with the same key.

**Pagination.** A list has its rows in `items`, oldest first unless the route says otherwise. To get
the next page, pass `next` as the parameter `cursor`.

**Compatibility.** Later versions may add routes, fields, event types and new values of any field in
a response. Ignore what you do not recognize.

**WebSocket.** `/v1/socket` carries every command in this document, your feed, and the stream of any
match. `/asyncapi.json` and docs/reference/live-updates.md describe its messages.

See docs/reference/api.md for all the conventions, docs/reference/errors.md for the error codes,
docs/reference/limits.md for the limits, and docs/reference/glossary.md for the game's terms."""
_EVENT_STREAM = "text/event-stream"
_ERROR_STATUSES = (401, 403, 404, 409, 422, 429, 503)
_COMMAND_ERROR_STATUSES = (400, 413)
_STATUS_DESCRIPTIONS = {
    200: "The request succeeded.",
    201: "The request succeeded, and created something new.",
    204: "There is nothing more to send.",
    304: "The match has not changed since the ETag in `If-None-Match`.",
    400: "The request is malformed, or its body is not a JSON object.",
    401: "The token is missing, unknown, replaced or revoked.",
    403: "The caller is not allowed to do this.",
    404: "Something that the request names does not exist, or the caller may not see it.",
    409: "The current state does not allow this request. The field `code` says why.",
    412: "The match is no longer at the version in `If-Match`.",
    413: f"The body is larger than {limits.BODY_BYTES:,} bytes.",
    422: "A field, parameter or header is not valid.",
    429: "The caller has reached a rate limit. Retry after the seconds in `Retry-After`.",
    503: "The server is unavailable. Retry a command with the same `Idempotency-Key`.",
}


def document(blueprints: Iterable[Routes]) -> Json:
    plugins = [MarshmallowPlugin()]
    spec = APISpec("Ceelo", __version__, "3.1.0", plugins, info={"description": _DESCRIPTION})
    spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for routes in blueprints:
        spec.tag({"name": routes.name, "description": routes.about})
        for route in routes.declared:
            operations = {route.method.lower(): _operation(route, tag=routes.name)}
            spec.path(route.path.replace("<id>", "{id}"), operations=operations)
    for name, event_type in catalog.event_types().items():
        about = {"description": inspect.getdoc(event_type) or ""}
        spec.components.schema(name, about, schema=events.DATA_SCHEMAS[name])
    webhooks = openapi_webhooks.describe(spec)
    schemas = spec.components.schemas
    for name, members in events.EVENT_UNIONS.items():
        schemas.update(_event_union(name, schemas[name], members))
    return spec.to_dict() | {"webhooks": webhooks}


def _event_union(name: str, envelope: Json, event_types: list[str]) -> dict[str, Json]:
    """Returns a union that is discriminated by `type`, and a variant for each event type.

    The last variant matches every other type, so that a client which was generated today can
    still read the events of a later version.
    """

    def variant(type_schema: Json, data_schema: Json) -> Json:
        properties = {**envelope["properties"], "type": type_schema, "data": data_schema}
        return {**envelope, "properties": properties}

    variants = {f"{it}{name}": variant(_string(const=it), _ref(it)) for it in event_types}
    other_type = _string(description="An event type that a later version of Ceelo added.")
    other_type["not"] = {"pattern": f"^({'|'.join(event_types)})$"}
    variants[f"Other{name}"] = variant(other_type, {"type": "object"})
    mapping = {it: _ref(f"{it}{name}")["$ref"] for it in event_types}
    union = {
        "oneOf": [_ref(variant_name) for variant_name in variants],
        "discriminator": {"propertyName": "type", "mapping": mapping},
    }
    return {name: union, **variants}


def _operation(route: Route, tag: str) -> Json:
    docstring = _with_limits(inspect.getdoc(route.function) or "")
    summary, _, description = docstring.partition("\n\n")
    if route.who:
        roles = listed([f"`{role}`" for role in route.who], "or")
        description += f"\n\nThe caller must have the role {roles}."
    operation: Json = {
        "tags": [tag],
        "operationId": route.function.__name__,
        "summary": summary,
        "description": description.strip(),
        "parameters": _parameters(route),
        "responses": _responses(route),
        "security": _security(route),
    }
    if route.body_schema.fields:
        examples = {name: {"value": value} for name, value in route.examples.items()}
        operation["requestBody"] = {
            "required": bool(route.body_schema.validate({})),
            "content": {"application/json": {"schema": route.body, "examples": examples}},
        }
    return operation


def _with_limits(docstring: str) -> str:
    """Replaces each `{limits.NAME}` with that limit, because a docstring cannot be an f-string."""
    return re.sub(r"\{limits\.(\w+)\}", lambda found: f"{getattr(limits, found[1]):,}", docstring)


def _security(route: Route) -> list[Json]:
    if route.who:
        return [{"token": []}]
    if route.checks_token or route.checks_club_token:
        return [{}, {"token": []}]  # The empty alternative makes the token optional.
    return []


def _parameters(route: Route) -> list[Json]:
    parameters: list[Json] = []
    if "<id>" in route.path:
        parameters.append(_id_parameter(route.path))
    query_fields = route.query().fields
    hidden = [name for name, field in query_fields.items() if field.metadata.get("undocumented")]
    parameters.append({"in": "query", "schema": route.query(exclude=hidden)})
    if route.checks_token and (not route.who or PLAYER in route.who):
        parameters.append(
            _header(
                "Ceelo-Player",
                "With a club's token, this header gives the id of the member for whom the club "
                "acts. The request is then treated as that member's. The id of any other player "
                "gets 403 `not_your_member`.",
            )
        )
    if route.method == "POST":
        parameters.append(
            _header(
                "Idempotency-Key",
                "A unique key that makes the command safe to retry. If the same caller repeats a "
                "successful request with the same key, the server returns the first response and "
                "does nothing more. A key is kept for at least 48 hours. Using it for a different "
                "request gets 422 `idempotency_key_reused`.",
                minLength=1,
                maxLength=limits.IDEMPOTENCY_KEY_CHARACTERS,
            )
        )
        if route.etag:
            parameters.append(
                _header(
                    "If-Match",
                    "The ETag of the match as you last saw it. If the match has changed since "
                    "then, the command fails with 412 `stale_version`.",
                )
            )
    elif route.etag:
        parameters.append(
            _header(
                "If-None-Match",
                "The ETag of your cached response. If that response is still current, the server "
                "returns 304 with no body.",
            )
        )
    if _EVENT_STREAM in route.media:
        parameters.append(
            _header(
                "Last-Event-ID",
                "The version of the last event that you received. The stream resumes after it.",
            )
        )
    return parameters


def _id_parameter(path: str) -> Json:
    collection = path.partition("/<id>")[0].rpartition("/")[2]
    irregular = {"matches": "match", "identities": "linked identity"}
    noun = irregular.get(collection, collection.removesuffix("s"))
    return {
        "in": "path",
        "name": "id",
        "description": f"The id of the {noun}.",
        "required": True,
        "schema": _string(format="uuid"),
    }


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
        str(status): {"description": _describe_status(status), **responses[status]}
        for status in sorted(responses)
    }


def _describe_status(status: int) -> str:
    return _STATUS_DESCRIPTIONS.get(status, HTTPStatus(status).phrase)


def _success(route: Route, status: int) -> Json:
    response: Json = {}
    if status != HTTPStatus.NO_CONTENT:
        content: Json = {"application/json": {"schema": route.reply}} if route.reply else {}
        for media in route.media:
            content[media] = {"schema": _event_stream() if media == _EVENT_STREAM else _string()}
        response["content"] = content
    headers = dict(route.headers)
    if route.etag:
        headers["ETag"] = "The version of the match, in double quotes."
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
        "id": _string(description="The version of the match after this event."),
        "data": _string(contentMediaType="application/json", contentSchema=_ref("Frame")),
    }
    return {
        "anyOf": [
            _string(description="The whole stream."),
            {"type": "object", "description": "One event of the stream.", "properties": properties},
        ]
    }


def _string(**keywords: Any) -> Json:
    return {"type": "string", **keywords}


def _ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}
