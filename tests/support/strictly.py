"""Checks decoded JSON against a reply's schema at every depth.

No field may be missing, unknown or of the wrong type. The check runs on every reply in the tests,
so each schema is compiled once to a msgspec type, and msgspec does the validation.
"""

import operator
from functools import cache, reduce
from typing import Any

import msgspec
from marshmallow import fields

from api.schemas.events import DATA_SCHEMAS, EVENT_UNIONS

_SCALARS = {fields.String: str, fields.Integer: int, fields.Float: float, fields.Boolean: bool}


def check(schema, value):
    try:
        msgspec.convert(value, _type_of_schema(schema))
    except msgspec.ValidationError as error:
        raise AssertionError(f"The reply is not a valid {schema.__name__}: {error}") from None


@cache
def _type_of_schema(schema):
    name, members = schema.__name__, schema().fields
    if name not in EVENT_UNIONS:
        return _struct(name, _declarations(members))
    common = _declarations({key: members[key] for key in members if key not in ("type", "data")})
    variants = [
        _struct(name, [*common, ("data", _type_of_schema(DATA_SCHEMAS[tag]))], tag=tag)
        for tag in EVENT_UNIONS[name]
    ]
    return reduce(operator.or_, variants)


def _struct(name, declarations, tag=None):
    return msgspec.defstruct(name, declarations, kw_only=True, forbid_unknown_fields=True, tag=tag)


def _declarations(members):
    return [
        (name, _type_of_field(field), msgspec.NODEFAULT if field.required else msgspec.UNSET)
        for name, field in members.items()
    ]


def _type_of_field(field):
    if isinstance(field, fields.Nested):
        type_ = _type_of_schema(field.nested)
    elif isinstance(field, fields.List):
        type_ = list[_type_of_field(field.inner)]
    elif isinstance(field, fields.Dict):
        type_ = dict[str, _type_of_field(field.value_field)]
    elif type(field) is fields.Raw:
        type_ = Any
    else:
        (type_,) = [scalar for kind, scalar in _SCALARS.items() if isinstance(field, kind)]
    return type_ | None if field.allow_none else type_
