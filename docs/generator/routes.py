"""The HTTP routes, from the same declarations as the OpenAPI document."""

import re
from collections import Counter
from collections.abc import Iterator

from marshmallow.validate import OneOf

from api.app import BLUEPRINTS
from api.http import openapi
from api.http.routing import Route, Routes
from api.schemas.builders import Field
from api.schemas.options import game_fields, tournament_fields
from ceelo_es.domain.games.options import PRESET
from ceelo_es.domain.games.phrases import listed
from docs.generator.markdown import table

# The page's introduction explains the parameters of every list once.
_PAGINATION = {"limit", "cursor"}
# These have a page of their own.
_OPTIONS = {*game_fields(lambda _: True, "", in_query=True), *tournament_fields()} - {"rules"}
# A field that at least this many routes describe in the same words is described once.
_MIN_ROUTES_TO_SHARE = 5

Row = tuple[str, str]


def generate() -> Iterator[str]:
    operations = openapi.document(BLUEPRINTS)["paths"]
    uses = Counter(row for it in BLUEPRINTS for route in _listed_in(it) for row in _rows(route))
    shared = [row for row, count in uses.items() if count >= _MIN_ROUTES_TO_SHARE]
    yield "## Shared fields"
    yield table(("Field or parameter", "Meaning"), shared)
    for routes in BLUEPRINTS:
        yield f"## {routes.name.capitalize()}"
        yield _with_links(routes.about)
        for route in _listed_in(routes):
            path = route.path.replace("<id>", "{id}")
            operation = operations[path][route.method.lower()]
            yield f"### `{route.method} {path}`"
            yield operation["summary"]
            yield _with_links(operation["description"])
            yield from _inputs(route, shared)


def _listed_in(routes: Routes) -> list[Route]:
    """Leaves out exports such as ledger.csv, which the description of their list names."""
    return [route for route in routes.declared if "." not in route.path]


def _inputs(route: Route, shared: list[Row]) -> Iterator[str]:
    rows = _rows(route)
    heading = "Field" if route.method == "POST" else "Parameter"
    yield table((heading, "Meaning"), [row for row in rows if row not in shared])
    if names := [row[0] for row in rows if row in shared]:
        yield f"[Shared fields](#shared-fields): {', '.join(names)}."
    if options := [f"`{name}`" for name in _fields(route) if name in _options_of(route)]:
        yield f"[Options](options.md): {', '.join(options)}."


def _fields(route: Route) -> dict[str, Field]:
    schema = route.body_schema if route.method == "POST" else route.query_schema
    return {
        field.data_key or name: field
        for name, field in schema.fields.items()
        if not field.metadata.get("undocumented")
    }


def _options_of(route: Route) -> set[str]:
    """Only a route that takes a preset takes options. Another may have a field of the same name."""
    return _OPTIONS if PRESET in _fields(route) else set()


def _rows(route: Route) -> list[Row]:
    return [
        (f"`{name}`{' (required)' if field.required else ''}", _meaning(field))
        for name, field in _fields(route).items()
        if name not in _PAGINATION | _options_of(route)
    ]


def _meaning(field: Field) -> str:
    """Returns the description, with the allowed values if it does not already name them all."""
    meaning = _with_links(field.metadata["description"])
    values = [
        f"`{value}`" for it in field.validators if isinstance(it, OneOf) for value in it.choices
    ]
    if all(value in meaning for value in values):
        return meaning
    return f"{meaning} The value is {listed(values, 'or')}."


def _with_links(text: str) -> str:
    """Turns each path such as docs/reference/api.md into a link."""
    return re.sub(r"docs/([\w/-]+\.md)", r"[\g<0>](../\1)", text)
