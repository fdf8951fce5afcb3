"""Parses and validates the body, the query and the headers of a request."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from typing import Any

from marshmallow import Schema, ValidationError

from api.http.errors import BodyTooLarge, InvalidFields, UnreadableBody
from ceelo_es import limits
from ceelo_es.errors import Invalid

_MAX_ERRORS = 20
_MAX_NAME_CHARACTERS = 40  # An error repeats no more than this of a name that the client sent.
_MIN_TYPO_SIMILARITY = 0.85  # This allows one missing letter, but not `account` for `amount`.

_is_version = re.compile("[1-9][0-9]{0,18}").fullmatch


def load_body(raw: bytes, schema: Schema) -> dict[str, Any]:
    """Reads the body as JSON whatever its content type, since `curl -d` calls it a form."""
    if len(raw) > limits.BODY_BYTES:
        raise BodyTooLarge
    if raw in (b"", b"{}") and _accepts_empty_body(schema):  # Most rolls end here.
        return {}
    sent = load_json_object(raw, "body") if raw.strip() else {}
    # Generated clients send null for a field that they leave out.
    given = {
        key: value for key, value in sent.items() if value is not None or key not in keys_of(schema)
    }
    return _validate(given, schema, "field")


def load_query(pairs: Iterable[tuple[str, str]], schema: Schema) -> dict[str, Any]:
    given: dict[str, str] = {}
    for name, value in pairs:
        if name in given:
            raise Invalid(name[:_MAX_NAME_CHARACTERS], "Must be given only once.")
        given[name] = value
    return _validate(given, schema, "parameter")


def load_json_object(raw: bytes | str, noun: str) -> dict[str, Any]:
    try:
        sent = json.loads(raw, cls=_decoder)  # type: ignore[arg-type]
    except _NotStrictJson as fault:
        raise UnreadableBody(f"The {noun} {fault}.") from None
    except json.JSONDecodeError as error:
        raise UnreadableBody(f"The {noun} is not JSON: {error}.") from None
    except UnicodeError:
        raise UnreadableBody(f"The {noun} is not JSON: it is not text in UTF-8.") from None
    except (ValueError, RecursionError):
        detail = f"The {noun} is nested too deeply, or has a number with too many digits."
        raise UnreadableBody(detail) from None
    if not isinstance(sent, dict):
        raise UnreadableBody(f"The {noun} must be a JSON object, in braces.")
    return sent


def idempotency_key(header: str) -> str:
    """Reads the Idempotency-Key header, whose value may stand in quotes."""
    key = header.strip()
    if len(key) > 1 and key[0] == key[-1] == '"':
        key = key[1:-1].replace('\\"', '"').replace("\\\\", "\\")
    if not 1 <= len(key) <= limits.IDEMPOTENCY_KEY_CHARACTERS:
        raise Invalid(
            "Idempotency-Key", f"Must be 1 to {limits.IDEMPOTENCY_KEY_CHARACTERS} characters."
        )
    return key


def versions_in(header: str) -> frozenset[int] | None:
    """Returns the versions that If-Match or If-None-Match names, or None for any version.

    Weak tags count too, because a proxy may weaken them.
    """
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")}
    return None if "*" in tags else frozenset(map(int, filter(_is_version, tags)))


def keys_of(schema: Schema) -> list[str]:
    """Returns the names that a schema's fields have on the wire."""
    return [field.data_key or name for name, field in schema.fields.items()]


@cache
def _accepts_empty_body(schema: Schema) -> bool:
    return not schema.validate({}) and not schema.load({})


def _validate(given: Mapping[str, Any], schema: Schema, noun: str) -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = schema.load(given)
        return loaded
    except ValidationError as error:
        known, errors = keys_of(schema), {}
        for name, messages in list(error.messages_dict.items())[:_MAX_ERRORS]:
            short = name[:_MAX_NAME_CHARACTERS]
            errors[short] = messages if name in known else [_unknown_name(short, known, noun)]
        detail = " ".join(f"{name}: {' '.join(messages)}" for name, messages in errors.items())
        raise InvalidFields("invalid", detail, errors=errors) from None


def _unknown_name(name: str, known: list[str], noun: str) -> str:
    """Lists the known names, and suggests one only if the given name looks like a typo of it."""
    typed = name.lower()
    with_the_same_letters = [other for other in known if sorted(other) == sorted(typed)]
    similar = with_the_same_letters or get_close_matches(typed, known, 1, _MIN_TYPO_SIMILARITY)
    hint = f" Did you mean {similar[0]}?" if similar else ""
    return f"Unknown {noun}.{hint} This route takes {', '.join(known) or 'none'}."


@cache  # json.loads would otherwise build a decoder for every call.
def _decoder() -> json.JSONDecoder:
    return json.JSONDecoder(
        object_pairs_hook=_unique_fields, parse_constant=_refuse, parse_float=_number
    )


class _NotStrictJson(Exception):
    """The text has something that Python's parser accepts, and that the API does not."""


def _unique_fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _NotStrictJson("has the same field twice")
    return fields


def _number(text: str) -> int | float:
    """Some clients write 10 as 10.0 or 1e1. A number that is exactly whole becomes an integer."""
    nearest = float(text)
    with suppress(ArithmeticError):  # The exponent may be too large for a Decimal.
        if abs(nearest) <= 2**53 and Decimal(text) == int(nearest):
            return int(nearest)
    return nearest


def _refuse(constant: str) -> None:
    raise _NotStrictJson(f"is not JSON: {constant} is not a JSON value")
