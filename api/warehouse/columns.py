"""Derives SQL columns from the schemas of the API's replies, so that the two cannot differ."""

from collections.abc import Iterable
from typing import NamedTuple

from marshmallow import Schema, fields

from api.schemas.builders import TIMESTAMP_DESCRIPTION, Field

_SCALAR_TYPES: dict[type, str] = {
    fields.String: "VARCHAR",
    fields.Integer: "BIGINT",
    fields.Boolean: "BOOLEAN",
    fields.Float: "DOUBLE",
    fields.Dict: "JSON",
    fields.Raw: "JSON",
}


class Column(NamedTuple):
    name: str
    type: str
    description: str = ""


def columns_of(schema: type[Schema]) -> list[Column]:
    return [
        Column(
            name, _type_of(field), _description(field).replace(TIMESTAMP_DESCRIPTION, "").strip()
        )
        for name, field in schema().fields.items()
    ]


def declarations(columns: Iterable[Column]) -> str:
    """Returns the columns as they are written in CREATE TABLE and in a STRUCT."""
    return ", ".join(f'"{column.name}" {column.type}' for column in columns)


def is_a_name(column: Column) -> bool:
    return column.name == "name" or column.name.endswith("_name")


def _type_of(field: Field) -> str:
    if isinstance(field, fields.List):
        return f"{_type_of(field.inner)}[]"
    if isinstance(field, fields.Nested):
        # A name inside a value could not be replaced when the player is renamed.
        members = [it for it in columns_of(type(field.schema)) if not is_a_name(it)]
        return f"STRUCT({declarations(members)})"
    if TIMESTAMP_DESCRIPTION in _description(field):
        return "TIMESTAMP"
    return _SCALAR_TYPES[type(field)]


def _description(field: Field) -> str:
    return str(field.metadata.get("description", ""))
