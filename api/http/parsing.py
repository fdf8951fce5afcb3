"""From the bytes of a request to checked values."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from typing import Any

from flask import Request
from marshmallow import Schema, ValidationError

from api.http.errors import TooLarge, Unreadable, WrongFields
from ceelo_es import limits
from ceelo_es.errors import Invalid

# A key of the WSGI environ: the body, if our server has read it.
BODY = "ceelo.body"

_MOST_FAULTS = 20
_is_version = re.compile("[1-9][0-9]{0,18}").fullmatch


def body_of(request: Request, schema: Schema) -> dict[str, Any]:
    """JSON whatever the content type says, since curl's -d calls it a form."""
    if (raw := request.environ.get(BODY)) is None:
        if (request.content_length or 0) > limits.BODY_BYTES:
            raise TooLarge
        raw = request.stream.read(limits.BODY_BYTES + 1)
    if len(raw) > limits.BODY_BYTES:
        raise TooLarge
    if raw in (b"", b"{}") and _takes_nothing(schema):  # every roll
        return {}
    sent = json_object(raw, "body") if raw.strip() else {}
    # Generated clients send null for a field that they leave out.
    given = {
        key: value for key, value in sent.items() if value is not None or key not in keys_of(schema)
    }
    return _checked(given, schema, "field")


def json_object(raw: bytes | str, noun: str) -> dict[str, Any]:
    try:
        sent = _decode(raw if isinstance(raw, str) else _as_text(raw))
    except _Refused as refused:
        raise Unreadable(f"The {noun} {refused}.") from None
    except json.JSONDecodeError as error:
        raise Unreadable(f"The {noun} is not JSON: {error}.") from None
    except UnicodeError:
        raise Unreadable(f"The {noun} is not JSON: it is not text in UTF-8.") from None
    except (ValueError, RecursionError):
        raise Unreadable(f"The {noun} is nested too deep, or holds an endless number.") from None
    if not isinstance(sent, dict):
        raise Unreadable(f"The {noun} must be a JSON object, in braces.")
    return sent


def query_of(request: Request, schema: Schema) -> dict[str, Any]:
    for name, values in request.args.lists():
        if len(values) > 1:
            raise Invalid(name[:40], "Must be given only once.")
    return _checked(request.args.to_dict(), schema, "parameter")


def idempotency_key(request: Request) -> str | None:
    key: str | None = request.environ.get("HTTP_IDEMPOTENCY_KEY")
    if key is None:
        return None
    if len(key := key.strip()) > 1 and key[0] == key[-1] == '"':
        key = key[1:-1].replace('\\"', '"').replace("\\\\", "\\")
    if not 1 <= len(key) <= limits.IDEMPOTENCY_KEY_CHARACTERS:
        raise Invalid(
            "Idempotency-Key", f"Must be 1 to {limits.IDEMPOTENCY_KEY_CHARACTERS} characters."
        )
    return key


def versions_in(header: str) -> frozenset[int] | None:
    """Those that If-Match or If-None-Match names; None for any. A proxy may make tags weak."""
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")}
    return None if "*" in tags else frozenset(map(int, filter(_is_version, tags)))


@cache
def _takes_nothing(schema: Schema) -> bool:
    return not schema.validate({}) and not schema.load({})


def _checked(given: Mapping[str, Any], schema: Schema, noun: str) -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = schema.load(given)
        return loaded
    except ValidationError as error:
        known, faults = keys_of(schema), {}
        for name, said in list(error.messages_dict.items())[:_MOST_FAULTS]:
            faults[name[:40]] = said if name in known else [_unknown(name[:40], known, noun)]
        detail = " ".join(f"{name}: {' '.join(said)}" for name, said in faults.items())
        raise WrongFields("invalid", detail, errors=faults) from None


def _unknown(name: str, known: list[str], noun: str) -> str:
    for close in get_close_matches(name, known, 1):
        return f"Unknown {noun}. Did you mean {close}?"
    return f"Unknown {noun}. This route takes {', '.join(known) or 'none'}."


def keys_of(schema: Schema) -> list[str]:
    return [field.data_key or name for name, field in schema.fields.items()]


class _Refused(Exception):
    """What Python's parser would take."""


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _Refused("gives one field twice")
    return found


def _number(text: str) -> int | float:
    """Some clients write 10 as 10.0 or 1e1. Only one that is exactly whole becomes an integer."""
    near = float(text)
    with suppress(ArithmeticError):  # an exponent that no Decimal can have
        if abs(near) <= 2**53 and Decimal(text) == int(near):
            return int(near)
    return near


def _no(constant: str) -> None:
    raise _Refused(f"is not JSON: {constant} is not a JSON value")


def _as_text(raw: bytes) -> str:
    return raw.decode(json.detect_encoding(raw), "surrogatepass")


_decode = json.JSONDecoder(object_pairs_hook=_once, parse_constant=_no, parse_float=_number).decode
