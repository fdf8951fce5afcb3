"""Holds JSON to a reply's schema at every depth: no field missing, none extra, none mistyped."""

from functools import cache

from marshmallow import fields

from api.schemas import events

_JSON_TYPES = {
    fields.String: (str,),
    fields.Integer: (int,),
    fields.Float: (int, float),
    fields.Boolean: (bool,),
    fields.List: (list,),
    fields.Dict: (dict,),
    fields.Nested: (dict,),
}


def check(schema, value):
    found = _faults(schema, value)
    assert not found, found


def _faults(schema, value, path="reply"):
    known = _fields_of(schema)
    found = [f"{path}.{name} is not in the schema" for name in value.keys() - known.keys()]
    for name, field in known.items():
        if name in value:
            found += _faults_of_field(field, value[name], f"{path}.{name}")
        elif field.required:
            found.append(f"{path}.{name} is missing")
    if issubclass(schema, events.Typed) and not found:
        assert value["type"] in schema.types
        found += _faults(events.DATA[value["type"]], value["data"], f"{path}.data")
    return found


def _faults_of_field(field, value, path):
    if value is None:
        return [] if field.allow_none else [f"{path} is null"]
    if type(value) not in _json_types(type(field)):
        return [f"{path} is a {type(value).__name__}"]
    if isinstance(field, fields.Nested):
        return _faults(field.nested, value, path)
    if isinstance(field, fields.List):
        return [it for item in value for it in _faults_of_field(field.inner, item, f"{path}[]")]
    if isinstance(field, fields.Dict) and field.value_field:
        inner = field.value_field
        return [it for item in value.values() for it in _faults_of_field(inner, item, f"{path}.*")]
    return []


@cache
def _fields_of(schema):
    return schema().fields


@cache
def _json_types(kind):
    return next(types for base, types in _JSON_TYPES.items() if issubclass(kind, base))
