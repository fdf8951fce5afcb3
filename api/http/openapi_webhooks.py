"""Describes the requests that webhooks receive, for the OpenAPI document."""

from apispec import APISpec

from api.schemas import structs
from api.schemas.derived import schema_of
from api.schemas.serializers import Json

_HEADERS = {
    "webhook-id": "The id of the message. A repeat of a message has the same id.",
    "webhook-timestamp": "The time of this attempt, in seconds since 1970.",
    "webhook-signature": "The signature, as the Standard Webhooks specification defines it.",
}
_RESPONSES = {
    "2XX": "The receiver accepts the message.",
    "410": "The receiver wants no more messages, so the webhook is paused.",
    "default": "The message is retried, and no later one is sent before it.",
}


def describe(spec: APISpec) -> Json:
    """Adds the messages' schemas to the document, and returns its section `webhooks`."""
    for message in (structs.EventMessage, structs.TurnMessage):
        spec.components.schema(message.__name__, schema=schema_of(message))
    return {
        "event": _request("Receive an event.", structs.EventMessage),
        structs.TURN_BEGAN: _request("Learn that a person must move.", structs.TurnMessage),
    }


def _request(summary: str, message: type) -> Json:
    schema = {"$ref": f"#/components/schemas/{message.__name__}"}
    header = {"in": "header", "required": True, "schema": {"type": "string"}}
    operation = {
        "summary": summary,
        "description": "`ceelo webhook add` chooses the URL. See docs/reference/webhooks.md.",
        "parameters": [
            {"name": name, "description": about, **header} for name, about in _HEADERS.items()
        ],
        "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
        "responses": {status: {"description": about} for status, about in _RESPONSES.items()},
    }
    return {"post": operation}
