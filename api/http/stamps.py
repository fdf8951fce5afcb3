"""Ties a report to the signed log: the size that it is of, and the log's root at that size."""

import json
from base64 import b64encode
from collections.abc import Collection

from api.http.responses import Headers
from api.schemas.serializers import Json
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Invalid
from projections import events
from projections.engine.view import View
from projections.queries import Filters
from projections.tree import hashes_of

# By the field of a reply in JSON: the header that says the same, and what it means.
_HEADERS = {
    "size": ("Ceelo-Log-Size", "The events that the answer is of."),
    "root": ("Ceelo-Log-Root", "The log's root at that size, in base64."),
    "provisional": ("Ceelo-Provisional", "true while the period has not ended."),
}
HEADERS = [name for name, _ in _HEADERS.values()]


def stamp(view: View, filters: Filters) -> Json:
    """Empty while the tree is broken, unless a size was asked for: a ledger can do without it."""
    if "size" in filters:
        _check_size(view, filters["size"])
    elif view.tree_trouble:
        return {}
    (root,) = hashes_of(view.db, [(0, view.size)])
    return {"size": view.size, "root": b64encode(root).decode()}


def is_provisional(view: View, filters: Filters, now_micros: int) -> bool:
    """Whether events after those in view can fall in the period."""
    if (until := filters.get("until")) is None:
        return True
    following = [to_micros(from_leaf(leaf).time) for _, leaf in events.leaves_at(view, [view.size])]
    return bool(min(following, default=now_micros) < until)


def described(fields: Collection[str]) -> dict[str, str]:
    return {name: about for field, (name, about) in _HEADERS.items() if field in fields}


def as_headers(stamped: Json) -> Headers:
    return [
        (name, json.dumps(stamped[field]).strip('"'))
        for field, (name, _) in _HEADERS.items()
        if field in stamped
    ]


def _check_size(view: View, size: int) -> None:
    if size > view.size:
        raise Invalid("size", f"Must be at most {view.size}, the size of the log.")
    commands = [from_leaf(leaf).command for _, leaf in events.leaves_at(view, [size - 1, size])]
    if len(commands) == 2 and commands[0] == commands[1]:
        raise Invalid(
            "size",
            f"Must end a command, as the size of any checkpoint does. The events at positions "
            f"{size - 1} and {size} are of one command.",
        )
