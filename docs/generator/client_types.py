"""The Python client's types for options and filters, from the server's own declarations.

The client cannot import the server, and a type checker cannot run the registry of games. So these
modules are written out as source.
"""

import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from marshmallow import Schema, fields, validate

from api.schemas import queries, requests
from api.schemas.fields import Timestamp
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import PRESET, GroupOption, Option, PlayersOption, Preset
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.match import pairing
from ceelo_es.domain.tournament.options import OPTIONS as TOURNAMENT_OPTIONS

CLIENT = Path(__file__).parents[2] / "ceelo_es" / "client"
_NOTICE = "`make reference` generates this file with docs/generator/client_types.py."

_FILTERS: dict[str, Schema] = {
    "MatchFilters": queries.Matches(),
    "TournamentFilters": queries.Tournaments(),
    "SideBetFilters": queries.SideBets(),
    "DisputeFilters": queries.paged(queries.DisputeFilters, [])(exclude=["format"]),
    "StaffFilters": queries.Staff(),
    "LogFilters": queries.Events(exclude=["after", "order"]),
}
_CHOICES = {
    "SideBetOutcome": requests.NewSideBet().fields["on"],
    "Decision": requests.Ruling().fields["decision"],
}


def _options_module() -> Iterator[str]:
    yield f'"""The options and filters that the client takes, for a type checker.\n\n{_NOTICE}\n"""'
    yield "from datetime import date"
    yield "from typing import Literal, Required, TypedDict"
    yield from (f"{name} = {_type_of_field(field)}" for name, field in _CHOICES.items())
    for game in NEWEST.values():
        name, options = _options_name(game), game.all_options.values()
        yield from _group_classes(name, options)
        members = _members(name, options, game.presets) | {"seed": "str"}
        yield _typed_dict(name, members)
        if _has_quick_match(game):
            taken = {key: members[key] for key in members if key in requests.QuickMatch().fields}
            yield _typed_dict(f"Quick{name}", taken | {"auto_start": "Literal[True] | None"})
    name = "TournamentOptions"
    yield from _group_classes(name, TOURNAMENT_OPTIONS)
    yield _typed_dict(name, _members(name, TOURNAMENT_OPTIONS, pairing.GAME.presets))
    for name, query in _FILTERS.items():
        members = {key: f"{_type_of_field(field)} | None" for key, field in query.fields.items()}
        yield _typed_dict(name, members)


def _overloads_module() -> Iterator[str]:
    yield f'''"""The methods whose options depend on the game.\n\n{_NOTICE}\n"""
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Literal, Unpack, overload

from ceelo_es.client import options as types
from ceelo_es.client.responses import Match
from ceelo_es.domain.games.listing import Game

class GameOverloads(ABC):
    """`rules` is a game's name, or a `Game` from `games()`, whose options may be anything."""
'''
    yield from _overloaded(
        "create",
        "/v1/matches",
        "Creates a match, with you as its host.",
        {game.name: _options_name(game) for game in NEWEST.values()},
    )
    yield from _overloaded(
        "quick_match",
        "/v1/quick-match",
        "Seats you with anyone who asks for the same game and options.",
        {it.name: f"Quick{_options_name(it)}" for it in NEWEST.values() if _has_quick_match(it)},
    )
    yield """
    @abstractmethod
    def _open_match(self, path: str, rules: str | Game, options: Mapping[str, Any]) -> Match: ..."""


# Each generator yields the source of a module in the client's package.
MODULES: dict[str, Callable[[], Iterable[str]]] = {
    "options.py": _options_module,
    "methods/overloads.py": _overloads_module,
}


def up_to_date_source(name: str) -> str:
    """Returns what the module should contain."""
    format = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(CLIENT / name)]
    source = "\n".join(MODULES[name]())
    return subprocess.check_output(format, input=source, encoding="utf-8")


def _overloaded(method: str, path: str, about: str, types: Mapping[str, str]) -> Iterator[str]:
    parameters = [(_literal([rules]), f"Unpack[types.{name}]") for rules, name in types.items()]
    for rules, options in [*parameters, ("Game", "Any")]:
        yield "    @overload"
        yield f"    def {method}(self, rules: {rules}, **options: {options}) -> Match: ..."
    yield f'''
    def {method}(self, rules: str | Game, **options: Any) -> Match:
        """{about}"""
        return self._open_match("{path}", rules, options)
'''


def _options_name(game: AnyGame) -> str:
    return f"{_class_name(game.name)}Options"


def _class_name(name: str) -> str:
    return "".join(filter(str.isalnum, name.title()))


def _group_name(owner: str, group: Option) -> str:
    return owner.removesuffix("Options") + _class_name(group.name)


def _has_quick_match(game: AnyGame) -> bool:
    return game.all_options["auto_start"].allows(True)


def _group_classes(owner: str, options: Iterable[Option]) -> Iterator[str]:
    for option in options:
        if isinstance(option, GroupOption):
            yield _typed_dict(_group_name(owner, option), _members(owner, option.members, ()))


def _members(owner: str, options: Iterable[Option], presets: Iterable[Preset]) -> dict[str, str]:
    """None is the same as leaving an option out, so every optional one allows it."""
    members = {}
    for option in options:
        type_ = _type_of_option(owner, option)
        members[option.name] = f"Required[{type_}]" if option.required else f"{type_} | None"
    if names := [preset.name for preset in presets]:
        members[PRESET] = f"{_literal(names)} | None"
    return members


def _type_of_option(owner: str, option: Option) -> str:
    if isinstance(option, GroupOption):
        return _group_name(owner, option)
    if isinstance(option, PlayersOption):
        return "list[str] | tuple[str, ...]"  # A single id would pass for a Sequence[str].
    sample = option.allowed[0]
    if isinstance(sample, str) or not option.is_choice:
        return _literal(option.allowed)
    return type(sample).__name__


def _type_of_field(field: fields.Field[Any]) -> str:
    for validator in field.validators:
        if isinstance(validator, validate.OneOf):
            return _literal(validator.choices)
    if isinstance(field, Timestamp):
        return "date | str"
    scalars = {fields.Integer: "int", fields.Boolean: "bool", fields.String: "str"}
    return next(name for kind, name in scalars.items() if isinstance(field, kind))


def _literal(values: Iterable[object]) -> str:
    return f"Literal[{', '.join(map(repr, values))}]"


def _typed_dict(name: str, members: Mapping[str, str]) -> str:
    lines = [f"    {key}: {type_}" for key, type_ in members.items()]
    return "\n".join([f"class {name}(TypedDict, total=False):", *lines])
