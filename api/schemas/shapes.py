"""The words in which replies are defined.

A reply's schema makes its bytes, by `dump`, and its part of the OpenAPI document. Every set of
values is open, so values are named in words: no enum, and no ban on other fields.
"""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from typing import Any

import msgspec.inspect as inspect
from marshmallow import INCLUDE, Schema, fields

Field = fields.Field[Any]


class Hot(Schema):
    """A reply that is too frequent or too long for marshmallow, so `dump` passes it through.

    `api/showing.py` makes these, and the tests hold each to its schema, strictly, at every depth.
    """

    def dump(self, obj: Any, *, many: bool | None = None) -> Any:
        return obj


def shape(name: str, /, *bases: type[Schema], **members: Field) -> type[Schema]:
    """A trailing underscore keeps a field's name from being a Python keyword."""
    named = {member.rstrip("_"): field for member, field in members.items()}
    meta = type("Meta", (), {"unknown": INCLUDE, "register": False})
    return type(name, bases or (Schema,), {**named, "Meta": meta})


def how(about: str = "", null: bool = False, always: bool = True, at: str = "") -> dict[str, Any]:
    """`at` is the dotted path to the value, if it is not under the field's own name."""
    options: dict[str, Any] = {"required": always, "allow_none": null, "attribute": at or None}
    if about:
        options["metadata"] = {"description": about}
    if null and always:
        options["dump_default"] = None
    return options


def text(about: str = "", **more: Any) -> Field:
    return fields.String(**how(about, **more))


def whole(about: str = "", **more: Any) -> Field:
    return fields.Integer(strict=True, **how(about, **more))


def number(about: str = "", **more: Any) -> Field:
    return fields.Float(**how(about, **more))


def flag(about: str = "", **more: Any) -> Field:
    return fields.Boolean(**how(about, **more))


def word(values: Iterable[str], **more: Any) -> Field:
    return text(f"Today one of: {', '.join(values)}.", **more)


def time(**more: Any) -> Field:
    return text("RFC 3339, in UTC.", **more)


class _Ratio(fields.String):
    def _serialize(self, value: Any, *args: Any, **kwargs: Any) -> str | None:
        return None if value is None else f"{value.numerator}/{value.denominator}"


def fraction(about: str = "", **more: Any) -> Field:
    """Dumps a Fraction as text, like 31/5."""
    return _Ratio(**how(about, **more))


class _Base64(fields.String):
    def _serialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return b64encode(value).decode()


def base64() -> Field:
    return _Base64(**how("Base64."))


def one(schema: type[Schema], about: str = "", **more: Any) -> Field:
    return fields.Nested(schema, **how(about, **more))


def many(item: type[Schema] | Field, about: str = "", **more: Any) -> Field:
    inner = item if isinstance(item, fields.Field) else fields.Nested(item)
    return fields.List(inner, **how(about, **more))


@cache  # OpenAPI takes one schema of each name
def page(item: type[Schema], **more: Field) -> type[Schema]:
    cursor = text("The cursor of the next page.", null=True)
    return shape(f"{item.__name__}Page", items=many(item), next=cursor, **more)


def fields_of(
    struct: type, nested: dict[type, type[Schema]] | None = None, always: bool = True
) -> dict[str, Field]:
    """The fields of a msgspec struct, for a reply that is that struct as it stands."""
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    omits = described.cls.__struct_config__.omit_defaults
    return {
        it.encode_name: _field(it.type, nested or {}, always=always and (it.required or not omits))
        for it in described.fields
    }


def _field(kind: inspect.Type, nested: dict[type, type[Schema]], **more: Any) -> Field:
    match kind:
        case inspect.UnionType(types=(inner, inspect.NoneType())):
            return _field(inner, nested, null=True, **more)
        case inspect.StrType():
            return text(**more)
        case inspect.IntType():
            return whole(**more)
        case inspect.BoolType():
            return flag(**more)
        case inspect.VarTupleType(item_type=inner) | inspect.TupleType(item_types=(inner, *_)):
            return many(_field(inner, nested), **more)
        case inspect.StructType(cls=struct):
            return one(nested[struct], **more)
    raise TypeError(f"no field is known for {kind}")
