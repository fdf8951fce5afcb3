"""Short functions that build the marshmallow schemas of replies, and their fields.

A reply's schema serializes the reply, and also describes it in the OpenAPI document. A later
version may add fields and values, so no schema here uses an enum or forbids unknown fields.
"""

import json
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from typing import Any, TypedDict, Unpack

import msgspec
from marshmallow import INCLUDE, Schema, fields

from ceelo_es.domain.games.phrases import listed

Field = fields.Field[Any]

TIMESTAMP_DESCRIPTION = "The value is an RFC 3339 time in UTC."


class FieldOptions(TypedDict, total=False):
    required: bool  # Whether every reply has the field. The default is True.
    nullable: bool
    attribute: str  # The dotted path to the value, if that is not the field's own name.


def schema(name: str, /, *bases: type[Schema], **members: Field) -> type[Schema]:
    """Creates a schema class. Write `from_` for a field whose name is a Python keyword."""
    named = {member.rstrip("_"): field for member, field in members.items()}
    meta = type("Meta", (), {"unknown": INCLUDE, "register": False})
    return type(name, bases or (Schema,), {**named, "Meta": meta})


@cache  # OpenAPI allows only one schema of each name.
def page(item: type[Schema], **extra_fields: Field) -> type[Schema]:
    """Creates the schema of one page of a paginated list."""
    cursor = string(
        "Pass this value as `cursor` to get the next page. It is null on the last page.",
        nullable=True,
    )
    return schema(f"{item.__name__}Page", items=list_of(item), next=cursor, **extra_fields)


def string(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return fields.String(**_arguments(description, options))


def integer(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return fields.Integer(strict=True, **_arguments(description, options))


def number(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return fields.Float(**_arguments(description, options))


def boolean(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return fields.Boolean(**_arguments(description, options))


def open_enum(
    values: Iterable[str], description: str = "", **options: Unpack[FieldOptions]
) -> Field:
    """A string whose description lists the values that it can have in this version."""
    return string(describe_values(values, description), **options)


def describe_values(values: Iterable[str], description: str = "") -> str:
    choices = listed([f"`{value}`" for value in values], "or")
    return f"{description} In this version, the value is {choices}.".lstrip()


def timestamp(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return string(f"{description} {TIMESTAMP_DESCRIPTION}".lstrip(), **options)


def fraction(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    """A Fraction, which is serialized as text such as 31/5."""
    description = f"{description} The value is a fraction, such as `31/5`.".lstrip()
    return _Fraction(**_arguments(description, options))


def base64(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return _Base64(**_arguments(description or "The bytes are encoded in base64.", options))


def raw(description: str = "", **options: Unpack[FieldOptions]) -> Field:
    """A value that marshmallow leaves for msgspec to encode."""
    return fields.Raw(**_arguments(description, options))


def nested(inner: type[Schema], description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return fields.Nested(inner, **_arguments(description, options))


def list_of(
    item: type[Schema] | Field, description: str = "", **options: Unpack[FieldOptions]
) -> Field:
    inner = item if isinstance(item, fields.Field) else fields.Nested(item)
    return fields.List(inner, **_arguments(description, options))


def map_of(value: Field, description: str = "", **options: Unpack[FieldOptions]) -> Field:
    return fields.Dict(values=value, **_arguments(description, options))


def _arguments(description: str, options: FieldOptions) -> dict[str, Any]:
    """Returns the keyword arguments for a marshmallow field."""
    required, nullable = options.get("required", True), options.get("nullable", False)
    arguments: dict[str, Any] = {
        "required": required,
        "allow_none": nullable,
        "attribute": options.get("attribute"),
    }
    if description:
        arguments["metadata"] = {"description": description}
    if required and nullable:
        # Marshmallow would otherwise omit the field when its attribute is missing.
        arguments["dump_default"] = None
    return arguments


class _Fraction(fields.String):
    def _serialize(self, value: Any, *args: Any, **kwargs: Any) -> str | None:
        return None if value is None else f"{value.numerator}/{value.denominator}"


class _Base64(fields.String):
    def _serialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return b64encode(value).decode()


class AsciiString(fields.String):
    def _serialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        return as_ascii_json(value)


def as_ascii_json(value: object) -> msgspec.Raw:
    """Escapes all that is not ASCII, for a file that people save and verify later.

    Windows PowerShell garbles other characters, such as a checkpoint's dash, when it redirects.
    """
    return msgspec.Raw(json.dumps(value))
