"""Derives marshmallow schemas from msgspec structs, so that OpenAPI can describe the structs."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Unpack

from marshmallow import Schema
from msgspec import Meta, Struct, inspect

from api.schemas import builders
from api.schemas.builders import Field, FieldOptions

# Schemas to use for nested structs, in place of the ones that would be derived.
Overrides = Mapping[type, type[Schema]]


class PassThrough(Schema):
    """The schema of a struct. `dump` returns the struct unchanged, since msgspec encodes it."""

    def dump(self, obj: Any, *, many: bool | None = None) -> Any:
        return obj


def described_by(schema: type[Schema]) -> Meta:
    """Annotates a field whose Python type, such as a dict, does not say what it contains."""
    return Meta(extra={"schema": schema})


@cache  # OpenAPI allows only one schema of each name.
def schema_of(struct: type[Struct]) -> type[Schema]:
    """Returns the schema of a struct. The struct's name is the schema's name in OpenAPI."""
    return builders.schema(struct.__name__, PassThrough, **fields_of(struct))


def fields_of(struct: type[Struct], overrides: Overrides | None = None) -> dict[str, Field]:
    """Returns a new marshmallow field for each field of a struct."""
    info = inspect.type_info(struct)
    assert isinstance(info, inspect.StructType)
    omits_defaults = struct.__struct_config__.omit_defaults
    return {
        field.encode_name: _field_for(
            field.type, overrides or {}, required=field.required or not omits_defaults
        )
        for field in info.fields
    }


def _field_for(
    type_: inspect.Type,
    overrides: Overrides,
    description: str = "",
    **options: Unpack[FieldOptions],
) -> Field:
    match type_:
        case inspect.Metadata(extra={"schema": schema}):
            return builders.nested(schema, description, **options)
        case inspect.Metadata(type=inner, extra_json_schema={"description": text}):
            return _field_for(inner, overrides, text, **options)
        case inspect.UnionType(types=(inner, inspect.NoneType())):
            options["nullable"] = True
            return _field_for(inner, overrides, description, **options)
        case inspect.UnionType(types=(inner, inspect.RawType())):
            # The Raw is the same struct, encoded in advance.
            return _field_for(inner, overrides, description, **options)
        case inspect.StrType():
            return builders.string(description, **options)
        case inspect.IntType():
            return builders.integer(description, **options)
        case inspect.BoolType():
            return builders.boolean(description, **options)
        case inspect.BytesType():
            return builders.base64(description, **options)
        case inspect.AnyType():
            return builders.raw(description, **options)
        case inspect.CollectionType(item_type=item) | inspect.TupleType(item_types=(item, *_)):
            return builders.list_of(_field_for(item, overrides), description, **options)
        case inspect.DictType(value_type=value):
            return builders.map_of(_field_for(value, overrides), description, **options)
        case inspect.StructType(cls=struct):
            inner_schema = overrides.get(struct) or schema_of(struct)
            return builders.nested(inner_schema, description, **options)
    raise TypeError(f"no field is known for {type_}")
