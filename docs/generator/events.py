"""The event types, from their structs and docstrings."""

import inspect
from collections import defaultdict
from collections.abc import Iterator

from msgspec import inspect as types

from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.events import EventData

# The heading for the events that each package of ceelo_es.domain defines.
_HEADINGS = {
    "match": "Match events",
    "games": "Match events that a game's rules cause",
    "tournament": "Tournament events",
    "players": "Player events",
    "ledger": "Cash events",
    "disputes": "Dispute events",
    "admin": "Administration events",
}
# The page's introduction explains these fields once.
_COMMON_FIELDS = {"seat", "player", "amount", "memo"}
_TYPE_NAMES = {types.StrType: "string", types.IntType: "integer", types.BoolType: "boolean"}


def generate() -> Iterator[str]:
    by_heading = defaultdict(list)
    for event_type in event_types().values():
        by_heading[_HEADINGS[event_type.__module__.split(".")[2]]].append(event_type)
    for heading in _HEADINGS.values():
        yield f"## {heading}"
        for event_type in by_heading[heading]:
            yield from _describe(event_type)


def _describe(event_type: type[EventData]) -> Iterator[str]:
    name, meaning = event_type.__name__, inspect.cleandoc(event_type.__doc__ or "")
    info = types.type_info(event_type)
    assert isinstance(info, types.StructType)
    fields = {field.encode_name: field.type for field in info.fields}
    unexplained = [it for it in fields.keys() - _COMMON_FIELDS if f"`{it}`" not in meaning]
    if unexplained or not meaning:
        raise ValueError(f"{name} needs a docstring that explains {sorted(unexplained)}")
    listing = ", ".join(f"`{field}` ({_type_name(type_)})" for field, type_ in fields.items())
    yield f"### `{name}`"
    yield meaning
    yield f"Fields: {listing or 'none'}."


def _type_name(type_: types.Type) -> str:
    match type_:
        case types.UnionType(types=(inner, types.NoneType())):
            return f"{_type_name(inner)} or null"
        case types.CollectionType(item_type=item) | types.TupleType(item_types=(item, *_)):
            return f"{_type_name(item)}[]"
        case types.StructType():
            return "object"
    return _TYPE_NAMES[type(type_)]
