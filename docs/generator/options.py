"""The options of each game and of a tournament, from their declarations."""

import json
from collections.abc import Iterable, Iterator

from ceelo_es.domain.games.options import GroupOption, Option, PlayersOption
from ceelo_es.domain.games.phrases import listed
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.tournament.options import OPTIONS as TOURNAMENT_OPTIONS
from docs.generator.markdown import json_value, table


def generate() -> Iterator[str]:
    # An option with only one allowed value is one that the game does not support.
    options_by_game = {
        name: [option for option in game.all_options.values() if option.is_choice]
        for name, game in NEWEST.items()
    }
    first, *others = options_by_game.values()
    shared = [option for option in first if all(option in options for options in others)]
    yield "## Every game"
    yield _table(shared)
    for name, options in options_by_game.items():
        yield f"## `{name}`"
        yield _table(option for option in options if option not in shared)
        for preset in NEWEST[name].presets:
            yield f"The preset `{preset.name}` sets `{json.dumps(preset.options)}`. {preset.help}"
    yield "## Tournaments"
    yield _table(TOURNAMENT_OPTIONS)


def _table(options: Iterable[Option]) -> str:
    rows = []
    for option in options:
        rows.append(_row(option.name, option))
        for member in option.members if isinstance(option, GroupOption) else ():
            rows.append(_row(f"{option.name}.{member.name}", member))
    return table(("Option", "Values", "Default", "Meaning"), rows)


def _row(name: str, option: Option) -> tuple[str, str, str, str]:
    return f"`{name}`", _allowed(option), _default(option), option.description


def _allowed(option: Option) -> str:
    if isinstance(option, GroupOption):
        return "an object"
    if isinstance(option, PlayersOption):
        return f"up to {option.allowed[-1]} player ids"
    if isinstance(option.allowed, range):
        return f"{option.allowed[0]:,} to {option.allowed[-1]:,}"
    return listed([json_value(value) for value in option.allowed], "or")


def _default(option: Option) -> str:
    if option.required:
        return "required"
    if option.defaults_to:
        return f"as `{option.defaults_to}`"
    is_shown = option.default is not None and not isinstance(option, GroupOption)
    return json_value(option.default) if is_shown else "none"
