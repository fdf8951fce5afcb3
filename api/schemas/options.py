"""Derives request fields from the options that each game, or a tournament, declares."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from marshmallow import Schema, ValidationError, post_load, validates_schema

from api.schemas.builders import Field
from api.schemas.fields import (
    Boolean,
    Choice,
    IdList,
    Integer,
    NestedValues,
    QueryBoolean,
    QueryInteger,
)
from ceelo_es.domain.games.options import PRESET, GroupOption, Option, PlayersOption, Preset
from ceelo_es.domain.games.phrases import listed
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.match import pairing
from ceelo_es.domain.tournament.options import OPTIONS

# The declarations of one option, by the name of each game that has it.
_Declarations = Mapping[str, Option]


class ChoosesGame(Schema):
    """A request that names a game in `rules`, or implies one with `preset`."""

    default_rules: str | None = None

    @validates_schema(pass_original=True, skip_on_field_errors=False)
    def _require_game(self, _: object, sent: Mapping[str, Any], **__: object) -> None:
        if not (self.default_rules or "rules" in sent or PRESET in sent):
            raise ValidationError(f"Must be given, as one of: {', '.join(NEWEST)}.", "rules")

    @post_load
    def _fill_in_rules(self, values: dict[str, Any], **_: object) -> dict[str, Any]:
        implied = (
            name
            for name, game in NEWEST.items()
            if any(preset.name == values.get(PRESET) for preset in game.presets)
        )
        return {"rules": next(implied, self.default_rules)} | values


def game_fields(
    include: Callable[[Option], bool], without_rules: str, in_query: bool = False
) -> dict[str, Field]:
    """Returns `rules`, `preset` and a field for each option of any game.

    A field accepts every value that some game allows. The chosen game then checks the value again.
    `without_rules` is the sentence that says what happens if neither `rules` nor `preset` is given.
    """
    by_name: dict[str, dict[str, Option]] = defaultdict(dict)
    for rules, game in NEWEST.items():
        for option in filter(include, game.all_options.values()):
            by_name[option.name][rules] = option
    games = " ".join(f"`{rules}` is {game.title}. {game.help}" for rules, game in NEWEST.items())
    fields: dict[str, Field] = {
        "rules": Choice(
            NEWEST, f"The game. A `preset` implies it. {without_rules} {games}", example="ny"
        ),
        PRESET: _preset_field(preset for game in NEWEST.values() for preset in game.presets),
    }
    for by_game in by_name.values():
        fields |= _fields_for(by_game, in_query)
    return fields


def tournament_fields() -> dict[str, Field]:
    fields = {PRESET: _preset_field(pairing.GAME.presets)}
    for option in OPTIONS:
        fields |= _fields_for({"a tournament": option}, in_query=False)
    return fields


def _preset_field(presets: Iterable[Preset]) -> Field:
    helps = {preset.name: f"`{preset.name}`: {preset.help}" for preset in presets}
    about = "A named set of options. Options that are given beside it override it."
    return Choice(helps, " ".join([about, *helps.values()]))


def _fields_for(by_game: _Declarations, in_query: bool) -> dict[str, Field]:
    """Returns the option's field or, for an object in a query, a field for each member."""
    option = next(iter(by_game.values()))
    if not isinstance(option, GroupOption):
        return {option.name: _field_for([*by_game.values()], _describe(by_game), in_query)}
    if in_query:  # Marshmallow loads a dotted name as a nested dict.
        return {
            f"{option.name}.{member.name}": _field_for([member], _describe_one(member), True)
            for member in option.members
        }
    return {option.name: NestedValues(_schema_of(option.name, option.members), _describe(by_game))}


@cache  # OpenAPI allows only one schema of each name.
def _schema_of(name: str, members: tuple[Option, ...]) -> type[Schema]:
    fields = {it.name: _field_for([it], _describe_one(it), in_query=False) for it in members}
    return Schema.from_dict(fields, name=f"Requested{name.title()}")


def _field_for(options: Sequence[Option], description: str, in_query: bool) -> Field:
    if isinstance(options[0], PlayersOption):
        return IdList(options[0].allowed[-1], description)
    sample = options[0].allowed[0]
    if isinstance(sample, bool):
        return (QueryBoolean if in_query else Boolean)(description)
    if isinstance(sample, str):
        choices = dict.fromkeys(value for option in options for value in option.allowed)
        return Choice(choices, description)
    minimum = min(option.allowed[0] for option in options)
    maximum = max(option.allowed[-1] for option in options)
    return (QueryInteger if in_query else Integer)(minimum, maximum, description)


def _describe(by_game: _Declarations) -> str:
    """Describes an option. Games that define it in the same way share one sentence."""
    games_by_text: dict[str, list[str]] = defaultdict(list)
    for rules, option in by_game.items():
        games_by_text[_describe_one(option)].append(rules)
    return " ".join(f"In {listed(games)}: {text}" for text, games in games_by_text.items())


def _describe_one(option: Option) -> str:
    text = f"{option.description} Must be {option.describe_allowed()}{_default_of(option)}."
    return text.strip()


def _default_of(option: Option) -> str:
    if option.required:
        return "; required"
    if option.default is None or isinstance(option, GroupOption):
        return ""
    return f"; default {'none' if option.default == () else option.default}".lower()
